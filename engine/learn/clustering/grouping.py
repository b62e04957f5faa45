"""From columns of numbers to a `Grouping`, by any method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from ...errors import bad_option, bad_table
from ...phrases import plural
from ..features import LARGEST, Floats
from ..privacy import HANDFUL, headcount
from .population import Found, Labels

MAX_CLUSTERS = 200
_SMALLEST = 1e-150  # below this, a variance vanishes


@dataclass(frozen=True, eq=False)
class Grouping:
    columns: tuple[str, ...]
    values: Floats
    """Rows × columns. NaN is missing."""
    labels: Labels
    """Each row's cluster, or −1 if it has a missing value. Clusters are in the order of their centres."""
    centres: Floats
    """In the columns' own units."""
    scales: Floats
    """What each column was divided by."""
    errors: Floats
    """For each cluster, the sum of its rows' squared distances from its centre, after scaling."""
    history: Floats
    """The method's objective at each stage of its search."""
    people: Floats
    """Whom each row is about."""

    @property
    def names(self) -> list[str]:
        return [f"cluster{number}" for number in range(1, len(self.centres) + 1)]

    @property
    def complete(self) -> Labels:
        """The rows that were clustered."""
        return np.flatnonzero(self.labels >= 0)

    @property
    def sizes(self) -> Labels:
        return np.bincount(self.labels + 1)[1:]

    @cached_property
    def small(self) -> list[int]:
        """The clusters of only a handful of people."""
        return [k for k in range(len(self.centres)) if headcount(self.people[self.labels == k]) <= HANDFUL]


def _check(points: Floats, columns: Sequence[str], clusters: int, rows: int) -> None:
    if not isinstance(clusters, Integral) or not 1 <= clusters <= MAX_CLUSTERS:
        raise bad_option(f"the number of clusters is a whole number from 1 to {MAX_CLUSTERS}, not {clusters!r}")
    if not len(points):
        raise bad_table(f"no row has a value in every one of the columns {', '.join(columns)}")
    if not -LARGEST < points.min() <= points.max() < LARGEST:
        row, column = np.argwhere(np.abs(points) >= LARGEST)[0]
        raise bad_table(f"`{columns[column]}` holds {points[row, column]:g}, which is too large")
    spans = np.ptp(points, axis=0)
    for column in np.flatnonzero((spans > 0) & (spans < _SMALLEST))[:1]:
        raise bad_table(f"`{columns[column]}` varies by only {spans[column]:g}, too little to cluster", "rescale it")
    # The first few rows nearly always settle it, which spares sorting them all.
    if all((distinct := len(np.unique(some + 0.0, axis=0))) < clusters for some in (points[: 8 * clusters], points)):
        among = f"n_samples={rows}" if len(points) == rows else f"{len(points)} of its {rows} rows are complete"
        found = plural(distinct, "distinct row")
        raise bad_table(f"cannot make {clusters} clusters: the table has only {found} ({among})")


def group(
    values: Floats, columns: Sequence[str], clusters: int, search: Callable[[Floats], Found], standardize: bool
) -> Grouping:
    complete = ~np.isnan(values).any(axis=1)
    points = values if complete.all() else values[complete]
    _check(points, columns, clusters, len(values))
    means = points.mean(0)
    points = np.ascontiguousarray(points - means)
    varies = points.min(0) < points.max(0)
    scales = np.where(varies & standardize, np.sqrt(np.einsum("ij,ij->j", points, points) / len(points)), 1.0)
    scales[scales == 0] = 1.0
    points /= scales
    centres, found, history = search(points)
    if not (sizes := np.bincount(found, minlength=clusters)).all():
        raise bad_table(f"the rows fell into only {np.count_nonzero(sizes)} of {clusters} clusters", "ask for fewer")
    points -= centres[found]
    errors = np.bincount(found, np.einsum("ij,ij->i", points, points)).astype(float)
    order = np.lexsort(centres.T[::-1].round(9))
    labels = np.full(len(values), -1, np.intp)
    labels[complete] = order.argsort()[found]
    centres, people = centres[order] * scales + means, np.arange(len(values), dtype=float)
    return Grouping(tuple(columns), values, labels, centres, scales, errors[order], history, people)
