"""The general defuzzifier: any implication, any accumulation and any method, as a routine.

The joined outline is followed from left to right in stretches of five points, and a stretch is halved until those
points describe it. Within a cell every term only rises or only falls, so no peak of a term can hide between them.

`work` holds the level of each part, then some running figures, the stretches that wait, and the parts that are above 0
in the present cell, each as its level, its term and where it is clipped. `ys` has the height of every term at one x,
and then at the next. For each of some even steps along the range, `scale` to a unit, `guide` has the point before it.
"""

from math import inf, nan

from ..degrees import CONJUNCTIONS, DISJUNCTIONS
from ..program.primitives import SMALL_TOLERANCE, TOLERANCE, Indexes, Numbers, Work, last_not_above, scalar_function

IMPLICATIONS = tuple(CONJUNCTIONS)
ACCUMULATIONS = (*DISJUNCTIONS, "sum")
METHODS = ("centroid", "bisector", "mom", "som", "lom", "som_abs", "lom_abs")
"""The routine is given an index into each of these three."""

_bounded_and, _einstein_and, _hamacher_and, _drastic_and, _nilpotent_and = (
    scalar_function(CONJUNCTIONS[name]) for name in IMPLICATIONS[2:]
)
_bounded_or, _einstein_or, _hamacher_or, _drastic_or, _nilpotent_or = (
    scalar_function(DISJUNCTIONS[name]) for name in ACCUMULATIONS[2:-1]
)
_MIN, _PRODUCT, _BOUNDED, _EINSTEIN, _HAMACHER, _DRASTIC, _NILPOTENT = range(7)
_MAX, _PROBSUM, _SUM = 0, 1, 7
_CENTROID, _BISECTOR, _MOM, _SOM, _LOM, _SOM_ABS, _LOM_ABS = range(7)
_MEASURE, _HALVE, _CLIMB, _GATHER = range(4)  # what one sweep is for

# The running figures, counted from the end of the levels.
_AREA, _MOMENT, _TOP, _START, _END, _LENGTHS, _PLATEAUS, _PEAKS, _PEAK_PLACES, _FIRST, _NEAREST, _WAITING = range(12)
_DEEPEST = 42
_PRESENT = _WAITING + 3 * _DEEPEST + 1  # the last of these is for `_two_heights`
MOST_CLIPS = 32
"""With more parts than this in a cell, halving finds where they are clipped sooner than a search for each."""
_FLAT = 10 * TOLERANCE
"""The outline is at its highest where it is within this share of its top."""
_TIE = 1e-6
"""The bisector is midway between where the area is this share short of half and past it, so midway across a gap."""


def spare(parts: int) -> int:
    return _PRESENT + 3 * parts


def _implied(cut: int, level: float, y: float) -> float:
    if cut == _MIN:
        return y if y < level else level
    if cut == _PRODUCT:
        return y * level
    if cut == _EINSTEIN:
        return _einstein_and(level, y)
    if cut == _HAMACHER:
        return _hamacher_and(level, y)
    if cut == _BOUNDED:
        return _bounded_and(level, y)
    return _drastic_and(level, y) if cut == _DRASTIC else _nilpotent_and(level, y)


def _joined(join: int, a: float, b: float) -> float:
    if join == _MAX:
        return b if b > a else a
    if join == _SUM:
        return a + b
    if join == _PROBSUM:
        return a + b * (1.0 - a)
    if join == _EINSTEIN:
        return _einstein_or(a, b)
    if join == _HAMACHER:
        return _hamacher_or(a, b)
    if join == _BOUNDED:
        return _bounded_or(a, b)
    return _drastic_or(a, b) if join == _DRASTIC else _nilpotent_or(a, b)


def _point_before(x: float, low: int, high: int, xs: Numbers, guide: Indexes, scale: float) -> int:
    step = int((x - xs[0]) * scale)
    first, last = guide[step], guide[step + 1] + 1
    point, last = first if first > low else low, last if last < high else high
    if last - point > 2:
        return last_not_above(xs, point, last, x)
    return last - 1 if xs[last - 1] <= x else point


def _two_heights(
    x: float, other: float, work: Work, start: int, end: int, low: int, high: int,
    xs: Numbers, ys: Numbers, width: int, cut: int, join: int, guide: Indexes, scale: float,
) -> float:  # fmt: skip
    """Of the joined outline, in the cell between two points. That at the `other` place is left before `start`."""
    p, q = _point_before(x, low, high, xs, guide, scale), _point_before(other, low, high, xs, guide, scale)
    past_p, past_q = (x - xs[p]) / (xs[p + 1] - xs[p]), (other - xs[q]) / (xs[q + 1] - xs[q])
    first = second = 0.0
    part = start
    while part < end:
        level, term, part = work[part], int(work[part + 1]), part + 3
        i, j = p * width + term, q * width + term
        first = _joined(join, first, _implied(cut, level, ys[i] + (ys[i + width] - ys[i]) * past_p))
        second = _joined(join, second, _implied(cut, level, ys[j] + (ys[j + width] - ys[j]) * past_q))
    work[start - 1] = second
    return first


