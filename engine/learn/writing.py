"""Pieces of syntax that every learner writes."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Literal

from ..language.syntax import tree as s
from ..language.syntax.words import fold


def spare(name: str, taken: Container[str]) -> str:
    """The name, with underscores after it while it is among the `taken`, which are folded."""
    while fold(name) in taken:
        name += "_"
    return name


def numbered(names: Sequence[str]) -> list[str]:
    """The names made distinct: those that repeat end in _1, _2 and so on."""
    uses, taken, distinct = Counter(map(fold, names)), set(map(fold, names)), []
    seen = Counter[str]()
    for name in names:
        if uses[folded := fold(name)] > 1:
            seen[folded] += 1
            name = spare(f"{name}_{seen[folded]}", taken)
            taken.add(fold(name))
        distinct.append(name)
    return distinct


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def counted(count: int) -> str:
    return f"{count:,}" if count else "none"


def joined(operator: Literal["and", "or"], operands: Sequence[s.Expression]) -> s.Expression:
    return operands[0] if len(operands) == 1 else s.Connective(operator, tuple(operands))


def choice_goal(name: str, values: Sequence[str], *options: s.Option) -> s.Declaration:
    return s.Declaration("goal", s.Ref(name), s.Type("choice", tuple(map(s.Word, values))), options)
