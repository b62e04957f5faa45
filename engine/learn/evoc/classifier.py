"""`EvoCClassifier`: the two phases, and how much effort each gets."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from ...errors import bad_option, bad_table
from ..classifier import Progress, RuleClassifier, quietly
from ..export import Draft, Heading
from ..intake import ClassWeight, Examples
from ..scores import class_certainties
from .blurring import blurred
from .covers import Covers, Scales
from .drafts import list_draft, votes_draft
from .factors import certainty_factors
from .findings import Census
from .ordering import LONGEST, Lists, evolve_list
from .pool import evolve_pool
from .premises import Candidate
from .seeds import telling_conditions
from .soft import MOST_CONDITIONS, Softener
from .variation import Breeder
from .voting import Electorate, evolve_votes

CONDITIONS_PER_CLASS = {"votes": 20, "list": 12}
"""For each class after the first."""
MOST_CLASSES = 100
SEARCHED_ROWS = 30_000
"""Of a larger table, evolution sees a sample of about this many."""
BLURRED_ROWS, MOST_COPIES = 8000, 80
PRIOR_WORTH = 120
"""Votes weigh blurred rows as a prior: as much as a table of up to this size, and less the larger it is."""
_PRIOR_ROWS = 2000
LIST_TOLL = 0.2
"""In rows, for each condition."""
_DOUBT = {"votes": 10.0, "list": 8.0}  # rows got right by luck, shared among the classes
_MANY_CLASSES = 24  # effort grows with the number of classes up to here, and a list's to a third of it
_BLURRED_CELLS = 5_000_000
_POOL_SHARE = 0.2  # of the time
_threads = cache(ThreadpoolController)


class Fidelity(NamedTuple):
    """How often the rules agree with their teacher."""

    trained: float
    fresh: float
    """On synthetic rows near the training rows, which the rules were not learned from."""


@dataclass(eq=False, repr=False)
class EvoCClassifier(RuleClassifier):
    """Evolves a rule file, `rules_`, from a table with numbers, categories and missing values.

    Parameters
    ----------
    form : "votes" or "list"
        A small unordered set of fuzzy rules for and against, or a crisp decision list.
    max_conditions : int, optional
        In the whole rulebase. By default, for each class after the first, 20 for votes and 12 for a list.
    effort : int
        Multiplies the number of generations.
    teacher : "mlp", optional
        Learn the answers of a neural network, `teacher_`, instead of the labels. `fidelity_` says how well.
    class_weight : "balanced" or dict, optional
    keep : list of str
        Columns that hold nothing private, so that neither they nor their rare categories are left out.
    random_state : int, optional
        The same seed gives the same file.
    """

    form: str = "votes"
    _: KW_ONLY
    max_conditions: int | None = None
    effort: int = 1
    teacher: str | None = None
    class_weight: ClassWeight = None
    keep: Collection[str] = ()
    random_state: Any = None

    def fit_examples(self, examples: Examples, heading: Heading | None = None, progress: Progress = quietly) -> Self:
        self._check(examples)
        with _threads().limit(limits=1, user_api="blas"):  # the matrices are small, and sums then have one order
            super().fit_examples(examples, heading, progress)
        self.fidelity_ = None
        if self.teacher_:
            fresh = _near(examples, np.random.default_rng(len(self.rules_)))
            self.fidelity_ = Fidelity(self._agreement(examples), self._agreement(fresh))
        return self

    def _check(self, examples: Examples) -> None:
        if self.form not in list(CONDITIONS_PER_CLASS):
            raise bad_option(f'form is "votes" or "list", not {self.form!r}')
        if self.teacher not in (None, "mlp"):
            raise bad_option(f'teacher is None or "mlp", not {self.teacher!r}')
        most = 1 if self.max_conditions is None else self.max_conditions
        for name, number in (("max_conditions", most), ("effort", self.effort)):
            if not isinstance(number, Integral) or number < 1:
                raise bad_option(f"{name} is a whole number of 1 or more, not {number!r}")
        if (classes := len(examples.classes)) > MOST_CLASSES:
            raise bad_table(f"`{examples.goal}` has {classes} classes, and EvoC takes at most {MOST_CLASSES}")

    def _agreement(self, examples: Examples) -> float:
        assert self.teacher_
        rows = examples.features, len(examples.labels)
        return float((class_certainties(self.rulebase_, *rows).argmax(axis=1) == self.teacher_.predict(*rows)).mean())

    def _learn(self, examples: Examples, generator: np.random.Generator, progress: Progress) -> Draft:
        lessons, self.teacher_, self._doubt = examples, None, _DOUBT[self.form] / len(examples.classes)
        if self.teacher:
            from ..baselines import Perceptron

            progress("training the network", 0.0)
            self.teacher_ = Perceptron(examples, int(generator.integers(2**32)))
            lessons = _near(examples, generator) if 2 * len(examples.labels) <= BLURRED_ROWS else examples
            examples, lessons = (
                replace(table, labels=self.teacher_.predict(table.features, len(table.labels)))
                for table in (examples, lessons)
            )
            lessons = replace(lessons, class_weights=np.ones(len(examples.classes)))  # the network has weighed them
            examples = replace(examples, class_weights=lessons.class_weights)
        lessons = _sample(lessons, SEARCHED_ROWS if self.form == "list" else _searched_for_votes(lessons), generator)
        scales = Scales(lessons.features)
        breeder = Breeder(scales, telling_conditions(scales, lessons), generator)
        most = int(self.max_conditions or CONDITIONS_PER_CLASS[self.form] * (len(examples.classes) - 1))
        search = _Evolution(lessons, breeder, most, int(self.effort), generator, progress)
        census = Census(examples, taught=bool(self.teacher))
        draft = search.decision_list(census) if self.form == "list" else search.votes(census)
        if self.teacher:
            return replace(draft, method=f"{draft.method} to explain the answers of a neural network that learned")
        return draft


class _Evolution(NamedTuple):
    """Evolves on the `lessons`, and writes a draft whose counts are those of other examples."""

    lessons: Examples
    breeder: Breeder
    most: int
    effort: int
    generator: np.random.Generator
    progress: Progress

    def _pool(self, covers: Covers, longest: int, population: int, generations: int) -> list[Candidate]:
        rules = []
        for label, stock in enumerate(self.breeder.stock):
            self.progress("evolving rules", _POOL_SHARE * label / len(self.breeder.stock))
            if stock:
                premises = evolve_pool(covers, self.breeder, label, longest, population, generations * self.effort)
                rules += [Candidate(premise, label) for premise in premises]
        return rules

    def _second_phase(self, stage: str) -> Callable[[float], None]:
        return lambda share: self.progress(stage, _POOL_SHARE + (1 - _POOL_SHARE) * share)

    def decision_list(self, census: Census) -> Draft:
        copies = 1 if census.taught else max(1, _copies(self.lessons, BLURRED_ROWS))
        covers = Covers(
            self.breeder.scales, blurred(self.lessons, copies, self.generator) if copies > 1 else self.lessons
        )
        pool = self._pool(covers, min(LONGEST, self.most), 50, 10)
        lists = Lists(covers, LIST_TOLL * max(copies, covers.rows / 1000), self.most)
        generations = 30 * min(len(self.lessons.classes), _MANY_CLASSES // 3) * self.effort
        rules = evolve_list(lists, self.breeder, pool, 80, generations, self._second_phase("evolving the list"))
        return list_draft(rules, lists.otherwise(rules), self.breeder.scales, census)

    def votes(self, census: Census) -> Draft:
        scales = self.breeder.scales
        pool = self._pool(Covers(scales, self.lessons), MOST_CONDITIONS, 30, 6)
        lessons, weights = self.lessons, self.lessons.weights
        if copies := _copies(lessons, _PRIOR_ROWS):
            made, rows = blurred(lessons, copies, self.generator), len(weights)
            worth = min(rows, PRIOR_WORTH**2 / rows) / len(made.labels)
            lessons, weights = lessons.joined(made), np.concatenate([weights, made.weights * worth])
        premises = [rule.premise for rule in pool]
        electorate = Electorate(Softener(scales), lessons, weights, self.breeder, premises)
        classes = min(len(self.lessons.classes), _MANY_CLASSES)
        population, generations = 80 + 8 * classes, (12 + classes // 3) * self.effort
        report = self._second_phase("evolving the votes")
        members, weights = evolve_votes(electorate, self.most, population, generations, report)
        return votes_draft(certainty_factors(electorate, members, weights, self.generator), electorate.softener, census)


def _copies(examples: Examples, most_rows: int) -> int:
    rows = len(examples.labels)
    return min(MOST_COPIES, most_rows // rows, _BLURRED_CELLS // (rows * len(examples.features) + 1))


def _near(examples: Examples, generator: np.random.Generator) -> Examples:
    """Synthetic rows among the real ones, between the classes too. Their labels mean nothing."""
    some = _sample(examples, BLURRED_ROWS // 2, generator)
    return blurred(some, max(1, _copies(some, BLURRED_ROWS)), generator, within_class=False)


def _searched_for_votes(examples: Examples) -> int:
    """The work of a generation grows with the square of the number of classes."""
    return max(SEARCHED_ROWS // 6, 2 * SEARCHED_ROWS // len(examples.classes))


def _sample(examples: Examples, rows: int, generator: np.random.Generator) -> Examples:
    """About so many rows. A rare class keeps more than its share, and weighs less to make up for it."""
    if len(examples.labels) <= rows:
        return examples
    counts = np.bincount(examples.labels, minlength=len(examples.classes))
    kept = np.minimum(counts, np.maximum(counts * rows // counts.sum(), rows // (4 * len(counts))))
    chosen = [
        generator.choice(np.flatnonzero(examples.labels == k), count, replace=False) for k, count in enumerate(kept)
    ]
    weights = examples.class_weights * np.maximum(counts, 1) / np.maximum(kept, 1)
    return replace(examples.take(np.concatenate(chosen)), class_weights=weights * kept.sum() / (weights @ kept))
