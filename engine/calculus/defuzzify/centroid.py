"""The centroid of terms joined by max, as routines over `Layers` or `Cells`. There is no sampling grid.

`work` holds each term's level, and the places in the tables count from `origin`.
"""

from math import nan

from ..program.primitives import Indexes, Numbers, Work, last_not_above


def place_of(level: float, point: int, xs: Numbers, ys: Numbers) -> float:
    """Where a piece has a height that lies between those of a point and the next."""
    return xs[point] + (xs[point + 1] - xs[point]) * ((level - ys[point]) / (ys[point + 1] - ys[point]))


def _add_clipped(
    work: Work, sums: int, sign: float, level: float, piece: int,
    starts: Indexes, xs: Numbers, ys: Numbers, areas: Numbers, moments: Numbers, wholes: Numbers,
) -> None:  # fmt: skip
    """Add or take away the area and the moment of one piece, clipped at a level."""
    at = 6 * piece
    area = level * wholes[at + 2] if level < wholes[at + 1] else wholes[at + 4]
    moment = level * wholes[at + 3] if level < wholes[at + 1] else wholes[at + 5]
    if level > wholes[at] and level < wholes[at + 1]:
        high = starts[piece + 1] - 1
        point = last_not_above(ys, starts[piece], high, level)
        x, x0, y0 = place_of(level, point, xs, ys), xs[point], ys[point]
        area = areas[point] + abs(x - x0) * (y0 + level) * 0.5
        moment = moments[point] + abs(x - x0) * (y0 * (x0 + x0 + x) + level * (x0 + x + x)) * (1.0 / 6.0)
        flat = level * abs(xs[high] - x)
        area, moment = area + flat, moment + flat * (x + xs[high]) * 0.5
    work[sums] += sign * area
    work[sums + 1] += sign * moment


def clipped_centroid(
    work: Work, count: int, origin: float, pieces: int, depths: Indexes, terms: Indexes, starts: Indexes,
    xs: Numbers, ys: Numbers, areas: Numbers, moments: Numbers, skips: Indexes, wholes: Numbers,
) -> float:  # fmt: skip
    """Each piece adds only what lies above the levels of those over it. If that is nothing, so it is for all under it.

    After the levels, `work` has the area, the moment, and for each depth the highest level over the present piece.
    """
    work[count] = work[count + 1] = work[count + 2] = 0.0
    piece = 0
    while piece < pieces:
        over, top = count + 2 + depths[piece], wholes[6 * piece + 1]
        level, covered = work[terms[piece]], work[over]
        if level > covered and covered < top:
            _add_clipped(work, count, 1.0, level, piece, starts, xs, ys, areas, moments, wholes)
            if covered > 0.0:
                _add_clipped(work, count, -1.0, covered, piece, starts, xs, ys, areas, moments, wholes)
            covered = level
        work[over + 1] = covered
        if covered >= top:
            piece = skips[piece]
        else:
            piece += 1
    return origin + work[count + 1] / work[count] if work[count] > 0.0 else nan


def _highest(work: Work, first: int, end: int, point: int, terms: Indexes, starts: Indexes, ys: Numbers) -> int:
    """The piece of a cell that is highest at one of its points, once each is scaled."""
    best, height = first, work[terms[first]] * ys[starts[first] + point]
    for piece in range(first + 1, end):
        own = work[terms[piece]] * ys[starts[piece] + point]
        best = piece if own > height else best
        height = own if own > height else height
    return best


def scaled_centroid(
    work: Work, count: int, origin: float, cells: int, firsts: Indexes, terms: Indexes, starts: Indexes,
    xs: Numbers, ys: Numbers, areas: Numbers, moments: Numbers,
) -> float:  # fmt: skip
    """Follow the highest piece across each cell, and find by halving the segment in which another overtakes it."""
    area = moment = 0.0
    for cell in range(cells):
        first, end = firsts[cell], firsts[cell + 1]
        point, last = 0, starts[first + 1] - starts[first] - 1
        top = _highest(work, first, end, 0, terms, starts, ys)
        final = _highest(work, first, end, last, terms, starts, ys)
        while point < last:
            far, rival = last, final
            while rival != top and far > point:  # go back to where it last leads this rival; another may lead there
                far, span = point, far - point
                while span > 1:
                    middle, span = far + span // 2, span - span // 2
                    own = work[terms[top]] * ys[starts[top] + middle]
                    far = middle if own >= work[terms[rival]] * ys[starts[rival] + middle] else far
                rival = _highest(work, first, end, far, terms, starts, ys)
            area += work[terms[top]] * (areas[starts[top] + far] - areas[starts[top] + point])
            moment += work[terms[top]] * (moments[starts[top] + far] - moments[starts[top] + point])
            point, share = far + 1, 0.0 if far < last else 1.0
            while share < 1.0:  # within that segment, follow the top line until a steeper one overtakes it
                at = starts[top] + far
                y, rise, until = work[terms[top]] * ys[at], work[terms[top]] * (ys[at + 1] - ys[at]), 1.0
                for piece in range(first, end):
                    other = starts[piece] + far
                    steeper = work[terms[piece]] * (ys[other + 1] - ys[other]) - rise
                    lead = y - work[terms[piece]] * ys[other]
                    if steeper > 0.0 and lead < until * steeper:
                        top, until = piece, lead / steeper
                width, length, centre = xs[at + 1] - xs[at], until - share, (share + until) * 0.5
                part = (y + rise * centre) * length * width
                area += part
                moment += part * (xs[at] + centre * width) + rise * length * length * length * width * width / 12.0
                share = until
    return origin + moment / area if area > 0.0 else nan
