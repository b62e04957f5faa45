"""A trained network with its numbers rounded for reading, and with no unit that is one person's record."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..features import Feature, Floats
from ..intake import Examples
from ..privacy import headcount
from ..rounding import certainty_factor, rounded
from .encoding import FEWEST, Scale, shifted
from .network import Network

Cells: TypeAlias = Mapping[str, Floats]

_FINE = np.array([0, 2, *range(5, 100, 5), 98, 100])
_COARSE = np.array([0, 2, 5, *range(10, 101, 10)])
"""For a choice of many values, where each different degree lengthens the rule."""
_FAINTEST = 0.015
"""An input that takes less than this from a unit's degree, on average, is left out of its rule."""
_LEAST_PRIOR = 0.01


@dataclass(frozen=True)
class Bell:
    """A number's part in a unit. `unknown` is its degree, in percent, when the number is unknown."""

    scale: Scale
    centre: float
    width: float
    unknown: int

    def degrees(self, table: Cells) -> Floats:
        offsets = (shifted(table[self.scale.feature.name], self.scale.shift) - self.centre) / self.width
        degrees: Floats = np.exp(-0.5 * np.minimum(np.abs(offsets), 38) ** 2)
        degrees[np.isnan(degrees)] = self.unknown / 100
        return degrees

    def nudged(self) -> "Bell":
        return replace(self, centre=rounded(self.centre + 0.04 * self.width, 0.01 * self.width))


@dataclass(frozen=True, eq=False)
class Grades:
    """A category's part in a unit: the degree of each of its values, in percent."""

    feature: Feature
    percents: NDArray[np.intp]
    unknown: int

    def degrees(self, table: Cells) -> Floats:
        codes = np.fmin(table[self.feature.name], len(self.percents)).astype(np.intp)
        degrees: Floats = (np.append(self.percents, self.unknown) / 100)[codes]
        return degrees

    def admitting(self, row: int) -> "Grades":
        """With a degree of 100 for a training row's value."""
        if np.isnan(code := self.feature.cells[row]):
            return replace(self, unknown=100)
        return replace(self, percents=np.where(np.arange(len(self.percents)) == code, 100, self.percents))


Factor: TypeAlias = Bell | Grades


class Unit(NamedTuple):
    label: int
    cf: float
    factors: tuple[Factor, ...]
    """The most telling comes first."""

    def degrees(self, table: Cells) -> Floats:
        degrees = self.factors[0].degrees(table)
        for factor in self.factors[1:]:
            degrees *= factor.degrees(table)
        return degrees


def _percents(distances: Floats, steps: NDArray[np.intp]) -> NDArray[np.intp]:
    percents: NDArray[np.intp] = steps[np.searchsorted((steps[1:] + steps[:-1]) / 200, np.exp(-distances))]
    return percents


def _rounded_units(network: Network) -> Iterator[Unit]:
    encoding = network.encoding
    # A distance that every value of a category shares belongs to the cf.
    shared = np.minimum.reduceat(network.sharpness, encoding.starts, axis=1).astype(float)
    shared[:, : encoding.numbers] = 0
    usual, own = network.usual_distances() - shared, network.sharpness - shared[:, encoding.owners]
    unknown, fine, coarse = _percents(usual, _FINE).tolist(), _percents(own, _FINE), _percents(own, _COARSE)
    for unit, label in enumerate(network.labels.tolist()):
        factors: list[Factor] = []
        for index in np.argsort(-usual[unit])[: (usual[unit] > _FAINTEST).sum()].tolist():
            if index < encoding.numbers:
                scale = encoding.scales[index]
                width = scale.deviation / math.sqrt(2 * network.sharpness[unit, index])
                centre = scale.mean + scale.deviation * float(network.centres[unit, index])
                centre = rounded(centre, 0.02 * min(width, 2 * scale.deviation))
                factors.append(Bell(scale, centre, rounded(width, 0.015 * width), unknown[unit][index]))
            else:
                feature, lanes = encoding.categories[index - encoding.numbers]
                percents = (coarse if len(lanes) > 3 else fine)[unit, encoding.starts[index] + lanes]
                if (least := int(percents.min())) < 100:
                    factors.append(Grades(feature, percents, max(least, unknown[unit][index])))
        yield Unit(label, round(math.exp(-network.units[unit, -1] - shared[unit].sum()), 2), tuple(factors))


def _anonymous(unit: Unit, table: Cells, people: Floats) -> tuple[Unit, Floats] | None:
    """The unit, changed until its peak is not the record of one or two people, and its degree on each row.

    Nothing is trained after this, so the change is the least that will do: the faintest bell moves a little or, if
    there is none, the peak widens to take in the nearest other row.
    """
    while unit.factors and unit.cf:
        degrees = unit.degrees(table)
        if not 0 < headcount(people[peak := degrees > 1 - 1e-9]) < FEWEST:
            return (unit, degrees) if headcount(people[degrees > degrees.max() / 2]) >= FEWEST else None
        if bells := [factor for factor in unit.factors if isinstance(factor, Bell)]:
            factors: list[Factor] = [bells[-1].nudged() if f is bells[-1] else f for f in unit.factors]
        else:
            row = int(np.where(peak, -1, degrees).argmax())
            widened = (factor.admitting(row) for factor in unit.factors if isinstance(factor, Grades))
            factors = [factor for factor in widened if factor.percents.min() < 100]
        unit = unit._replace(factors=tuple(factors))
    return None


class Units:
    """All that the rule file says. `certainties` is what the engine makes of it."""

    def __init__(self, network: Network, examples: Examples) -> None:
        features, labels = examples.features, examples.labels
        # The likeliest class keeps a little, so that a case far from every unit still has an answer.
        weights = (network.priors - network.priors.min()).astype(float)
        weights[np.lexsort((np.bincount(labels), weights))[-1]] += _LEAST_PRIOR
        table, self.units = {feature.name: feature.cells for feature in features}, list[Unit]()
        strongest, leaders = np.zeros(len(labels)), np.full(len(labels), -1)
        doubts = np.ones((len(weights), len(labels)))
        found = sorted(_rounded_units(network), key=lambda unit: (unit.label, -unit.cf)) if len(network.units) else []
        found = [unit for unit in found if headcount(examples.people[labels == unit.label]) >= FEWEST]
        for unit, degrees in filter(None, (_anonymous(unit, table, examples.people) for unit in found)):
            strengths = unit.cf * degrees
            leaders[strengths > strongest] = len(self.units)
            np.maximum(strongest, strengths, out=strongest)
            doubts[unit.label] *= 1 - strengths
            self.units.append(unit)
        spoken_for = {unit.label for unit in self.units}
        self.priors = np.array(
            [certainty_factor(max(w, 0.001 * (k not in spoken_for)), 3) for k, w in enumerate(weights.tolist())]
        )
        """The cf that each class starts with."""
        led = [labels[leaders == index] for index in range(len(self.units))]
        self.records = [
            (len(rows), int((rows == unit.label).sum())) for rows, unit in zip(led, self.units, strict=True)
        ]
        """For each unit, the training rows on which it is the strongest, and how many of them are of its class."""
        self._training = features
        self.trained: Floats = 1 - (1 - self.priors) * doubts.T

    def certainties(self, features: Sequence[Feature], rows: int) -> Floats:
        if features is self._training:
            return self.trained
        table, doubts = {feature.name: feature.cells for feature in features}, np.tile(1 - self.priors, (rows, 1))
        for unit in self.units:
            doubts[:, unit.label] *= 1 - unit.cf * unit.degrees(table)
        certainties: Floats = 1 - doubts
        return certainties
