"""Clustering, with a rule file as its product.

`estimators` holds the methods, which `genetic`, `swarm` and `baselines` carry out. `grouping` standardises a table and
collects what a method found. `rules` describes that with `thresholds`, and `exporter` writes the file.
"""

from ..export import Wording
from .agreement import accuracy_rate, compare
from .estimators import CMeansClustering, GAClustering, KMeansClustering, PSOKMeans
from .exporter import Outcome, Region, export_clusters

__all__ = [
    "CMeansClustering",
    "GAClustering",
    "KMeansClustering",
    "Outcome",
    "PSOKMeans",
    "Region",
    "Wording",
    "accuracy_rate",
    "compare",
    "export_clusters",
]
