"""From certainties to probabilities.

A certainty is not a probability, but its weight, ±ln(1 − |c|), adds up as log-odds do. So the probabilities are the
softmax of the classes' weights times one fitted number, which keeps the most certain class the most probable.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from .features import Floats


def evidence_weights(certainties: Floats) -> Floats:
    weights: Floats = -np.sign(certainties) * np.log1p(-np.minimum(np.abs(certainties), 1 - 1e-15))
    return weights


def probabilities(certainties: Floats, sharpness: float) -> Floats:
    shares: Floats = np.exp(log_softmax(sharpness * evidence_weights(certainties), axis=1))
    return shares


def fit_sharpness(certainties: Floats, labels: NDArray[np.intp], weights: Floats, doubt: float = 1.0) -> float:
    """The factor with the least log loss, as if `doubt` more rows of each class had been misjudged (Platt, 1999)."""
    evidence, (rows, classes) = evidence_weights(certainties), certainties.shape
    counts = np.bincount(labels, minlength=classes)[labels]
    wrong = doubt / (counts + 2 * doubt)
    targets = np.repeat(wrong[:, None] / (classes - 1), classes, axis=1)
    targets[np.arange(rows), labels] = 1 - wrong
    targets *= weights[:, None]

    def loss(logarithm: float) -> float:
        return -float((targets * log_softmax(np.exp(logarithm) * evidence, axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-4, 4), method="bounded", options={"xatol": 1e-3}).x))
