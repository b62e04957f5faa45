"""Checking the condition of a `whenever` test. It becomes a rule of its own, in a copy of the model."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from itertools import count

from ...errors import Advice, suggestion
from ...inference.cases.subjects import Subjects, brings_constants, slip_for
from ...language.checking import dates
from ...language.checking.aggregates import variables_outside
from ...language.checking.clauses import WHEN, check_rule
from ...language.checking.conditions import TooDeep
from ...language.checking.expressions import Resolver
from ...language.checking.scope import Scope
from ...language.model import Clause, Domain, Model, Position, Symbol
from ...language.syntax import tree as s
from ...language.syntax.limits import too_deep
from ...language.syntax.words import fold, quote
from ...language.types.date import date_text, read_date
from .sentences import wordings


@dataclass(frozen=True)
class Claim:
    """That some expectations hold wherever a condition is 1, whatever its variables stand for."""

    model: Model
    """The rulebase's, with the rule."""
    rule: Clause
    """Its premise is the condition, and the arguments of its conclusion are the variables."""
    expectations: tuple[s.Expectation, ...]
    subjects: Subjects
    """The constants that the test names and the rulebase does not."""

    @property
    def head(self) -> s.Ref:
        return self.rule.conclusions[0].subject

    @property
    def variables(self) -> list[str]:
        return [word.name for word in self.head.arguments if isinstance(word, s.Variable)]


def growing_domains(model: Model) -> list[Domain]:
    """Those to which a case may add."""
    places = ((x, model.domains[x.name, index]) for x in model.with_role("input") for index in range(x.arity))
    return list(dict.fromkeys(domain for symbol, domain in places if brings_constants(symbol, domain)))


def new_names(model: Model, domain: Domain) -> Iterator[str]:
    """For made-up subjects. Those of a series are days, in order."""
    days = (date_text(read_date("2025-03-01") + 86400 * n) for n in count())
    names = days if domain.dates else (f"{domain.noun}{n}" for n in count(1))
    return (name for name in names if fold(name) not in model.spellings)


def _resolvers(resolver: Resolver) -> Iterator[Resolver]:
    """That of a statement, and then those of its aggregates, each before any inside it."""
    yield resolver
    for inner in resolver.inner:
        yield from _resolvers(inner.resolver)


def _domains(scope: Scope, model: Model, outer: Resolver) -> dict[Position, Domain]:
    """A test must not change what a variable of the rules ranges over, so it joins no domains."""
    domains, resolvers = dict(model.domains), list(_resolvers(outer))
    for resolver in (*reversed(resolvers), *resolvers):  # an aggregate can learn of a variable, or tell of it
        for name, variable in resolver.variables.items():
            places = [place for word, place in resolver.uses if isinstance(word, s.Variable) and word.name == name]
            known = {domains[place]: place[0] for place in places if place in domains}
            if len(known) > 1:
                first, second, *_ = (model.advice[x].text if x in model.advice else x for x in known.values())
                message = f"no rule uses one variable in both `{first}` and `{second}`, so `?{name}` cannot"
                scope.report(variable.at, "unsafe-variable", message, "name a constant, or write such a rule")
                return domains
            domains |= {place: domain for place in places for domain in known}
    for word, place in outer.uses:
        if isinstance(word, s.Variable) and place not in domains:
            message = f"`?{word.name}` is no argument of anything"
            scope.report(
                outer.variables[word.name].at, "unsafe-variable", message, f"use it as in `takes(?{word.name})`"
            )
            break
    return domains


