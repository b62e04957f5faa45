"""Terms as polylines over a goal's range. Straight shapes are exact; a curve is followed to a relative error."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..program.instructions import Program
from ..program.ufuncs import Column
from ..program.vector import VectorProgram
from ..shapes import STRAIGHT, Shape, corners, grade

_CURVE_ERROR = 1e-5
_FAINTEST = 1e-150
"""An outline ends at this height, so that no slope overflows."""


class Outline(NamedTuple):
    xs: Column
    ys: Column

    def at(self, xs: Column) -> Column:
        heights: Column = np.interp(xs, self.xs, self.ys)
        return heights


def outline(shape: Shape, bounds: tuple[float, float], clipped: bool = True) -> Outline:
    """A shape within a range. If it may be `clipped` at any level, its tails are followed to their ends."""
    program = Program()
    vector = VectorProgram(program, [grade(program, shape, program.leaf("input", 0))])

    def heights(xs: Column) -> Column:
        ys = vector.run([xs], len(xs))[0]
        return np.where(ys > _FAINTEST, ys, 0.0)

    xs = np.unique(np.clip([*bounds, *corners(shape)], *bounds))
    if shape.kind not in STRAIGHT:
        xs = np.union1d(xs, np.linspace(*bounds, 65))
        for _ in range(45):
            ys, thirds = heights(xs), xs[:-1] + np.diff(xs) / 3  # not halves: an S-curve's middle lies on its chord
            truth = heights(thirds)
            # In a tail, what matters to a clipped term is where it has each height: the error is measured sideways.
            sideways = np.abs(np.diff(ys)) / np.diff(xs) * (bounds[1] - bounds[0]) + _FAINTEST
            tail = np.minimum(1e-12 * ys.max(), sideways) if clipped else 1e-3 * ys.max()
            allowed = _CURVE_ERROR * np.maximum(truth, tail)
            rough = np.abs(truth - (2 * ys[:-1] + ys[1:]) / 3) > allowed
            if not rough.any():
                break
            xs = np.union1d(xs, (xs[:-1][rough] + xs[1:][rough]) / 2)
    return Outline(xs, heights(xs))


def meet(a: Outline, b: Outline, pick: np.ufunc) -> Outline:
    """The pointwise minimum or maximum of two outlines, with a corner wherever they cross."""
    xs = np.union1d(a.xs, b.xs)
    gap = a.at(xs) - b.at(xs)
    i = np.flatnonzero(np.sign(gap[:-1]) * np.sign(gap[1:]) < 0)
    xs = np.union1d(xs, xs[i] + (xs[i + 1] - xs[i]) * (gap[i] / (gap[i] - gap[i + 1])))
    return Outline(xs, pick(a.at(xs), b.at(xs)))


def slopes(line: Outline) -> Iterator[tuple[bool, Outline]]:
    """The stretches over which an outline only rises or only falls, each with whether it rises."""
    direction = np.sign(np.diff(line.ys))
    moving = np.flatnonzero(direction)
    turns = moving[1:][np.diff(direction[moving]) != 0]
    for start, end in pairwise([0, *turns.tolist(), len(direction)]):
        yield bool(line.ys[end] >= line.ys[start]), Outline(line.xs[start : end + 1], line.ys[start : end + 1])


def spans_above(stretches: Sequence[tuple[bool, Outline]], levels: Column) -> Iterator[tuple[Column, Column]]:
    """For each stretch, where the part of it that is above each level begins and ends."""
    for rising, (xs, ys) in stretches:
        if rising:
            yield np.interp(levels, ys, xs, left=xs[0], right=xs[-1]), np.full(len(levels), xs[-1])
        else:
            yield np.full(len(levels), xs[0]), np.interp(levels, ys[::-1], xs[::-1], left=xs[-1], right=xs[0])
