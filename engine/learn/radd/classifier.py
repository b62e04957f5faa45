"""`RADDClassifier`."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...errors import bad_option
from ..classifier import Progress, RuleClassifier
from ..export import Draft
from ..intake import ClassWeight, Examples
from ..privacy import headcount
from .encoding import FEWEST, Encoding
from .growth import Grower, Settings
from .rules import draft_of
from .units import Units

MAX_UNITS = 2000


@dataclass(eq=False, repr=False)
class RADDClassifier(RuleClassifier):
    """A radial-basis network, written as one rule for each unit.

    `spread` is the width that a unit starts with, relative to the rows it starts among. Units are added until the share
    of training rows misjudged is at most `error_goal`, or there are `max_units`. If that is None, growth also ends when
    it stops paying. `dropout` is the share of inputs hidden in training, in a table of 30 columns or more.
    `keep` names columns that hold nothing private, so that neither they nor their rare categories are left out.

    Once fitted, `stages_` holds the size and error after each round, and `ending_` says why growth ended.
    `n_units_` and `error_` are those of the exported rules.
    """

    spread: float = 0.85
    error_goal: float = 0.01
    max_units: int | None = None
    dropout: float = 0.15
    class_weight: ClassWeight = None
    random_state: Any = None
    keep: Collection[str] = ()

    def _settings(self, examples: Examples) -> Settings:
        for name, low, high in (("spread", 0.05, 20), ("error_goal", 0, 1), ("dropout", 0, 0.8)):
            if not (isinstance(value := getattr(self, name), Real) and low <= float(value) <= high):
                raise bad_option(f"the {name.replace('_', ' ')} is a number from {low} to {high}, not {value!r}")
        least, most = len(examples.classes), self.max_units
        if most is not None and not (isinstance(most, Integral) and least <= most <= MAX_UNITS):
            raise bad_option(
                f"the most units is a whole number from {least}, one a class, to {MAX_UNITS}, not {most!r}"
            )
        return Settings(float(self.spread), float(self.error_goal), most, float(self.dropout))

    def _learn(self, examples: Examples, generator: np.random.Generator, progress: Progress) -> Draft:
        settings, labels, weights = self._settings(examples), examples.labels, examples.weights
        grower = Grower(Encoding(examples.features, len(labels)), labels, weights, settings, generator)
        network = Units(grower.grow(progress), examples)
        self.stages_, self.ending_, self.n_units_ = grower.stages, grower.ending, len(network.units)
        self.error_ = float(np.mean(network.trained.argmax(1) != labels))
        remarks = [
            "Each pattern is a unit of the network: a product of degrees, with its output weight as cf.",
            f"Growth ended because {self.ending_}.",
            f"Pruned and rounded, the rules misjudge {self.error_:.1%} of the training rows.",
        ]
        for label, name in enumerate(examples.classes):
            if headcount(examples.people[labels == label]) < FEWEST:
                remarks.append(f"With fewer than {FEWEST} people, {name!r} has no unit: it would show their records.")
        return draft_of(network, examples, remarks)
