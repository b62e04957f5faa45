"""A network as rules: a unit is a product of fuzzy terms, and its output weight is the rule's cf.

    rule like_psoriasis:
      if (age is high_as_in_psoriasis or age is unknown)
        and itching_as_in_psoriasis
        and not too_little_known_for_psoriasis
      then disease is psoriasis cf 0.9

    infer itching_as_in_psoriasis combine max
    rule itching_as_in_psoriasis: if itching is yes then itching_as_in_psoriasis
    fact itching_as_in_psoriasis cf 0.3

    rule unknown_age: if age is unknown then too_little_known_for_psoriasis cf 0.4

Certainties combine so that `not too_little_known_for_psoriasis` is the product of the unknown inputs' usual degrees.
"""

from collections import defaultdict
from collections.abc import Sequence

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
_DEGREES = "How well each category fits a pattern. A fact is the least that any answer fits it."


class _Premises:
    """Writes premises, and collects the terms, logarithms, facts and rules that they need."""

    def __init__(self, examples: Examples) -> None:
        self.taken = {fold(examples.goal), *(fold(feature.name) for feature in examples.features)}
        self.terms: dict[str, list[s.Term]] = defaultdict(list)
        self.logarithms: dict[str, s.Let] = {}
        self.fits: list[list[s.Statement]] = []
        """For each category that may fit a pattern in part, the statements that say how well."""
        self.gaps: dict[str, list[s.Conclusion]] = defaultdict(list)
        """What follows when each input is unknown."""

    def _new_name(self, name: str) -> str:
        self.taken.add(fold(name := spare(name, self.taken)))
        return name

    def _bell(self, bell: Bell, pattern: str) -> s.Is:
        scale, subject = bell.scale, s.Ref(bell.scale.feature.name)
        if scale.shift is not None:
            if subject.name not in self.logarithms:
                shifted = s.Arithmetic((s.Call("max", (subject, s.Number(0))), s.Number(scale.shift)), ("+",))
                logarithm = s.Ref(self._new_name(f"log_{subject.name}"))
                self.logarithms[subject.name] = s.Let(logarithm, s.Call("log", (shifted,)))
            subject = self.logarithms[subject.name].subject
        third = 3 * (bell.centre - scale.low) / (scale.high - scale.low or 1.0)
        name = s.Word(f"{'low' if third < 1 else 'high' if third > 2 else 'middling'}_as_in_{pattern}")
        self.terms[subject.name].append(s.Term(name, s.Word("gaussian"), (bell.centre, bell.width)))
        return s.Is(subject, name)

    def _fit(self, grades: Grades, pattern: str, also: Sequence[s.Expression]) -> s.Expression:
        """A category's degree. It is 1 for the typical values, and for what `also` holds."""
        feature, subject = grades.feature, s.Ref(grades.feature.name)
        *levels, least = sorted(set(grades.percents.tolist()), reverse=True)
        options = {100: list(also)} if also else {}
        for level in levels:
            values = [s.Word(categories_of(feature.type)[i]) for i in np.flatnonzero(grades.percents == level)]
            condition = s.Is(subject, values[0]) if len(values) == 1 else s.In(subject, tuple(values))
            options.setdefault(level, []).insert(0, condition)
        if not least and list(options) == [100]:
            return joined("or", options[100])
        fit = s.Ref(self._new_name(f"{feature.name}_as_in_{pattern}"))

        def to(level: int) -> tuple[s.Conclusion]:
            return (s.Conclusion(fit, cf=s.Number(level / 100) if level < 100 else None),)

        names = [fit.name, *(self._new_name(f"{fit.name}_{step}") for step in range(2, len(options) + 1))]
        rules = [s.Rule(s.Word(name), joined("or", options[x]), to(x)) for name, x in zip(names, options, strict=True)]
        declaration = s.Declaration("infer", fit, None, (s.Option("combine", s.Word("max")),))
        self.fits.append([declaration, *rules, *([s.Rule(None, None, to(least))] if least else [])])
        return fit

    def _finding(self, factor: Factor, pattern: str, gap: s.Ref) -> s.Expression:
        name = (factor.scale if isinstance(factor, Bell) else factor).feature.name
        unknown: list[s.Expression] = []
        if factor.unknown > (0 if isinstance(factor, Bell) else factor.percents.min()):
            unknown.append(s.IsUnknown(s.Ref(name)))
            if factor.unknown < 100:
                self.gaps[name].append(s.Conclusion(gap, cf=s.Number((100 - factor.unknown) / 100)))
        if isinstance(factor, Bell):
            return joined("or", [self._bell(factor, pattern), *unknown])
        return self._fit(factor, pattern, unknown)

    def premise(self, unit: Unit, pattern: str) -> s.Expression:
        gap = s.Ref(self._new_name(f"too_little_known_for_{pattern}"))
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
    sections: list[Sequence[s.Statement | str]] = [logarithms, product, starts, remarks, *([rule] for rule in rules)]
    sections += [[_DEGREES], *writer.fits] if writer.fits else []
    sections += [[_GAPS, *gaps]] if gaps else []
    return Draft("RADD, a radial-basis network,", sections, writer.terms, network.certainties)