def _clip(level: float, term: int, low: int, high: int, xs: Numbers, ys: Numbers, width: int) -> float:
    """The place in a cell at which a term crosses a level, or else the cell's end."""
    first = ys[low * width + term] - level
    if first * (ys[high * width + term] - level) >= 0.0:
        return xs[high]
    point, span = low, high - low
    while span > 1:
        middle, span = point + span // 2, span - span // 2
        point = middle if (ys[middle * width + term] - level) * first > 0.0 else point
    y0, y1 = ys[point * width + term], ys[(point + 1) * width + term]
    return xs[point] + (xs[point + 1] - xs[point]) * (level - y0) / (y1 - y0) if y1 != y0 else xs[high]


def _note_maximum(work: Work, count: int, left: float, right: float, thin: float, zero: float) -> None:
    """Enter a stretch at which the outline is highest. One that is further than `thin` from the last ends that."""
    start, end = work[count + _START], work[count + _END]
    if left > end + thin:
        if end - start > thin:
            work[count + _LENGTHS] += end - start
            work[count + _PLATEAUS] += (end - start) * (start + end) * 0.5
        elif end >= start:
            work[count + _PEAKS] += 1.0
            work[count + _PEAK_PLACES] += (start + end) * 0.5
        work[count + _START] = left
    work[count + _END] = right
    work[count + _FIRST] = left if left < work[count + _FIRST] else work[count + _FIRST]
    nearest = left if zero < left else right if zero > right else zero
    if abs(nearest - zero) < abs(work[count + _NEAREST] - zero) - thin:
        work[count + _NEAREST] = nearest


def _sweep(
    task: int, allowed: float, work: Work, count: int, terms: Indexes, cut: int, join: int,
    origin: float, cells: int, edges: Indexes, xs: Numbers, ys: Numbers, width: int, guide: Indexes, scale: float,
) -> float:  # fmt: skip
    """`cut` is the implication, `join` the accumulation, and `allowed` the error of one stretch's area.

    `_HALVE` returns the bisector. The other tasks leave their figures in `work`.
    """
    span, start, top = xs[edges[cells]] - xs[0], count + _PRESENT, work[count + _TOP]
    half = work[count + _AREA] * (0.5 - _TIE) if task == _HALVE else inf
    jumps = cut >= _DRASTIC or join == _DRASTIC
    widest = span / 256.0 if jumps or join == _NILPOTENT else span  # a notch could hide between two jumps
    noise = float(count) * (1e-14 if cut == _BOUNDED else 1e-320)  # of a height; no halving removes it
    area = moment = 0.0
    short_of_half = nan
    for cell in range(cells):
        low, high, end = edges[cell], edges[cell + 1], start
        for part in range(count):
            if work[part] > 0.0 and ys[low * width + terms[part]] + ys[high * width + terms[part]] > 0.0:
                work[end], work[end + 1], end = work[part], float(terms[part]), end + 3
        clipped = (end - start) // 3 if cut == _MIN and end - start <= 3 * MOST_CLIPS else 0
        for part in range(clipped):
            at = start + 3 * part
            work[at + 2] = _clip(work[at], int(work[at + 1]), low, high, xs, ys, width)
        a = b = xs[low]
        depth, fm, fb = 0, 0.0, 0.0
        fa = _two_heights(a, a, work, start, end, low, high, xs, ys, width, cut, join, guide, scale)
        while end > start and a < xs[high]:
            if b <= a and depth > 0:
                depth -= 1
                waiting = count + _WAITING + 3 * depth
                b, fm, fb = work[waiting], work[waiting + 1], work[waiting + 2]
            elif b <= a:
                b = xs[high]
                for part in range(clipped):
                    clip = work[start + 3 * part + 2]
                    b = clip if clip > a and clip < b else b
                fm = _two_heights((a + b) * 0.5, b, work, start, end, low, high, xs, ys, width, cut, join, guide, scale)
                fb = work[start - 1]
            length, middle = b - a, (a + b) * 0.5
            left, right = (a + middle) * 0.5, (middle + b) * 0.5
            fl = _two_heights(left, right, work, start, end, low, high, xs, ys, width, cut, join, guide, scale)
            fr = work[start - 1]
            own = length * (7.0 * (fa + fb) + 32.0 * (fl + fr) + 12.0 * fm) * (1.0 / 90.0)  # Boole's rule
            highest = fa if fa > fb else fb
            highest = fm if fm > highest else highest
            top = highest if highest > top and task != _GATHER else top
            # The fourth and third differences: a kink can hide from either, but not from both.
            fourth, third = fa + fb - 4.0 * (fl + fr) + 6.0 * fm, fb - fa - 2.0 * (fr - fl)
            rough = length * (abs(fourth) + abs(third) * 0.002 - noise) > 12.0 * allowed or area + own > half
            rough = rough or length > widest
            if task >= _CLIMB:
                bend = abs(fa - 2.0 * fl + fm) + abs(fl - 2.0 * fm + fr) + abs(fm - 2.0 * fr + fb)
                rough = rough or (
                    bend > top * TOLERANCE + noise and highest + 4.0 * bend >= top * (1.0 - SMALL_TOLERANCE)
                )
            if rough and depth < _DEEPEST and length > 1e-14 * (span + abs(a)):
                waiting = count + _WAITING + 3 * depth
                work[waiting], work[waiting + 1], work[waiting + 2] = b, fr, fb
                depth, b, fm, fb = depth + 1, middle, fl, fm
            else:
                area += own
                moment += own * middle + length * length * (3.5 * (fb - fa) + 8.0 * (fr - fl)) * (1.0 / 90.0)
                if area >= half * (1.0 - TOLERANCE):  # any nearer, and rounding would swallow what is left to add
                    if short_of_half == short_of_half:
                        return (short_of_half + b) * 0.5
                    short_of_half, half = b, work[count + _AREA] * (0.5 + _TIE)
                least = top * (1.0 - _FLAT)
                if task == _GATHER and (fa >= least or fb >= least):
                    _note_maximum(work, count, a if fa >= least else b, b if fb >= least else a, 1e-6 * span, -origin)
                a, fa = b, fb
    work[count + _AREA], work[count + _MOMENT], work[count + _TOP] = area, moment, top
    return short_of_half


