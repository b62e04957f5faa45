"""The network, and gradient descent on all of it at once.

A unit speaks for one class. Its strength on a row is cf × exp(−Σ sharpness × (x − centre)²), and a class's evidence
is its prior plus Σ −ln(1 − strength) over its units. That is MYCIN's combination, so what is trained here is the
very function that the engine computes from the exported rules.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .encoding import Encoding, Singles

_LEAST_DOUBT = 0.02
_RATE = 0.16
_LONGEST_MOVE = 0.5
"""The most that one step may change a unit's distance from an average row. Longer steps kill units in wide tables."""
_UPKEEP = 2.0
"""The cost of a unit's evidence on any row, relative to the penalty. It keeps units quiet away from their class."""


class Minibatch(NamedTuple):
    """Rows of the matrix, with their classes one-hot as classes × rows, and weights that sum to about 1."""

    matrix: Singles
    targets: Singles
    weights: Singles


@dataclass(frozen=True, eq=False)
class Network:
    encoding: Encoding
    units: Singles
    """A row for each unit: its sharpness in each lane, its centre in each number, and its doubt, which is −ln cf."""
    labels: NDArray[np.intp]
    """The class that each unit speaks for."""
    priors: Singles
    """Each class's evidence before any unit speaks."""

    @property
    def sharpness(self) -> Singles:
        return self.units[:, : self.encoding.lanes]

    @property
    def centres(self) -> Singles:
        return self.units[:, self.encoding.lanes : -1]

    def keeping(self, units: NDArray[np.bool_]) -> "Network":
        return replace(self, units=self.units[units], labels=self.labels[units])

    def strengths(self, matrix: Singles) -> Singles:
        """As units × rows."""
        pull = self.sharpness[:, : self.encoding.numbers] * self.centres
        offset = (pull * self.centres).sum(1, keepdims=True) + self.units[:, -1:]
        exponents = np.concatenate([-self.sharpness, 2 * pull, -offset], axis=1) @ matrix.T
        # Below, against slow denormal numbers; above, against rounding errors in a distance near 0.
        np.maximum(exponents, -30, out=exponents)
        strengths: Singles = np.exp(np.minimum(exponents, -_LEAST_DOUBT / 2, out=exponents), out=exponents)
        return strengths

    def votes(self) -> Singles:
        """As classes × units: 1 where a unit speaks for a class."""
        votes: Singles = (self.labels == np.arange(len(self.priors))[:, None]).astype(np.float32)
        return votes

    def chances(self, strengths: Singles, votes: Singles) -> tuple[Singles, Singles]:
        """As classes × rows: each class's chance, and the slope of its log-odds in its evidence.

        The log-odds rise with the evidence, so the likeliest class is the most certain one. Their logarithmic part
        makes training care which class leads even on a row that is far from every unit, as most are among many classes.
        """
        evidence = (self.priors[:, None] + 0.1) - votes @ np.log(1 - strengths)
        power = 1.25 * math.log2(len(self.priors)) ** 0.8
        odds = 3 * evidence + power * np.log(evidence)
        odds = np.exp(np.maximum(odds - odds.max(0), -30))
        return odds / odds.sum(0), 3 + power / evidence

    def usual_distances(self) -> Singles:
        """As units × inputs: what each input adds to each unit's distance from an average row."""
        encoding = self.encoding
        lanes = self.sharpness * encoding.means[: encoding.lanes]
        lanes[:, : encoding.numbers] += self.sharpness[:, : encoding.numbers] * self.centres**2
        return np.add.reduceat(lanes, encoding.starts, axis=1)


def descend(
    network: Network, batches: list[Minibatch], steps: int, penalty: float, allowed: NDArray[np.bool_] | None = None
) -> None:
    """Train in place with Adam, on log loss plus `penalty` × Σ sharpness, which drives most inputs out of a unit.

    With `allowed`, as units × lanes, the other lanes stay out and the steps are shorter.
    """
    encoding, units, votes = network.encoding, network.units, network.votes()
    numbers, lanes = encoding.numbers, encoding.lanes
    sharpness, centres, doubts, priors = network.sharpness, network.centres, units[:, -1], network.priors
    rates = np.full(units.shape[1], _RATE if allowed is None else _RATE / 2, np.float32)
    rates[:numbers] *= 2.1 * min(1.0, 2 / encoding.inputs**0.5)
    rates[numbers:lanes] *= 6
    rates[-1] *= 0.3
    penalties = np.where(np.arange(lanes) < numbers, penalty, 0.3 * penalty).astype(np.float32)
    momentum, variance = np.zeros_like(units), np.zeros_like(units)
    for step in range(steps):
        matrix, targets, weights = batches[step % len(batches)]
        strengths = network.strengths(matrix)
        chances, steepness = network.chances(strengths, votes)
        misses = (chances - targets) * weights * steepness
        # The slope of the loss in each unit's log strength, summed against each column of the matrix.
        sums = ((votes.T @ misses + _UPKEEP * penalty / len(weights)) * (strengths / (1 - strengths))) @ matrix
        first = sums[:, lanes:-1]
        about_centre = first - centres * sums[:, -1:]
        slopes = -sums
        slopes[:, :numbers] += centres * (first + about_centre)
        slopes[:, :lanes] += penalties
        # An input that is out of a unit still moves its centre, to where it would help if it came back.
        slopes[:, lanes:-1] = 2 * about_centre * (sharpness[:, :numbers] + 0.02)
        momentum += 0.2 * (slopes - momentum)
        variance += max(0.05, 1 / (step + 1)) * (slopes * slopes - variance)
        cooling = min(1.0, 2 * (1 - step / steps))
        moves = (cooling * rates) * momentum / (np.sqrt(variance) + 1e-5)
        narrowing = moves[:, :lanes]
        narrowing *= np.sqrt(sharpness + 0.02)  # a sharp input changes faster than a faint one
        shift = np.abs(np.minimum(narrowing, sharpness) @ encoding.means[:lanes])
        narrowing *= (_LONGEST_MOVE / np.maximum(shift, _LONGEST_MOVE))[:, None]
        units -= moves
        priors -= (0.5 * cooling * len(weights)) * misses.sum(1) / (steepness * steepness).sum(1)
        np.maximum(sharpness, 0, out=sharpness)
        np.maximum(doubts, _LEAST_DOUBT, out=doubts)
        np.maximum(priors, 0, out=priors)
        np.minimum(np.maximum(centres, encoding.lows), encoding.highs, out=centres)
        if allowed is not None:
            sharpness *= allowed
