"""Certainty factors: a rule's strength, MYCIN's combination of rules, vetoes, and the leading value of a choice."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from .degrees import Degree, above_zero, apply, closed, first_to_reach, join, negate, reaches
from .program.instructions import ONE, ZERO, Program, Slot
from .program.primitives import TOLERANCE

_GROUP = 24
"""The doubt that so many strengths leave is never too small for a float."""


def cut(program: Program, premise: Degree, threshold: float) -> Degree:
    """A premise, or 0 where it is at or below the threshold."""
    return apply(program, "cut", premise, threshold + TOLERANCE) if threshold else premise


class Evidence(NamedTuple):
    """What the rules for a conclusion come to, what those against it come to, and the two together."""

    favour: Degree
    against: Degree
    net: Degree
    weights: tuple[Slot, Slot] | None
    """With rules on both sides, each side's sum of −ln(1 − strength). It is infinite if the side is certain."""


def _weight(program: Program, strengths: Sequence[Slot]) -> Slot:
    """Strengths share a logarithm. The probsum keeps the digits of weak ones, and the doubt those of strong ones."""
    if len(strengths) <= 2:
        return program.fold("add", (program.emit("weight", strength) for strength in strengths))
    doubt = reduce(partial(program.emit, "doubt"), strengths, ONE)
    return program.emit("joint_weight", program.fold("probsum", strengths), doubt)


def combine(program: Program, favour: Sequence[Degree], against: Sequence[Degree], strongest: bool) -> Evidence:
    """a + b − ab on one side, and (a + b) / (1 − min(|a|, |b|)) across sides.

    Across sides that is a difference of sums of weights, which neither saturates nor depends on order.
    """
    if strongest:
        favour, against = ([join(program, "max", side)] if side else [] for side in (favour, against))
    pro, con = join(program, "probsum", favour), join(program, "probsum", against)
    if not against:
        return Evidence(pro, con, pro, None)

    def weight(side: Sequence[Degree], lane: int) -> Slot:
        strengths = [strength[lane] for strength in side]
        groups = (strengths[start : start + _GROUP] for start in range(0, len(strengths), _GROUP))
        return program.fold("add", (_weight(program, group) for group in groups))

    # The low end pairs the least evidence for with the most against, and the high end the reverse.
    weights = [(weight(favour, lane), weight(against, opposite)) for lane, opposite in ((0, 0), (1, 2), (2, 1))]
    return Evidence(pro, con, Degree(*(program.emit("balance", *pair) for pair in weights)), weights[0])


def veto(program: Program, certainty: Degree, vetoes: Sequence[Degree]) -> Degree:
    """The certainty, capped at `not` the strength of each veto."""
    cap = join(program, "min", [negate(program, strength) for strength in vetoes])
    return Degree(*(program.emit("least", *pair) for pair in zip(certainty, cap, strict=True)))


def in_premise(program: Program, certainty: Degree) -> Degree:
    """A signed certainty, with negatives read as 0."""
    return apply(program, "greatest", certainty, 0.0)


class Leader(NamedTuple):
    """The leading value of a choice: its index (−1 for none), its certainty, and how the choice stands."""

    position: Slot
    certainty: Slot
    settled: Slot
    tied: Slot
    """Whether another value has the same certainty, so that this one leads only by being declared first."""


def leader(program: Program, values: Sequence[Degree]) -> Leader:
    def highest(slots: Sequence[Slot]) -> Slot:
        best = ZERO
        for slot in slots:
            best = program.emit("greatest", best, slot)
        return best

    def count_reaching(slots: Sequence[Slot], best: Slot) -> Slot:
        return program.fold("add", (reaches(program, slot, best) for slot in slots))

    certainties = [degree.value for degree in values]
    best = highest(certainties)
    positions = [(slot, program.constant(index)) for index, slot in enumerate(certainties)]
    position = first_to_reach(program, best, positions, program.constant(-1))
    tied = program.emit("min", above_zero(program, best), program.emit("lt", ONE, count_reaching(certainties, best)))

    settled = program.fold("min", (closed(program, degree) for degree in values))
    if settled != ONE:
        # The leader's low end is above every other high end just when only one high end reaches it.
        floor = highest([degree.low for degree in values])
        rivals = count_reaching([degree.high for degree in values], floor)
        alone = program.emit("min", above_zero(program, floor), program.emit("le", rivals, ONE))
        settled = program.emit("max", settled, alone)
    return Leader(position, best, settled, tied)
