"""Files in the Fuzzy Control Language of IEC 61131-7, as jFuzzyLogic or fuzzylite means them."""

from collections.abc import Iterator
from typing import Any

from lark import Token

from ...calculus.shapes import Shape, height, only_place
from ...errors import Source
from ...language.syntax import tree as s
from ...language.syntax.words import number_text
from . import terms, tools
from .parsing import parse, position
from .scope import Scope, Spelt
from .system import Output, System, Term, Variable
from .worded_formulas import FormulaReader
from .worded_rules import FUZZYLITE_HEDGES, RuleReader

_PAIRS = {"min": "max", "product": "probsum", "hamacher": "einstein"}
"""jFuzzyLogic's `or` for each `and` that has another name."""
_KEYS = {
    "FUZZIFY": ("lock", "enabled"),
    "DEFUZZIFY": ("method", "default", "accu", "lock", "enabled"),
    "RULEBLOCK": ("and", "or", "act", "accu", "enabled"),
}


def _guess_tool(source: Source, tree: Any) -> str:
    """fuzzylite, if the file says so or holds what only fuzzylite writes."""
    if "generated with fuzzylite" in source.text[:1000].lower():
        return "fuzzylite"
    lines = [line for block in _blocks(tree, "block") for line in block.children[2:]]
    kinds = {line.children[1].lower() for line in lines if line.data == "term"}
    if kinds & (terms.JFUZZYLOGIC.keys() - terms.FUZZYLITE.keys()):
        return "jfuzzylogic"
    rules = [line for line in lines if line.data == "rule"]
    is_fuzzylite = (
        kinds & ({*terms.FUZZYLITE, "linear"} - {"cosine"})
        or (rules and all(rule.children[-1] is None for rule in rules))
        or any(word.lower() != "not" and word.lower() in FUZZYLITE_HEDGES for word in _hedges(source, rules))
    )
    return "fuzzylite" if is_fuzzylite else "jfuzzylogic"


def _hedges(source: Source, rules: list[Any]) -> Iterator[str]:
    if any(word in source.text.lower() for word in FUZZYLITE_HEDGES if word != "not"):
        for node in (node for rule in rules for node in rule.iter_subtrees_topdown()):
            if node.data in ("proposition", "conclusion"):
                yield from node.children[1 : -1 if node.data == "proposition" else -2]


def _blocks(tree: Any, kind: str) -> list[Any]:
    owners = tree.children if tree.data == "start" else [tree]
    return [part for owner in owners for part in owner.children if getattr(part, "data", None) == kind]


def _extent(shape: Shape) -> list[float]:
    """The places that jFuzzyLogic's range for an output must take in, where the file gives none."""
    kind, p = shape
    sides = list(zip(p[::2], p[1::2], strict=False))
    match kind:
        case "points":
            return [*p[::2]]
        case "gaussian" | "gaussian2":
            return [sides[0][0] - 4 * sides[0][1], sides[-1][0] + 4 * sides[-1][1]]
        case "sigmoid" | "sigmoid_excess":
            return [centre + sign * 9 / slope for centre, slope in sides for sign in (-1, 1)]
        case "bell":  # as far as a height of 0.001
            return [p[0] + sign * p[1] * 999 ** min(50, 1 / (2 * p[2])) for sign in (-1, 1)]
        case "cosine":
            return [p[0] - p[1] / 2, p[0] + p[1] / 2]
    return [*p]


