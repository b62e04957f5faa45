"""What a goal should have come to in each row, and how far from that its outputs are.

Outputs and scores are arrays of candidates × outputs × rows. A loss is a negative log-likelihood, so that it can be
added to the cost of moving from the author's numbers.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ...calculus.program.primitives import TOLERANCE
from ..calibration import evidence_weights
from ..features import Floats
from .cases import Indexes

_TRUST = 0.99
"""A certainty of 1 counts as this, so that one row which a certain rule gets wrong does not outweigh all the others."""


class Figures(NamedTuple):
    """How some rows came out."""

    score: float
    """The share that are right or, for a number, the root mean squared error."""
    loss: float
    """The mean log loss or, for a number, the mean squared error."""
    valueless: int


def _log_shares(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-2, keepdims=True)
    logarithms: Floats = shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))
    return logarithms


@dataclass(frozen=True)
class Classes:
    """A choice or, with a `cutoff`, a yes/no. Scores are log-odds: the weights of evidence times a fitted sharpness."""

    truth: Indexes
    cutoff: float | None

    def weights(self, outputs: Floats) -> Floats:
        """One for each class. The highest is the class that is predicted."""
        weights = evidence_weights(_TRUST * outputs)
        if self.cutoff is None:
            return weights
        lead = weights - evidence_weights(np.array(_TRUST * (self.cutoff - TOLERANCE)))
        return np.concatenate([np.zeros_like(lead), lead], axis=-2)

    def scores(self, outputs: Floats, sharpness: Floats) -> Floats:
        weights = self.weights(outputs)
        scores = weights * sharpness[:, None, None]
        if self.cutoff is not None:
            return scores
        # A choice with no support has no value. That is one more class, which is never right, and fades with support.
        # Where one value gains what another loses it is left out, or it would bar every row's way between the two.
        most, least = weights.max(axis=1, keepdims=True), weights.min(axis=1, keepdims=True)
        none = np.where((least < 0) & (most > 0), -20.0, 1 - 20 * most.clip(-0.05, 1.05))
        return np.concatenate([scores, none], axis=1)

    def losses(self, scores: Floats, rows: Indexes) -> Floats:
        return -_log_shares(scores)[:, self.truth[rows], np.arange(len(rows))]

    def total(self, losses: Floats, rows: int) -> Floats:
        return losses

    def slopes(self, scores: Floats, jacobian: Floats, rows: Indexes) -> tuple[Floats, Floats]:
        """The gradient of the sum of the losses, and its Gauss-Newton curvature."""
        shares = np.exp(_log_shares(scores))
        centred = jacobian - np.einsum("pkn,kn->pn", jacobian, shares)[:, None]
        weighted = (centred * np.sqrt(shares)).reshape(len(jacobian), -1)
        return -centred[:, self.truth[rows], np.arange(len(rows))].sum(axis=1), weighted @ weighted.T

    def weight(self, losses: float, rows: int) -> float:
        """The slope of `total`."""
        return 1.0

    def _valueless(self, outputs: Floats) -> Floats:
        return np.asarray((outputs.max(axis=0) <= 0) & (self.cutoff is None), float)

    def mistakes(self, outputs: Floats, rows: Indexes) -> Floats:
        """1 for each row that one candidate's outputs get wrong."""
        is_other = self.weights(outputs).argmax(axis=0) != self.truth[rows]
        return np.where(is_other, 1.0, self._valueless(outputs))

    def figures(self, outputs: Floats, losses: Floats, rows: Indexes) -> Figures:
        right = 1 - float(self.mistakes(outputs, rows).mean())
        return Figures(right, float(losses.mean()), int(self._valueless(outputs).sum()))


@dataclass(frozen=True)
class Numbers:
    """A number, whose errors are taken to be normal, with whatever variance they turn out to have."""

    truth: Floats
    mean: float
    spread: float
    """With the mean, that of the training rows."""

    def scores(self, outputs: Floats, sharpness: Floats) -> Floats:
        return outputs

    def losses(self, scores: Floats, rows: Indexes) -> Floats:
        """To give no value is worse than to give the mean, so that a fit gains nothing by dropping a hard row."""
        truth = self.truth[rows]
        return np.where(np.isnan(scores[:, 0]), (truth - self.mean) ** 2 + self.spread**2, (scores[:, 0] - truth) ** 2)

    def total(self, losses: Floats, rows: int) -> Floats:
        return rows / 2 * np.log(losses + self._floor(rows))

    def slopes(self, scores: Floats, jacobian: Floats, rows: Indexes) -> tuple[Floats, Floats]:
        slopes = np.nan_to_num(jacobian[:, 0])
        return 2 * slopes @ np.nan_to_num(scores[0] - self.truth[rows]), 2 * slopes @ slopes.T

    def weight(self, losses: float, rows: int) -> float:
        return rows / 2 / (losses + self._floor(rows))

    def _floor(self, rows: int) -> float:
        """With few rows, a fit that passes through them all has not shown that there is no noise."""
        return (self.spread / rows) ** 2 * 100

    def figures(self, outputs: Floats, losses: Floats, rows: Indexes) -> Figures:
        """The score is that of the rows with a value."""
        valueless = np.isnan(outputs[0])
        error = np.nan if valueless.all() else np.sqrt(losses[~valueless].mean())
        return Figures(float(error), float(losses.mean()), int(valueless.sum()))


Target: TypeAlias = Classes | Numbers
