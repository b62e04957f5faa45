"""A learner and the baselines on the same repeated splits of a table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student
from sklearn.model_selection import StratifiedShuffleSplit

from ..errors import bad_table
from ..language.syntax import tree as s
from ..rulebase import Rulebase
from .baselines import BASELINES
from .classifier import Progress, RuleClassifier
from .intake import Examples
from .perturbing import Perturbation
from .scores import UNDETERMINED, Confusion, goal_values


class Size(NamedTuple):
    rules: int
    conditions: int
    inputs: int


def size_of(book: Rulebase) -> Size:
    """Facts and `otherwise` are not counted. A condition is one mention of a name in a premise or a `let`."""
    premises = [clause.premise for clause in book.model.clauses if clause.premise is not None]
    formulas = [formula.expression for formula in book.model.formulas.values()]
    mentions = sum(isinstance(part, s.Ref) for expression in (*premises, *formulas) for part in s.walk(expression))
    return Size(len(premises), mentions, len(book.inputs))


@dataclass
class SplitScores:
    """Each list has an entry for each split."""

    train_rows: int = 0
    test_rows: int = 0
    learner: list[Confusion] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    baselines: dict[str, list[Confusion]] = field(default_factory=dict)
    perturbed: dict[Perturbation, list[Confusion]] = field(default_factory=dict)
    agreements: list[float] = field(default_factory=list)
    """With the learner's teacher, if it has one, on the test rows."""

    def against(self, baseline: str) -> tuple[float, float]:
        """The t and two-sided p of the learner's lead in accuracy. NaN if there is only one split.

        Splits share rows, so their variance is corrected as by Nadeau and Bengio (2003).
        """
        pairs = zip(self.learner, self.baselines[baseline], strict=True)
        leads = np.array([ours.right - theirs.right for ours, theirs in pairs])
        if len(leads) < 2:
            return math.nan, math.nan
        lead, error = leads.mean(), math.sqrt(leads.var(ddof=1) * (1 / len(leads) + self.test_rows / self.train_rows))
        t = float(lead / error) if error else math.copysign(math.inf, lead) if lead else 0.0
        return t, float(2 * student.sf(abs(t), len(leads) - 1))


def _splits(labels: NDArray[np.intp], count: int, test_share: float, seed: int) -> Iterator[list[NDArray[np.intp]]]:
    """Training and test rows. The only row of a class is always trained on."""
    alone = np.bincount(labels)[labels] == 1
    rest, classes = np.flatnonzero(~alone), len(np.unique(labels[~alone]))
    tested = math.ceil(test_share * len(rest))
    if not classes or min(tested, len(rest) - tested) < classes:
        raise bad_table(f"{len(labels)} rows are too few to put each class on both sides of a {test_share:.0%} split")
    splitter = StratifiedShuffleSplit(count, test_size=test_share, random_state=seed % 2**32)
    for train, test in splitter.split(rest, labels[rest]):
        yield [np.concatenate([rest[train], np.flatnonzero(alone)]), rest[test]]


def score_splits(
    estimator: RuleClassifier,
    examples: Examples,
    splits: tuple[int, float, int],
    perturbations: Sequence[Perturbation],
    progress: Progress,
) -> SplitScores:
    """`splits` is their number, the share of rows to test on, and the seed. Only test rows are perturbed."""
    trials, (count, _, seed), classes = SplitScores(), splits, len(examples.classes)
    generator = np.random.default_rng(seed)
    for number, (train, test) in enumerate(_splits(examples.labels, *splits)):

        def report(stage: str, share: float, number: int = number) -> None:
            progress(f"split {number + 1} of {count}: {stage}", (number + share) / count)

        taught, held, rows = examples.take(train), examples.take(test), len(test)
        trials.train_rows, trials.test_rows = len(train), rows
        book = estimator.fit_examples(taught, progress=report).rulebase_
        refused = examples.refused_by(book.inputs)[test]
        predicted = np.where(refused, UNDETERMINED, goal_values(book, held.features, rows))
        trials.learner.append(Confusion.of(held.labels, predicted, classes))
        trials.sizes.append(size_of(book))
        if teacher := getattr(estimator, "teacher_", None):
            trials.agreements.append(float((teacher.predict(held.features, rows) == predicted).mean()))
        for perturbation in perturbations:
            changed = [
                replace(f, cells=perturbation.apply(f.cells, f.type.is_quantity, generator)) for f in held.features
            ]
            again = np.where(refused, UNDETERMINED, goal_values(book, changed, rows))
            confusion = Confusion.of(held.labels, again, classes)
            trials.perturbed.setdefault(perturbation, []).append(confusion)
        for name, baseline in BASELINES.items():
            report(name, 1.0)
            confusion = Confusion.of(held.labels, baseline(taught, seed).predict(held.features, rows), classes)
            trials.baselines.setdefault(name, []).append(confusion)
    return trials
