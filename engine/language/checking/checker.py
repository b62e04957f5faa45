"""From parsed files to a `Model`, or to a `RuleError` that holds every mistake in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import assert_never

from ...calculus.shapes import Shape
from ...errors import RuleError, Source
from ..model import Clause, DecisionList, Definition, Domain, Model, Position, Symbol
from ..syntax import tree as s
from ..syntax.files import ParsedFile
from ..syntax.limits import too_deep
from ..syntax.words import fold
from ..types.yes_no import YesNo
from . import declarations
from .clauses import check_number_goal, check_rule, check_scale, variable_positions, variables_in
from .cycles import find_cycles
from .domains import DomainBuilder
from .expressions import Resolver, TooDeep
from .scope import Scope


def _rules(file: ParsedFile) -> Iterator[s.Rule]:
    for statement in file.statements:
        if isinstance(statement, s.Rule):
            yield statement
        elif isinstance(statement, s.FirstMatch):
            yield from statement.rules


def declare_names(scope: Scope, files: Sequence[ParsedFile]) -> None:
    terms: dict[str, dict[str, Shape]] = defaultdict(dict)
    settings: dict[str, str] = {}
    for file in files:
        scope.source = file.source
        scope.incomplete |= bool(file.problems) and not file.statements
        owner: Symbol | None = None
        owner_at_fault = False
        for statement in file.statements:
            match statement:
                case s.Term() if owner_at_fault:
                    scope.doubtful.add(fold(statement.name.text))
                case s.Term():
                    declarations.declare_term(scope, statement, owner, terms[fold(owner.name)] if owner else {})
                case s.Broken():
                    scope.incomplete |= statement.keyword == "include"
                    words = statement.words
                    scope.doubtful.update(words[words.index("then") :] if "then" in words else words)
                    owner_at_fault |= statement.keyword != "term"
                case s.Declaration():
                    owner_at_fault = (owner := declarations.declare(scope, statement)) is None
                case s.Let():
                    owner_at_fault = (owner := declarations.declare_let(scope, statement)) is None
                case s.Hedge():
                    declarations.declare_hedge(scope, statement)
                    owner, owner_at_fault = None, False
                case s.Setting():
                    declarations.apply_setting(scope, statement, settings)
                    owner, owner_at_fault = None, False
                case s.Title() | s.Include() | s.Rule() | s.FirstMatch() | s.Test():
                    owner, owner_at_fault = None, False
                case _:
                    assert_never(statement)
    for name, shapes in terms.items():
        scope.symbols[name] = replace(scope.symbols[name], terms=MappingProxyType(shapes))
    # Concluding a yes/no declares it.
    for file in files:
        for conclusion in (conclusion for rule in _rules(file) for conclusion in rule.conclusions):
            ref, value = conclusion.subject, conclusion.value
            plain = not conclusion.formula and (
                not value or (isinstance(value, s.Word) and fold(value.text) in YesNo.words)
            )
            if plain and fold(ref.name) not in scope.symbols:
                pattern = tuple(s.Variable(f"x{index + 1}") for index in range(len(ref.arguments)))
                scope.symbols[fold(ref.name)] = Symbol(ref.name, "infer", YesNo.kind, file.source, ref.at, (pattern,))


class _Body:
    """The rules, decision lists and formulas of a rulebase, checked one statement at a time."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.clauses: list[Clause] = []
        self.lists: list[DecisionList] = []
        self.formulas: dict[str, Definition] = {}
        self.domains = DomainBuilder()
        self._named: dict[str, tuple[Source, int]] = {}
        self._compared: list[tuple[Source, Position, s.Word]] = []

    def add(self, statement: s.Statement) -> None:
        try:
            match statement:
                case s.Rule():
                    self._rule(statement, in_list=False)
                case s.FirstMatch():
                    self._list(statement)
                case s.Let():
                    self._let(statement)
                case s.Declaration() | s.Term() | s.Hedge() | s.Setting():
                    pass  # `declare_names` has entered it
                case s.Title() | s.Include() | s.Test() | s.Broken():
                    pass
                case _:
                    assert_never(statement)
        except TooDeep as error:
            self.scope.problems.append(too_deep(self.scope.source, error.args[0]))

    def _rule(self, rule: s.Rule, in_list: bool) -> Clause:
        scope, resolver = self.scope, Resolver(self.scope)
        if rule.name:
            source, at = self._named.setdefault(fold(rule.name.text), (scope.source, rule.at))
            if at != rule.at or source is not scope.source:
                message = f"there is already a rule `{rule.name.text}`, at {scope.where(source, at)}"
                scope.report(rule.name.at, "duplicate", message, "rename one of them")
        self.clauses.append(clause := check_rule(scope, rule, resolver, in_list))
        self._note(resolver)
        return clause

    def _note(self, resolver: Resolver) -> None:
        self.domains.add_statement(resolver.uses)
        if resolver.compared:
            positions = variable_positions(resolver)
            compared = ((positions.get(variable.name), word) for variable, word in resolver.compared)
            self._compared += [(self.scope.source, position, word) for position, word in compared if position]

    def _list(self, node: s.FirstMatch) -> None:
        clauses = tuple(self._rule(rule, in_list=True) for rule in node.rules)
        about = [
            {name: clause.variables[name] for c in clause.conclusions for name in variables_in(c.subject)}
            for clause in clauses
        ]
        subjects = next(filter(None, about), {})
        for clause, own in zip(clauses, about, strict=True):
            if own and own.keys() != subjects.keys():
                advice = f"conclude about {', '.join(f'?{name}' for name in subjects)}, as the rules above do"
                message = "the rules of one `first match` must conclude about the same variables"
                self.scope.report(clause.conclusions[0].at, "unsafe-variable", message, advice)
        self.domains.add_statement(
            (s.Variable(name), clause.variables[name])
            for clause in clauses
            for name in subjects
            if name in clause.variables
        )
        self.lists.append(DecisionList(clauses, node.skipping_unknown, subjects))

    def _let(self, node: s.Let) -> None:
        symbol, resolver = self.scope.symbols[fold(node.subject.name)], Resolver(self.scope)
        parameters = variables_in(resolver.subject(node.subject, symbol))
        expression = resolver.formula(node.formula)
        for name in resolver.variables.keys() - parameters:
            message = f"`?{name}` is not an argument of `{symbol.name}`"
            self.scope.report(resolver.variables[name].at, "unsafe-variable", message, "add it before the `=`")
        if (symbol.source, symbol.at) == (self.scope.source, node.subject.at):
            self.formulas[symbol.name] = Definition(tuple(parameters), expression, tuple(resolver.mentions))
            self._note(resolver)

    def check_number_goals(self) -> None:
        list_of = {clause: decision for decision in self.lists for clause in decision.clauses}
        concluded: dict[Symbol, list[tuple[Clause, s.Conclusion]]] = defaultdict(list)
        for clause in self.clauses:
            for conclusion in clause.conclusions:
                if (symbol := self.scope.symbols[fold(conclusion.subject.name)]).type.is_quantity:
                    concluded[symbol].append((clause, conclusion))
        for symbol, pairs in concluded.items():
            homes = {list_of.get(clause) for clause, _ in pairs}
            check_number_goal(self.scope, symbol, pairs, one_list=len(homes) == 1 and None not in homes)

    def check_domains(self) -> dict[Position, Domain]:
        """`?a = glod` could never hold where the rulebase names all the constants that ?a ranges over."""
        compared = ((position, word.text) for _, position, word in self._compared)
        domains = self.domains.finish(self.scope.symbols.values(), self.scope.spellings, compared)
        for source, position, word in self._compared:
            domain = domains[position]
            if domain.constants and not domain.open and word.text not in domain.constants:
                self.scope.source = source
                message = f"the variable never stands for `{word.text}`"
                self.scope.report_unknown(
                    word.at, "unknown-constant", message, word.text, domain.constants, "it can be"
                )
        return domains


