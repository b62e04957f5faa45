"""What every classifier shares: it reads a table as it is, writes a rule file, and predicts by running that file."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from numbers import Integral
from typing import Any, Self, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ..errors import InputError
from ..inference.plan import building
from ..inference.statements import Statement
from ..rulebase import Rulebase, loads
from .calibration import fit_sharpness, probabilities
from .export import Draft, Heading, export
from .features import Feature, Floats
from .intake import ClassWeight, Examples, Table, read_examples

Progress: TypeAlias = Callable[[str, float], None]
"""Told what is being done, and the share of the whole fit that is finished."""

loaded = lru_cache(maxsize=16)(loads)
"""A rule file's text is loaded when it is first run, and is kept for the next time."""


def quietly(stage: str, share: float) -> None:
    """The `Progress` that shows nothing."""


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass has the parameters `random_state` and perhaps `class_weight`, and writes `_learn`.

    Once fitted, `rules_` is the rule file's text and `rulebase_` is that text, loaded.
    """

    random_state: Any
    class_weight: ClassWeight = None
    _doubt = 1.0
    """How many rows of each class a fit is taken to have got right by luck. See `fit_sharpness`."""

    def _learn(self, examples: Examples, generator: np.random.Generator, progress: Progress) -> Draft:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from an array, a dict of columns, or a pandas, polars or Arrow table."""
        table, named = _table_of(X, self)
        goal = getattr(y, "name", None)
        labels = _labels_of(y, self, len(next(iter(table.columns.values()))))
        examples = read_examples(
            table, labels, (goal.strip() or None) if isinstance(goal, str) else None, self.class_weight
        )
        for note in examples.notes:
            warnings.warn(note, stacklevel=2)
        self.fit_examples(examples)
        self.n_features_in_ = len(table.columns)
        self._columns = list(table.columns)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(self._columns, object)
        return self

    def fit_examples(self, examples: Examples, heading: Heading | None = None, progress: Progress = quietly) -> Self:
        """As `fit`, for a table that is already read. `certainties_of` then predicts."""
        given = self.random_state
        seed = int(given if isinstance(given, Integral) else check_random_state(given).randint(2**31 - 1))
        if seed < 0:
            raise InputError(f"a seed is 0 or more, not {seed}")
        heading = heading or Heading()
        with building():
            draft = self._learn(examples, np.random.default_rng(seed), progress)
            self.rules_ = export(draft, examples, replace(heading, command=heading.command or self._call(seed)), seed)
        self.classes_ = examples.originals
        # Without their cells, so that a pickled estimator holds no one's record.
        self._features = [replace(f, cells=np.empty(0)) for f in examples.features if f.name in draft.names]
        certainties = draft.certainties or partial(class_certainties, self.rulebase_)
        trained = certainties(examples.features, len(examples.labels))
        self.sharpness_ = fit_sharpness(trained, examples.labels, examples.weights, self._doubt)
        return self

    @property
    def rulebase_(self) -> Rulebase:
        check_is_fitted(self)
        return loaded(self.rules_)

    def _call(self, seed: int) -> str:
        parameters = {**self.get_params(deep=False), "random_state": seed}
        text = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
        return " ".join(f"{type(self).__name__}({text})".split())

    def certainties_of(self, table: Table) -> Floats:
        """As `certainties`, for columns by name."""
        columns = {name.strip(): cells for name, cells in table.columns.items()}
        if missing := [feature.name for feature in self._features if feature.name not in columns]:
            raise InputError(f"the table has no column `{missing[0]}`, which the rules need")
        features = [replace(feature, cells=feature.read(columns[feature.name])) for feature in self._features]
        return class_certainties(self.rulebase_, features, len(next(iter(columns.values()))))

    def certainties(self, X: Any) -> Floats:
        """Each row's certainty of each class, from −1 to 1. A category that training never saw counts as unknown."""
        check_is_fitted(self)
        table, named = _table_of(X, self)
        if not (named and hasattr(self, "feature_names_in_")):
            if len(table.columns) != self.n_features_in_:
                expecting = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
                raise InputError(f"X has {len(table.columns)} features, but {expecting}")
            table = Table(dict(zip(self._columns, table.columns.values(), strict=True)))
        return self.certainties_of(table)

    def predict(self, X: Any) -> NDArray[Any]:
        """The goal's value. Where no class is above 0, it is the one with the least evidence against it."""
        positions = self.certainties(X).argmax(axis=1)
        return self.classes_[positions]  # type: ignore[no-any-return]

    def predict_proba(self, X: Any) -> Floats:
        """The certainties, calibrated into probabilities."""
        return probabilities(self.certainties(X), self.sharpness_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def class_certainties(book: Rulebase, features: Sequence[Feature], rows: int) -> Floats:
    """What the engine makes of each value of a learned rulebase's goal, as rows × classes."""
    plan = book.engine.plans(()).general
    inputs = [np.broadcast_to(np.nan, rows)] * len(plan.blank)
    for feature in features:
        if (offset := plan.offsets.get(Statement(feature.name))) is not None:
            blank = np.isnan(feature.cells) * np.int8(2)  # the engine's code for unknown, in a column of bytes
            lanes = [blank + (feature.cells == code) for code in range(len(feature.values))]
            inputs[offset : offset + (len(lanes) or 1)] = lanes or [feature.cells]
    goal = next(step for step in plan.goals.values() if step.kind == "choice")
    return np.column_stack(plan.vector([value.degree.value for value in goal.operands]).run(inputs, rows))


def _table_of(X: Any, estimator: BaseEstimator) -> tuple[Table, bool]:
    """The columns of X, and whether they have names of their own."""
    if isinstance(X, Mapping) and not issparse(X):
        table = Table(
            {str(name): np.asarray(cells, None if hasattr(cells, "dtype") else object) for name, cells in X.items()}
        )
        named = True
    elif isinstance(frame := nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame):
        named = all(isinstance(name, str) for name in frame.columns)
        names = frame.columns if named else [f"x{index}" for index in range(len(frame.columns))]
        types = frame.schema.dtypes()
        nominal = [name for name, type_ in zip(names, types, strict=True) if type_ in (nw.Categorical, nw.Enum)]
        table = Table(dict(zip(names, _arrays_of(frame, types), strict=True)), nominal)
    else:
        mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US"
        array = check_array(X, dtype=object if mixed else None, ensure_all_finite=False, estimator=estimator)
        return Table({f"x{index}": cells for index, cells in enumerate(array.T)}), False
    if len(shapes := {cells.shape for cells in table.columns.values()}) != 1 or len(shapes.pop()) != 1:
        raise InputError("a table needs one or more columns, all of the same length")
    return table, named


def _arrays_of(frame: nw.DataFrame[Any], types: Sequence[object]) -> list[NDArray[Any]]:
    """Plain numbers are fetched a block at a time: column by column, a wide table takes as long to read as to fit."""
    arrays: dict[int, NDArray[Any]] = {}
    for plain in (nw.Float64, nw.Int64):
        if places := [place for place, type_ in enumerate(types) if type_ == plain]:
            arrays.update(zip(places, np.ascontiguousarray(frame[:, places].to_numpy().T), strict=True))
    return [arrays[at] if at in arrays else frame.get_column(name).to_numpy() for at, name in enumerate(frame.columns)]


def _labels_of(y: Any, estimator: BaseEstimator, rows: int) -> NDArray[Any]:
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise InputError(f"X has {rows} rows, but y has {len(labels)} labels")
    if labels.dtype.kind in "fc":
        check_classification_targets(check_array(labels, ensure_2d=False, dtype=None, input_name="y"))
    return labels
