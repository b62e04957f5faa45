"""Scoring one goal of a rulebase against the labels of a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..calculus.program.primitives import TOLERANCE
from ..errors import InputError, bad_option, bad_table, suggestion
from ..inference.atoms import GroundAtom
from ..inference.columns.apart import CaseColumns
from ..inference.columns.cells import encode
from ..inference.columns.matching import match_columns
from ..inference.planning import steps as st
from ..inference.planning.steps import descend
from ..language.model import Clause, Symbol
from ..language.syntax.words import fold
from ..language.types.spellings import UNKNOWN_WORDS
from ..rulebase import Rulebase
from .features import Floats, categories_of
from .perturbing import Perturbation
from .scores import UNDETERMINED, Confusion

_SLOTS_AT_ONCE = 10_000_000
_NO_POSITIVE = "say which label means yes with --positive"


class RuleScore(NamedTuple):
    rule: str
    rows: int
    """Where it fires to any degree."""
    support: float
    """The sum of those degrees."""
    speaks_for: str | None
    """The class that it most supports, if it concludes the goal."""
    precision: float | None
    """The share of its support that lies in that class."""


@dataclass(frozen=True)
class Assessment:
    goal: str
    classes: tuple[str, ...]
    confusion: Confusion
    unsettled: int
    """Rows that got a class which their missing values could still change."""
    faults: Mapping[int, str]
    """By row, counting from 0. These rows are undetermined."""
    coverage: Sequence[RuleScore]
    perturbed: Mapping[Perturbation, Confusion]


def class_indexes(symbol: Symbol, labels: NDArray[Any], column: str, positive: str | None = None) -> NDArray[np.intp]:
    """Each label's index among a goal's classes, or −1 if it is unknown. `positive` is the label that means yes."""
    coded = encode(labels)
    texts = [label for label in coded.labels if label is not None]
    if positive is not None and fold(positive) not in map(fold, texts):
        raise bad_table(f"no row has `{positive}` in `{column}`", suggestion(positive, texts, "it holds"))

    def index(code: int, label: str | None) -> int:
        meant = label is not None and (symbol.spelt(label) or fold(label) == fold(positive or ""))
        if label is None or (label.lower() in UNKNOWN_WORDS and not meant):
            return -1
        if positive is not None:
            return fold(label) == fold(positive)
        try:
            lanes = symbol.type.spread(symbol.read(label))
        except InputError:
            lanes = []
        lanes = [1 - lanes[0], *lanes] if lanes and symbol.type.is_condition else list(lanes)
        if lanes.count(1.0) == 1:
            return lanes.index(1.0)
        advice = suggestion(label, categories_of(symbol.type), "its values are") if symbol.values else _NO_POSITIVE
        place = f"row {np.argmax(coded.codes == code) + 1}, column `{column}`"
        raise InputError(
            f"{place}: `{label[:80]}` is not a value of the goal `{symbol.name}`", advice, code="unknown-value"
        )

    return np.array([index(*pair) for pair in enumerate(coded.labels)], np.intp).take(coded.codes)


class Assessor:
    """A yes/no goal is yes from the `cutoff` up, and no only if no missing value could take it there."""

    def __init__(self, book: Rulebase, inputs: Mapping[str, NDArray[Any]], goal: str | None, cutoff: float) -> None:
        self.book, self.inputs, self.cutoff = book, inputs, cutoff
        self._columns, subjects = match_columns(book.engine, inputs)
        self._plan = book.engine.plans(subjects).general
        self.goal = self._goal_named(goal)
        self.symbol = book.goals[self.goal.name]
        self.classes = categories_of(self.symbol.type)

    def _goal_named(self, name: str | None) -> GroundAtom:
        goals = {str(goal): goal for goal in self._plan.goals if categories_of(self.book.goals[goal.name].type)}
        if not goals:
            raise bad_option("the rulebase has no choice or yes/no goal, so it has no classes to score")
        if name is None and len(goals) > 1:
            raise bad_option("the rulebase has several goals", f"name one with --goal: {', '.join(list(goals)[:8])}")
        for text, goal in goals.items():
            if name is None or fold(text).replace(" ", "") == fold(name).replace(" ", ""):
                return goal
        raise bad_option(f"`{name}` is no choice or yes/no goal", suggestion(str(name), goals, "those are"))

    def assess(self, truth: NDArray[np.intp], perturbations: Sequence[Perturbation], seed: int) -> Assessment:
        """Rows with no label are left out."""
        labelled, generator = truth >= 0, np.random.default_rng(seed)
        predicted, settled, errors = self._predict(self.inputs, len(truth))
        faulty = np.not_equal(errors, np.array(None))
        usable = labelled & ~faulty
        sound = {key: self._numbers(goal, self.inputs[key][usable]) for goal, key in self._columns.items()}
        perturbed = {}
        types = {key: self.book.inputs[goal.name].type for goal, key in self._columns.items()}
        for perturbation in perturbations:
            if fixed := [key for key, type_ in types.items() if not (type_.values or type_.bounds)]:
                raise bad_option(f"`{fixed[0]}` is a {types[fixed[0]].kind}, which cannot be perturbed", input=fixed[0])
            changed = CaseColumns({x: perturbation.apply(sound[x], types[x].is_quantity, generator) for x in sound})
            changed.absent = {key: rows[usable] for key, rows in getattr(self.inputs, "absent", {}).items()}
            again = predicted.copy()
            again[usable] = self._predict(changed, int(usable.sum()))[0]
            perturbed[perturbation] = Confusion.of(truth[labelled], again[labelled], len(self.classes))
        return Assessment(
            str(self.goal),
            self.classes,
            Confusion.of(truth[labelled], predicted[labelled], len(self.classes)),
            int((labelled & ~settled & (predicted != UNDETERMINED)).sum()),
            {row: errors[row] for row in np.flatnonzero(faulty & labelled).tolist()},
            list(self._coverage(sound, truth[usable])),
            perturbed,
        )

    def _predict(self, inputs: Mapping[str, NDArray[Any]], rows: int) -> tuple[NDArray[np.intp], Any, Any]:
        results = self.book.run_table(inputs or {"": np.zeros(rows)}, ranges=self.symbol.type.is_condition)
        name = str(self.goal)
        if self.symbol.values:
            coded = encode(results[name])
            positions = [UNDETERMINED if value is None else self.classes.index(value) for value in coded.labels]
            return np.array(positions, np.intp)[coded.codes], results[f"{name}_settled"], results["error"]
        least = self.cutoff - TOLERANCE
        yes, no = results[name] >= least, results[f"{name}_high"] < least
        return np.select([yes, no], [1, 0], UNDETERMINED), no | (results[f"{name}_low"] >= least), results["error"]

    def _lanes(self, atom: GroundAtom, cells: NDArray[Any]) -> list[Floats]:
        """Sound cells as the plan's inputs."""
        if cells.dtype.kind == "f":
            return [cells]
        symbol, coded = self.book.inputs[atom.name], encode(cells)
        answers = np.array([symbol.type.spread(symbol.read(cell)) for cell in (*coded.labels, None)])
        return list(answers.T.take(coded.codes, axis=1))

    def _numbers(self, atom: GroundAtom, cells: NDArray[Any]) -> NDArray[Any]:
        return cells if self.book.inputs[atom.name].values else self._lanes(atom, cells)[0]

    def _coverage(self, inputs: Mapping[str, NDArray[Any]], truth: NDArray[np.intp]) -> Iterator[RuleScore]:
        """For each rule that the goal rests on, in the order of the file."""
        slots: dict[Clause, set[int]] = {}
        strongest: dict[Clause, tuple[float, int]] = {}
        for step in descend([self._plan.goals[self.goal]]):
            if isinstance(step, st.Firing):
                slots.setdefault(step.clause, set()).add(step.matched.value)
                if step.atom.subject == self.goal and (label := self._favoured(step)) is not None:
                    claim = step.conclusion.factor, label
                    strongest[step.clause] = max(claim, strongest.get(step.clause, claim), key=lambda pair: pair[0])
        clauses = [clause for clause in self.book.model.clauses if clause in slots and not clause.is_fact]
        wanted = sorted({slot for clause in clauses for slot in slots[clause]})
        lanes: list[Any] = [np.broadcast_to(default, len(truth)) for default in self._plan.blank]
        for atom, key in self._columns.items():
            if (offset := self._plan.offsets.get(atom)) is not None:
                given = self._lanes(atom, inputs[key])
                lanes[offset : offset + len(given)] = given
        fired, support = np.zeros(len(clauses), int), np.zeros((len(clauses), len(self.classes)))
        batch = _SLOTS_AT_ONCE // (len(wanted) + 1) + 1
        for start in range(0, len(truth) if wanted else 0, batch):
            part = truth[start : start + batch]
            ran = self._plan.vector(wanted).run([lane[start : start + batch] for lane in lanes], len(part))
            degrees = dict(zip(wanted, ran, strict=True))
            for index, clause in enumerate(clauses):
                degree = np.max([degrees[slot] for slot in slots[clause]], axis=0)
                fired[index] += np.count_nonzero(degree > 0)
                support[index] += np.bincount(part, degree, len(self.classes))
        for clause, rows, shares in zip(clauses, fired.tolist(), support.tolist(), strict=True):
            label = strongest[clause][1] if clause in strongest else None
            precision = shares[label] / sum(shares) if label is not None and rows else None
            yield RuleScore(clause.label, rows, sum(shares), None if label is None else self.classes[label], precision)

    def _favoured(self, firing: st.Firing) -> int | None:
        """The class that a conclusion speaks for. Against one of two classes is for the other."""
        label = 1 if firing.atom.value is None else self.classes.index(firing.atom.value)
        if not firing.conclusion.stance:
            return label
        return 1 - label if len(self.classes) == 2 else None
