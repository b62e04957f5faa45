"""The smallest, largest or mean place at which the joined terms are highest, as a routine over `Cells`.

It works on the intervals themselves. A sampling grid would miss narrow peaks and misplace a plateau's ends.
"""

from math import inf, nan

from ..program.primitives import SMALL_TOLERANCE, TOLERANCE, Indexes, Numbers, Work, last_not_above
from .centroid import place_of

_BELOW = 1 - 1e-14  # a level is lowered so much, for a peak to reach it whatever the rounding


def _height(level: float, peak: float, scaled: int) -> float:
    return level * peak if scaled > 0 else level if level < peak else peak


def maxima(
    work: Work, count: int, origin: float, cells: int, firsts: Indexes, terms: Indexes, starts: Indexes,
    xs: Numbers, ys: Numbers, peaks: Numbers, scaled: int, share: float, thin: float, corners: Numbers, last: int,
) -> float:  # fmt: skip
    """`share` is 0, ½ or 1. Stretches nearer than `thin` are one, and one that is narrower is a peak.

    In the mean, plateaus count by their length. Peaks count only where there is no plateau, and then equally.
    """
    top = 0.0
    for term in range(count):
        height = _height(work[term], peaks[term], scaled)
        top = height if height > top else top
    if top == 0.0:
        return nan
    least = top - (TOLERANCE if top * SMALL_TOLERANCE > TOLERANCE else top * SMALL_TOLERANCE)
    smallest, start, end = inf, inf, -inf
    lengths = plateaus = peak_count = peak_places = 0.0
    for side in range(2 * cells + 1):  # a cell's falling pieces, then its rising ones; and one more turn to finish
        left, right = inf, -inf
        for piece in range(firsts[side // 2], firsts[(side // 2 + 1) if side < 2 * cells else cells]):
            term, low, high = terms[piece], starts[piece], starts[piece + 1] - 1
            height = _height(work[term], peaks[term], scaled)
            level = (peaks[term] if scaled > 0 else height) * _BELOW
            if height >= least and ys[high] >= level and (1 if xs[high] > xs[low] else 0) == side % 2:
                x = xs[low]
                if level > ys[low]:
                    point = last_not_above(ys, low, high, level)
                    x = place_of(level, point, xs, ys) if level < ys[high] else xs[high]
                left = x if x < left else left
                left = xs[high] if xs[high] < left else left
                right = x if x > right else right
                right = xs[high] if xs[high] > right else right
        if (left <= right or side == 2 * cells) and left > end + thin:
            if end - start > thin:
                lengths, plateaus = lengths + (end - start), plateaus + (end - start) * (start + end) * 0.5
            elif end >= start:
                peak_count, peak_places = peak_count + 1.0, peak_places + (start + end) * 0.5
            start = left
        smallest = left if left < smallest else smallest
        start = left if left < start else start
        end = right if right > end else end
    if share == 0.5 and lengths + peak_count > 0.0:
        place = origin + (plateaus / lengths if lengths > 0.0 else peak_places / peak_count)
    else:
        place = origin + (smallest if share == 0.0 else end)
    corner = corners[last_not_above(corners, 0, last + 1, place + thin * 1e-5)]
    return corner if abs(corner - place) <= thin * 1e-5 else place
