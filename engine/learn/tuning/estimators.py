"""Tuning as scikit-learn estimators. They predict by running the tuned file."""

import os
import warnings
from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any, Self

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ...errors import bad_option, bad_table
from ...inference.atoms import GroundAtom
from ...rulebase import Rulebase, load, loads
from ..classifier import quietly, seed_of
from ..features import Floats, cell_text
from ..frames import table_of, with_gaps
from .cases import Cases, cases_of
from .labels import goal_named, outcomes_of, refuse_an_input
from .targets import Classes
from .tuner import Options, Tuning, outputs_of, tune, usable_rows


def _warn(text: str) -> None:
    warnings.warn(text, stacklevel=4)


def _names(given: Collection[str]) -> Collection[str]:
    return [given] if isinstance(given, str) else given


def _refuse_synonyms(cells: NDArray[Any], outcomes: Floats) -> None:
    """`predict` could give only one of two labels for the same value, and the other would be scored as wrong."""
    known, labels = ~np.isnan(outcomes), dict[float, Any]()
    for outcome, label in dict.fromkeys(zip(outcomes[known].tolist(), cells[known].tolist(), strict=True)):
        if labels.setdefault(outcome, label) != label:
            first, second = sorted(map(str, (labels[outcome], label)))
            raise bad_table(f"the labels `{first}` and `{second}` both stand for one value", "make them one in y")


class _Tuner(BaseEstimator):  # type: ignore[misc]
    """`rules` is a `Rulebase`, a path, a shipped name, or a rule file's text.

    Once fitted, `rules_` is the tuned text, `rulebase_` is that text loaded, and `tuning_` says what moved and why.
    """

    rules: Rulebase | str | os.PathLike[str]
    goal: str | None
    only: Collection[str]
    keep: Collection[str]
    folds: int
    random_state: Any
    rulebase_: Rulebase
    tuning_: Tuning
    _goal: GroundAtom

    def _cases(self, book: Rulebase, X: Any) -> Cases:
        """Columns with no names of their own are the inputs, in the order of the file."""
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame) and all(isinstance(name, str) for name in frame.columns):
            columns = {name: frame.get_column(name).to_native() for name in frame.columns}
        elif isinstance(X, Mapping):
            columns = dict(X)
        else:
            unnamed = table_of(X, self)[0].columns
            if len(unnamed) != len(book.inputs):
                raise bad_table(f"X has {len(unnamed)} features, but the rules have {len(book.inputs)} inputs")
            columns = dict(zip(book.inputs, unnamed.values(), strict=True))
        return cases_of(book, columns, {})

    def _fit(self, X: Any, y: Any, cutoff: float, positive: Any, labels: Mapping[Any, str]) -> tuple[Any, Floats]:
        """Gives the cells of y, and what each stands for."""
        if not (isinstance(self.folds, Integral) and self.folds >= 2):
            raise bad_option(f"`folds` is a whole number of 2 or more, not {self.folds!r}")
        if y is None:
            raise bad_table(f"{type(self).__name__} requires y to be passed, but the target y is None")
        book = self.rules
        if not isinstance(book, Rulebase):
            book = loads(book) if isinstance(book, str) and "\n" in book else load(book)
        column = name if isinstance(name := getattr(y, "name", None), str) else "y"
        if column == name:
            refuse_an_input(column, book.inputs)
        goal = goal_named(book.model, self.goal, column)
        symbol, cases, cells = book.goals[goal.name], self._cases(book, X), column_or_1d(with_gaps(y), warn=True)
        if symbol.type.is_quantity != isinstance(self, RegressorMixin):
            other = "TunedRegressor" if symbol.type.is_quantity else "TunedClassifier"
            raise bad_option(f"{type(self).__name__} is not for a goal such as `{goal}`", f"use {other}")
        if len(cells) != cases.rows:
            raise bad_table(f"X has {cases.rows} rows, but y has {len(cells)} labels")
        outcomes = outcomes_of(symbol, cells, column, cell_text(positive), labels)
        if not symbol.type.is_quantity:
            _refuse_synonyms(cells, outcomes)
        options = Options(_names(self.only), _names(self.keep), cutoff, self.folds, seed_of(self.random_state))
        self.tuning_ = tune(book, cases, goal, outcomes, usable_rows(cases, outcomes, column, _warn), options, quietly)
        self.rulebase_, self.rules_, self._goal = self.tuning_.book, self.tuning_.book.text, goal
        return cells, outcomes

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        cases = self._cases(self.rulebase_, X)
        for row, fault in list(cases.faults.items())[:1]:
            _warn(f"row {row + 1:,}: {fault}. Such answers count as unknown, in {len(cases.faults):,} of the rows")
        outputs: Floats = outputs_of(self.rulebase_, cases, self._goal)[0]
        return outputs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TunedClassifier(ClassifierMixin, _Tuner):  # type: ignore[misc]
    """An author's rules for a choice or a yes/no, with their numbers fitted. The parameters are `hedgerow tune`'s."""

    def __init__(
        self,
        rules: Rulebase | str | os.PathLike[str],
        *,
        goal: str | None = None,
        only: Collection[str] = (),
        keep: Collection[str] = (),
        positive: Any = None,
        labels: Mapping[Any, str] | None = None,
        cutoff: float = 0.5,
        folds: int = 5,
        random_state: Any = 0,
    ) -> None:
        self.rules, self.goal, self.only, self.keep = rules, goal, only, keep
        self.positive, self.labels, self.cutoff = positive, labels, cutoff
        self.folds, self.random_state = folds, random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not 0 < self.cutoff <= 1:
            raise bad_option(f"a cutoff is above 0 and at most 1, not {self.cutoff!r}")
        cells, outcomes = self._fit(X, y, self.cutoff, self.positive, self.labels or {})
        known = ~np.isnan(outcomes)
        indexes, firsts = np.unique(outcomes[known].astype(np.intp), return_index=True)
        order = np.argsort(cells[known][firsts])
        self.classes_, self._indexes = cells[known][firsts][order], indexes[order]
        self._cutoff = self.cutoff if self.rulebase_.goals[self._goal.name].type.is_condition else None
        return self

    def _weights(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        return Classes(self._indexes, self._cutoff).weights(outputs)[self._indexes].T

    def predict(self, X: Any) -> NDArray[Any]:
        """The goal's value, spelt as in y. Where a choice has none, it is the class with the least against it."""
        weights, declared = self._weights(X), np.argsort(self._indexes)  # a tie goes to the value declared first
        return self.classes_[declared[weights[:, declared].argmax(axis=1)]]  # type: ignore[no-any-return]

    def predict_proba(self, X: Any) -> Floats:
        """The certainties, calibrated into probabilities."""
        shares: Floats = softmax(self._weights(X) * self.tuning_.sharpness, axis=1)
        return shares


class TunedRegressor(RegressorMixin, _Tuner):  # type: ignore[misc]
    """An author's rules for a number, with their numbers fitted. The parameters are `hedgerow tune`'s."""

    def __init__(
        self,
        rules: Rulebase | str | os.PathLike[str],
        *,
        goal: str | None = None,
        only: Collection[str] = (),
        keep: Collection[str] = (),
        folds: int = 5,
        random_state: Any = 0,
    ) -> None:
        self.rules, self.goal, self.only, self.keep = rules, goal, only, keep
        self.folds, self.random_state = folds, random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(X, y, 0.5, None, {})
        return self

    def predict(self, X: Any) -> Floats:
        """The goal's value, or NaN where the rules give none."""
        values: Floats = self._outputs(X)[0]
        return values
