"""A number goal's value, from the terms that its rules conclude."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from .defuzzify import sweeping
from .defuzzify.centroid import clipped_centroid, scaled_centroid
from .defuzzify.maxima import maxima
from .degrees import CONJUNCTIONS, DISJUNCTIONS, Degree, closed, reaches
from .inverses import place_at
from .number_goals import Combined, Part
from .program.instructions import NONE, ZERO, Program, Slot
from .program.primitives import Routine, scalar_function
from .shapes import HedgedShape, corners, height

ACCUMULATIONS = DISJUNCTIONS | {"sum": "add"}
DEFUZZIFIERS = (*sweeping.METHODS, "tsukamoto")
_SHARES_OF_PEAK = {"som": 0.0, "mom": 0.5, "lom": 1.0}


class ConcludedTerm(NamedTuple):
    name: str
    """With its hedges, as in `not very low`."""
    term: HedgedShape


_Strengths: TypeAlias = Mapping[ConcludedTerm, Sequence[Slot]]


class Joining(NamedTuple):
    """A goal's options. With no `accumulation`, terms are joined by max, and Tsukamoto's rules each count alone."""

    implication: str = "min"
    accumulation: str | None = None
    method: str = "centroid"

    def height(self, parts: Iterable[tuple[HedgedShape, float]], x: float) -> float:
        """Of the outline that some terms make, each at a level."""
        implied = scalar_function(CONJUNCTIONS[self.implication])
        heights = (implied(level, height(term, x)) for term, level in parts if level)
        return float(reduce(scalar_function(ACCUMULATIONS[self.accumulation or "max"]), heights, 0.0))


@dataclass(frozen=True)
class Defuzzifier(Routine):
    """From the level of each term to a number, where they are clipped or scaled and joined by max."""

    terms: tuple[HedgedShape, ...]
    bounds: tuple[float, float]
    scaled: bool
    method: str

    @cached_property
    def function(self) -> Callable[..., float]:
        return maxima if self.method != "centroid" else scaled_centroid if self.scaled else clipped_centroid

    @cached_property
    def tables(self) -> tuple[Any, ...]:
        return _tables(self)

    @property
    def spare(self) -> int:
        return len(self.terms) + 3

    @property
    def turns(self) -> int:
        return len(self.tables[3])  # the pieces

    def scalar(self, *levels: float) -> Any:
        return super().scalar(*levels) if any(levels) else math.nan


@lru_cache(32)
def _tables(goal: Defuzzifier) -> tuple[Any, ...]:
    from .defuzzify.outlines import layers, monotone_cells, outlines, overtaking_cells

    (low, high), lines = goal.bounds, outlines(goal.terms, goal.bounds)
    if goal.method == "centroid":
        return overtaking_cells(lines) if goal.scaled else layers(lines)
    bends = (corners(term.shape) if term.only_place is None else (term.only_place,) for term in goal.terms)
    places = sorted({low, high, *(x for xs in bends for x in xs if low < x < high)})
    peaks, share = lines.heights.max(axis=1).tolist(), _SHARES_OF_PEAK[goal.method]
    return *monotone_cells(lines)[:-2], peaks, int(goal.scaled), share, 1e-6 * (high - low), places, len(places) - 1


@dataclass(frozen=True)
class Sweep(Routine):
    """From the level of each part to a number, however they are joined."""

    terms: tuple[HedgedShape, ...]
    bounds: tuple[float, float]
    joining: Joining
    parts: tuple[int, ...]
    """The term of each."""
    function = staticmethod(sweeping.swept)

    @cached_property
    def tables(self) -> tuple[Any, ...]:
        implication, accumulation, method = self.joining
        # Boole's rule does far better than its estimate of error, except at the kinks that other connectives make.
        is_smooth = {implication, accumulation} <= {"min", "product", "einstein", "sum", "probsum"}
        is_smooth &= implication != "min" or len(self.parts) <= sweeping.MOST_CLIPS
        error = 1e-8 if method == "bisector" else 1e-5 if is_smooth else 5e-7
        codes = sweeping.IMPLICATIONS.index(implication), sweeping.ACCUMULATIONS.index(accumulation or "max")
        return self.parts, *codes, sweeping.METHODS.index(method), error, *_sweeping_tables(self.terms, self.bounds)

    @property
    def spare(self) -> int:
        return sweeping.spare(len(self.parts))

    @property
    def turns(self) -> int:
        return 100 * (len(self.parts) + 5)

    def scalar(self, *levels: float) -> Any:
        return super().scalar(*levels) if any(levels) else math.nan


@lru_cache(32)
def _sweeping_tables(terms: tuple[HedgedShape, ...], bounds: tuple[float, float]) -> tuple[Any, ...]:
    from .defuzzify.outlines import sweeping_tables

    return sweeping_tables(terms, bounds)


def from_terms(
    program: Program,
    joining: Joining,
    bounds: tuple[float, float] | None,
    rules: Mapping[ConcludedTerm, Sequence[Degree]],
) -> Combined:
    """`rules` holds, for each term, the strengths of the rules that conclude it."""
    strengths = {term: [rule.value for rule in own] for term, own in rules.items()}
    terms = tuple(_parts(program, strengths, "max"))
    strongest = program.fold("max", (term.level for term in terms))
    settled = program.fold("min", (closed(program, rule) for own in rules.values() for rule in own))
    if joining.method == "tsukamoto":
        parts = _parts(program, {term: own for term, own in strengths.items() if own}, joining.accumulation)
        parts = [part._replace(place=place_at(program, part.term.shape, part.level)) for part in parts]
        return Combined(_weighted_mean(program, parts), strongest, strongest, settled, terms, tuple(parts))
    by_area = joining.method in ("centroid", "bisector")
    wide = {x: own for x, own in strengths.items() if not by_area or x.term.only_place is None}
    parts, value = _at_places(program, joining, bounds, {x: own for x, own in strengths.items() if x not in wide})
    if bounds and any(wide.values()):
        outlined, found = _of_outline(program, joining, bounds, wide)
        value = found if value == NONE else program.emit("select", program.emit("missing", found), value, found)
        return Combined(value, strongest, strongest, settled, terms, (*outlined, *parts), found)
    return Combined(value, strongest, strongest, settled, terms, tuple(parts))


def _parts(program: Program, strengths: _Strengths, merging: str | None) -> list[Part]:
    """One for each term, at the accumulation of its rules; with none, one for each rule."""
    if merging is None:
        return [Part(*term, strength) for term, own in strengths.items() for strength in own]
    return [Part(*term, program.fold(ACCUMULATIONS[merging], own)) for term, own in strengths.items()]


def _of_outline(
    program: Program, joining: Joining, bounds: tuple[float, float], strengths: _Strengths
) -> tuple[list[Part], Slot]:
    implication, accumulation, method = joining.implication, joining.accumulation or "max", joining.method
    can_merge = accumulation == "max" or (implication, accumulation) == ("product", "sum")
    parts = _parts(program, strengths, accumulation if can_merge else None)
    routine: Routine
    if accumulation == "max" and implication in ("min", "product") and method in ("centroid", *_SHARES_OF_PEAK):
        routine = Defuzzifier(tuple(part.term for part in parts), bounds, implication == "product", method)
    else:
        index = {term: place for place, term in enumerate(dict.fromkeys(x.term for x in strengths))}
        routine = Sweep(tuple(index), bounds, joining, tuple(index[part.term] for part in parts))
    return parts, program.call(routine, *(part.level for part in parts))


def _at_places(
    program: Program, joining: Joining, bounds: tuple[float, float] | None, singletons: _Strengths
) -> tuple[list[Part], Slot]:
    """The weighted mean or median of singletons. Those at one place are accumulated as one."""
    low, high = bounds or (-math.inf, math.inf)
    at: dict[float, list[ConcludedTerm]] = {}
    for singleton, strengths in singletons.items():
        if strengths and (place := singleton.term.only_place) is not None and low <= place <= high:
            at.setdefault(place, []).append(singleton)
    parts, accumulation = [], ACCUMULATIONS[joining.accumulation or "max"]
    for place, own in sorted(at.items()):
        level = program.fold(accumulation, (strength for singleton in own for strength in singletons[singleton]))
        parts.append(Part(" or ".join(x.name for x in own), own[0].term, level, program.constant(place)))
    return parts, (_weighted_mean if joining.method == "centroid" else _weighted_median)(program, parts)


def _weighted_mean(program: Program, parts: Sequence[Part]) -> Slot:
    def product(level: Slot, place: Slot) -> Slot:
        if place in program.constants and math.isfinite(program.constants[place]):
            return program.emit("scale", level, place)
        return program.emit("select", level, program.emit("mul", level, place), ZERO)

    moment = program.fold("add", (product(part.level, part.place) for part in parts if part.place is not None))
    return program.emit("finite", program.emit("div", moment, program.fold("add", (part.level for part in parts))))


def _weighted_median(program: Program, parts: Sequence[Part]) -> Slot:
    """Midway between the places at which half the weight is reached from below and from above."""
    total = program.fold("add", (part.level for part in parts))
    half, ends = program.emit("scale", total, program.constant(0.5)), []
    for ordered in (parts, parts[::-1]):
        sums = accumulate((part.level for part in ordered), lambda a, b: program.emit("add", a, b))
        found = NONE
        for part, so_far in reversed(list(zip(ordered, sums, strict=True))):
            assert part.place is not None
            found = program.emit("select", reaches(program, so_far, half), part.place, found)
        ends.append(found)
    return program.emit("select", total, program.emit("mul", program.emit("add", *ends), program.constant(0.5)), NONE)
