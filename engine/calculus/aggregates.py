"""`count`, `sum`, `min`, `max`, `mean` and `latest`, on a number and its interval together."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from .degrees import Degree, above_zero, join
from .program.instructions import NONE, ONE, ZERO, Program, Slot
from .quantities import Quantity, at_most, point

AGGREGATES = "count", "sum", "min", "max", "mean", "latest"
_OUTER = {"min": "least", "max": "greatest"}


class Entry(NamedTuple):
    """What one member, a binding of the aggregate's own variables, brings to it."""

    degree: Degree
    number: Quantity
    """1 in a count."""
    date: float = 0.0
    """What `latest` orders by."""


class Tally(NamedTuple):
    """What the members so far come to. A plan adds each in turn, and a join does the same in a loop."""

    low: Slot
    high: Slot
    addend: Slot = ZERO
    """The size of the largest part of a sum."""
    fewest: Slot = ZERO
    """For a mean, how many members are sure to count."""
    most: Slot = ZERO


def _nothing(program: Program, outer: str) -> Slot:
    return program.constant(math.inf if outer == "least" else -math.inf)


def _outermost(program: Program, outer: str, held: Slot, degree: Slot, number: Slot) -> Slot:
    """The "least" or "greatest" of two numbers. The second counts only if its degree is above 0."""
    return program.emit(outer, held, program.emit("select", degree, number, _nothing(program, outer)))


def _add_to_total(program: Program, tally: Tally, degree: Degree, number: Quantity) -> Tally:
    """A degree of 0 needs no number."""

    def part(end: Slot, outer: str) -> Slot:
        if end == ONE:
            return degree.low if outer == "least" else degree.high
        products = list(dict.fromkeys(program.emit("mul", lane, end) for lane in degree[1:]))
        product = program.emit(outer, *products) if len(products) > 1 else products[0]
        return product if number.is_sure else program.emit("select", degree.high, product, ZERO)

    low, high = part(number.low, "least"), part(number.high, "greatest")
    addend = tally.addend if number.low == ONE else program.emit("fmax", tally.addend, program.emit("abs", low))
    return Tally(program.emit("add", tally.low, low), program.emit("add", tally.high, high), addend)


def _add_to_mean(program: Program, tally: Tally, degree: Degree, number: Quantity) -> Tally:
    counts = Degree(*(above_zero(program, lane) for lane in degree))
    low, high, *_ = _add_to_total(program, tally, counts, number)
    fewest, most = program.emit("add", tally.fewest, counts.low), program.emit("add", tally.most, counts.high)
    return Tally(low, high, fewest=fewest, most=most)


def _add_to_extreme(program: Program, tally: Tally, degree: Degree, number: Quantity, outer: str) -> Tally:
    """A minimum is no lower than any member that could count, and no higher than any that is sure to."""
    for_low, for_high = (degree.high, degree.low) if outer == "least" else (degree.low, degree.high)
    low = _outermost(program, outer, tally.low, for_low, number.low)
    return Tally(low, _outermost(program, outer, tally.high, for_high, number.high))


def _add_to_latest(program: Program, tally: Tally, degree: Degree, number: Quantity) -> Tally:
    """Going forwards in time, a member that is sure to count replaces the interval, and one that could widens it."""
    low, high = tally.low, tally.high
    if degree.low != degree.high:
        low = _outermost(program, "least", low, degree.high, number.low)
        high = _outermost(program, "greatest", high, degree.high, number.high)
    return Tally(
        program.emit("select", degree.low, number.low, low), program.emit("select", degree.low, number.high, high)
    )


def _as_one(program: Program, alike: Sequence[Entry]) -> Entry:
    """The members of one date, any of which may be the latest."""
    if len(alike) == 1:
        return alike[0]
    low, high = _nothing(program, "least"), _nothing(program, "greatest")
    for degree, number, _ in alike:
        low = _outermost(program, "least", low, degree.high, number.low)
        high = _outermost(program, "greatest", high, degree.high, number.high)
    return Entry(join(program, "max", [member.degree for member in alike]), Quantity(NONE, low, high))


def start(program: Program, function: str) -> Tally:
    """The tally of no members. Its slots are constants."""
    end = _nothing(program, _OUTER[function]) if function in _OUTER else NONE if function == "latest" else ZERO
    return Tally(end, end)


def add(program: Program, function: str, tally: Tally, member: Entry) -> Tally:
    """The members of a `latest` must come in order of date, one for each."""
    if function in _OUTER:
        return _add_to_extreme(program, tally, member.degree, member.number, _OUTER[function])
    adder = {"mean": _add_to_mean, "latest": _add_to_latest}.get(function, _add_to_total)
    return adder(program, tally, member.degree, member.number)


def finish(program: Program, function: str, tally: Tally, most_members: int, others: Slot = ZERO) -> Quantity:
    """`others` is the most that the condition could be for subjects that the case has not named.

    There may be any number of those, so while it is above 0 the result is unbounded.
    """
    low, high, addend, fewest, most = tally
    if function == "mean":  # it is unbounded until it is known which members count
        count = fewest if fewest == most else program.emit("select", program.emit("le", most, fewest), fewest, NONE)
        low, high = program.emit("div", low, count), program.emit("div", high, count)
    size = float(most_members) if function == "count" and others == ZERO else math.inf
    if size == math.inf:
        spoiled = program.emit("select", others, NONE, program.emit("mul", program.emit("sub", high, low), ZERO))
        low, high = program.emit("add", low, spoiled), program.emit("add", high, spoiled)
    if low == high:
        return point(low, size)._replace(addend=addend)
    return Quantity(program.emit("select", at_most(program, high, low), low, NONE), low, high, size, addend=addend)


def aggregate(program: Program, function: str, members: Sequence[Entry], others: Slot = ZERO) -> Quantity:
    if function == "latest":
        by_date = groupby(sorted(members, key=lambda member: member.date), lambda member: member.date)
        members = [_as_one(program, list(alike)) for _, alike in by_date]
    tally = start(program, function)
    for member in members:
        tally = add(program, function, tally, member)
    return finish(program, function, tally, len(members), others)
