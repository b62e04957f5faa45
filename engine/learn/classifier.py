"""What every classifier shares: it reads a table as it is, writes a rule file, and predicts by running that file."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ..calculus.program.primitives import SMALL_TOLERANCE, TOLERANCE
from ..errors import InputError
from ..inference.atoms import GroundAtom
from ..inference.planning import steps as st
from ..rulebase import Rulebase, loads
from .calibration import fit_sharpness, probabilities
from .export import Draft, Heading, export
from .features import Feature, Floats
from .frames import table_of, with_gaps
from .intake import ClassWeight, Examples, Table, read_examples
from .scores import UNDETERMINED

Progress: TypeAlias = Callable[[str, float], None]
"""Told what is being done, and the share of the whole fit that is finished."""

loaded = lru_cache(maxsize=16)(loads)
"""A rule file's text is loaded when it is first run, and is kept for the next time."""


def quietly(stage: str, share: float) -> None:
    """The `Progress` that shows nothing."""


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass has the parameters `random_state` and perhaps `class_weight` and `keep`, and writes `_learn`.

    Once fitted, `rules_` is the rule file's text and `rulebase_` is that text, loaded.
    """

    random_state: Any
    class_weight: ClassWeight = None
    keep: Collection[str] = ()
    _doubt = 1.0
    """How many rows of each class a fit is taken to have got right by luck. See `fit_sharpness`."""

    def _learn(self, examples: Examples, generator: np.random.Generator, progress: Progress) -> Draft:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from an array, a dict of columns, or a pandas, polars or Arrow table."""
        table, named = table_of(X, self)
        table = replace(table, keep=[self.keep] if isinstance(self.keep, str) else self.keep)
        goal = getattr(y, "name", None)
        labels = _labels_of(y, self, len(next(iter(table.columns.values()))))
        examples = read_examples(
            table, labels, (goal.strip() or None) if isinstance(goal, str) else None, self.class_weight
        )
        for note in examples.messages:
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
        heading, examples = heading or Heading(), examples.crisp()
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
        features = []
        for feature, misfits in (feature.filled(columns[feature.name]) for feature in self._features):
            features.append(feature)
            if misfits:
                warnings.warn(f"{misfits}. Such cells ({len(misfits.rows):,}) count as unknown", stacklevel=2)
        return class_certainties(self.rulebase_, features, len(next(iter(columns.values()))))

    def certainties(self, X: Any) -> Floats:
        """Each row's certainty of each class, from −1 to 1. A cell that does not fit is unknown, with a warning."""
        check_is_fitted(self)
        table, named = table_of(X, self)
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
        if (offset := plan.offsets.get(GroundAtom(feature.name))) is not None:
            blank = np.isnan(feature.cells) * np.int8(2)  # the engine's code for unknown, in a column of bytes
            lanes = [blank + (feature.cells == code) for code in range(len(feature.values))]
            inputs[offset : offset + (len(lanes) or 1)] = lanes or [feature.cells]
    goal = next(step for step in plan.goals.values() if isinstance(step, st.Choice))
    return np.column_stack(plan.vector([value.degree.value for value in goal.operands]).run(inputs, rows))


def goal_values(book: Rulebase, features: Sequence[Feature], rows: int) -> NDArray[np.intp]:
    """The goal's value, as the engine gives it."""
    certainties = class_certainties(book, features, rows)
    best = certainties.max(axis=1)
    least = best - np.minimum(TOLERANCE, best * SMALL_TOLERANCE)
    return np.where(best > 0, (certainties >= least[:, None]).argmax(axis=1), UNDETERMINED)


def _labels_of(y: Any, estimator: BaseEstimator, rows: int) -> NDArray[Any]:
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(with_gaps(y), warn=True)
    if len(labels) != rows:
        raise InputError(f"X has {rows} rows, but y has {len(labels)} labels")
    if labels.dtype.kind in "fc":
        check_classification_targets(check_array(labels, ensure_2d=False, dtype=None, input_name="y"))
    return labels
