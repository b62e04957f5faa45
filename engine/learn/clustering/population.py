"""What the genetic algorithm and the swarm share: many sets of centres, scored and refined at once.

A population is an array of members × clusters × columns. It is searched on a weighted sample of the rows, so
a search costs the same for any table, and only its best members are then settled on every row.
"""

import warnings
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min

from ..features import Floats

Labels: TypeAlias = NDArray[np.intp]

_ROWS_PER_CLUSTER = 250
_LEAST_ROWS = 1200
_MOST_ROWS = 4000
_CELLS = 100_000
_GROUPS = 32
_WIDER = 10
_SEMIFINALISTS = 12
_FINALISTS = 3
_MANY_ROWS = 50_000
_CLOSE = 1.002


class Found(NamedTuple):
    """What a method found, and its error at each stage of the search."""

    centres: Floats
    labels: Labels
    history: Floats


class Sample:
    """Weighted rows whose within-cluster error estimates the whole table's."""

    def __init__(self, points: Floats, clusters: int, rng: np.random.Generator, times: int = 1) -> None:
        self.rng, self.clusters = rng, clusters
        self.points, self.weights = points, np.ones(len(points))
        size = times * min(max(_LEAST_ROWS, _ROWS_PER_CLUSTER * clusters), _MOST_ROWS)
        if len(points) > 1.5 * size:
            self.points, self.weights = self._thinned(points, size)
        ones = np.ones((len(self.points), 1))
        self._lifted = np.ascontiguousarray(np.hstack([self.points, ones]).T)
        self._weighted = self._lifted.T * self.weights[:, None]
        self._norms = (self.points**2).sum(1)

    def _thinned(self, points: Floats, size: int) -> tuple[Floats, Floats]:
        """Rows drawn evenly from a first, finer grouping, and more often the farther they lie from it.

        Drawing evenly steadies the estimate, and favouring far rows keeps a small, distant group from being missed.
        """
        norms = np.einsum("ij,ij->i", points, points)
        far, group = norms.copy(), np.zeros(len(points), np.int16)
        for number in range(1, _GROUPS):
            anchor = points[self._draw(far[None])[0]]
            distances = (norms - points @ (2 * anchor) + anchor @ anchor).clip(0.0)
            np.putmask(group, distances < far, number)
            np.minimum(far, distances, out=far)
        order = group.argsort(kind="stable")
        chance = 1 + far[order] / (far.mean() or 1.0)
        stride = chance.sum() / size
        marks = (np.arange(size) + self.rng.random()) * stride
        rows, draws = np.unique(chance.cumsum()[:-1].searchsorted(marks), return_counts=True)
        return points[order[rows]], draws * stride / chance[rows]

    def _draw(self, odds: Floats) -> Labels:
        """One index for each row of odds."""
        totals = odds.cumsum(1)
        drawn: Labels = (totals < self.rng.random((len(odds), 1)) * totals[:, -1:]).sum(1)
        return drawn

    def _scores(self, population: Floats) -> Floats:
        """Squared distances less each point's own squared length, which no choice of centre changes."""
        lifted = np.concatenate([-2 * population, (population**2).sum(2, keepdims=True)], axis=2)
        scores: Floats = lifted.reshape(-1, lifted.shape[2]) @ self._lifted
        return scores.reshape(*population.shape[:2], -1)

    def _parts(self, population: Floats) -> list[Floats]:
        """A few members at a time, so that their scores stay in the processor's cache."""
        size = max(1, _CELLS // (population.shape[1] * len(self.points)))
        return [population[start : start + size] for start in range(0, len(population), size)]

    def far_rows(self, population: Floats) -> Floats:
        """For each member a row, drawn in proportion to its squared distance from the member's centres."""
        least = np.concatenate([self._scores(part).min(1) for part in self._parts(population)])
        return self.points[self._draw((least + self._norms).clip(0.0) * self.weights)]

    def relocated(self, population: Floats) -> Floats:
        """The members, each with one centre moved to a row that its centres serve badly."""
        moved, members = population.copy(), len(population)
        moved[np.arange(members), self.rng.integers(self.clusters, size=members)] = self.far_rows(population)
        return moved

    def first_population(self, size: int) -> Floats:
        """Members seeded as in k-means++."""
        population = self.points[self._draw(np.tile(self.weights, (size, 1)))][:, None]
        while population.shape[1] < self.clusters:
            population = np.concatenate([population, self.far_rows(population)[:, None]], axis=1)
        return population

    def refine(self, population: Floats, steps: int) -> tuple[Floats, Floats]:
        """The members after some k-means steps, and their errors. A centre left with no rows moves to a far one."""
        parts = [self._refine(part, steps) for part in self._parts(population)]
        return np.concatenate([part for part, _ in parts]), np.concatenate([errors for _, errors in parts])

    def _refine(self, population: Floats, steps: int) -> tuple[Floats, Floats]:
        for _ in range(steps):
            scores = self._scores(population)
            least = scores.min(1)
            members = np.equal(scores, least[:, None], out=scores, casting="unsafe")
            sums = (members.reshape(-1, len(self.points)) @ self._weighted).reshape(*population.shape[:2], -1)
            empty = sums[..., -1] == 0
            before, population = population, sums[..., :-1] / (sums[..., -1:] + empty[..., None])
            if (population == before).all():
                break
            if empty.any():
                population[empty] = self.far_rows(population[empty.nonzero()[0]])
        return population, (least + self._norms).clip(0.0) @ self.weights


def patience(errors: Floats) -> int:
    """How many rounds without progress end a search: few, if independent starts mostly found the same solution."""
    return 4 if np.mean(errors <= errors.min() * (1 + 1e-6)) >= 0.5 else 18


def stalled(history: list[float], rounds: int) -> bool:
    return len(history) > rounds and history[-1] >= history[-1 - rounds] * (1 - 1e-9)


def aligned(population: Floats, partners: Floats) -> Floats:
    """Each member with its centres reordered to face its partner's, since their order means nothing."""
    closeness = partners @ population.transpose(0, 2, 1)
    order = np.array([linear_sum_assignment(table, maximize=True)[1] for table in closeness])
    return np.take_along_axis(population, order[..., None], axis=1)


def k_means(points: Floats, clusters: int, start: Floats | str, rng: np.random.RandomState | None = None) -> KMeans:
    """One run of scikit-learn's k-means."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the caller reports an empty cluster
        return KMeans(clusters, init=start, n_init=1, random_state=rng or 0).fit(points)


def _best_distinct(population: Floats, errors: Floats, count: int) -> Floats:
    order = errors.argsort()
    differs = np.diff(errors[order], prepend=-np.inf) > 5e-4 * errors.min()
    best: Floats = population[order[differs][:count]]
    return best


def settle(points: Floats, sample: Sample, population: Floats, errors: Floats, history: list[float]) -> Found:
    """Run k-means on every row from the best few members that differ, and keep the best."""
    if len(sample.points) < len(points):
        # A small sample can misjudge two close solutions, so a wider one hears them again, with some new rivals.
        wider = Sample(points, sample.clusters, sample.rng, _WIDER)
        fresh = sample.refine(sample.first_population(len(population)), 20)
        rivals = [_best_distinct(*heat, _SEMIFINALISTS // 2) for heat in ((population, errors), fresh)]
        population, errors = wider.refine(np.concatenate(rivals), 12 if len(wider.points) < len(points) else 30)
    if len(points) > _MANY_ROWS:  # one pass over every row spares running k-means from a member that is behind
        population = _best_distinct(population, errors, _FINALISTS)
        errors = np.array([(pairwise_distances_argmin_min(points, centres)[1] ** 2).sum() for centres in population])
        close = errors <= _CLOSE * errors.min()
        population, errors = population[close], errors[close]
    runs = [k_means(points, sample.clusters, start) for start in _best_distinct(population, errors, _FINALISTS)]
    best = min(runs, key=lambda run: run.inertia_)
    return Found(best.cluster_centers_, best.labels_, np.array(history))
