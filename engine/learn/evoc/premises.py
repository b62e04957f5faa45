"""The genome of a rule: a small tree of gates over tests of one feature each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

MOST_NAMED = 8
"""Values in one condition on a category."""


class Bound(NamedTuple):
    """A number is above, or else at most, its `cut`-th smallest distinct value. Any gap in the data can be a bound."""

    feature: int
    cut: int
    above: bool


class Among(NamedTuple):
    """A category is one of those whose bits are set in `values`."""

    feature: int
    values: int


class Quorum(NamedTuple):
    """At least `needed` parts hold: all of them is `and`, and one is `or`. A range is a gate of two bounds."""

    needed: int
    parts: tuple["Premise", ...]


Condition: TypeAlias = Bound | Among
Premise: TypeAlias = Condition | Quorum


class Candidate(NamedTuple):
    premise: Premise
    label: int


def conditions(premise: Premise) -> Iterator[Condition]:
    if isinstance(premise, Quorum):
        for part in premise.parts:
            yield from conditions(part)
    else:
        yield premise


def size(premise: Premise) -> int:
    """The number of conditions."""
    return sum(map(size, premise.parts)) if isinstance(premise, Quorum) else 1


def _place(part: Premise) -> tuple[int, ...]:
    """Where a part stands in its gate. Two conditions with the same place would say one thing twice."""
    if isinstance(part, Quorum):
        return (*_place(part.parts[0]), *_place(part.parts[-1]))
    return part.feature, isinstance(part, Bound) and not part.above


def gate(needed: int, parts: Iterable[Premise]) -> Premise:
    """A gate in its one form: flat, in order, and with later parts replacing earlier ones that test the same thing.

    Only `and` and `or` nest, and only one level deep, so that a rule can be read aloud.
    """
    given = list(parts)
    every, one = needed >= len(given), needed <= 1
    placed: dict[tuple[int, ...], Premise] = {}
    for part in given:
        if not isinstance(part, Quorum) or (
            (every or one) and part.needed == (1 if every else len(part.parts)) and size(part) == len(part.parts)
        ):
            placed[_place(part)] = part
        else:
            placed.update((_place(condition), condition) for condition in conditions(part))
    if not (every or one):  # a tally in which one number counts both ways would make no sense to a reader
        placed = {place[:1]: part for place, part in placed.items()}
    ordered = tuple([placed[place] for place in sorted(placed)])
    if len(ordered) == 1:
        return ordered[0]
    return Quorum(len(ordered) if every else max(1, min(needed, len(ordered))), ordered)


def without_each_part(premise: Premise) -> Iterator[Premise]:
    """The premises that are one part simpler."""
    if not isinstance(premise, Quorum):
        return
    needed, parts = premise
    for index, part in enumerate(parts):
        rest = parts[:index] + parts[index + 1 :]
        yield from (gate(fewer, rest) for fewer in (needed - 1, needed) if 1 <= fewer <= len(rest))
        yield from (gate(needed, (*rest, simpler)) for simpler in without_each_part(part))
