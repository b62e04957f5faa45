"""A `System`, written as a rule file."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, assert_never

from ...calculus.degrees import HEDGES, NOT, Hedge
from ...calculus.inverses import MONOTONE
from ...calculus.shapes import Shape, only_place
from ...errors import printable
from ...language.syntax import tree as s
from ...language.syntax.formatter import WIDTH, format_file
from ...language.syntax.words import number_text
from . import formulas
from .system import Conclusion, Join, Names, Negation, Output, Premise, Proposition, Rule, System, Term, Variable, parts

_HEDGE_NAMES = {HEDGES[name]: name for name in ("very", "extremely", "somewhat")}
_HEDGE_NAMES |= {Hedge("contrast", 2.0): "intensely", Hedge("contrast", 0.5): "seldom"}
_PLAIN = {"and": "min", "or": "max"}
_DEGREE = s.Term(s.Word("true"), s.Word("ramp"), (0.0, 1.0))
"""The term by which a premise reads a formula as a degree."""


def _cf(weight: float) -> s.Number | None:
    return None if weight == 1 else s.Number(weight)


def _option(name: str, value: str | float) -> s.Option:
    return s.Option(name, s.Word(value) if isinstance(value, str) else s.Number(value))


def _term(term: Term, shape: Shape) -> s.Term:
    return s.Term(s.Word(term.name), s.Word(shape.kind), shape.parameters)


def _value(term: Term) -> s.Expression | None:
    """That of a singleton or a formula."""
    if not isinstance(term.meaning, Shape):
        return term.meaning
    return None if (place := only_place(term.meaning)) is None else s.Number(place)


def _is_by_formulas(output: Output) -> bool:
    """A mean keeps its terms if they are singletons, unless two of them at one place must be accumulated apart."""
    if output.method != "mean":
        return output.method == "sum"
    if not all(isinstance(term.meaning, Shape) for term in output.terms):
        return True
    are_kept_apart = not output.joins_equal_terms and output.accumulation not in (None, "sum")
    return are_kept_apart and len({_value(term) for term in output.terms}) < len(output.terms)


class _Exporter:
    def __init__(self, system: System) -> None:
        self.system, self.rule_names = system, Names()
        self.hedges: dict[str, Hedge] = {}
        self.steps: list[s.Statement] = []
        self.rules: list[s.Statement] = []
        self.last_rules: list[s.Statement] = []
        self._conditions: dict[Proposition, s.Expression] = {}
        self._degrees: dict[s.Expression, s.Expression] = {}
        self._subjects: dict[Output, s.Ref] = {}
        self._formulas: dict[Term, s.Expression] = {}
        self._levels: dict[Term, s.Ref] = {}
        """For an output's term whose rules are accumulated in a yes/no, that yes/no."""
        self._concluding: dict[Term, list[tuple[Rule, Conclusion]]] = defaultdict(list)
        self._accumulated: set[Term] = set()
        """The formulas that one rule concludes from their accumulated strength."""
        self._read: set[Term] = set()
        used: dict[str, Counter[str]] = {"and": Counter(), "or": Counter()}
        for rule in system.rules:
            for conclusion in rule.conclusions:
                self._concluding[conclusion.term].append((rule, conclusion))
            for part in parts(rule.premise):
                if isinstance(part, Join):
                    used[part.operator][part.connective] += 1
                elif isinstance(part, Proposition) and isinstance(part.variable, Output):
                    self._read.add(part.term)
        # The setting is the connective that no formula can stand for, or else the commonest.
        self.connectives = {
            word: max(counts, key=lambda name: ((word, name) not in formulas.CONNECTIVES, counts[name]), default=plain)
            for (word, plain), counts in zip(_PLAIN.items(), used.values(), strict=True)
        }

    def _fresh(self, name: str) -> s.Ref:
        return s.Ref(self.system.names.take(name))

    def _degree(self, name: str, formula: s.Expression) -> s.Expression:
        """A formula from 0 to 1, as a condition."""
        if formula not in self._degrees:
            self.steps += s.Let(subject := self._fresh(name), formula), _DEGREE
            self._degrees[formula] = s.Is(subject, _DEGREE.name)
            self.system.notes.append(
                "What no connective or shape here can say is a `let`, which rules read through its term `true`. "
                "That holds it between 0 and 1, and reads 1e-12 or less as 0."
            )
        return self._degrees[formula]

    def _hedge(self, hedge: Hedge) -> str:
        word, size = ("power", hedge.power) if len(repr(hedge.power)) < 8 else ("root", 1 / hedge.power)
        name = _HEDGE_NAMES.get(hedge) or f"{word}_{size:.6g}".replace(".", "_")
        if name not in HEDGES:
            self.hedges[name] = hedge
        return name

    def _hedged(self, condition: s.Expression, hedges: Sequence[Hedge]) -> s.Expression:
        for hedge in reversed(hedges):
            if not isinstance(condition, s.Is) or condition.negated:
                condition = s.Not(condition) if hedge == NOT else s.Hedged(self._hedge(hedge), condition)
            elif hedge == NOT:
                condition = replace(condition, negated=True)
            else:
                condition = replace(condition, hedges=(s.Word(self._hedge(hedge)), *condition.hedges))
        return condition

    def _condition(self, premise: Premise, rule: Rule) -> s.Expression:
        match premise:
            case Proposition(variable, term, hedges):
                if premise not in self._conditions:
                    self._conditions[premise] = self._hedged(self._statement(variable, term, rule), hedges)
                return self._conditions[premise]
            case Join(operator, connective, operands):
                conditions = [self._condition(operand, rule) for operand in operands]
                return self._join(operator, connective, conditions, f"rule_{rule.name}_{operator}", rule.at)
            case Negation(operand):
                return self._hedged(self._condition(operand, rule), [NOT])
            case bool():
                return s.Compare((s.Number(1), s.Number(premise)), ("=",))
            case _:
                assert_never(premise)

    def _join(
        self, operator: Literal["and", "or"], connective: str, conditions: list[s.Expression], name: str, at: int
    ) -> s.Expression:
        if connective == self.connectives[operator]:
            return s.Connective(operator, tuple(conditions))
        if formula := formulas.CONNECTIVES.get((operator, connective)):
            return self._degree(name, formula(conditions))
        message = f"`{operator}` is {connective} here and {self.connectives[operator]} elsewhere"
        self.system.refuse(at, message, "only min, max, product, probsum and bounded can be mixed with another")
        return conditions[0]

    def _statement(self, variable: Variable, term: Term, rule: Rule) -> s.Expression:
        name = f"{variable.name}_is_{term.name}"
        if isinstance(variable, Output):
            return self._level(variable, term, [term])
        if not isinstance(term.meaning, Shape):
            return self._degree(name, term.meaning)
        plain = self._hedged(s.Is(s.Ref(variable.name), s.Word(term.name)), term.hedges)
        return plain if term.height == 1 else self._degree(name, formulas.operation(term.height, "*", plain))

    def _level(self, output: Output, term: Term, alike: Sequence[Term]) -> s.Expression:
        """The accumulated strength of the rules that conclude some terms."""
        name, accumulation = f"{output.name}_is_{term.name}", output.accumulation or "sum"
        pairs = [pair for other in alike for pair in self._concluding[other]]
        if accumulation in ("max", "probsum") or len(pairs) < 2:
            if term not in self._levels:
                self._levels |= dict.fromkeys(alike, step := self._fresh(name))
                options = (_option("combine", "max"),) if accumulation == "max" else ()
                self.steps.append(s.Declaration("infer", step, None, options))
            return self._levels[term]
        if accumulation != "bounded":
            message = f"the strengths of the rules for `{output.name} is {term.name}` are needed as one degree"
            self.system.refuse(term.at, message, f"that is possible for max, probsum and bounded, not {accumulation}")
            return s.Ref(name)
        strengths = [self._strength(rule, self._condition(rule.premise, rule), own) for rule, own in pairs]
        addends = [part if weight == 1 else formulas.operation(weight, "*", part) for part, weight in strengths]
        return self._degree(name, formulas.CONNECTIVES["or", "bounded"](addends))

    def _strength(self, rule: Rule, premise: s.Expression, conclusion: Conclusion) -> tuple[s.Expression, float]:
        """A condition and a certainty factor, whose product is the strength of a conclusion."""
        if conclusion.threshold:
            (operator, limit), weight = conclusion.threshold, conclusion.weight
            weighted = premise if weight == 1 else formulas.operation(weight, "*", premise)
            condition, weight = self._strength(rule, premise, conclusion._replace(threshold=None))
            return s.Connective("and", (condition, s.Compare((weighted, s.Number(limit)), (operator,)))), weight
        if not conclusion.strength_hedges and conclusion.weight <= 1:
            return premise, conclusion.weight
        if conclusion.weight != 1:
            premise = self._degree(f"rule_{rule.name}_strength", formulas.operation(conclusion.weight, "*", premise))
        hedged = self._hedged(premise, conclusion.strength_hedges)
        if conclusion.only_if_fired and NOT in conclusion.strength_hedges:
            return s.Connective("and", (hedged, s.Compare((premise, s.Number(0)), (">",)))), 1.0
        return hedged, 1.0

    def input(self, variable: Variable) -> list[s.Statement]:
        options = (s.Option("help", printable(variable.description)),) if variable.description else ()
        terms = [_term(term, term.meaning) for term in variable.terms if isinstance(term.meaning, Shape)]
        return [s.Declaration("input", s.Ref(variable.name), s.Type("number", range=variable.range), options), *terms]

    def output(self, output: Output) -> list[s.Statement]:
        self._subjects[output], bounds = s.Ref(output.name), output.range
        if not output.is_enabled:
            output.terms.clear()
            return [s.Declaration("goal", s.Ref(output.name), s.Type("number"), ())]
        for term in [*output.terms]:
            if (fault := self._unfit(output, term)) and self._concluding[term]:
                self.system.refuse(term.at, f"the term `{term.name}` of `{output.name}` {fault}")
                return []
            if fault:
                output.terms.remove(term)
                self.system.notes.append(f"The unused term `{term.name}` of `{output.name}` is left out: it {fault}.")
        shapes = {term: term.meaning for term in output.terms if isinstance(term.meaning, Shape)}
        if _is_by_formulas(output):
            options, body, bounds = [_option("combine", output.method)], [], None
        else:
            options, body = [*self._joining(output)], [_term(term, shape) for term, shape in shapes.items()]
            places = (shape.parameters[0] for shape in shapes.values())
            if output.method == "mean" and bounds and not all(bounds[0] <= x <= bounds[1] for x in places):
                bounds = None
            if output.method == "tsukamoto" or not any(self._concluding[term] for term in output.terms):
                bounds = None
        if output.range and not bounds and not output.is_held:
            low, high = map(number_text, output.range)
            self.system.notes.append(f"`{output.name}` has no range here, since {low} to {high} need not bound it.")
        default = output.default
        if default is not None and output.is_held and output.range:
            default = min(max(default, output.range[0]), output.range[1])
        options += [] if default is None else [_option("default", default)]
        described = (s.Option("help", printable(output.description)),) if output.description else ()
        if not (output.is_held and output.range) or bounds:
            type_ = s.Type("number", range=bounds)
            return [s.Declaration("goal", s.Ref(output.name), type_, (*options, *described)), *body]
        free = self._subjects[output] = self._fresh(f"{output.name}_unbounded")
        held = formulas.call("min", formulas.call("max", free, output.range[0]), output.range[1])
        self.last_rules.append(s.Rule(None, None, (s.Conclusion(s.Ref(output.name), formula=held),)))
        goal = s.Declaration("goal", s.Ref(output.name), s.Type("number", range=output.range), described)
        return [goal, s.Declaration("infer", free, s.Type("number"), tuple(options)), *body]

    def _unfit(self, output: Output, term: Term) -> str:
        if output.method in ("mean", "sum"):
            return "" if _value(term) else "has a shape, where a weighted mean or sum needs a number or a formula"
        if not isinstance(term.meaning, Shape):
            return f"is a formula, where the {output.method} needs a shape"
        if output.method == "tsukamoto" and term.meaning.kind not in MONOTONE:
            return "does not only rise or only fall, as Tsukamoto's method needs"
        return "" if term.height == 1 else "is a curve whose height is not 1"

    def _joining(self, output: Output) -> Iterator[s.Option]:
        if output.implication != "min" and output.method not in ("mean", "tsukamoto"):
            yield _option("implication", output.implication)
        accumulation = output.accumulation or (None if output.method == "tsukamoto" else "sum")
        if output.method == "tsukamoto" and all(len(self._concluding[term]) < 2 for term in output.terms):
            accumulation = None
        if accumulation and (accumulation != "max" or output.method == "tsukamoto"):
            yield _option("accumulate", accumulation)
        if output.method not in ("centroid", "mean"):
            yield _option("defuzzify", output.method)

    def formulas(self, output: Output) -> list[s.Statement]:
        """Each term that is concluded as a formula becomes a `let`."""
        if not _is_by_formulas(output):
            return []
        lets: list[s.Statement] = []
        groups: dict[object, list[Term]] = defaultdict(list)
        for term in output.terms:
            if value := _value(term):
                is_taken = term.name in self.system.names
                self._formulas[term] = name = self._fresh(f"{output.name}_{term.name}" if is_taken else term.name)
                lets.append(s.Let(name, value))
                groups[value if output.joins_equal_terms and term not in self._read else term].append(term)
        for first, *others in groups.values() if output.accumulation not in (None, "sum") else ():
            if sum(len(self._concluding[term]) for term in (first, *others)) > 1:
                conclusion = s.Conclusion(self._subjects[output], formula=self._formulas[first])
                label = s.Word(self.rule_names.take(f"{output.name}_{first.name}"))
                self.last_rules.append(s.Rule(label, self._level(output, first, [first, *others]), (conclusion,)))
                self._accumulated.update((first, *others))
        return lets

    def _conclusions(self, conclusion: Conclusion, weight: float) -> Iterator[s.Conclusion]:
        term, subject, cf = conclusion.term, self._subjects[conclusion.output], _cf(weight)
        if term not in self._formulas:
            hedges = (*conclusion.hedges, *term.hedges)
            hedges = hedges[:-2] if hedges[-2:] == (NOT, NOT) else hedges
            negated = hedges[:1] == (NOT,)
            if NOT in hedges[negated:]:
                self.system.refuse(term.at, f"`{term.name}` is concluded with a hedge before its `not`")
            words = tuple(s.Word(self._hedge(hedge)) for hedge in hedges if hedge != NOT)
            yield s.Conclusion(subject, s.Word(term.name), cf=cf, hedges=words, negated=negated)
        elif term not in self._accumulated:
            yield s.Conclusion(subject, formula=self._formulas[term], cf=cf)
        if term in self._levels:
            yield s.Conclusion(self._levels[term], cf=cf)

    def write_rules(self) -> None:
        """Conclusions whose strengths are hedged differently need a rule each."""
        premises = [self._condition(rule.premise, rule) for rule in self.system.rules]  # which finds all the steps
        for rule, premise in zip(self.system.rules, premises, strict=True):
            groups: dict[object, tuple[s.Expression, list[s.Conclusion]]] = {}
            for conclusion in rule.conclusions:
                condition, weight = self._strength(rule, premise, conclusion)
                key = None if condition is premise else condition
                for written in self._conclusions(conclusion, weight):
                    own = groups.setdefault(key, (condition, []))[1]
                    if own and any(other.subject == written.subject for other in own):  # a rule counts once for each
                        own = groups.setdefault(len(groups), (condition, []))[1]
                    own.append(written)
            for condition, conclusions in groups.values():
                if condition is premise and rule.premise is True:
                    self.rules.append(s.Rule(None, None, tuple(conclusions)))
                else:
                    self.rules.append(s.Rule(s.Word(self.rule_names.take(rule.name)), condition, tuple(conclusions)))


def _header(system: System) -> list[s.Statement | str]:
    paragraphs = [system.origin, *(f"- {note}" for note in system.header)]
    return [
        line
        for text in paragraphs
        for line in textwrap.wrap(text, WIDTH - 2, subsequent_indent="  " if text.startswith("-") else "")
    ]


def export(system: System) -> str:
    """The text of the rule file. It means nothing if the system has `faults` afterwards."""
    exporter = _Exporter(system)
    variables = [*map(exporter.input, system.inputs), *map(exporter.output, system.outputs)]
    if system.faults:
        return ""
    variables += map(exporter.formulas, system.outputs)
    exporter.write_rules()
    settings: list[s.Statement] = [
        s.Setting(s.Word(word), s.Word(name)) for word, name in exporter.connectives.items() if name != _PLAIN[word]
    ]
    settings += [s.Hedge(s.Word(name), hedge.power, hedge.kind) for name, hedge in exporter.hedges.items()]
    title = [s.Title(printable(system.title))] if system.title else []
    return format_file(
        [_header(system), title, settings, *variables, exporter.steps, exporter.rules, exporter.last_rules]
    )
