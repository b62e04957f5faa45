"""Where evolution starts: for each class, the most telling condition on each feature."""

import numpy as np

from ..intake import Examples
from .covers import Scales
from .premises import MOST_NAMED, Among, Bound, Condition

_PRIOR_ROWS = 10


def telling_conditions(scales: Scales, examples: Examples) -> list[list[Condition]]:
    """For each class, best first. A condition is as good as the correlation of its truth with being in the class."""
    classes, weights = len(examples.classes), examples.weights
    found: list[list[tuple[float, Condition]]] = [[] for _ in range(classes)]
    for index, (feature, levels) in enumerate(zip(examples.features, scales.levels, strict=True)):
        if len(levels) < 2:
            continue
        known = ~np.isnan(feature.cells)
        cells = np.searchsorted(levels, feature.cells[known]) * classes + examples.labels[known]
        counts = np.bincount(cells, weights[known], len(levels) * classes).reshape(-1, classes)
        totals = counts.sum(axis=1)
        for label in range(classes):
            # Categories in order of their share of the class split as a number does (Breiman et al., 1984).
            lift = (counts[:, label] - totals * counts[:, label].sum() / totals.sum()) / (totals + _PRIOR_ROWS)
            order = np.arange(len(levels)) if scales.numeric[index] else np.argsort(lift, kind="stable")
            below, inside = np.cumsum(totals[order]), np.cumsum(counts[order, label])
            surplus = (below * inside[-1] / below[-1] - inside)[:-1]
            score = surplus / np.sqrt(below[:-1] * (below[-1] - below[:-1]) / below[-1])
            if not scales.numeric[index]:
                score[MOST_NAMED:-MOST_NAMED] = 0
            for sign in (1, -1):
                if (best := float(sign * score[cut := int((sign * score).argmax())])) > 1e-9:
                    values = 0 if scales.numeric[index] else sum(1 << int(code) for code in levels[order[cut + 1 :]])
                    found[label].append((best, Among(index, values) if values else Bound(index, cut, sign > 0)))
    return [[condition for _, condition in sorted(scored, key=lambda pair: -pair[0])] for scored in found]
