"""Pieces of syntax that every learner writes."""

from collections.abc import Container, Sequence
from typing import Literal

from ..language.syntax import tree as s
from ..language.syntax.words import fold


def spare(name: str, taken: Container[str]) -> str:
    """The name, with underscores after it while it is among the `taken`, which are folded."""
    while fold(name) in taken:
        name += "_"
    return name


def joined(operator: Literal["and", "or"], operands: Sequence[s.Expression]) -> s.Expression:
    return operands[0] if len(operands) == 1 else s.Connective(operator, tuple(operands))


def choice_goal(name: str, values: Sequence[str], *options: s.Option) -> s.Declaration:
    return s.Declaration("goal", s.Ref(name), s.Type("choice", tuple(map(s.Word, values))), options)
