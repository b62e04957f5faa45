"""How a clustering compares with a reference grouping."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, rand_score

from ...errors import bad_table
from .population import Labels


def accuracy_rate(count: int, total: int, other_count: int, other_total: int) -> float:
    """The tibial papers' measure: the smaller of two shares over the larger, or NaN if both are 0.

    It compares counts, not subjects. Two groups of one size score 1 even with no member in common.
    """
    smaller, larger = sorted((count / total, other_count / other_total))
    return smaller / larger if larger else float("nan")


class Match(NamedTuple):
    """A reference group, and the cluster that is paired with it, if one is left."""

    group: int
    cluster: int | None
    size: int
    shared: int
    accuracy_rate: float


class Agreement(NamedTuple):
    rows: int
    rand: float
    adjusted_rand: float
    matches: list[Match]

    @property
    def accuracy_rate(self) -> float:
        """The mean over the reference groups."""
        return float(np.mean([match.accuracy_rate for match in self.matches]))

    @property
    def same_group(self) -> float:
        """The share of the rows whose cluster is paired with their own group."""
        return sum(match.shared for match in self.matches) / self.rows


def compare(labels: Labels, reference: Labels) -> Agreement:
    """Clusters are paired with groups so as to share the most rows. A row with −1 on either side is left out."""
    known = (labels >= 0) & (reference >= 0)
    if not (rows := int(known.sum())):
        raise bad_table("no clustered row has a reference group")
    labels, (groups, reference) = labels[known], np.unique(reference[known], return_inverse=True)
    clusters = labels.max() + 1
    shared = np.bincount(reference * clusters + labels, minlength=len(groups) * clusters).reshape(-1, clusters)
    paired = dict(zip(*(side.tolist() for side in linear_sum_assignment(shared, maximize=True)), strict=True))
    matches = []
    for index, (group, size) in enumerate(zip(groups.tolist(), shared.sum(1).tolist(), strict=True)):
        cluster = paired.get(index)
        common, found = (0, 0) if cluster is None else (int(shared[index, cluster]), int(shared[:, cluster].sum()))
        matches.append(Match(group, cluster, size, common, accuracy_rate(size, rows, found, rows)))
    return Agreement(rows, float(rand_score(reference, labels)), float(adjusted_rand_score(reference, labels)), matches)
