"""Synthetic rows near the real ones. They are learned from, and never counted in a rule's support."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..features import Floats
from ..intake import Examples
from ..matrix import Encoder

NEIGHBOURS = 30
NEAR, FAR = 0.4, 0.2
"""The shares of cells taken from a neighbour, and from any row of the class."""


def blurred(examples: Examples, copies: int, generator: np.random.Generator, within_class: bool = True) -> Examples:
    """Copies of the rows with some cells taken from other rows, as in MUNGE (Buciluă et al., 2006).

    A crisp rule then gains nothing from fitting one case, or from passing close by one.
    """
    rows = len(examples.labels)
    matrix, own = Encoder(examples.features).matrix(examples.features, rows), np.tile(np.arange(rows), copies)
    groups = examples.labels * within_class
    neighbours = np.empty((rows, NEIGHBOURS), np.intp)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        neighbours[members] = members[_nearest(matrix[members])]

    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    first, sizes = (np.cumsum(counts) - counts)[groups[own]], counts[groups[own]]

    def mixed(cells: Floats) -> Floats:
        chance, pick = generator.random((2, len(own)))
        near, far = neighbours[own, (pick * NEIGHBOURS).astype(np.intp)], order[first + (pick * sizes).astype(np.intp)]
        return cells[np.where(chance < FAR, far, np.where(chance < FAR + NEAR, near, own))]

    features = tuple(replace(feature, cells=mixed(feature.cells)) for feature in examples.features)
    return replace(examples, features=features, labels=examples.labels[own])


def _nearest(points: Floats) -> NDArray[np.intp]:
    """Where there are too few points, they repeat."""
    count, nearest = min(NEIGHBOURS, len(points)), []
    squares, ties = (points**2).sum(axis=1), np.arange(len(points)) * 1e-10  # of equally near points, the first
    for block in np.array_split(points, len(points) // 256 + 1):
        distances = (squares - 2 * block @ points.T).round(6) + ties
        nearest.append(np.sort(np.argpartition(distances, count - 1, axis=1)[:, :count], axis=1))
    return np.concatenate(nearest)[:, np.arange(NEIGHBOURS) % count]
