"""`count`, `sum`, `min`, `max`, `mean` and `latest`, on a number and its interval together."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from .degrees import Degree, above_zero
from .program.instructions import NONE, ONE, ZERO, Program, Slot
from .quantities import Quantity, at_most, point

AGGREGATES = "count", "sum", "min", "max", "mean", "latest"


class Entry(NamedTuple):
    """What one member, a binding of the aggregate's own variables, brings to it."""

    degree: Degree
    number: Quantity
    """1 in a count."""
    date: float = 0.0
    """What `latest` orders by."""


def _total(program: Program, members: Sequence[Entry]) -> tuple[Slot, Slot, Slot]:
    """The ends of the sum of number × degree, and the size of its largest part. A degree of 0 needs no number."""

    def part(degree: Degree, number: Quantity, end: Slot, outer: str) -> Slot:
        if end == ONE:
            return degree.low if outer == "least" else degree.high
        products = list(dict.fromkeys(program.emit("mul", lane, end) for lane in degree[1:]))
        product = program.emit(outer, *products) if len(products) > 1 else products[0]
        return product if number.is_sure else program.emit("select", degree.high, product, ZERO)

    lows = [part(degree, number, number.low, "least") for degree, number, _ in members]
    highs = [part(degree, number, number.high, "greatest") for degree, number, _ in members]
    sizes = (program.emit("abs", low) for low, member in zip(lows, members, strict=True) if member.number.low != ONE)
    return program.fold("add", lows), program.fold("add", highs), program.fold("fmax", [ZERO, *sizes])


def _outermost(program: Program, primitive: str, pairs: Sequence[tuple[Slot, Slot]]) -> Slot:
    """The least or greatest of the numbers whose degree is above 0. It is infinite if there are none."""
    result = nothing = program.constant(math.inf if primitive == "least" else -math.inf)
    for degree, number in pairs:
        result = program.emit(primitive, result, program.emit("select", degree, number, nothing))
    return result


def _extreme(program: Program, members: Sequence[Entry], function: str) -> tuple[Slot, Slot]:
    """A minimum is no lower than any member that could count, and no higher than any that is sure to."""
    could = [(x.degree.high, x.number.low if function == "min" else x.number.high) for x in members]
    sure = [(x.degree.low, x.number.high if function == "min" else x.number.low) for x in members]
    far, near = (_outermost(program, "least" if function == "min" else "greatest", pairs) for pairs in (could, sure))
    return (far, near) if function == "min" else (near, far)


def _mean(program: Program, members: Sequence[Entry]) -> tuple[Slot, Slot]:
    """It is unbounded until it is known which members count."""
    counts = [Degree(*(above_zero(program, lane) for lane in member.degree)) for member in members]
    fewest, most = program.fold("add", (x.low for x in counts)), program.fold("add", (x.high for x in counts))
    low, high, _ = _total(program, [member._replace(degree=x) for member, x in zip(members, counts, strict=True)])
    count = fewest if fewest == most else program.emit("select", program.emit("le", most, fewest), fewest, NONE)
    return program.emit("div", low, count), program.emit("div", high, count)


def _latest(program: Program, members: Sequence[Entry]) -> tuple[Slot, Slot]:
    """Going forwards in time, a member that is sure to count replaces the interval, and one that could widens it."""
    ends = [NONE, NONE]
    for _, alike in groupby(sorted(members, key=lambda member: member.date), lambda member: member.date):
        group = list(alike)
        sure = program.fold("max", (member.degree.low for member in group))
        for index, outer in enumerate(("least", "greatest")):
            numbers = [member.number.high if index else member.number.low for member in group]
            if len(group) == 1 and sure == group[0].degree.high:
                ends[index] = program.emit("select", sure, numbers[0], ends[index])
            else:
                own = _outermost(program, outer, [(x.degree.high, n) for x, n in zip(group, numbers, strict=True)])
                ends[index] = program.emit("select", sure, own, program.emit(outer, ends[index], own))
    return ends[0], ends[1]


def aggregate(program: Program, function: str, members: Sequence[Entry], others: Slot = ZERO) -> Quantity:
    """`others` is the most that the condition could be for subjects that the case has not named.

    There may be any number of those, so while it is above 0 the result is unbounded.
    """
    addend = ZERO
    if function in ("count", "sum"):
        low, high, addend = _total(program, members)
    elif function == "mean":
        low, high = _mean(program, members)
    elif function == "latest":
        low, high = _latest(program, members)
    else:
        low, high = _extreme(program, members, function)
    size = float(len(members)) if function == "count" and others == ZERO else math.inf
    if size == math.inf:
        spoiled = program.emit("select", others, NONE, program.emit("mul", program.emit("sub", high, low), ZERO))
        low, high = program.emit("add", low, spoiled), program.emit("add", high, spoiled)
    if low == high:
        return point(low, size)._replace(addend=addend)
    return Quantity(program.emit("select", at_most(program, high, low), low, NONE), low, high, size, addend=addend)
