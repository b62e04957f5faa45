"""A picture of the clusters and of the search's convergence."""

from typing import BinaryIO

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...errors import printable
from .grouping import Grouping

_MOST_POINTS = 5000
_MOST_IN_LEGEND = 12


def _telling_columns(grouping: Grouping) -> list[int]:
    """The two in which the centres lie farthest apart."""
    spreads = np.diag(np.atleast_2d(np.cov(grouping.centres.T, aweights=grouping.sizes, bias=True)))
    return sorted(np.argsort(-spreads / grouping.scales**2, kind="stable")[:2].tolist())


def draw(grouping: Grouping, method: str, stage: str, stream: BinaryIO, format_: str) -> None:
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(11, 4.5), layout="constrained")
        clusters, search = figure.subplots(1, 2, width_ratios=(3, 2))
        columns, rng, count = _telling_columns(grouping), np.random.default_rng(0), len(grouping.centres)
        colours = colormaps["tab10" if count <= 10 else "tab20"]
        share = min(1.0, _MOST_POINTS / len(grouping.complete))
        for label, (name, size) in enumerate(zip(grouping.names, grouping.sizes, strict=True)):
            rows = rng.permutation(np.flatnonzero(grouping.labels == label))[: max(50, round(share * size))]
            points = grouping.values[rows]
            heights = points[:, columns[1]] if columns[1:] else label + 1 + rng.uniform(-0.3, 0.3, len(rows))
            colour = colours(label % colours.N)
            clusters.scatter(
                points[:, columns[0]], heights, s=12, alpha=0.6, color=colour, lw=0, label=f"{name} ({size})"
            )
        heights = grouping.centres[:, columns[1]] if columns[1:] else np.arange(count) + 1
        clusters.scatter(grouping.centres[:, columns[0]], heights, s=90, marker="X", color="black", edgecolors="white")
        labels = [*(printable(grouping.columns[column]) for column in columns), "cluster"]
        clusters.set(
            xlabel=labels[0],
            ylabel=labels[1],
            title=f"Clusters by {method}" + (", a sample of rows" if share < 1 else ""),
        )
        if count <= _MOST_IN_LEGEND:
            clusters.legend(fontsize="small", markerscale=2)
        search.plot(np.arange(len(grouping.history)) + (stage == "restart"), grouping.history, marker=".")
        search.xaxis.set_major_locator(MaxNLocator(integer=True))
        search.ticklabel_format(axis="y", useOffset=False)
        objective = "fuzzy objective" if "c-means" in method else "least within-cluster error so far"
        search.set(xlabel=stage, ylabel=objective, title="Convergence")
        figure.savefig(stream, format=format_, dpi=120)
