"""A learned premise in words: a name for its rule, and a sentence on the training cases that meet it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...language.syntax import tree as s
from ...language.syntax.words import number_text
from ...phrases import listed, plural
from ..features import Feature
from ..intake import Examples
from ..privacy import HANDFUL, rare_codes
from ..writing import counted, percent

_MOST_NAMED = 2
"""Parts of a premise, or values of a category, in a rule's name."""
_SEPARATORS = re.compile(r"(?:[\s/:()]|(?<=\w)-(?=\w)|[.,](?!\d))+")
"""Not a sign or a decimal mark, without which `HER2-` or `0.5` would say something else."""


def _values(condition: s.Is | s.In) -> list[str]:
    values = (condition.value,) if isinstance(condition, s.Is) else condition.values
    return [value.text for value in values if isinstance(value, s.Word)]


def _name_words(premise: s.Expression) -> list[str]:
    match premise:
        case s.Ref(name):
            return [name]
        case s.Not(s.Ref(name)):
            return ["no", name]
        case s.Not(operand):
            return ["not", *_name_words(operand)]
        case s.Is(subject, negated=negated):
            return [subject.name, "not" if negated else "", *_values(premise)]
        case s.In(subject):
            values = _values(premise)
            return [subject.name, values[0], "or", values[1] if len(values) == _MOST_NAMED else "others"]
        case s.Compare((s.Ref(name), _), (sign,)):
            return [name, "high" if sign == ">" else "low"]
        case s.Connective(operator, operands):
            rest = _name_words(operands[1]) if len(operands) == _MOST_NAMED else ["others"]
            return [*_name_words(operands[0]), operator, *rest]
        case s.AtLeast(_, operands):
            return [*_name_words(operands[0]), "among_others"]
    raise AssertionError(f"no learner writes {premise}")


def name_of(premise: s.Expression) -> str:
    """Such as `no_spiders` or `age_low_and_ascites`."""
    words = (_SEPARATORS.sub("_", word) for word in _name_words(premise))
    return "_".join(filter(None, (word.strip("_") for word in words))) or "finding"


def _phrase(premise: s.Expression, features: Mapping[str, Feature]) -> str:
    """What follows "cases with". The premise is crisp."""

    def within(part: s.Expression) -> str:
        return f"({_phrase(part, features)})" if isinstance(part, s.Connective) else _phrase(part, features)

    match premise:
        case s.Ref(name):
            return features[name].words
        case s.Not(s.Ref(name)):
            return f"no {features[name].words}"
        case s.Is(s.Ref(name), negated=False) | s.In(s.Ref(name)):
            values = _values(premise)
            return f"{features[name].words} {listed(values, len(values), 'or')}"
        case (s.Is(s.Ref(name)) as excluded) | s.Not(s.In(s.Ref(name)) as excluded):
            values = _values(excluded)
            return f"{features[name].words} other than {listed(values, len(values), 'or')}"
        case s.Compare((s.Ref(name), s.Number(limit)), (sign,)):
            amount = f"{number_text(limit)} {features[name].type.unit or ''}".rstrip()
            return f"{features[name].words} {'above' if sign == '>' else 'up to'} {amount}"
        case s.AtLeast(needed, operands):
            return f"at least {needed} of {len(operands)} findings ({'; '.join(map(within, operands))})"
        case s.Connective(operator, operands):
            return listed(list(map(within, operands)), len(operands), operator)
    raise AssertionError(f"no learner writes {premise}")


class Census(NamedTuple):
    """Counts the training cases. With a teacher, their labels are its answers."""

    examples: Examples
    taught: bool

    def cases_with(self, premise: s.Expression) -> str:
        return f"with {_phrase(premise, {feature.name: feature for feature in self.examples.features})}"

    def share(self, rows: NDArray[np.bool_], label: int) -> float:
        return float((self.examples.labels[rows] == label).mean()) if rows.any() else 0.0

    def sentence(self, rows: NDArray[np.bool_], label: int, which: str = "", remaining: bool = False) -> str:
        """Such as "Of 20 cases with ascites, 14 were die (70%, against 21% of all)."."""
        members, name = self.examples.labels == label, self.examples.classes[label]
        if not rows.any():
            return f"There was no case {which}."
        if rare_codes(rows.astype(float), self.examples.people, 2)[1]:
            cases = f"The {'remaining ' if remaining else ''}cases {which}"
            return f"{cases} are those of {HANDFUL} people or fewer, so their outcomes are not given."
        count = int((rows & members).sum())
        cases = f"{plural(int(rows.sum()), 'remaining case' if remaining else 'case')} {which}".rstrip()
        verdict = f"{counted(count)} {'were' if count > 1 else 'was'} {name}"
        if self.taught:
            verdict = f"the network called {counted(count)} {name}"
        overall = "" if rows.all() else f", against {percent(members.mean())} of all"
        return f"Of {cases}, {verdict} ({percent(self.share(rows, label))}{overall})."
