"""A network as rules: a unit is a product of fuzzy terms, and its output weight is the rule's cf.

    rule like_psoriasis:
      if (age is high_as_in_psoriasis or age is unknown)
        and (itching is yes or else_30_percent)
        and not too_little_known_for_psoriasis
      then disease is psoriasis cf 0.9

    rule age_unknown: if age is unknown then too_little_known_for_psoriasis cf 0.4

Certainties combine so that `not too_little_known_for_psoriasis` is the product of the unknown inputs' usual degrees.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ...phrases import plural
from ..export import Draft
from ..features import categories_of
from ..intake import Examples
from ..writing import counted, joined, numbered, percent, spare
from .units import Bell, Factor, Grades, Unit, Units

_GAPS = "An unknown finding weakens a pattern by as much as that finding does in the average case."
_DEGREES = "How well a value fits a pattern when it is not the typical one."


class _Premises:
    """Writes premises, and collects the terms, logarithms, facts and rules that they need."""

    def __init__(self, examples: Examples) -> None:
        self.taken = {fold(examples.goal), *(fold(feature.name) for feature in examples.features)}
        self.terms: dict[str, list[s.Term]] = defaultdict(list)
        self.logarithms: dict[str, s.Let] = {}
        self.degrees: dict[s.Ref, int] = {}
        """The facts that stand for a degree, with its percentage."""
        self.gaps: dict[str, list[s.Conclusion]] = defaultdict(list)
        """What follows when each input is unknown."""

    def _degree(self, word: str, level: int) -> s.Ref:
        fact = s.Ref(spare(f"{word}_{level}_percent", self.taken))
        self.degrees[fact] = level
        return fact

    def _bell(self, bell: Bell, pattern: str) -> list[s.Expression]:
        scale, subject = bell.scale, s.Ref(bell.scale.feature.name)
        if scale.shift is not None:
            if subject.name not in self.logarithms:
                shifted = s.Arithmetic((s.Call("max", (subject, s.Number(0))), s.Number(scale.shift)), ("+",))
                self.logarithms[subject.name] = s.Let(
                    s.Ref(spare(f"log_{subject.name}", self.taken)), s.Call("log", (shifted,))
                )
                self.taken.add(fold(self.logarithms[subject.name].subject.name))
            subject = self.logarithms[subject.name].subject
        third = 3 * (bell.centre - scale.low) / (scale.high - scale.low or 1.0)
        name = s.Word(f"{'low' if third < 1 else 'high' if third > 2 else 'middling'}_as_in_{pattern}")
        self.terms[subject.name].append(s.Term(name, s.Word("gaussian"), (bell.centre, bell.width)))
        return [s.Is(subject, name)]

    def _grades(self, grades: Grades) -> Iterator[s.Expression]:
        """The values that fit better than the worst."""
        feature, subject = grades.feature, s.Ref(grades.feature.name)
        for level in sorted(set(grades.percents.tolist()), reverse=True)[:-1]:
            values = [s.Word(categories_of(feature.type)[i]) for i in np.flatnonzero(grades.percents == level)]
            condition = s.Is(subject, values[0]) if len(values) == 1 else s.In(subject, tuple(values))
            yield condition if level == 100 else joined("and", [condition, self._degree("only", level)])

    def _finding(self, factor: Factor, pattern: str, gap: s.Ref) -> s.Expression:
        if isinstance(factor, Bell):
            options, name, floor = self._bell(factor, pattern), factor.scale.feature.name, 0
        else:
            options, name, floor = list(self._grades(factor)), factor.feature.name, int(factor.percents.min())
        if factor.unknown > floor:
            options.append(s.IsUnknown(s.Ref(name)))
            if factor.unknown < 100:
                self.gaps[name].append(s.Conclusion(gap, cf=s.Number((100 - factor.unknown) / 100)))
        return joined("or", [*options, self._degree("else", floor)] if floor else options)

    def premise(self, unit: Unit, pattern: str) -> s.Expression:
        gap = s.Ref(spare(f"too_little_known_for_{pattern}", self.taken))
        findings = [self._finding(factor, pattern, gap) for factor in unit.factors]
        has_gaps = any(conclusions[-1].subject is gap for conclusions in self.gaps.values())
        return joined("and", [*findings, s.Not(gap)] if has_gaps else findings)


def _verdict(examples: Examples, label: int, cf: float) -> tuple[s.Conclusion]:
    return (s.Conclusion(s.Ref(examples.goal), s.Word(examples.classes[label]), cf=s.Number(cf)),)


def _because(examples: Examples, label: int, led: int, right: int) -> str:
    if not led:
        return "This pattern adds to others, and fitted no case best."
    verdict = f"{counted(right)} {'were' if right > 1 else 'was'} {examples.classes[label]}"
    shares = f"{percent(right / led)}, against {percent(np.mean(examples.labels == label))} of all"
    return f"Of {plural(led, 'case')} that fitted this pattern best, {verdict} ({shares})."


def draft_of(network: Units, examples: Examples, remarks: Sequence[str]) -> Draft:
    writer, rules = _Premises(examples), list[s.Rule]()
    patterns = numbered(["_".join(examples.classes[unit.label].split()) for unit in network.units])
    for pattern, unit, record in zip(patterns, network.units, network.records, strict=True):
        verdict, because = _verdict(examples, unit.label, unit.cf), _because(examples, unit.label, *record)
        rules.append(s.Rule(s.Word(f"like_{pattern}"), writer.premise(unit, pattern), verdict, because))
    starts = [
        s.Rule(None, None, _verdict(examples, label, cf), "The starting point, before any pattern counts.")
        for label, cf in enumerate(network.priors.tolist())
        if cf
    ]
    logarithms: list[s.Statement] = []
    for let in writer.logarithms.values():
        logarithms += [let, *writer.terms.pop(let.subject.name)]
    product = [s.Setting(s.Word("and"), s.Word("product"))] if rules else []
    gaps = [
        s.Rule(s.Word(f"unknown_{feature.name}"), s.IsUnknown(s.Ref(feature.name)), tuple(writer.gaps[feature.name]))
        for feature in examples.features
        if feature.name in writer.gaps
    ]
    degrees = [
        s.Rule(None, None, (s.Conclusion(fact, cf=s.Number(level / 100)),))
        for fact, level in sorted(writer.degrees.items(), key=lambda item: (item[1], item[0].name))
    ]
    sections: list[Sequence[s.Statement | str]] = [logarithms, product, starts, remarks, *([rule] for rule in rules)]
    sections += [[comment, *part] for comment, part in ((_GAPS, gaps), (_DEGREES, degrees)) if part]
    return Draft("RADD, a radial-basis network,", sections, writer.terms, network.certainties)
