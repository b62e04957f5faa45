"""Phase 2 for votes: a set of soft rules evolves, and all its weights are fitted again in each generation.

The members breed by mutation and by crossing with plain conditions. Their offspring compete with them, and with the
rules of the pool, for a limited number of conditions. Fitness is the log loss, plus a toll on each rule that grows
with the number of ways in which it could have fitted by chance. With three classes or more, the less noisy the table
proves, the lower the tolls.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..features import Floats
from ..intake import Examples
from .premises import Among, Premise
from .selection import Costs, survivors
from .soft import MOST_CONDITIONS, Soft, Softener, joined
from .tally import Tally, Votes
from .variation import Breeder

RIDGE, BIAS_RIDGE, WIDE = 0.8, 0.5, 3.0
"""On a weight and on a starting score, and how much a ramp's width eases the first."""
# Tolls, in nats.
CONDITION = 0.05
VOTE = 0.05
AND = 3.0
VALUE = 1.0  # each further one in a set
HEDGE = 1.0
BESPOKE = 1.5  # a ramp that is not in the stock
NARROW = 1.0  # times the logarithm of how many such ramps would cover the number
CONTRARY = 1.5  # a vote that only corrects others, and on its own would point the other way
LEAST_CAUTION = 0.1
"""The share of the tolls that is paid even on a table with no noise."""
ALIKE = 0.9
"""The correlation from which two conditions on one feature say the same."""
_MANY_ROWS = 1000  # beyond these, a gain of a nat or two is chance, and the toll on a condition rises
_STOCKED_FEATURES = 100
_Reals: TypeAlias = NDArray[np.floating[Any]]


class Vote(NamedTuple):
    premise: Soft
    """With no conditions, the class's starting score."""
    label: int


