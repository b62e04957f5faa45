"""From parsed files to a `Model`, or to a `RuleError` that holds every mistake in them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from types import MappingProxyType
from typing import assert_never

from ...calculus.shapes import Shape
from ...errors import RuleError, Source
from ..model import Clause, DecisionList, Definition, Domain, FactRows, Model, Position, Symbol
from ..syntax import tree as s
from ..syntax.files import ParsedFile, table_paths
from ..syntax.limits import too_deep
from ..syntax.words import fold
from ..types.yes_no import YesNo
from . import dates, declarations
from .clauses import (
    FACT,
    FORMULA,
    OTHERWISE,
    WHEN,
    check_number_goal,
    check_rule,
    check_scale,
    variable_positions,
    variables_in,
)
from .cycles import find_cycles
from .domains import DomainBuilder
from .expressions import Resolver, TooDeep
from .fact_tables import check_fact_table
from .scope import Scope


def _rules(file: ParsedFile) -> Iterator[s.Rule]:
    for statement in file.statements:
        if isinstance(statement, s.Rule):
            yield statement
        elif isinstance(statement, s.FirstMatch):
            yield from statement.rules


def _deciding(clause: Clause) -> Sequence[s.Conclusion]:
    """The conclusions that say what a decision list is decided for. Advice does so only where it stands alone."""
    return [conclusion for conclusion in clause.conclusions if not conclusion.sentence] or clause.conclusions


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
                case s.Title() | s.Include() | s.Rule() | s.FactTable() | s.FirstMatch() | s.Test():
                    owner, owner_at_fault = None, False
                case _:
                    assert_never(statement)
    for name, shapes in terms.items():
        scope.symbols[name] = replace(scope.symbols[name], terms=MappingProxyType(shapes))
    dates.type_lets(scope, (node for file in files for node in file.statements if isinstance(node, s.Let)))
    # Concluding a yes/no declares it.
    for file in files:
        for ref in (node.subject for node in file.statements if isinstance(node, s.FactTable)):
            names = (x.name if isinstance(x, s.Variable) else f"x{i + 1}" for i, x in enumerate(ref.arguments))
            symbol = Symbol(ref.name, "infer", YesNo.kind, file.source, ref.at, (tuple(map(s.Variable, names)),))
            scope.symbols.setdefault(fold(ref.name), symbol)
    for file in files:
        for conclusion in (conclusion for rule in _rules(file) for conclusion in rule.conclusions):
            ref, value = conclusion.subject, conclusion.value
            plain = not conclusion.formula and (
                not value or (isinstance(value, s.Word) and fold(value.text) in YesNo.words)
            )
            if plain and fold(ref.name) not in scope.symbols and not conclusion.sentence:
                pattern = tuple(s.Variable(f"x{index + 1}") for index in range(len(ref.arguments)))
                scope.symbols[fold(ref.name)] = Symbol(ref.name, "infer", YesNo.kind, file.source, ref.at, (pattern,))


class _Body:
    """The rules, decision lists and formulas of a rulebase, checked one statement at a time."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.clauses: list[Clause] = []
        self.tables: list[FactRows] = []
        self.lists: list[DecisionList] = []
        self.formulas: dict[str, Definition] = {}
        self.domains = DomainBuilder()
        self._named: dict[str, tuple[Source, int]] = {}
        self._compared: list[tuple[Source, Position, s.Word]] = []
        self._dated: list[tuple[Source, s.Variable, Position]] = []
        self._constants: list[tuple[Source, s.Word, Position]] = []
        """Those that stand as arguments, if the rulebase has a series."""
        words = (word for symbol in scope.symbols.values() for word in symbol.patterns[0])
        self._has_series = any(isinstance(word, s.Variable) and word.type for word in words)

    def add(self, statement: s.Statement, tables: Mapping[str, Source]) -> None:
        """`tables` holds those of the statement's file, by their paths as written."""
        try:
            match statement:
                case s.Rule():
                    self._rule(statement, FACT)
                case s.FirstMatch():
                    self._list(statement)
                case s.Let():
                    self._let(statement)
                case s.Declaration():
                    self._declaration(statement)
                case s.FactTable():
                    self._table(statement, tables.get(statement.path))
                case s.Term() | s.Hedge() | s.Setting():
                    pass  # `declare_names` has entered it
                case s.Title() | s.Include() | s.Test() | s.Broken():
                    pass
                case _:
                    assert_never(statement)
        except TooDeep as error:
            self.scope.problems.append(too_deep(self.scope.source, error.args[0]))

    def _rule(self, rule: s.Rule, label: str) -> Clause:
        scope, resolver = self.scope, Resolver(self.scope, (rule.premise, *rule.conclusions))
        if rule.name:
            source, at = self._named.setdefault(fold(rule.name.text), (scope.source, rule.at))
            if at != rule.at or source is not scope.source:
                message = f"there is already a rule `{rule.name.text}`, at {scope.where(source, at)}"
                scope.report(rule.name.at, "duplicate", message, "rename one of them")
        self.clauses.append(clause := check_rule(scope, rule, resolver, label))
        self._note(resolver)
        return clause

    def _table(self, node: s.FactTable, source: Source | None) -> None:
        scope, resolver = self.scope, Resolver(self.scope)
        if source is None:
            scope.report(node.at, "include", f"the table {node.path} has not been read", "load the rules from a file")
        elif symbol := resolver.symbol(node.subject):
            node = replace(node, subject=resolver.subject(node.subject, symbol))
            if table := check_fact_table(scope, node, symbol, source):
                self.tables.append(table)
                for index, constants in enumerate(table.constants):
                    resolver.uses += [(s.Word(word, at=node.at), (symbol.name, index)) for word in constants]
                self._note(resolver)

    def _declaration(self, node: s.Declaration) -> None:
        """A formula is the goal's one fact, and a `when` is the one rule for whether it applies."""
        if not (node.formula or node.when) or (symbol := self.scope.symbols.get(fold(node.subject.name))) is None:
            return
        subject, at = node.subject, node.at
        if node.formula and symbol.has_formula and symbol.arity == len(subject.arguments):
            conclusion = s.Conclusion(subject, formula=node.formula, at=subject.at)
            clause = self._rule(s.Rule(None, None, (conclusion,), at=at), FORMULA)
            for checked in clause.conclusions:
                self._check_parameters(symbol, variables_in(checked.subject), checked.formula)
        if node.when and symbol.when and symbol.arity == len(subject.arguments):
            conclusion = s.Conclusion(s.Ref(symbol.when, subject.arguments, at=subject.at), at=subject.at)
            self._rule(s.Rule(None, node.when, (conclusion,), at=at), WHEN)

    def _check_parameters(self, symbol: Symbol, parameters: Sequence[str], formula: s.Expression | None) -> None:
        loose = set(variables_in(formula)).difference(parameters)
        for node in s.walk(formula) if formula and loose else ():
            if isinstance(node, s.Variable) and node.name in loose:
                loose.remove(node.name)
                message = f"`?{node.name}` is not an argument of `{symbol.name}`"
                advice = "add it before the `=`, or range over it with `sum`, `count` or `max`"
                self.scope.report(node.at, "unsafe-variable", message, advice)

    def _note(self, resolver: Resolver) -> None:
        self.domains.add_statement(resolver.uses)
        source = self.scope.source
        for inner in resolver.inner:
            self.formulas[inner.name] = inner.definition
            self._note(inner.resolver)
        if self._has_series:
            self._constants += [(source, word, at) for word, at in resolver.uses if isinstance(word, s.Word)]
        if resolver.compared or resolver.dated:
            positions = variable_positions(resolver)
            self._dated += [(source, x, positions[x.name]) for x in resolver.dated if x.name in positions]
            compared = ((positions.get(variable.name), word) for variable, word in resolver.compared)
            self._compared += [(source, position, word) for position, word in compared if position]

    def _list(self, node: s.FirstMatch) -> None:
        clauses = tuple(self._rule(rule, OTHERWISE) for rule in node.rules)
        about = [
            {name: clause.variables[name] for c in _deciding(clause) for name in variables_in(c.subject)}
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
        symbol, faults = self.scope.symbols[fold(node.subject.name)], len(self.scope.problems)
        resolver = Resolver(self.scope, (node.subject, node.formula))
        parameters = variables_in(resolver.subject(node.subject, symbol))
        expression = (resolver.date if symbol.type.is_date else resolver.formula)(node.formula)
        if len(self.scope.problems) == faults:
            self._check_parameters(symbol, parameters, expression)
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
        for table in (table for table in self.tables if table.symbol.type.is_quantity):
            if table.symbol in concluded or sum(other.symbol is table.symbol for other in self.tables) > 1:
                concluded[table.symbol] += [(clause, clause.conclusions[0]) for clause in table.clauses]
        for symbol in self.scope.symbols.values():
            if symbol.role != "input" and symbol.type.is_quantity and symbol.default is not None:
                concluded.setdefault(symbol, [])
        for symbol, pairs in concluded.items():
            homes = {list_of.get(clause) for clause, _ in pairs}
            check_number_goal(self.scope, symbol, pairs, one_list=len(homes) == 1 and None not in homes)

    def check_domains(self) -> dict[Position, Domain]:
        """`?a = glod` could never hold where the rulebase names all the constants that ?a ranges over."""
        compared = ((position, word.text) for _, position, word in self._compared)
        domains = self.domains.finish(self.scope.symbols.values(), self.scope.spellings, compared)
        for source, position, word in self._compared:
            domain = domains[position]
            if domain.constants and not (domain.open or domain.dates) and word.text not in domain.constants:
                self.scope.source = source
                message = f"the variable never stands for `{word.text}`"
                self.scope.report_unknown(
                    word.at, "unknown-constant", message, word.text, domain.constants, "it can be"
                )
        # A `let` that nothing uses yet may still read its argument as a date.
        used = {domains[position] for position in domains if position[0] not in self.formulas}
        dates.check_date_domains(self.scope, domains, (read for read in self._dated if domains[read[2]] in used))
        compared_words = ((source, word, position) for source, position, word in self._compared)
        dates.check_date_constants(self.scope, domains, [*self._constants, *compared_words])
        for name, definition in self.formulas.items():
            dates.check_latest(self.scope, domains, name, definition)
        return domains


def check(files: Sequence[ParsedFile]) -> Model:
    """Check the files of one rulebase, the main one last."""
    scope = Scope(files[-1].source)
    declare_names(scope, files)
    body = _Body(scope)
    for index, file in enumerate(files):
        scope.source, paths = file.source, table_paths(file)
        tables = dict(zip(paths, (x.source for x in files[max(0, index - len(paths)) : index]), strict=False))
        check_scale(scope, list(_rules(file)))
        for statement in file.statements:
            body.add(statement, tables)
    body.check_number_goals()
    domains = body.check_domains()
    opposed = (x.clauses for x in body.tables if any(cf < 0 for _, _, cf, _ in x.rows))
    cyclic = find_cycles(scope, [*body.clauses, *chain.from_iterable(opposed)], body.lists, body.formulas)
    if problems := [problem for file in files for problem in file.problems] + scope.problems:
        order = {file.source.file: index for index, file in enumerate(files)}
        raise RuleError(sorted(set(problems), key=lambda p: (order[p.file], p.line, p.column, p.message)))
    statements = [(file.source, statement) for file in files for statement in file.statements]
    return Model(
        title=next((node.text for _, node in reversed(statements) if isinstance(node, s.Title)), None),
        sources=tuple(file.source for file in files),
        symbols=MappingProxyType({symbol.name: symbol for symbol in scope.symbols.values()}),
        formulas=body.formulas,
        written=tuple(body.clauses),
        tables=tuple(body.tables),
        lists=tuple(body.lists),
        cyclic=cyclic,
        domains=domains,
        spellings=scope.spellings,
        hedges=scope.hedges,
        threshold=float(scope.settings["threshold"]),
        conjunction=scope.settings["and"],
        disjunction=scope.settings["or"],
        tests=tuple((source, node) for source, node in statements if isinstance(node, s.Test)),
        advice={symbol.name: sentence for symbol, sentence in scope.advice.values()},
        asks_in_order=scope.settings["order"] == "declared",
        version=scope.settings["version"] or None,
        citation=scope.settings["source"] or None,
    )
