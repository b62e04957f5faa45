"""Evolved rules as syntax, with what the training rows say of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ...language.syntax import tree as s
from ..export import Draft
from ..features import Floats
from ..intake import Examples
from ..rounding import rounded
from ..writing import joined, numbered
from .covers import Covers, Scales, mask_of
from .findings import Census, name_of
from .premises import Among, Bound, Candidate, Premise
from .soft import HEDGES, Ramp, Soft, Softener
from .voting import Vote

_ON_TOP = "check: ignore counted-twice (its cf was fitted to go on top of a wider rule's)"
_START = "The starting point, before any finding counts."
_BARE = "check: ignore uncovered-range (the terms mark only where the evidence lies)"
_LADDERS = {True: ("above_low", "high", "higher", "highest"), False: ("below_high", "low", "lower", "lowest")}


def _among(condition: Among, scales: Scales) -> s.Expression:
    feature = scales.features[condition.feature]
    subject = s.Ref(feature.name)
    if feature.type.is_condition:
        return subject if condition.values == 2 else s.Not(subject)
    inside, outside = (
        tuple(s.Word(value) for code, value in enumerate(feature.type.values) if condition.values >> code & 1 == side)
        for side in (1, 0)
    )
    if len(inside) == 1:
        return s.Is(subject, inside[0])
    if len(outside) == 1:
        return s.Is(subject, outside[0], negated=True)
    return s.In(subject, inside) if len(inside) <= len(outside) + 2 else s.Not(s.In(subject, outside))


def _crisp(premise: Premise, scales: Scales) -> s.Expression:
    if isinstance(premise, Among):
        return _among(premise, scales)
    if isinstance(premise, Bound):
        sides = s.Ref(scales.features[premise.feature].name), s.Number(scales.threshold(premise))
        return s.Compare(sides, (">" if premise.above else "<=",))
    parts = tuple(_crisp(part, scales) for part in premise.parts)
    if 1 < premise.needed < len(parts):
        return s.AtLeast(premise.needed, parts)
    return s.Connective("or" if premise.needed == 1 else "and", parts)


def _conclusion(examples: Examples, label: int, factor: float) -> s.Conclusion:
    goal, value = s.Ref(examples.goal), s.Word(examples.classes[label])
    return s.Conclusion(goal, value, cf=s.Number(abs(factor)), stance="not" if factor < 0 else "")


def _named(rules: Sequence[s.Rule]) -> list[s.Rule]:
    """Each after its findings."""
    names = numbered([name_of(rule.premise) for rule in rules if rule.premise])
    return [replace(rule, name=s.Word(name)) for rule, name in zip(rules, names, strict=True)]


def list_draft(rules: Sequence[Candidate], default: int, scales: Scales, census: Census) -> Draft:
    examples = census.examples
    classes, weights = len(examples.classes), examples.weights

    def conclusion(taken: NDArray[np.bool_], label: int) -> s.Conclusion:
        """The cf whose weight, −ln(1 − cf), is the log-odds of the class against each other one, after Laplace."""
        right, wrong = (float(weights[taken & ((examples.labels == label) == side)].sum()) for side in (True, False))
        factor = 1 - (wrong + 1) / (classes - 1) / (right + 1)
        return _conclusion(examples, label, min(max(round(factor, 2), 0.05), 0.99))

    covers, left = Covers(scales, examples), np.ones(len(weights), bool)
    written: list[s.Rule] = []
    for premise, label in rules:
        if (taken := left & mask_of(covers[premise], len(left))).any():  # else only blurred rows speak for it
            condition = _crisp(premise, scales)
            because = census.sentence(taken, label, census.cases_with(condition), remaining=bool(written))
            written.append(s.Rule(None, condition, (conclusion(taken, label),), because))
            left &= ~taken
    because = census.sentence(left, default, "that no rule above took" if written else "")
    last = s.Rule(None, None, (conclusion(left, default),), because)
    return Draft("EvoC, as a decision list,", [[s.FirstMatch((*_named(written), last), True) if written else last]])


def _term_names(premises: Sequence[Soft], softener: Softener) -> dict[Ramp, str]:
    """A name for each ramp, without its hedge. Those that face one way on one number are named in order."""
    ladders: dict[tuple[int, bool], dict[Ramp, float]] = defaultdict(dict)
    for ramp in (part for premise in premises for part in premise if isinstance(part, Ramp)):
        middle, rising = sum(softener.span(ramp)) / 2, ramp.one > ramp.zero
        ladders[ramp.feature, rising][ramp._replace(power=1.0)] = middle if rising else 1 - middle
    names: dict[Ramp, str] = {}
    for (_, rising), reach in ladders.items():
        ramps = sorted(reach, key=lambda ramp: ramp.zero + ramp.one, reverse=not rising)
        words = _LADDERS[rising][reach[ramps[0]] > 0.3 :]
        if len(ramps) > len(words):
            words = tuple(f"{_LADDERS[rising][1]}_{step}" for step in range(1, len(ramps) + 1))
        names.update(zip(ramps, words, strict=False))
    return names


def _cases(premise: Soft, scales: Scales, census: Census) -> tuple[NDArray[np.bool_], str]:
    """The rows on which each part is about half true or more, and words for them with which anyone can count again."""
    examples, conditions = census.examples, list[s.Expression]()
    rows = np.ones(len(examples.labels), bool)
    for part in premise:
        feature = examples.features[part.feature]
        if isinstance(part, Among):
            rows &= scales.holds(part, feature.cells)
            conditions.append(_among(part, scales))
        else:
            width = part.one - part.zero
            limit = rounded(part.zero + width * 0.5 ** (1 / part.power), abs(width) / 10)
            if (feature.known % 1 == 0).all():  # the same rows, as one says it of grades and counts
                limit = float(np.floor(limit))
            limit = scales.off_the_record(part.feature, limit, 1)
            rows &= feature.cells > limit if width > 0 else feature.cells <= limit
            conditions.append(s.Compare((s.Ref(feature.name), s.Number(limit)), (">" if width > 0 else "<=",)))
    return rows, census.cases_with(joined("and", conditions))


def _reason(premise: Soft, votes: Mapping[int, float], scales: Scales, census: Census) -> str:
    """On the class that the rule most supports or, if it supports none, most opposes."""
    label = max(votes, key=lambda label: (votes[label] > 0, abs(votes[label])))
    rows, which = _cases(premise, scales, census)
    lift = census.share(rows, label) - census.share(np.ones_like(rows), label)
    contrary = rows.any() and lift * votes[label] < 0
    return census.sentence(rows, label, which) + (" Its vote only corrects those of other rules." if contrary else "")


def votes_draft(factors: Mapping[Vote, float], softener: Softener, census: Census) -> Draft:
    """Rules in order of how much they move the scores. Between two classes, each vote is for one of them."""
    examples = census.examples
    by_premise: dict[Soft, dict[int, float]] = defaultdict(dict)
    for (premise, label), factor in sorted(factors.items(), key=lambda item: -item[1]):
        by_premise[premise][label] = factor
    starts, features = by_premise.pop((), {}), softener.scales.features
    names = _term_names(list(by_premise), softener)
    terms: dict[str, list[s.Term]] = defaultdict(list)
    for ramp in sorted(names, key=lambda ramp: ramp.zero + ramp.one):
        terms[features[ramp.feature].name].append(s.Term(s.Word(names[ramp]), s.Word("ramp"), (ramp.zero, ramp.one)))

    def condition(part: Ramp | Among) -> s.Expression:
        if isinstance(part, Among):
            return _among(part, softener.scales)
        hedges = (s.Word(HEDGES[part.power]),) if part.power != 1 else ()
        return s.Is(s.Ref(features[part.feature].name), s.Word(names[part._replace(power=1.0)]), hedges)

    degrees = {premise: softener.grade(premise, examples) for premise in by_premise}
    sway = {premise: degrees[premise].std() * sum(map(abs, votes.values())) for premise, votes in by_premise.items()}
    everyone = np.ones(len(examples.labels), bool)
    facts = [
        s.Rule(None, None, (_conclusion(examples, label, cf),), f"{_START} {census.sentence(everyone, label)}")
        for label, cf in sorted(starts.items())
    ]
    premises, rules = sorted(sway, key=lambda premise: -round(sway[premise], 9)), []
    for premise in premises:
        parts, votes = tuple(map(condition, premise)), by_premise[premise]
        conclusions = tuple(_conclusion(examples, label, factor) for label, factor in votes.items())
        rules.append(s.Rule(None, joined("and", parts), conclusions, _reason(premise, votes, softener.scales, census)))
    nested = _nested(by_premise, degrees)
    sections: list[Sequence[s.Statement | str]] = [facts]
    for premise, rule in zip(premises, _named(rules), strict=True):
        sections.append([_ON_TOP, rule] if premise in nested else [rule])
    remarks = {name: _BARE for name, ramps in terms.items() if len(ramps) > 1 and not _cover_all(ramps)}
    return Draft("EvoC, as voting rules,", sections, terms, remarks=remarks, exclusive=len(examples.classes) == 2)


def _nested(by_premise: Mapping[Soft, Mapping[int, float]], degrees: Mapping[Soft, Floats]) -> set[Soft]:
    """The premises that hold only where a wider one holds too, with a vote on the same side."""
    read = {premise: {part.feature for part in premise} for premise in by_premise}
    sides = {premise: {(label, cf > 0) for label, cf in votes.items()} for premise, votes in by_premise.items()}
    return {
        narrow
        for narrow, wide in permutations(by_premise, 2)
        if read[wide] <= read[narrow] and sides[wide] & sides[narrow] and degrees[wide][degrees[narrow] > 0].all()
    }


def _cover_all(ramps: Sequence[s.Term]) -> bool:
    """Whether a rising one begins before a falling one ends."""
    return any(a < b and c > d and a < c for (a, b), (c, d) in permutations((ramp.parameters for ramp in ramps), 2))
