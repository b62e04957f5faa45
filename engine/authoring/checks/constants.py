"""Constants that look misspelt. Naming a constant declares it, so a slip in one is no error."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Literal, NamedTuple, TypeAlias, assert_never

from ...errors import Source, suggestion
from ...language.model import Clause, Domain, Model, Position, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from .findings import Finding, about
from .survey import UsageSurvey

Constants: TypeAlias = set[str] | None
"""None stands for any constant."""
_MOST_SUGGESTIONS = 50
_SHORTEST, _LONGEST = 5, 40
"""The lengths of the words in which a slip is looked for. Short words are too often one letter apart on purpose."""


class _Use(NamedTuple):
    source: Source
    word: s.Word
    position: Position
    role: Literal["read", "goal", "declared", "concluded"]
    clause: Clause | None = None
    variable: str = ""
    """The variable that it is compared with, if it is no argument."""


def _arguments(ref: s.Ref) -> Iterator[tuple[s.Expression, Position]]:
    return ((argument, (ref.name, index)) for index, argument in enumerate(ref.arguments))


def _read_in(source: Source, expression: s.Expression | None, clause: Clause | None) -> Iterator[_Use]:
    for node in s.walk(expression) if expression else ():
        match node:
            case s.Ref():
                yield from (_Use(source, x, at, "read", clause) for x, at in _arguments(node) if isinstance(x, s.Word))
            case s.Compare():
                words = [side for side in node.operands if isinstance(side, s.Word)]
                names = [side.name for side in node.operands if isinstance(side, s.Variable)]
                if clause and names and names[0] in clause.variables:
                    yield from (_Use(source, x, clause.variables[names[0]], "read", clause, names[0]) for x in words)
            case _ if isinstance(node, s.Formula | s.Condition):
                pass
            case _:
                assert_never(node)


def _uses(model: Model) -> Iterator[_Use]:
    for name, symbol in model.symbols.items():
        role: Literal["goal", "declared"] = "goal" if symbol.role == "goal" else "declared"
        for argument, position in (pair for pattern in symbol.patterns for pair in _arguments(s.Ref(name, pattern))):
            # Only the first declaration's file is known.
            if isinstance(argument, s.Word):
                is_first = argument.at in (word.at for word in symbol.patterns[0])
                yield _Use(symbol.source, argument if is_first else s.Word(argument.text, at=symbol.at), position, role)
    for name, formula in model.formulas.items():
        if not formula.aggregate:  # which is read where it stands
            yield from _read_in(model.symbols[name].source, formula.expression, None)
    for clause in model.written:
        yield from _read_in(clause.source, clause.premise, clause)
        for conclusion in clause.conclusions:
            yield from _read_in(clause.source, conclusion.formula, clause)
            for argument, position in _arguments(conclusion.subject):
                if isinstance(argument, s.Word):
                    yield _Use(clause.source, argument, position, "concluded", clause)


def _declared(symbol: Symbol, index: int) -> Constants:
    """What an argument can be without any rule."""
    if symbol.role == "input":
        words = [pattern[index] for pattern in symbol.patterns]
        named = {word.text for word in words if isinstance(word, s.Word)}
        return None if symbol.open or any(isinstance(word, s.Variable) for word in words) else named
    return None if symbol.role == "let" or symbol.default is not None or symbol.combine == "sum" else set()


def _both(a: Mapping[str, set[str]], b: Mapping[str, set[str]]) -> dict[str, set[str]]:
    return {**a, **b, **{name: a[name] & b[name] for name in a.keys() & b.keys()}}


def _either(a: Mapping[str, set[str]], b: Mapping[str, set[str]]) -> dict[str, set[str]]:
    return {name: a[name] | b[name] for name in a.keys() & b.keys()}


class _Supply:
    """The constants that facts and rules can put in each argument position. Some may never occur."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.at = {(x.name, k): _declared(x, k) for x in model.symbols.values() for k in range(x.arity)}
        for table in model.tables:
            for index, constants in enumerate(table.constants):
                if (known := self.at[table.symbol.name, index]) is not None:
                    known.update(constants)
        readers: dict[str, list[Clause]] = defaultdict(list)
        for clause in (clause for clause in model.written if clause.variables):
            for mention in clause.mentions:
                readers[mention.ref.name].append(clause)
        pending, waiting = deque(model.written), set(model.written)
        while pending:
            waiting.remove(clause := pending.popleft())
            for name in self._add(clause):
                pending += (fresh := [reader for reader in dict.fromkeys(readers[name]) if reader not in waiting])
                waiting.update(fresh)

    def _add(self, clause: Clause) -> Iterator[str]:
        """Enter what a rule concludes about, and give the names that gained by it."""
        bound = self.bindings(clause.premise) if clause.variables else {}
        for argument, position in (pair for c in clause.conclusions for pair in _arguments(c.subject)):
            given = bound.get(argument.name) if isinstance(argument, s.Variable) else None
            given = {argument.text} if isinstance(argument, s.Word) else given
            if (known := self.at[position]) is not None and (given is None or not given <= known):
                if given is None:
                    self.at[position] = None
                else:
                    known |= given
                yield position[0]

    def bindings(self, node: s.Expression | None) -> dict[str, set[str]]:
        """What the variables must stand for if a condition is to be above 0. Any that is left out is free."""
        match node:
            case s.Connective(operator="and" | "or"):
                return reduce(_both if node.operator == "and" else _either, map(self.bindings, node.operands))
            case s.Hedged():
                return self.bindings(node.operand)
            case s.In() | s.Is():
                denies = isinstance(node, s.Is) and (node.negated or node.value == s.Word("no"))
                return {} if denies else self.bindings(node.subject)
            case s.Ref() if self.model.symbols[node.name].role != "input":
                pairs = ((argument, self.at[position]) for argument, position in _arguments(node))
                return {x.name: known for x, known in pairs if isinstance(x, s.Variable) and known is not None}
            case _ if isinstance(node, s.Formula | s.Ref | s.Condition | None):
                return {}
            case _:
                assert_never(node)