def check(files: Sequence[ParsedFile]) -> Model:
    """Check the files of one rulebase, the main one last."""
    scope = Scope(files[-1].source)
    declare_names(scope, files)
    body = _Body(scope)
    for file in files:
        scope.source = file.source
        check_scale(scope, list(_rules(file)))
        for statement in file.statements:
            body.add(statement)
    body.check_number_goals()
    domains = body.check_domains()
    cyclic = find_cycles(scope, body.clauses, body.lists, body.formulas)
    if problems := [problem for file in files for problem in file.problems] + scope.problems:
        order = {file.source.file: index for index, file in enumerate(files)}
        raise RuleError(sorted(set(problems), key=lambda p: (order[p.file], p.line, p.column, p.message)))
    statements = [(file.source, statement) for file in files for statement in file.statements]
    return Model(
        title=next((node.text for _, node in reversed(statements) if isinstance(node, s.Title)), None),
        sources=tuple(file.source for file in files),
        symbols=MappingProxyType({symbol.name: symbol for symbol in scope.symbols.values()}),
        formulas=body.formulas,
        clauses=tuple(body.clauses),
        lists=tuple(body.lists),
        cyclic=cyclic,
        domains=domains,
        spellings=scope.spellings,
        hedges=scope.hedges,
        threshold=float(scope.settings["threshold"]),
        conjunction=scope.settings["and"],
        disjunction=scope.settings["or"],
        tests=tuple((source, node) for source, node in statements if isinstance(node, s.Test)),
    )
