"""A network as rules: a unit is a product of fuzzy terms, and its output weight is the rule's cf.

    rule unit1:
      if (age is high_1 or (age is unknown and partly_60))
        and (itching or partly_30)
      then disease is psoriasis cf 0.9

Each `partly_60` is a fact of that certainty. It gives a category its degree, and an unknown input its usual one.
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
from ..writing import joined, spare
from .units import Bell, Factor, Grades, Units


class _Premises:
    """Writes premises, and collects the terms, logarithms and facts that they need."""

    def __init__(self, examples: Examples) -> None:
        self.taken = {fold(examples.goal), *(fold(feature.name) for feature in examples.features)}
        self.terms: dict[str, list[s.Term]] = defaultdict(list)
        self.logarithms: dict[str, s.Let] = {}
        self.percents: set[int] = set()

    def partly(self, percent: int) -> s.Ref:
        self.percents.add(percent)
        return s.Ref(spare(f"partly_{percent}", self.taken))

    def _graded(self, condition: s.Expression, percent: int) -> s.Expression:
        return condition if percent == 100 else joined("and", [condition, self.partly(percent)])

    def _bell(self, bell: Bell, unit: int) -> list[s.Expression]:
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
        name = s.Word(f"{'low' if third < 1 else 'high' if third > 2 else 'middling'}_{unit}")
        self.terms[subject.name].append(s.Term(name, s.Word("gaussian"), (bell.centre, bell.width)))
        return [s.Is(subject, name)]

    def _grades(self, grades: Grades) -> list[s.Expression]:
        feature, subject = grades.feature, s.Ref(grades.feature.name)
        *levels, floor = sorted(set(grades.percents.tolist()), reverse=True)
        options = []
        for level in levels:
            values = [s.Word(categories_of(feature.type)[i]) for i in np.flatnonzero(grades.percents == level)]
            condition = s.Is(subject, values[0]) if len(values) == 1 else s.In(subject, tuple(values))
            options.append(self._graded(condition, level))
        return [*options, self.partly(floor)] if floor else options

    def condition(self, factor: Factor, unit: int) -> s.Expression:
        if isinstance(factor, Bell):
            options, feature, floor = self._bell(factor, unit), factor.scale.feature, 0
        else:
            options, feature, floor = self._grades(factor), factor.feature, factor.percents.min()
        if factor.unknown > floor:
            options.append(self._graded(s.IsUnknown(s.Ref(feature.name)), factor.unknown))
        return joined("or", options)


def _verdict(examples: Examples, label: int, cf: float) -> tuple[s.Conclusion]:
    return (s.Conclusion(s.Ref(examples.goal), s.Word(examples.classes[label]), cf=s.Number(cf)),)


def _because(name: str, led: int, right: int) -> str:
    if not led:
        return "It adds to other units, and is the strongest for no training case."
    cases = plural(led, "training case")
    return f"The strongest unit for {cases}, of which {right} {'was' if right == 1 else 'were'} {name}."


def draft_of(network: Units, examples: Examples, remarks: Sequence[str]) -> Draft:
    writer, rules = _Premises(examples), list[s.Rule]()
    for number, (unit, record) in enumerate(zip(network.units, network.records, strict=True), 1):
        premise = joined("and", [writer.condition(factor, number) for factor in unit.factors])
        because = _because(examples.classes[unit.label], *record)
        rules.append(s.Rule(s.Word(f"unit{number}"), premise, _verdict(examples, unit.label, unit.cf), because))
    starts = [s.Rule(None, None, _verdict(examples, k, cf)) for k, cf in enumerate(network.priors.tolist()) if cf]
    degrees = [s.Conclusion(writer.partly(percent), cf=s.Number(percent / 100)) for percent in sorted(writer.percents)]
    logarithms: list[s.Statement] = []
    for let in writer.logarithms.values():
        logarithms += [let, *writer.terms.pop(let.subject.name)]
    product = [s.Setting(s.Word("and"), s.Word("product"))] if rules else []
    sections: list[Sequence[s.Statement | str]] = [logarithms, product]
    if degrees:
        facts = (s.Rule(None, None, (degree,)) for degree in degrees)
        sections.append(["The degree to which a value, or an unknown input, fits a unit.", *facts])
    sections += [["What a class starts with.", *starts], remarks, *([rule] for rule in rules)]
    return Draft("RADD, a radial-basis network,", sections, writer.terms, network.certainties)
