"""The four methods as scikit-learn estimators, whose `predict` runs their rule file."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ...errors import bad_option
from ..classifier import call_of, seed_of
from ..features import Floats
from ..frames import named_table, with_gaps
from ..identifiers import refuse_identifier
from ..kinds import read_measurements
from .baselines import c_means, restarted_k_means
from .genetic import evolve
from .grouping import Grouping, group
from .population import Found, Labels
from .rules import Description, predicted
from .swarm import fly

_LIMITS: dict[str, tuple[type, float, float]] = {
    "population": (Integral, 2, 1000),
    "particles": (Integral, 1, 1000),
    "generations": (Integral, 0, 10_000),
    "iterations": (Integral, 0, 10_000),
    "restarts": (Integral, 1, 10_000),
    "crossover": (Real, 0, 1),
    "mutation": (Real, 0, 1),
    "inertia_weight": (Real, 0, 1),
    "cognitive": (Real, 0, 4),
    "social": (Real, 0, 4),
    "fuzziness": (Real, 1.1, 10),
}


def _text_array(X: Any) -> NDArray[Any] | None:
    """X as an array, if it is rows in which some cell is text."""
    if not isinstance(X, np.ndarray | list | tuple) or (array := np.asarray(X)).ndim != 2:
        return None
    kind = array.dtype.kind
    return array if kind == "U" or (kind == "O" and any(isinstance(cell, str) for cell in array.flat)) else None


@dataclass(eq=False, repr=False)
class RuleClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """What the methods share.

    Columns are standardised unless `standardize` is false. `form` is that of `rules_`: "centres" gives the nearest
    centre, so `predict` repeats `labels_`; "crisp" and "fuzzy" give readable thresholds that come close.
    A column that looks like an identifier is refused, unless it is named in `keep`.

    Once fitted, `labels_` holds each row's cluster, or −1 for the `n_missing_` rows with a missing value.
    `cluster_centers_` is in the columns' units, and `inertia_` is the within-cluster error after standardising.
    """

    method: ClassVar[str]
    stage: ClassVar[str]
    """What one entry of `history_` follows."""
    n_clusters: int = 3
    _: KW_ONLY
    standardize: bool = True
    form: str = "centres"
    keep: Collection[str] = ()
    random_state: Any = None

    def _search(self, points: Floats, seed: int) -> Found:
        raise NotImplementedError

    def grouping(self, values: Floats, columns: Sequence[str], seed: int) -> Grouping:
        """The clusters of columns that are already read. The estimator is left as it is."""
        for name, value in self.get_params().items():
            kind, low, high = _LIMITS.get(name, (None, 0, 0))
            if kind and not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
                number = "whole number" if kind is Integral else "number"
                raise bad_option(f"{name} is a {number} from {low} to {high}, not {value!r}")
        if not 0 <= seed < 2**32:
            raise bad_option(f"a seed is from 0 to {2**32 - 1}, not {seed}")
        return group(values, columns, self.n_clusters, lambda points: self._search(points, seed), self.standardize)

    def _read(self, X: Any, reset: bool) -> Floats:
        """Text is read as the engine reads answers: in the unit that it shows, or once fitted, in that of the rules."""
        X, found = with_gaps(X), named_table(X)
        if reset:
            self._units: dict[str, str] = {}
        if found:
            columns = {name: self._numbers(name, cells, reset) for name, cells in found[0].columns.items()}
            X = pa.table(columns) if found[1] else np.column_stack([*columns.values()])
        elif (array := _text_array(X)) is not None:
            X = np.column_stack([self._numbers(f"x{index}", cells, reset) for index, cells in enumerate(array.T)])
        values: Floats = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        return values

    def _numbers(self, name: str, cells: NDArray[Any], reset: bool) -> Floats:
        if not reset:
            return read_measurements(name, cells, self._units.get(name.strip(), "")).cells
        refuse_identifier(feature := read_measurements(name, cells), self.keep)
        self._units[name.strip()] = feature.type.unit or ""
        return feature.cells

    def _columns(self) -> list[str]:
        given = getattr(self, "feature_names_in_", [""] * self.n_features_in_)
        return [name.strip() or f"x{index}" for index, name in enumerate(given)]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster an array, a dict of columns, or a pandas, polars or Arrow table, of numbers."""
        values, seed = self._read(X, reset=True), seed_of(self.random_state)
        grouping = self.grouping(values, self._columns(), seed)
        described = Description(grouping, self.form, units=self._units)
        self.rules_ = described.text(self.method, [f"command: {call_of(self, seed)}"], tested=self.form != "centres")
        for note in described.withheld:
            warnings.warn(f"in rules_, {note}", stacklevel=2)
        self.labels_, self.cluster_centers_, self.history_ = grouping.labels, grouping.centres, grouping.history
        self.inertia_, self.n_missing_ = float(grouping.errors.sum()), int((grouping.labels < 0).sum())
        if self.n_missing_:
            warnings.warn(
                f"{self.n_missing_} of {len(values)} rows have a missing value; their label is -1", stacklevel=2
            )
        return self

    def predict(self, X: Any) -> Labels:
        """The cluster that `rules_` gives each row, or −1 where a missing value leaves it undetermined."""
        check_is_fitted(self)
        return predicted(self.rules_, self._columns(), self._read(X, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@dataclass(eq=False, repr=False)
class GAClustering(RuleClustering):
    """Centres evolved by selection, crossover and mutation. See `RuleClustering` for the common parameters."""

    method, stage = "a genetic algorithm", "generation"
    _: KW_ONLY
    population: int = 16
    generations: int = 25
    crossover: float = 0.8
    mutation: float = 0.5

    def _search(self, points: Floats, seed: int) -> Found:
        rng = np.random.default_rng(seed)
        return evolve(points, self.n_clusters, rng, self.population, self.generations, self.crossover, self.mutation)


@dataclass(eq=False, repr=False)
class PSOKMeans(RuleClustering):
    """Centres moved by a particle swarm and refined by k-means. See `RuleClustering` for the common parameters."""

    method, stage = "PSO-KM", "iteration"
    _: KW_ONLY
    particles: int = 24
    iterations: int = 25
    inertia_weight: float = 0.73
    cognitive: float = 1.49
    social: float = 1.49

    def _search(self, points: Floats, seed: int) -> Found:
        rng, pulls = np.random.default_rng(seed), (self.inertia_weight, self.cognitive, self.social)
        return fly(points, self.n_clusters, rng, self.particles, self.iterations, *pulls)


@dataclass(eq=False, repr=False)
class KMeansClustering(RuleClustering):
    """scikit-learn's k-means, restarted."""

    method, stage = "k-means", "restart"
    _: KW_ONLY
    restarts: int = 10

    def _search(self, points: Floats, seed: int) -> Found:
        return restarted_k_means(points, self.n_clusters, seed, self.restarts)


@dataclass(eq=False, repr=False)
class CMeansClustering(RuleClustering):
    """scikit-fuzzy's c-means. It minimises a fuzzy objective, which is what `history_` holds."""

    method, stage = "fuzzy c-means", "iteration"
    _: KW_ONLY
    fuzziness: float = 2.0

    def _search(self, points: Floats, seed: int) -> Found:
        return c_means(points, self.n_clusters, seed, self.fuzziness)


METHODS: dict[str, type[RuleClustering]] = {
    "kmeans": KMeansClustering,
    "ga": GAClustering,
    "pso-km": PSOKMeans,
    "cmeans": CMeansClustering,
}
