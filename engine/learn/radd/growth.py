"""Growing a network: one unit for each class, then more where it errs, until the error goal is met.

On a noisy table the goal is out of reach. So unless a number of units is given, growth also ends when new units stop
paying for themselves, or reach a number that suits the table's size.
"""

import math
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..classifier import Progress
from ..features import Floats
from .encoding import FEWEST, Encoding, Singles
from .network import Minibatch, Network, descend

_ROUNDS = 4
_MOST_ROUNDS = 16
_STEPS = 42
_BATCH = 128
_MANY_CLASSES = 10  # effort grows with the number of classes up to here
_PENALTY = 2.2
_NOISE = 4.0
_SMOOTHING = 0.03
_UNIT_PRICE, _INPUT_PRICE = 2.0, 0.12
"""What a new unit, and each input in it, must take off the log loss of the whole table."""
_SLIGHT = 0.02
"""The share of a unit's distance below which an input is pruned."""


class Settings(NamedTuple):
    spread: float
    error_goal: float
    max_units: int | None
    dropout: float


class GrowthStage(NamedTuple):
    """The network's size and training error after one round."""

    units: int
    error: float


class Grower:
    def __init__(
        self,
        encoding: Encoding,
        labels: NDArray[np.intp],
        weights: Floats,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self.encoding, self.labels, self.weights, self.settings, self.rng = encoding, labels, weights, settings, rng
        self.rows, counts = len(labels), np.bincount(labels)
        self.classes = len(counts)
        self.modelled = np.flatnonzero((counts >= FEWEST) & (encoding.inputs > 0))
        self.places = encoding.matrix[:, encoding.numbers : -1]
        self.effort = max(1.0, self.rows / 400) ** 0.5 * max(1.0, min(self.classes, _MANY_CLASSES) / 3) ** 0.25
        self.steps = round(_STEPS * (1 + self.effort))
        usual = max(2 * self.classes, min(int(10 * (self.rows * self.classes / 200) ** 0.5), 50 + 20 * self.classes))
        self.most_units = settings.max_units or usual
        self.stages: list[GrowthStage] = []
        self.ending = "the table has too few rows, or no column, to make a unit from"

    @property
    def penalty(self) -> float:
        """The noisier a small table has proved, the more an input must do to stay in a unit."""
        noise = min(self.stages[-1].error, 0.25) * min(1.0, 1000 / self.rows) if self.stages else 0.0
        return _PENALTY * (1 / math.log2(self.classes) + _NOISE * noise) / self.rows

    def _batches(self) -> list[Minibatch]:
        """Shuffled rows with some inputs hidden, which teaches the units to share the work and to bear unknowns."""
        size = min(self.rows, round(_BATCH * min(2.0, self.effort)))
        affordable = min(32, 6 + 500_000 // (size * self.encoding.matrix.shape[1]))
        number = min(self.steps, max(affordable, 2 * self.rows // size))
        rows = np.concatenate([self.rng.permutation(self.rows) for _ in range(-(-size * number // self.rows))])
        rows = rows[: size * number]
        matrix = self.encoding.hiding(rows, self.settings.dropout, self.rng)
        targets = (self.labels[rows].reshape(number, 1, size) == np.arange(self.classes)[:, None]).astype(np.float32)
        targets += _SMOOTHING * (1 / self.classes - targets)
        weights = (self.weights[rows] / size).astype(np.float32).reshape(number, size)
        return list(map(Minibatch, matrix.reshape(number, size, -1), targets, weights))

    def _unit(self, rows: NDArray[np.intp], weights: Floats, doubt: float) -> Singles:
        """A unit at the middle of some rows, on which they lie about 1 / spread widths out.

        It is sharpest in the inputs where those rows differ most from the rest.
        """
        encoding, numbers, lanes = self.encoding, self.encoding.numbers, self.encoding.lanes
        middle = weights @ encoding.matrix[rows] / weights.sum()
        shares, centres = middle[:lanes], middle[lanes:-1]
        sharpness = 3 * (np.maximum.reduceat(shares, encoding.starts)[encoding.owners] - shares)
        sharpness[:numbers] = 1
        own, usual = (np.add.reduceat(sharpness * row, encoding.starts) for row in (shares, encoding.means[:lanes]))
        own[:numbers] -= centres**2
        usual[:numbers] += centres**2
        gaps = np.concatenate([centres**2, np.maximum(usual - own, 0)[numbers:]])
        telling = gaps / (own + usual / 2 + 1e-4) + 0.05
        telling /= telling.mean()
        sharpness *= telling[encoding.owners] / (2 * self.settings.spread**2 * max(own @ telling, 0.05 * len(own)))
        return np.concatenate([sharpness, centres, [doubt]], dtype=np.float32)

    def _first_network(self) -> Network:
        groups = [np.flatnonzero(self.labels == label) for label in self.modelled]
        units = np.array([self._unit(rows, self.weights[rows], 0.5) for rows in groups], np.float32)
        units = units.reshape(-1, self.encoding.matrix.shape[1])
        shares = np.bincount(self.labels, self.weights) / self.weights.sum()
        return Network(self.encoding, units, self.modelled, (shares * (not groups)).astype(np.float32))

    def _enlarged(self, network: Network, misses: Floats, added: int) -> Network:
        """Each new unit starts among the classmates nearest to a row that the network misjudges."""
        odds, units, labels = (misses + 1e-6) * np.isin(self.labels, self.modelled), [], []
        lengths = np.einsum("ij,ij->i", self.places, self.places)
        for _ in range(added):
            row = odds.cumsum()[:-1].searchsorted(self.rng.random() * odds.sum(), "right")
            rows = np.flatnonzero(self.labels == (label := self.labels[row]))
            size = max(FEWEST + 2, len(rows) // (2 + 2 * int((network.labels == label).sum())))
            rows = rows[np.argsort(lengths[rows] - self.places[rows] @ (2 * self.places[row]))[:size]]
            odds[rows] *= 0.3
            units.append(self._unit(rows, misses[rows] + 1e-3, 1.0))
            labels.append(label)
        return replace(network, units=np.vstack([network.units, units]), labels=np.append(network.labels, labels))

    def _judged(self, network: Network) -> tuple[Network, Floats, float]:
        """The network without its idle units, how far it misses each row, and its log loss."""
        strengths = network.strengths(self.encoding.matrix)
        peaks = strengths.max(1, keepdims=True)
        # A unit that only one or two rows come near would describe those people.
        useful = (peaks[:, 0] - strengths.min(1) > 0.04) & ((strengths > peaks / 2).sum(1) >= FEWEST)
        np.add.at(network.priors, network.labels[~useful], -np.log1p(-strengths[~useful]).mean(1))
        network = network.keeping(useful)
        chances, _ = network.chances(strengths[useful], network.votes())
        right = chances[self.labels, np.arange(self.rows)].astype(float)
        wrong = np.average(chances.argmax(0) != self.labels, weights=self.weights)
        self.stages.append(GrowthStage(len(network.units), float(wrong)))
        return network, (1 - right) * self.weights, -float(np.log(right + 1e-6) @ self.weights)

    def _kept_lanes(self, network: Network) -> NDArray[np.bool_]:
        """Those of the inputs that matter to their unit, and no more of them than the table can support."""
        distances = network.usual_distances()
        shares = distances / (distances.sum(1, keepdims=True) + 1e-9)
        worth = shares * np.sqrt(network.strengths(self.encoding.matrix).std(1, keepdims=True))
        most = (90 + 0.04 * self.rows * self.encoding.inputs**0.5) * max(1.0, self.classes / 4) ** 0.5
        most *= max(1.0, len(network.units) / 20) if self.settings.max_units else 1.0
        ranks = np.argsort(-worth, axis=None).argsort().reshape(worth.shape)
        kept: NDArray[np.bool_] = (shares > min(_SLIGHT, 0.5 / self.encoding.inputs)) & (ranks < most)
        return kept[:, self.encoding.owners]

    def _reason_to_stop(self, round_: int, gain: float) -> str:
        units, error = self.stages[-1]
        if error <= self.settings.error_goal:
            return "the error goal was met"
        if units >= self.most_units and self.settings.max_units:
            return "it reached the most units allowed"
        if round_ == _MOST_ROUNDS or (not self.settings.max_units and gain < 0):
            return "more units stopped helping"
        if not self.settings.max_units and (units >= self.most_units or round_ == _ROUNDS):
            return "it reached the size that suits the table"
        return ""

    def grow(self, progress: Progress) -> Network:
        network, earlier, added = self._first_network(), np.inf, 1
        if not len(network.units):
            return network
        batches = self._batches()
        for round_ in count(1):
            progress(f"training {len(network.units)} units", (round_ - 1) / (max(round_, _ROUNDS) + 1))
            descend(network, batches, self.steps, self.penalty)
            network, misses, loss = self._judged(network)
            price = _UNIT_PRICE + _INPUT_PRICE * (network.usual_distances() > _SLIGHT).sum() / max(
                1, len(network.units)
            )
            if ending := self._reason_to_stop(round_, earlier - loss - added * price):
                self.ending = ending
                break
            units = len(network.units)
            leap = self.most_units // (_ROUNDS - 1) if self.rows > 500 and not self.settings.max_units else 0
            earlier, added = loss, min(max(self.classes, units, leap), self.most_units - units)
            network = self._enlarged(network, misses, added)
        progress("pruning", round_ / (round_ + 1))
        allowed = self._kept_lanes(network)
        network.sharpness[:] *= allowed
        descend(network, self._batches(), self.steps, self.penalty, allowed)
        return self._judged(network)[0]
