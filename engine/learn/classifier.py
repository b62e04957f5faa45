"""What every classifier shares: it reads a table as it is, writes a rule file, and predicts by running that file."""

import warnings
from collections.abc import Callable, Collection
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

from ..errors import InputError, bad_option, bad_table
from ..rulebase import Rulebase, loads
from .calibration import fit_sharpness, probabilities
from .export import Draft, Heading, export
from .features import Floats
from .frames import table_of, with_gaps
from .intake import ClassWeight, Examples, read_examples
from .scores import class_certainties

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
        table = replace(table, keep=self.keep)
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
        """As `fit`, for a table that is already read."""
        if (seed := seed_of(self.random_state)) < 0:
            raise bad_option(f"a seed is 0 or more, not {seed}")
        heading, examples = heading or Heading(), examples.crisp()
        labelled = (replace(feature, label=heading.wording(feature.name).label) for feature in examples.features)
        examples = replace(examples, features=tuple(labelled))
        draft = self._learn(examples, np.random.default_rng(seed), progress)
        self.rules_ = export(draft, examples, replace(heading, command=heading.command or call_of(self, seed)), seed)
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

    def certainties(self, X: Any) -> Floats:
        """Each row's certainty of each class, from −1 to 1. A cell that does not fit is unknown, with a warning."""
        check_is_fitted(self)
        table, named = table_of(X, self)
        names = table.columns if named and hasattr(self, "feature_names_in_") else self._columns
        if len(table.columns) != len(names):
            expecting = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise bad_table(f"X has {len(table.columns)} features, but {expecting}")
        columns = {name.strip(): cells for name, cells in zip(names, table.columns.values(), strict=True)}
        if missing := [feature.name for feature in self._features if feature.name not in columns]:
            raise InputError(f"the table has no column `{missing[0]}`, which the rules need", code="missing-column")
        features = []
        for feature, misfits in (feature.filled(columns[feature.name]) for feature in self._features):
            features.append(feature)
            if misfits:
                warnings.warn(f"{misfits}. Such cells ({len(misfits.rows):,}) count as unknown", stacklevel=2)
        return class_certainties(self.rulebase_, features, len(next(iter(columns.values()))))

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


def seed_of(random_state: Any) -> int:
    return int(
        random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31 - 1)
    )


def call_of(estimator: BaseEstimator, seed: int) -> str:
    """What makes an estimator that learns the same again."""
    parameters = {**estimator.get_params(deep=False), "random_state": seed}
    text = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    return " ".join(f"{type(estimator).__name__}({text})".split())


def _labels_of(y: Any, estimator: BaseEstimator, rows: int) -> NDArray[Any]:
    if y is None:
        raise bad_table(f"{type(estimator).__name__} requires y to be passed, but the target y is None")
    labels: NDArray[Any] = column_or_1d(with_gaps(y), warn=True)
    if len(labels) != rows:
        raise bad_table(f"X has {rows} rows, but y has {len(labels)} labels")
    if labels.dtype.kind in "fc":
        check_classification_targets(check_array(labels, ensure_2d=False, dtype=None, input_name="y"))
    return labels