class _FunctionBlock:
    def __init__(self, system: System, tool: str, node: Any, shared: dict[str, Variable]) -> None:
        """`shared` holds the inputs of earlier function blocks."""
        self.system, self.tool, self.node, self.shared = system, tool, node, shared
        self.scope, self.name = Scope(system, tool), str(node.children[1] or "")
        self.rules = RuleReader(self.scope)
        self._accumulated: set[Output] = set()
        """The outputs that have an `ACCU` of their own."""
        self.earlier_ranges: dict[Variable, tuple[float, float] | None] = {}

    def read(self) -> None:
        blocks = _blocks(self.node, "block")
        sets = [block for block in blocks if block.children[0].type != "RULEBLOCK"]
        groups, declared = _blocks(self.node, "variables"), Spelt[Token]()
        for name in (declaration.children[0] for group in groups for declaration in group.children[1:]):
            declared.enter(name, name)
        named = [block.children[1] for block in sets if block.children[0].type == "DEFUZZIFY"]
        defuzzified = {declared.get(name) or name for name in named}
        for group in groups:
            for name, *_, bounds in (declaration.children for declaration in group.children[1:]):
                is_output = group.children[0].lower() == "var_output" or name in defuzzified
                self._range(self._variable(name, is_output, True), bounds)
        variables = [self._variable(block.children[1], block.children[1] in defuzzified) for block in sets]
        for variable, block in zip(variables, sets, strict=True):
            self._sets(variable, block)
        for variable, earlier in self.earlier_ranges.items():  # a shared input takes what any of its blocks takes
            ends = (*earlier, *variable.range) if earlier and variable.range else ()
            variable.range = (min(ends), max(ends)) if ends else None
        rule_blocks = self._in_force([block for block in blocks if block.children[0].type == "RULEBLOCK"])
        for block in rule_blocks:
            self._rules(block, len(rule_blocks) > 1)

    def _in_force(self, rule_blocks: list[Any]) -> list[Any]:
        """jFuzzyLogic keeps its rule blocks by name, so one replaces an earlier one of the same name."""
        if self.tool != "jfuzzylogic":
            return rule_blocks
        kept: dict[object, Any] = {}
        for index, block in enumerate(rule_blocks):
            if (name := block.children[1] or index) in kept:
                self.system.notes.append(
                    f"Several rule blocks are called {name}. As in jFuzzyLogic only the last counts, and the others "
                    "are left out. To keep them, give each its own name in the original."
                )
            kept[name] = block
        return [*kept.values()]

    def _variable(self, token: Token, is_output: bool, is_declared: bool = False) -> Variable:
        name, known = str(token), self.scope.variables
        if variable := known.exact.get(name) if is_declared else known.get(name):
            return variable
        if not is_output and name in self.shared:
            self.scope.declare(name, self.shared[name], is_new=False)
            self.earlier_ranges[self.shared[name]], self.shared[name].range = self.shared[name].range, None
            return self.shared[name]
        variable = (Output if is_output else Variable)(name, position(token))
        self.scope.declare(name, variable)
        if not is_output:
            self.shared[name] = variable
        return variable

    def _range(self, variable: Variable, node: Any) -> None:
        if node is not None:
            low, high = (float(token) for token in node.children[1:3])
            variable.range = tools.bounds(self.system, low, high, position(node))

    def _settings(self, block: Any) -> dict[str, Token]:
        """In the order in which each was last made."""
        heading, settings = block.children[0].type, dict[str, Token]()
        for key, value, _ in (line.children for line in block.children[2:] if line.data == "setting"):
            if key.lower() not in _KEYS[heading]:
                self.system.damaged(position(key), f"`{key}` cannot stand in a {heading}")
            settings.pop(key.lower(), None)
            if value.strip().lower() != "none":
                settings[key.lower()] = value
        return settings

    def _operator(self, table: dict[str, str], token: Token | None, what: str) -> str | None:
        return token and tools.operator(self.system, table, token, position(token), what)

    def _sets(self, variable: Variable, block: Any) -> None:
        settings = self._settings(block)
        for line in block.children[2:]:
            if line.data == "range":
                self._range(variable, line)
            elif line.data != "setting":
                self.scope.declare_term(variable, self._term(variable, line))
        flags = {key: token for key, token in settings.items() if key == "enabled"}
        for key in ("lock", "default"):
            for word in settings[key].lower().split("|") if key in settings else ():
                flag = "lockprevious" if word.strip() == "nc" else key if key == "default" else key + word.strip()
                flags[flag] = settings[key].update(value=word if flag == "default" else "true")
        self.scope.read_fuzzylite_flags(variable, flags)
        if isinstance(variable, Output) and block.children[0].type == "DEFUZZIFY":
            self._settle(variable, settings)

    def _settle(self, output: Output, settings: dict[str, Token]) -> None:
        output.method = self._operator(tools.METHODS, settings.get("method"), "a method") or "centroid"
        if accumulation := self._operator(tools.ACCUMULATIONS, settings.get("accu"), "an accumulation"):
            output.accumulation = accumulation
            self._accumulated.add(output)
        if self.tool == "fuzzylite":
            self.scope.settle_terms(output)
        shapes = [term.meaning for term in output.terms if isinstance(term.meaning, Shape)]
        if output.range is None and tools.has_area(output) and shapes:
            places = [float(f"{x:.12g}") for shape in shapes for x in _extent(shape)]
            if bounds := tools.bounds(self.system, min(places), max(places), output.at):
                output.range, ends = bounds, " to ".join(map(number_text, bounds))
                self.system.notes.append(f"`{output.name}` has no RANGE, so it has jFuzzyLogic's estimate, {ends}.")
            elif len(shapes) == len(output.terms) and all(height(shape, places[0]) for shape in shapes):
                output.method = "mean"  # the estimate is one place, and so is every term within it
                for term in output.terms:
                    term.meaning = Shape("singleton", (places[0],))

    def _term(self, variable: Variable, line: Any) -> Term:
        token, *parts = line.children[:-1]
        name, at = str(token), position(token)
        if line.data == "formula_term":
            formula = FormulaReader(self.scope).formula(parts[1], variable)
            if self.tool == "jfuzzylogic" and not isinstance(variable, Output):
                formula = s.Compare((s.Ref(variable.name), formula), ("=",))
                self.system.notes.append(
                    f"As in jFuzzyLogic, a FUNCTION of `{variable.name}` is a singleton at the formula's value. "
                    "For the formula to be the degree, import with `--tool fuzzylite`."
                )
            return Term(name, formula, at)
        if line.data == "point_term":
            kind = parts[0] or "discrete"
            words = [x for point in parts[1:] for x in getattr(point, "children", ()) if x.type != "COMMA"]
        else:
            kind, words = ("constant", parts) if line.data == "number_term" else (parts[0], parts[1:])
        if line.data == "term" and not words and self.scope.variables.get(kind):
            words = [kind]
        if named := next((word for word in words if word.type != "NUMBER"), None):
            self.system.refuse(position(named), f"this shape has the variable parameter `{named}`", "write a number")
            return Term(name, Shape("singleton", (0.0,)), at)
        own = terms.JFUZZYLOGIC if self.tool == "jfuzzylogic" else terms.FUZZYLITE
        spellings = terms.JFUZZYLOGIC | terms.FUZZYLITE | own
        term = self.scope.shape_term(variable, spellings, name, str(kind), [*map(float, words)], at)
        is_wide = isinstance(term.meaning, Shape) and only_place(term.meaning) is None
        if kind.lower() == "singletons" and isinstance(variable, Output) and is_wide:
            self.system.refuse(at, "an output's term is several singletons, or one below 1", "give each its own term")
        return term

    def _connectives(self, settings: dict[str, Token]) -> dict[str, str | None]:
        """An `AND` or an `OR` implies its partner. In jFuzzyLogic it does so even if that was given."""
        given = {
            key: self._operator(tools.CONJUNCTIONS if key == "and" else tools.DISJUNCTIONS, token, f"an `{key}`")
            for key, token in settings.items()
            if key in ("and", "or")
        }
        key, word = [("and", "min"), *given.items()][-1]
        conjunction = word if key == "and" else next((a for a, b in _PAIRS.items() if b == word), word)
        pair = {"and": conjunction, "or": _PAIRS.get(conjunction or "", conjunction), key: word}
        if self.tool == "fuzzylite":
            return pair | given
        if pair | given != pair:
            self.system.notes.append(
                f"A block gives `AND` and `OR` that are not a pair. As in jFuzzyLogic, the last decides both: "
                f"they are {pair['and']} and {pair['or']}."
            )
        return pair

    def _rules(self, block: Any, is_one_of_several: bool) -> None:
        settings, title, at = self._settings(block), block.children[1], position(block)
        if settings.get("enabled", "").strip().lower() == "false":
            self.system.notes.append(f"The disabled rule block {title or ''} is left out.".replace("  ", " "))
            return
        prefix, connectives = f"{title}_" if title and is_one_of_several else "", self._connectives(settings)
        implication = self._operator(tools.CONJUNCTIONS, settings.get("act"), "an activation") or "min"
        rules = [
            self.rules.rule(prefix + line.children[0][4:-1].strip(), line.children[1], connectives, implication)
            for line in block.children[2:]
            if line.data == "rule"
        ]
        self.rules.share(rules, "implication", implication, at)
        accumulation = self._operator(tools.ACCUMULATIONS, settings.get("accu"), "an accumulation")
        self.rules.share(rules, "accumulation", accumulation or "sum", at, self._accumulated)
        outputs = {conclusion.output for rule in rules for conclusion in rule.conclusions} - self._accumulated
        if accumulation is None and ((self.tool == "jfuzzylogic" and outputs) or any(map(tools.has_area, outputs))):
            self.system.notes.append("A block has no `ACCU`, so its rules are added up, as in jFuzzyLogic.")


def _note_equal_formulas(system: System) -> None:
    """jFuzzyLogic accumulates by value, so it joins two formulas in just those cases in which they are equal."""
    for output in system.outputs:
        meanings = {term.meaning for term in output.terms}
        if output.accumulation != "sum" and len(meanings) > 2 and not all(isinstance(x, Shape) for x in meanings):
            system.notes.append(
                f"Where two different formulas of `{output.name}` come to exactly the same number, jFuzzyLogic joins "
                f"their strengths by {output.accumulation}. Here each still counts by itself."
            )


def read(source: Source, tool: str | None) -> tuple[System, str]:
    tree, system, shared = parse(source, "fcl"), System(), dict[str, Variable]()
    tool = tool or _guess_tool(source, tree)
    blocks = [_FunctionBlock(system, tool, node, shared) for node in tree.children]
    for block in blocks:
        block.read()
    system.title = ", ".join(block.name for block in blocks if block.name)
    if len(blocks) > 1:
        system.notes.append("The function blocks share inputs of the same name. None reads the outputs of another.")
    if tool == "fuzzylite":
        blocks[0].scope.note_grouping()
    else:
        _note_equal_formulas(system)
    return system, tool
