"""Evidence that is counted twice, where one rule holds whenever another does; and sums that count only once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...language.checking.clauses import variables_in
from ...language.model import Clause
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_conclusion, format_expression
from .boxes import Budget, Index, OutOfBudget, Region, is_inside, members
from .dead import can_fire
from .findings import Finding, about, cite
from .regions import CERTAIN, Binding, Regions, canonical
from .survey import UsageSurvey

_FEW = 6
_PLANES = 4
_STEPS_FOR_A_RULE = 20
_STEPS_FOR_ANY = 200_000


class _Evidence(NamedTuple):
    clause: Clause
    conclusion: s.Conclusion
    binding: Binding


def _renaming(clause: Clause, conclusion: s.Conclusion) -> Binding:
    """Names for the variables that come from where they stand, so that rules can be compared."""
    if not clause.variables:
        return {}
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for ref in (node for node in s.walk(clause.premise or conclusion.subject) if isinstance(node, s.Ref)):
        for index, argument in enumerate(ref.arguments):
            if isinstance(argument, s.Variable):
                places[argument.name].append((ref.name, index))
    concluded = variables_in(conclusion.subject) + variables_in(conclusion.value)
    names = dict.fromkeys([*concluded, *sorted(clause.variables, key=lambda name: sorted(places[name]))])
    return {name: f"?{index}" for index, name in enumerate(names)}


def _groups(regions: Regions) -> Iterator[list[_Evidence]]:
    """The rules that add up, for each conclusion and side."""
    model = regions.model
    for name, pairs in regions.survey.concluding.items():
        symbol = model.symbols[name]
        adds = symbol.combine in ("sum", "mean") if symbol.type.is_quantity else symbol.combine != "max"
        groups: dict[object, dict[Clause, _Evidence]] = defaultdict(dict)
        for clause, conclusion in pairs if adds and len(pairs) > 1 and not symbol.is_implied else ():
            if conclusion not in clause.conclusions[: len(clause.written.conclusions)]:
                continue  # what `exclusive` adds would only repeat what is said of the written conclusion
            binding = _renaming(clause, conclusion)
            value = conclusion.value.text if isinstance(conclusion.value, s.Word) else None
            if conclusion.stance != "never" and (clause, name, value) not in model.cyclic:
                parts = (*conclusion.subject.arguments, conclusion.value, conclusion.formula)
                key = conclusion.stance, *(part and format_expression(part, binding) for part in parts)
                groups[key][clause] = _Evidence(clause, conclusion, binding)
        yield from (list(group.values()) for group in groups.values() if len(group) > 1)


def _within(inner: Region, outer: Region) -> bool:
    return all(any(is_inside(box, other) for other in outer) for box in inner)


class _Comparer:
    def __init__(self, regions: Regions) -> None:
        self.regions, self.places = regions, regions.model.places
        self.budget = Budget(_STEPS_FOR_ANY + _STEPS_FOR_A_RULE * len(regions.model.clauses))

    def _region(self, evidence: _Evidence, level: float = 0.0) -> Region:
        return self.regions.premise(evidence.clause, level, evidence.binding)

    def _stands_alone(self, clause: Clause) -> bool:
        """Whether it fires whenever its premise holds."""
        return clause not in self.places or not self.places[clause][1]

    def _add_up(self, a: Clause, b: Clause) -> bool:
        return a is not b and (a not in self.places or self.places[a][0] is not self.places.get(b, (None,))[0])

    def findings(self, group: Sequence[_Evidence]) -> Iterator[Finding]:
        firsts: dict[str | bool, _Evidence] = {}
        for evidence in sorted(group, key=lambda evidence: not self._stands_alone(evidence.clause)):
            clause = evidence.clause
            text = canonical(clause.premise, evidence.binding) if clause.premise else clause.is_fact
            first = firsts.setdefault(text, evidence).clause
            if self._stands_alone(first) and self._add_up(first, clause) and can_fire(self.regions, clause):
                yield _finding(evidence, f"{clause.label} repeats {cite(first, clause)}", "remove one of them")
        if group[0].conclusion.formula is None:  # in a score, points for a stronger sign are meant to go on top
            live = [x for x in firsts.values() if x.clause.premise and can_fire(self.regions, x.clause)]
            yield from self._implied(live)

    def _implied(self, group: Sequence[_Evidence]) -> Iterator[Finding]:
        regions = [self._region(evidence) for evidence in group]
        # Plane k holds the k-th box of each rule. All of a narrow rule's boxes lie within the wide rule's.
        depth = min(_PLANES, max(map(len, regions))) if len(group) > _FEW else 0
        planes = [Index([region[k % len(region)] for region in regions]) for k in range(depth)]
        unreported = (1 << len(group)) - 1
        for place, wide in enumerate(group):
            among = unreported & ~(1 << place) if self._stands_alone(wide.clause) else 0
            for plane in planes:
                among, candidates = 0, among
                for box in regions[place] if candidates else ():
                    among |= plane.inside(box, candidates)
            for index in members(among):
                self.budget.spend(depth)
                narrow = group[index]
                if _within(regions[index], regions[place]) and self._stays_within(narrow, wide):
                    unreported &= ~(1 << index | _within(regions[place], regions[index]) << place)
                    message = f"whenever {narrow.clause.label} fires, so does {cite(wide.clause, narrow.clause)}"
                    yield _finding(narrow, message, "make them exclude each other, or declare `combine max`")

    def _stays_within(self, narrow: _Evidence, wide: _Evidence) -> bool:
        """A term that peaks on the slope of a wider one only overlaps it."""
        inside = (_within(self._region(narrow, level), self._region(wide, level)) for level in (0.5, CERTAIN))
        return self._add_up(narrow.clause, wide.clause) and all(inside)


def _finding(evidence: _Evidence, fact: str, advice: str) -> Finding:
    conclusion = evidence.conclusion
    claim = format_conclusion(s.Conclusion(conclusion.subject, conclusion.value))
    message = f"{fact}, so the evidence {'against' if conclusion.stance else 'for'} `{claim}` counts twice"
    return about(evidence.clause, "counted-twice", message, advice)


def counted_twice(regions: Regions) -> Iterator[Finding]:
    comparer = _Comparer(regions)
    for group in _groups(regions):
        try:
            yield from comparer.findings(group)
        except OutOfBudget:
            message = f"not every pair of rules for `{group[0].conclusion.subject.name}` was compared"
            yield about(group[0].clause, "counted-twice", message, "one may hold whenever another does", sure=False)


def _uncounted(survey: UsageSurvey, premise: s.Expression, conclusion: s.Conclusion) -> list[str]:
    """The variables that can stand for several constants at once, and that a formula does not tell apart.

    Beside a variable that the formula has, one that stands only in facts is taken to look something up about it.
    """
    concluded, counted = variables_in(conclusion.subject), variables_in(conclusion.formula)
    refs = [node for node in s.walk(premise) if isinstance(node, s.Ref)]
    if set(counted).difference(concluded):
        refs = [ref for ref in refs if ref.name not in survey.stated]
    uncounted = set(variables_in(premise)).difference(concluded, counted)
    return [name for name in dict.fromkeys(x for ref in refs for x in variables_in(ref)) if name in uncounted]


def counted_once(survey: UsageSurvey) -> Iterator[Finding]:
    for name, pairs in survey.concluding.items():
        for clause, conclusion in pairs if survey.model.symbols[name].combine == "sum" else ():
            if clause.premise and conclusion.formula and (names := _uncounted(survey, clause.premise, conclusion)):
                is_count = conclusion.formula == s.Number(1.0)
                total = s.Aggregate(
                    "count" if is_count else "sum", None if is_count else conclusion.formula, clause.premise
                )
                message = f"{clause.label} adds to `{name}` only once, however many `?{names[0]}` meet its premise"
                advice = f"to add for each, write `fact {format_conclusion(replace(conclusion, formula=total))}`"
                yield Finding(clause.source, conclusion.at, "counted-once", message, advice)
