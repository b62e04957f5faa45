"""Checking the rules, decision lists, formulas and tables of a rulebase, once its names are declared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from ...errors import Source
from ..model import Clause, DecisionList, Definition, Domain, FactRows, Position, Symbol
from ..syntax import tree as s
from ..syntax.limits import too_deep
from ..syntax.words import fold
from . import dates
from .clauses import (
    FACT,
    FORMULA,
    OTHERWISE,
    WHEN,
    check_number_goal,
    check_rule,
    variable_positions,
    variables_in,
)
from .conditions import TooDeep
from .domains import DomainBuilder
from .expressions import Resolver
from .fact_tables import check_fact_table
from .scope import Scope


def _deciding(clause: Clause) -> Sequence[s.Conclusion]:
    """The conclusions that say what a decision list is decided for. Advice does so only where it stands alone."""
    return [conclusion for conclusion in clause.conclusions if not conclusion.sentence] or clause.conclusions


class Body:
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