class Electorate:
    """The candidates for a set of votes, with their degrees and tolls."""

    def __init__(
        self, softener: Softener, examples: Examples, weights: Floats, breeder: Breeder, pool: Iterable[Premise]
    ) -> None:
        self.softener, self.breeder, self.tally = softener, breeder, Tally(examples, weights)
        self.labels = np.arange(self.tally.classes) if self.tally.classes > 2 else np.array([1])
        """With two classes only the second is voted on, since a vote for one is a vote against the other."""
        self.examples = examples
        self._toll = CONDITION + max(0.0, math.log(weights.sum() / _MANY_ROWS))
        self._grade, self._rows = partial(softener.grade, examples=examples), len(examples.labels)
        self._known = np.array([~np.isnan(feature.cells) for feature in examples.features])
        self._surprise = self.tally.residuals(np.exp(self.tally.base))
        features = breeder.informative(_STOCKED_FEATURES)
        self._plain = dict.fromkeys(part for feature in features for part in softener.stock(feature))
        softened = (soft for premise in pool for soft in softener.softened(premise))
        self.stock: list[Soft] = list(dict.fromkeys([*((part,) for part in self._plain), *softened]))
        self._stock_rows = {premise: row for row, premise in enumerate(self.stock)}
        self._degrees = np.empty((len(self.stock), self._rows), np.float32)
        for row, premise in enumerate(self.stock):
            self._degrees[row] = self._grade(premise)
        self._squares = self._degrees**2
        self._prices: dict[Soft, tuple[float, float]] = {(): (0.0, BIAS_RIDGE)}
        self._stock_prices = np.array([self.price(premise) for premise in self.stock]).reshape(-1, 2)

    def degrees(self, premises: Sequence[Soft]) -> Floats:
        rows = [self._stock_rows.get(premise) for premise in premises]
        graded = [self._grade(p) if row is None else self._degrees[row] for p, row in zip(premises, rows, strict=True)]
        return np.array(graded, float).reshape(-1, self._rows)

    def price(self, premise: Soft) -> tuple[float, float]:
        """Its toll, and the ridge on its weight. A wide ramp seldom reaches its ends, so it may weigh more."""
        if premise not in self._prices:
            toll, width, scales = self._toll * len(premise) + AND * (len(premise) - 1), 0.0, self.softener.scales
            for part in premise:
                if isinstance(part, Among):
                    toll += VALUE * (scales.named(part) - 1)
                elif len(scales.levels[part.feature]) > 2:
                    zero, one = self.softener.span(part)
                    span = min(1.0, abs(one - zero) / 0.9)
                    toll += BESPOKE * (part not in self._plain) + HEDGE * (part.power != 1) - NARROW * math.log(span)
                    width += span / len(premise)
            self._prices[premise] = toll, RIDGE / (1 + WIDE * width)
        return self._prices[premise]

    def votes(self, members: Sequence[Vote]) -> Votes:
        premises, labels = zip(*members, strict=True)
        return Votes(self.degrees(premises), np.array(labels), np.array([self.price(p)[1] for p in premises]))

    def caution(self, shares: Floats) -> float:
        """The share of the tolls to pay, while the members give these probabilities.

        Two classes need few conditions, and lower tolls would only make their rules odder.
        """
        if self.tally.classes == 2:
            return 1.0
        return max(LEAST_CAUTION, min(1.0, self.tally.dispersion(shares)) ** 2)

    def costs(self, members: Sequence[Vote], votes: Votes, most: int) -> Costs:
        first: dict[Soft, int] = {}
        premises = np.array([first.setdefault(vote.premise, index) for index, vote in enumerate(members)])
        tolls, sizes = np.array([(self.price(vote.premise)[0], len(vote.premise)) for vote in members]).T
        leanings = np.einsum("vr,vr->v", votes.degrees, self._surprise[votes.labels]) * (sizes > 0)
        rivals = self._rivals(members, votes.degrees)
        return Costs(premises, tolls, sizes.astype(np.intp), VOTE, most, rivals, np.sign(leanings.round(6)), CONTRARY)

    def _rivals(self, members: Sequence[Vote], degrees: Floats) -> NDArray[np.bool_]:
        """Without this, a vote would be split between a condition and its opposite, to halve its ridge."""
        groups: dict[tuple[int, ...], list[int]] = {}
        for index, (premise, label) in enumerate(members):
            groups.setdefault((label, *(part.feature for part in premise)), []).append(index)
        rivals = np.zeros((len(members), len(members)), bool)
        for (_, *features), group in groups.items():
            if len(group) > 1:
                known = degrees[group][:, self._known[features].all(axis=0)]
                known -= known.sum(axis=1, keepdims=True) / max(1, known.shape[1])
                products = known @ known.T
                rivals[np.ix_(group, group)] = products**2 >= ALIKE**2 * np.outer(*[products.diagonal()] * 2)
        return rivals

    def challengers(self, members: Sequence[Vote], shares: Floats, population: int) -> list[Vote]:
        """Mutants of the members, and the votes whose degrees go best with what the members still get wrong."""
        residuals = self.tally.residuals(shares)[self.labels].astype(np.float32)
        spreads = (shares * (1 - shares) * self.tally.weights)[self.labels].astype(np.float32)
        parents = [vote for vote in members if vote.premise]
        picked = [self.breeder.pick(parents) for _ in range(population // 3 if parents else 0)]
        found = [Vote(self.softener.mutated(premise, self.breeder), label) for premise, label in picked]
        tolls, ridges = (self._stock_prices * [self.caution(shares), 1]).T[..., None]
        found += self._crossed(picked[: population // 8], residuals, spreads, tolls)

        gains = _gains(self._degrees, self._squares, residuals, spreads, ridges) - tolls
        for rows, label in zip(_best(gains, population // (2 * len(self.labels)) + 2).T, self.labels, strict=True):
            found += [Vote(self.stock[row], int(label)) for row in rows]
        if len(self.labels) > 1 and (premises := list(dict.fromkeys(vote.premise for vote in parents))):
            degrees = self.degrees(premises)
            gains = _gains(degrees, degrees**2, residuals, spreads, RIDGE)
            rows = {premise: row for row, premise in enumerate(premises)}
            gains[[rows[vote.premise] for vote in parents], [vote.label for vote in parents]] = 0
            for best in _best(gains.ravel(), population // 2).tolist():
                found.append(Vote(premises[best // len(self.labels)], best % len(self.labels)))
        return found

    def _crossed(self, parents: Sequence[Vote], residuals: _Reals, spreads: _Reals, tolls: Floats) -> list[Vote]:
        """Each parent with the plain conditions that best split its rows. A product stands in for `and` here."""
        parents = [vote for vote in dict.fromkeys(parents) if len(vote.premise) < MOST_CONDITIONS]
        if not parents:
            return []
        plain, lanes = len(self._plain), self.labels.searchsorted([vote.label for vote in parents])
        degrees = self.degrees([vote.premise for vote in parents]).astype(np.float32)
        within = degrees * residuals[lanes], degrees**2 * spreads[lanes]
        gains = _gains(self._degrees[:plain], self._squares[:plain], *within, RIDGE) - tolls[:plain]
        return [
            Vote(joined(premise + self.stock[row]), label)
            for (premise, label), rows in zip(parents, _best(gains, 2).T, strict=True)
            for row in rows
        ]


def _gains(degrees: _Reals, squares: _Reals, residuals: _Reals, spreads: _Reals, ridges: Floats | float) -> Floats:
    """What each premise would take off the loss for each row of residuals, by one Newton step with a free bias."""
    total = spreads.sum(axis=1) + 1e-6
    means = degrees @ spreads.T / total
    slopes = degrees @ residuals.T - means * residuals.sum(axis=1)
    gains: Floats = slopes**2 / (2 * (np.maximum(squares @ spreads.T - means**2 * total, 0) + ridges))
    return gains


def _best(gains: Floats, count: int) -> NDArray[np.intp]:
    return np.argsort(-gains.round(3), axis=0, kind="stable")[:count]


class _Generation(NamedTuple):
    members: list[Vote]
    weights: Floats
    loss: float
    tolls: float
    """In full."""


def evolve_votes(
    electorate: Electorate, most: int, population: int, generations: int, report: Callable[[float], None]
) -> tuple[list[Vote], Floats]:
    """The fittest set that was seen, with its weights. It begins with each class's starting score."""
    tally, fixed = electorate.tally, len(electorate.labels)
    members = [Vote((), int(label)) for label in electorate.labels]
    weights, loss, shares = tally.fit(electorate.votes(members), np.zeros(fixed))
    seen, moves = [_Generation(members, weights, loss, 0.0)], min(6 + 2 * fixed, population // 5)
    for generation in range(generations):
        report(generation / generations)
        field = list(dict.fromkeys([*members, *electorate.challengers(members, shares, population)]))
        votes = electorate.votes(field)
        costs, caution = electorate.costs(field, votes, most), electorate.caution(shares)
        eased = costs._replace(tolls=caution * costs.tolls, contrary=caution * costs.contrary)
        weights = np.concatenate([weights, np.zeros(len(field) - len(members))])
        curvature, slope = tally.quadratic(votes, weights, shares)
        chosen = survivors(curvature, slope + curvature @ weights, len(members), fixed, eased, moves)
        members = [vote for vote, kept in zip(field, chosen, strict=True) if kept]
        weights, loss, shares = tally.fit(votes.take(chosen), weights[chosen])
        tolls = costs.tolls[np.unique(costs.premises[chosen])].sum()
        tolls += costs.contrary * (weights * costs.leanings[chosen] < 0).sum()
        seen.append(_Generation(members, weights, loss + costs.each * (len(members) - fixed), tolls))
    caution = electorate.caution(shares)
    best = min(seen, key=lambda past: past.loss + caution * past.tolls)
    return best.members, best.weights
