"""Fitting the weights of votes.

A vote adds its weight times a degree to one class's score, and a row's loss is that of the softmax of the scores.
`Tally` takes a vote to be linear in its degree, which makes the search quick. `certainty_factors` then fits the
chosen votes as the engine combines them, where a vote adds −ln(1 − cf × degree).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ..features import Floats
from ..intake import Examples

_STRONGEST = 0.95


class Votes(NamedTuple):
    degrees: Floats
    """Votes × rows."""
    labels: NDArray[np.intp]
    ridges: Floats
    """Each weight w costs ridge × w² / 2."""

    def take(self, chosen: NDArray[np.bool_]) -> "Votes":
        return Votes(self.degrees[chosen], self.labels[chosen], self.ridges[chosen])


class Tally:
    def __init__(self, examples: Examples, weights: Floats) -> None:
        self.classes, self.weights = len(examples.classes), weights
        self.truth = (examples.labels == np.arange(self.classes)[:, None]).astype(float)
        self.base = np.log((self.truth @ self.weights + 1e-3) / self.weights.sum())[:, None]

    def judge(self, scores: Floats) -> tuple[float, Floats]:
        """The loss, and each class's probability for each row."""
        scores = scores + self.base
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        total = odds.sum(axis=0)
        return float(self.weights @ (np.log(total) - (scores * self.truth).sum(axis=0))), odds / total

    def loss(self, votes: Votes, weights: Floats) -> tuple[float, Floats]:
        loss, shares = self.judge(((votes.labels == np.arange(self.classes)[:, None]) * weights) @ votes.degrees)
        return loss + float(votes.ridges @ weights**2) / 2, shares

    def residuals(self, shares: Floats) -> Floats:
        residuals: Floats = (self.truth - shares) * self.weights
        return residuals

    def dispersion(self, shares: Floats) -> float:
        """The squared residuals, over what the probabilities expect of them. It is near 1 where the classes overlap.

        Where they can be told apart it is less, and so is what a vote can gain by chance (Wedderburn, 1974).
        """
        seen, expected = ((self.truth - shares) ** 2).sum(axis=0), (shares * (1 - shares)).sum(axis=0)
        return float(seen @ self.weights / (expected @ self.weights + 1e-9))

    def quadratic(self, votes: Votes, weights: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """The loss's curvature in the weights, and its slope downhill."""
        degrees, labels, ridges = votes
        root, residuals = np.sqrt(self.weights), self.residuals(shares)
        if self.classes == 2:
            scaled = degrees * (root * np.sqrt(shares[0] * shares[1]))
            curvature = scaled @ scaled.T
        else:
            scaled = degrees * (shares * root)[labels]
            curvature = -(scaled @ scaled.T)
            for label in range(self.classes):
                own = np.flatnonzero(labels == label)
                curvature[np.ix_(own, own)] += scaled[own] @ (degrees[own] * root).T
        curvature[np.diag_indices_from(curvature)] += ridges
        return curvature, np.einsum("vr,vr->v", degrees, residuals[labels]) - ridges * weights

    def fit(self, votes: Votes, weights: Floats) -> tuple[Floats, float, Floats]:
        """Newton's method from some weights: the best ones, their loss, and the probabilities."""
        loss, shares = self.loss(votes, weights)
        for _ in range(25):
            curvature, slope = self.quadratic(votes, weights, shares)
            step = np.linalg.solve(curvature, slope)
            while (trial := self.loss(votes, weights + step))[0] > loss + 1e-9:
                step /= 2
            weights, gain, (loss, shares) = weights + step, loss - trial[0], trial
            if gain < 0.05 + 1e-3 * loss:
                break
        return weights, loss, shares

    def certainty_factors(self, votes: Votes, weights: Floats, scale: float) -> Floats:
        """The signed cfs with the least loss under the engine's combination, where `scale` makes weights log-odds."""
        members = (votes.labels == np.arange(self.classes)[:, None]).astype(float)

        def loss(weights: Floats) -> tuple[float, Floats]:
            factors = -np.expm1(-np.abs(weights) / scale)
            doubt = 1 - factors[:, None] * votes.degrees
            total, shares = self.judge((members * (-scale * np.sign(weights))) @ np.log(doubt))
            slope = np.einsum("vr,vr->v", votes.degrees / doubt, self.residuals(shares)[votes.labels]) * (1 - factors)
            return total + float(votes.ridges @ weights**2) / 2, votes.ridges * weights - slope

        most = -scale * np.log1p(-_STRONGEST)
        bounds = [(-most, most)] * len(weights)
        fitted = minimize(loss, weights, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 30}).x
        factors: Floats = -np.sign(fitted) * np.expm1(-np.abs(fitted) / scale)
        return factors
