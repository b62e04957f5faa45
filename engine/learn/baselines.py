"""scikit-learn's decision tree, naive Bayes and back-propagation network, on `Examples`."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from .features import Feature, Floats
from .intake import Examples
from .matrix import Encoder

_LARGE = 2000


class Baseline:
    """Fitted when made. `predict` takes the same features with other cells."""

    model: Any

    def __init__(self, examples: Examples, seed: int) -> None:
        self.encoder = Encoder(examples.features)
        matrix = self.encoder.matrix(examples.features, len(examples.labels))
        self._fit(matrix, examples.labels, examples.weights, seed % 2**32)

    def _fit(self, matrix: Floats, labels: NDArray[np.intp], weights: Floats, seed: int) -> None:
        raise NotImplementedError

    def _predict(self, matrix: Floats) -> Any:
        return self.model.predict(matrix)

    def predict(self, features: Sequence[Feature], rows: int) -> NDArray[np.intp]:
        return np.asarray(self._predict(self.encoder.matrix(features, rows)), np.intp)


class Tree(Baseline):
    def _fit(self, matrix: Floats, labels: NDArray[np.intp], weights: Floats, seed: int) -> None:
        """Leaves hold a few rows, as pruning would leave them."""
        least = max(2, round(len(labels) ** 0.5 / 5))
        self.model = DecisionTreeClassifier(min_samples_leaf=least, random_state=seed).fit(matrix, labels, weights)


class Bayes(Baseline):
    """Normal for the numbers, and Bernoulli for the rest."""

    def _fit(self, matrix: Floats, labels: NDArray[np.intp], weights: Floats, seed: int) -> None:
        numbers, flags = np.hsplit(matrix, [self.encoder.numbers])
        self.model = BernoulliNB().fit(flags, labels, weights)
        self._normal = GaussianNB(var_smoothing=0.01).fit(numbers, labels, weights) if numbers.size else None

    def _predict(self, matrix: Floats) -> Any:
        numbers, flags = np.hsplit(matrix, [self.encoder.numbers])
        scores = self.model.predict_joint_log_proba(flags)
        if self._normal:
            scores += self._normal.predict_joint_log_proba(numbers) - self.model.class_log_prior_
        return self.model.classes_[scores.argmax(axis=1)]


class Perceptron(Baseline):
    """One hidden layer of 32 units."""

    def _fit(self, matrix: Floats, labels: NDArray[np.intp], weights: Floats, seed: int) -> None:
        large = len(labels) > _LARGE
        epochs = max(10, min(200, 200 * _LARGE // len(labels)))
        decay = 0.05 if large else 0.5
        self.model = MLPClassifier((32,), alpha=decay, learning_rate_init=0.01, max_iter=epochs, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.fit(matrix, labels, weights)


BASELINES: dict[str, Callable[[Examples, int], Baseline]] = {
    "decision tree": Tree,
    "naive Bayes": Bayes,
    "neural network": Perceptron,
}
