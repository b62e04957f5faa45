"""The two methods that are libraries' own: scikit-learn's k-means, and scikit-fuzzy's c-means."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from ..features import Floats
from .population import Found, k_means

_MOST_ROWS = 100_000


def restarted_k_means(points: Floats, clusters: int, seed: int, restarts: int) -> Found:
    """The best of some k-means++ starts. They run one at a time, so that the history can show each."""
    starts, errors = np.random.RandomState(seed), []
    best = k_means(points, clusters, "k-means++", starts)
    errors.append(best.inertia_)
    for _ in range(restarts - 1):
        best = min(best, k_means(points, clusters, "k-means++", starts), key=lambda run: run.inertia_)
        errors.append(best.inertia_)
    return Found(best.cluster_centers_, best.labels_, np.array(errors))


def c_means(points: Floats, clusters: int, seed: int, fuzziness: float) -> Found:
    """Each row goes to the cluster in which its membership is highest, which is the nearest."""
    from skfuzzy.cluster import cmeans

    rows = points
    if len(rows) > _MOST_ROWS:  # more would hardly move the centres, and each step keeps several memberships of each
        points = points[np.random.default_rng(seed).choice(len(rows), _MOST_ROWS, replace=False)]
    # `seed=` would reseed numpy for the whole process, so the first memberships are given instead.
    start = (restarted_k_means(points, clusters, seed, 3).labels == np.arange(clusters)[:, None]).astype(float)
    size = float(np.abs(points).max()) or 1.0  # its guard against a distance of 0 is absolute
    centres, *_, objective, _, _ = cmeans(
        points.T / size, clusters, fuzziness, 1e-4 * len(points) ** 0.5, 300, init=start
    )
    centres *= size
    return Found(centres, pairwise_distances_argmin(rows, centres), objective * size**2)
