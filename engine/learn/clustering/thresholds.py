"""Finding a few boxes that tell clusters apart: a decision tree, pruned, with its thresholds rounded."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from ..features import Floats
from ..rounding import shortest_between
from .exporter import Interval, Region
from .population import Labels

_ROWS = 40_000
_LEAST_GAIN = 0.008
"""The share of the rows that one more rule must put right."""
_SLACK = 0.004
"""The share of a box's rows that may change sides, for a threshold with fewer digits."""


def _weighted_sample(labels: Labels, rng: np.random.Generator) -> tuple[Labels, Floats]:
    """Rows of every cluster. A small cluster weighs more than its rows, so that it gets a rule of its own."""
    sizes = np.bincount(labels)
    most = _ROWS // len(sizes)
    rows = np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:most] for label in range(len(sizes))])
    weights = (sizes + 0.1 * sizes.mean()) / np.minimum(sizes, most)
    return rows, weights[labels[rows]]


def _worthwhile(tree: Any, least_gain: float) -> list[bool]:
    """Whether each node is split. A child always has a higher number than its parent."""
    worth = (tree.value[:, 0].max(1) * tree.weighted_n_node_samples).tolist()
    split = [False] * tree.node_count
    for node in reversed(np.flatnonzero(tree.children_left >= 0)):
        apart = worth[tree.children_left[node]] + worth[tree.children_right[node]] - least_gain
        split[node], worth[node] = apart > worth[node], max(apart, worth[node])
    return split


def _threshold(cells: Floats, below: int, strict: bool) -> float:
    """A short number with about `below` of the cells at or under it. With `strict`, no cell equals it."""
    cells = np.sort(cells)
    slack = int(_SLACK * 2 * min(below, len(cells) - below))
    low, high = float(cells[below - 1 - slack]), float(cells[below + slack])
    limit = shortest_between(low, high - (high - low) / 100)
    if strict and limit in cells:
        step = float(cells[cells > limit][0]) - limit
        return shortest_between(limit + step / 100, limit + step * 0.99)
    return limit


def find_regions(
    values: Floats, labels: Labels, names: Sequence[str], clusters: Sequence[str], most: int, strict: bool = False
) -> list[Region]:
    """At most `most` boxes, which between them hold every possible case exactly once."""
    if len(clusters) == 1:
        return [Region(clusters[0], clusters[0], {})]
    sample, weights = _weighted_sample(labels, np.random.default_rng(0))
    values, labels = values[sample], labels[sample]
    # The tree works in single precision, in which ranks are exact and measurements may not be.
    ranks = np.column_stack([np.unique(cells, return_inverse=True)[1] for cells in values.T])
    tree = DecisionTreeClassifier(max_leaf_nodes=most, random_state=0).fit(ranks, labels, weights).tree_
    split = _worthwhile(tree, _LEAST_GAIN * min(1, 4 / len(clusters)) * weights.sum())

    def boxes(node: int, rows: Labels, bounds: dict[str, Interval]) -> Iterator[tuple[int, dict[str, Interval]]]:
        if not split[node]:
            yield int(tree.value[node, 0].argmax()), bounds
            return
        column = tree.feature[node]
        name, below = names[column], ranks[rows, column] <= tree.threshold[node]
        low, high = bounds.get(name, (-math.inf, math.inf))
        limit = min(max(_threshold(values[rows, column], int(below.sum()), strict), low), high)
        if low < limit:
            yield from boxes(tree.children_left[node], rows[below], {**bounds, name: (low, limit)})
        if limit < high:
            yield from boxes(tree.children_right[node], rows[~below], {**bounds, name: (limit, high)})

    found = sorted(boxes(0, np.arange(len(labels)), {}), key=lambda box: box[0])
    totals, seen, regions = Counter(label for label, _ in found), Counter[int](), []
    for label, bounds in found:
        seen[label] += 1
        rule = f"{clusters[label]}_{seen[label]}" if totals[label] > 1 else clusters[label]
        regions.append(Region(rule, clusters[label], {name: bounds[name] for name in names if name in bounds}))
    return regions