def _new_subjects(
    scope: Scope, model: Model, test: s.Test, uses: list[tuple[s.Word, Position]], domains: Mapping[Position, Domain]
) -> Subjects:
    """A slip for a constant would be a subject that no rule knows, of which much can be proved."""
    written = (
        part for node in (test.whenever, *(x.subject for x in test.expectations)) if node for part in s.walk(node)
    )
    quoted = {fold(word.text) for word in written if isinstance(word, s.Word) and word.quoted}
    growing, found = growing_domains(model), []
    for word, place in uses:
        if fold(word.text) in (domain := domains[place]).spellings:
            continue
        is_sure = domain.dates or fold(word.text) in quoted or word.text in domain.compared
        if domain not in growing:
            message = f"the rulebase has no {domain.noun} `{word.text}`"
            scope.report(word.at, "unknown-constant", message, suggestion(word.text, domain.constants, "it knows"))
        elif not is_sure and (meant := slip_for(word.text, domain)):
            advice = f"did you mean `{meant}`? If it is another {domain.noun}, write {quote(word.text)}"
            scope.report(word.at, "unknown-constant", f"no rule knows `{word.text}`", Advice(advice, meant))
        found.append((domain, word.text))
    return tuple(dict.fromkeys(found))


def _resolved(scope: Scope, model: Model, resolver: Resolver, node: s.Expectation) -> s.Expectation:
    if node.advice is None:
        return replace(node, subject=resolver.subject(node.subject, scope.symbols[fold(node.subject.name)]))
    for wording in wordings(model, node.advice):
        for ref in wording.values[:1]:
            advice = f"leave `{{{ref.name}}}` in the sentence, and expect its value apart"
            scope.report(node.at, "wrong-type", "a `whenever` test does not compare the words of a value", advice)
        for index, word in enumerate(wording.constants):
            if isinstance(word, str):
                resolver.uses.append((s.Word(scope.constant(word, node.at), at=node.at), (wording.name, index)))
            elif variable := resolver.variables.get(word.name):
                resolver.uses.append((variable, (wording.name, index)))
    return node


def check_claim(scope: Scope, model: Model | None, test: s.Test) -> Claim | None:
    """None if there is a mistake, which is reported, or no model. With a model, the expectations must be sound."""
    assert test.whenever
    faults, scope = len(scope.problems), copy(scope)
    scope.symbols, scope.spellings = dict(scope.symbols), dict(scope.spellings)
    whole = test.whenever, *(node.subject for node in test.expectations)
    names = variables_outside(scope, whole)
    words = (word for node in whole for word in s.walk(node) if isinstance(word, s.Variable))
    variables = tuple({fold(word.name): word for word in words if fold(word.name) in names}.values())
    symbol = Symbol("", "infer", "yes/no", scope.source, test.at, (variables,))
    symbol = scope.imply((f"the condition{'.' * extra}" for extra in range(len(scope.symbols) + 1)), symbol)
    written = s.Rule(None, test.whenever, (s.Conclusion(s.Ref(symbol.name, variables), at=test.at),), at=test.at)
    resolver = Resolver(scope, whole)
    try:
        rule = check_rule(scope, written, resolver, WHEN)
    except TooDeep as error:
        scope.problems.append(too_deep(scope.source, error.args[0]))
    if model is None or len(scope.problems) > faults:
        return None
    expectations = tuple(_resolved(scope, model, resolver, node) for node in test.expectations)
    domains, resolvers = _domains(scope, model, resolver), list(_resolvers(resolver))
    if len(scope.problems) > faults:
        return None
    formulas = {inner.name: inner.definition for own in resolvers for inner in own.inner}
    constants = [(word, place) for own in resolvers for word, place in own.uses if isinstance(word, s.Word)]
    for own in resolvers:
        places = {word.name: place for word, place in own.uses if isinstance(word, s.Variable)}
        constants += [(word, places[variable.name]) for variable, word in own.compared if variable.name in places]
        dates.check_date_domains(scope, domains, ((scope.source, x, places[x.name]) for x in own.dated))
    dates.check_date_constants(scope, domains, ((scope.source, word, place) for word, place in constants))
    for name, definition in formulas.items():
        dates.check_latest(scope, domains, name, definition)
    subjects = _new_subjects(scope, model, test, constants, domains)
    if len(scope.problems) > faults:
        return None
    extended = replace(
        model,
        symbols={symbol.name: symbol for symbol in scope.symbols.values()},
        formulas={**model.formulas, **formulas},
        written=(*model.written, rule),
        domains=domains,
        spellings=scope.spellings,
    )
    return Claim(extended, rule, expectations, subjects)
