"""Learners whose product is a rule file. Each is a scikit-learn estimator, imported on first use.

`intake` turns a table into `Examples`: `kinds` says how to declare each column, and `privacy` what to leave out.
A learner turns those into a `Draft`, and `export` writes that as a rule file.
`RuleClassifier` ties the three together, and predicts by running the file's text through the engine.
"""

from importlib import import_module
from typing import Any

_HOMES = {"EvoCClassifier": "evoc", "RADDClassifier": "radd", "GAClustering": "clustering", "PSOKMeans": "clustering"}
_HOMES |= dict.fromkeys(("TunedClassifier", "TunedRegressor"), "tuning.estimators")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