def _unmatched(survey: UsageSurvey, supply: _Supply, use: _Use) -> tuple[str, set[str]] | None:
    """Why a constant can match nothing, and those that could."""
    text, (name, index) = use.word.text, use.position
    if use.variable and use.clause:
        known, reason = supply.bindings(use.clause.premise).get(use.variable), f"`?{use.variable}` is never `{text}`"
    elif use.role in ("read", "goal"):
        known, symbol = supply.at[use.position], survey.model.symbols[name]
        shown = f"`{name}({', '.join(text if k == index else '…' for k in range(symbol.arity))})`"
        reason = f"no input is declared as {shown}" if symbol.role == "input" else f"no fact or rule concludes {shown}"
        concluded = (conclusion.subject.arguments[index] for _, conclusion in survey.concluding.get(name, ()))
        if use.role == "goal" and all(isinstance(argument, s.Word) for argument in concluded):
            return None  # `no-rule` says so
    else:
        return None
    return (reason, known) if known and text not in known else None


def _one_slip_apart(a: str, b: str) -> bool:
    """Whether one letter was added, dropped, changed or swapped with the next, within a long word."""
    at = next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    swapped = a[at : at + 2] == b[at : at + 2][::-1] and a[at + 2 :] == b[at + 2 :]
    if not (swapped or a[at + 1 :] == b[at + 1 :] or a[at + 1 :] == b[at:] or a[at:] == b[at + 1 :]):
        return False
    words = (word for text in (a, b) for word in re.finditer(r"[^\W\d_]+", text) if word.start() <= at < word.end())
    return not any(map(str.isdigit, a[at : at + 1] + b[at : at + 1])) and any(len(x[0]) >= _SHORTEST for x in words)


def _lookalikes(domain: Domain, counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Each constant that stands once, with a look-alike. Such a pair is the same but for at most a letter of each."""
    holders: dict[str, list[str]] = defaultdict(list)
    for constant in sorted(domain.constants, key=lambda constant: -counts.get(constant, 2)):
        word, other = fold(constant), None
        if len(word) <= _LONGEST and re.search(rf"[^\W\d_]{{{_SHORTEST - 1}}}", word):
            for rest in dict.fromkeys([word, *(word[:k] + word[k + 1 :] for k, x in enumerate(word) if x.isalpha())]):
                other = other or next((x for x in holders[rest][:4] if _one_slip_apart(word, fold(x))), None)
                holders[rest].append(constant)
        if other and counts.get(constant) == 1:
            yield constant, other


def misspelt(survey: UsageSurvey) -> Iterator[Finding]:
    model = survey.model
    if not model.domains:
        return
    uses, supply, reported = list(_uses(model)), _Supply(model), set[str]()
    for use in uses:
        if (use.role != "goal" or use.position[0] in survey.concluding) and (found := _unmatched(survey, supply, use)):
            reported.add(use.word.text)
            known = sorted(found[1]) if len(reported) <= _MOST_SUGGESTIONS else []
            advice = suggestion(use.word.text, known, "there are") or "correct it, or add a fact"
            yield Finding(use.source, use.word.at, "unmatched-constant", found[0], advice)
    for clause in (clause for clause in model.written if clause.variables):
        bound = supply.bindings(clause.premise)
        if all(supply.at[at] != set() for mention in clause.mentions for _, at in _arguments(mention.ref)):
            for name in (name for name, known in bound.items() if not known):
                message = f"{clause.label} can never fire: no constant stands in every place where `?{name}` does"
                yield about(clause, "unmatched-constant", message, "check the order of the arguments, and the facts")
    by_domain: dict[Domain, list[_Use]] = defaultdict(list)
    for use in uses:
        by_domain[model.domains[use.position]].append(use)
    # A table may well hold names that are alike, so only a rule's own constants are doubted.
    tabled = {word for table in model.tables for constants in table.constants for word in constants}
    for domain, own in by_domain.items():
        places = {use.word.text: use for use in own}
        counts = Counter(use.word.text for use in own if use.word.text not in tabled)
        compared = [word for word in places if word not in domain.members]
        for constant, other in _lookalikes(Domain((*domain.constants, *compared), domain.noun), counts):
            if reported.isdisjoint((constant, other)):
                use, message = places[constant], f"`{constant}` stands only here, and is one letter from `{other}`"
                yield Finding(use.source, use.word.at, "similar-constant", message, "spell them alike, if they are one")