def swept(
    work: Work, count: int, terms: Indexes, cut: int, join: int, method: int, error: float,
    origin: float, cells: int, edges: Indexes, xs: Numbers, ys: Numbers, width: int,
    guide: Indexes, scale: float, areas: Numbers,
) -> float:  # fmt: skip
    """`terms` holds the term of each part. A stretch may be wrong by the share `error` of the largest part's area."""
    allowed = 0.0
    for part in range(count):
        own = work[part] * areas[terms[part]] * (work[part] if cut == _BOUNDED else 1.0) * error
        allowed = own if own > allowed else allowed
    for figure in range(_WAITING):
        work[count + figure] = 0.0
    allowed += 1e-320
    _sweep(_MEASURE, allowed, work, count, terms, cut, join, origin, cells, edges, xs, ys, width, guide, scale)
    if method <= _BISECTOR:
        # Less than this is the area of the slivers that stand for upright edges.
        if work[count + _AREA] * error <= allowed * 1e-10:
            return nan
        # A drastic cut leaves a bare line of a peak, and what is measured of that is all error.
        if cut == _DRASTIC and work[count + _AREA] <= allowed * 100.0:
            return nan
        if method == _CENTROID:
            return origin + work[count + _MOMENT] / work[count + _AREA]
        middle = _sweep(
            _HALVE, allowed, work, count, terms, cut, join, origin, cells, edges, xs, ys, width, guide, scale
        )
        return origin + middle
    if work[count + _TOP] <= 0.0:
        return nan
    work[count + _START] = work[count + _FIRST] = work[count + _NEAREST] = inf
    work[count + _END] = -inf
    for task in range(_CLIMB, _GATHER + 1):
        _sweep(task, allowed, work, count, terms, cut, join, origin, cells, edges, xs, ys, width, guide, scale)
    first, last, nearest = origin + work[count + _FIRST], origin + work[count + _END], origin + work[count + _NEAREST]
    if first > last:
        return nan
    if method == _MOM:
        _note_maximum(work, count, inf, inf, 1e-6 * (xs[edges[cells]] - xs[0]), 0.0)
        if work[count + _LENGTHS] > 0.0:
            return origin + work[count + _PLATEAUS] / work[count + _LENGTHS]
        return origin + work[count + _PEAK_PLACES] / work[count + _PEAKS]
    if method == _LOM_ABS:
        return last if last + first > 1e-6 * (last - first) else first
    return first if method == _SOM else last if method == _LOM else nearest
