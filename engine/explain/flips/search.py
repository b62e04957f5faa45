"""The smallest changes of one answer, else two, that change a goal's leading conclusion.

Trial cases are run side by side as columns. Each change that is reported has then been run as a case of its own.
The larger the rulebase, the fewer trials are run, so that the time grows no faster than its size.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, product, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.evaluation import Evaluation
from ...language.types.value_type import Answer
from ..lines import Explanation, Line
from ..reasons.wording import title
from .limits import Probe, Stretch, stretches
from .newcomers import Newcomers
from .outcomes import NOTHING, TIE, Outcome, outcome_of
from .survey import Survey
from .variations import Trial, Variations

_SHOWN = 5
_GRID = 16
_MOST_LANDMARKS = 12
_MOST_PAIRED = 24
_MOST_TRIALS = 4000
_MOST_WORK = 400_000_000
"""The trials of one round, times the size of the program that runs them."""
_LEAST_TRIALS = 500


class Flip(NamedTuple):
    answers: dict[str, Any]
    """The changed answers, as `run` takes them."""
    outcome: str
    text: str


@dataclass(repr=False)
class Flips(Explanation):
    goal: str
    flips: tuple[Flip, ...]
    cut_short: bool = False
    """Whether the rulebase was too large for every input, limit or pair to be tried."""


class _Change(NamedTuple):
    trial: Trial
    stretches: dict[int, Stretch]
    """For the ordered answers of the trial, by their place in it."""


class _Search:
    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.evaluation, self.plan = outcome, outcome.evaluation, outcome.evaluation.plan
        self.symbols, self.now = self.plan.model.symbols, outcome.code(self.evaluation.values)
        self._variations, program = Variations(self.evaluation), self.plan.program
        size = sum(len(program.instructions[slot]) for slot in program.needed(outcome.slots))
        self._most_trials = max(_LEAST_TRIALS, _MOST_WORK // size)
        survey = Survey(self.evaluation, outcome.roots, self._variations.run)
        self.answers, self.scales = survey.answers, survey.scales
        self.left_out = False
        """Whether some inputs, values or pairs were not tried."""
        self.thinned = survey.thinned
        """Whether some limits of a number were not tried. That matters only if no change is found."""

    def is_change(self, code: float) -> bool:
        return code not in (self.now, TIE)

    def codes(self, trials: Sequence[Trial]) -> list[float]:
        return self.outcome.codes(self._variations.run(trials, self.outcome.slots)).tolist() if trials else []

    def _affordable(self, groups: Sequence[Iterable[Trial]]) -> list[Trial]:
        """The first trial of each group, then the second of each, until the work of a round is used up."""
        in_turn = filter(None, chain.from_iterable(zip_longest(*groups)))
        trials = list(islice(in_turn, self._most_trials + 1))
        self.left_out |= len(trials) > self._most_trials
        return trials[: self._most_trials]

    def candidates(self, atom: GroundAtom, grid: int, landmarks: int) -> list[Answer]:
        """Other answers to try, nearest first."""
        others: Sequence[Answer] = [((value, 1.0),) for value in self.symbols[atom.name].values] or [0.0, 1.0]
        if scale := self.scales.get(atom):
            self.thinned |= len(scale.landmarks) > landmarks
            others = scale.points(grid, landmarks)
        return sorted((x for x in others if x != self.answers[atom]), key=lambda x: self.size(((atom, x),)))

    def size(self, trial: Trial) -> float:
        """A number's change counts by its part of the range; a list's new name 1.5, and any other change 1.

        Supplying an unknown counts 2, unless there is no conclusion yet: then it comes before any change.
        """
        total = 0.0
        for atom, new in trial:
            if isinstance(old := self.answers[atom], float) and isinstance(new, float) and atom in self.scales:
                total += abs(new - old) / self.scales[atom].width
            elif old == 0 and self.symbols[atom.name].can_be_listed:
                total += 1.5
            else:
                total += 1.0 if old is not None else 0.0 if self.now == NOTHING else 2.0
        return total

    def _kind(self, atom: GroundAtom, new: Answer, code: float) -> object:
        """One change of each kind is kept: each way for a number, and each outcome for an unknown."""
        if (old := self.answers[atom]) is None:
            return code
        return new > old if isinstance(old, float) and isinstance(new, float) else None

    def singles(self, atoms: Sequence[GroundAtom]) -> tuple[list[Trial], list[GroundAtom]]:
        """The nearest changes of each answer that flip the goal; and the inputs, those that move it most first."""
        allowance = max(2, _MOST_TRIALS // (2 * max(1, len(atoms))))
        grid, landmarks = min(_GRID, allowance), min(_MOST_LANDMARKS, max(1, allowance // 3))
        groups: list[list[Trial]] = [[((s, x),) for x in self.candidates(s, grid, landmarks)] for s in atoms]
        trials = self._affordable(groups)
        rows = self._variations.run([(), *trials], self.outcome.slots)
        moved = np.nan_to_num(np.abs(rows[1:] - rows[1:, :1])).max(axis=0, initial=0.0)
        effect: dict[GroundAtom, float] = dict.fromkeys(atoms, 0.0)
        nearest: dict[tuple[GroundAtom, object], Trial] = {}
        for trial, code, change in zip(trials, self.outcome.codes(rows)[1:], moved[1:], strict=True):
            ((atom, new),) = trial
            effect[atom] = max(effect[atom], change)
            if self.is_change(code):
                nearest.setdefault((atom, self._kind(atom, new, code)), trial)
        places = {atom: place for place, atom in enumerate(atoms)}
        smallest = sorted(nearest.values(), key=lambda trial: (self.size(trial), places[trial[0][0]]))
        return smallest[: 2 * _SHOWN], sorted(atoms, key=lambda atom: -effect[atom])

    def pairs(self, atoms: Sequence[GroundAtom]) -> list[Trial]:
        """The nearest changes of two answers, among the inputs that come first."""
        self.left_out |= len(atoms) > _MOST_PAIRED
        twos = list(combinations(atoms := atoms[:_MOST_PAIRED], 2))
        each = max(2, math.isqrt(_MOST_TRIALS // max(1, len(twos))))
        changes = {s: [(s, x) for x in self.candidates(s, max(1, each // 3), max(1, each // 4))] for s in atoms}
        trials = self._affordable([product(changes[a], changes[b]) for a, b in twos])
        flipping = [trial for trial, code in zip(trials, self.codes(trials), strict=True) if self.is_change(code)]
        nearest: dict[tuple[GroundAtom, GroundAtom], Trial] = {}
        for trial in sorted(flipping, key=self.size):
            nearest.setdefault((trial[0][0], trial[1][0]), trial)
        return list(nearest.values())[:_SHOWN]

    def with_limits(self, trials: Sequence[Trial]) -> list[_Change]:
        """Each ordered answer in turn is moved back towards the present one, as far as the outcome still changes."""
        changes = [_Change(trial, {}) for trial in trials]
        for place in 0, 1:
            changes = self._widened(changes, place)
        return [change if self._holds_throughout(change) else change._replace(stretches={}) for change in changes]

    def _widened(self, changes: list[_Change], place: int) -> list[_Change]:
        moving, probes = [], []
        for index, (trial, known) in enumerate(changes):
            if place < len(trial) and trial[place][0] in self.scales and isinstance(answer := trial[place][1], float):
                moving.append(index)
                probes.append(Probe(self.scales[trial[place][0]], answer, known[0].code if known else None))

        def run(rows: Sequence[tuple[int, Sequence[float]]]) -> list[list[float]]:
            codes = iter(self.codes([_with(changes[moving[i]].trial, place, x) for i, row in rows for x in row]))
            return [list(islice(codes, len(row))) for _, row in rows]

        found = dict(zip(moving, stretches(probes, run, self.is_change), strict=True))
        return [
            _Change(_with(trial, place, found[i].answer), known | {place: found[i]}) if i in found else changes[i]
            for i, (trial, known) in enumerate(changes)
        ]

    def _holds_throughout(self, change: _Change) -> bool:
        """Each limit of a pair was found with the other answer held, so try them together, at their corners."""
        if len(change.stretches) < 2:
            return True
        sides = [
            [
                (atom, end.innermost if end else bound)
                for end, bound in zip(own[1:3], self.scales[atom].bounds, strict=True)
            ]
            for (atom, _), own in zip(change.trial, change.stretches.values(), strict=True)
        ]
        return len(set(self.codes([change.trial, *product(*sides)]))) == 1

    def confirmed(self, changes: Sequence[_Change]) -> Iterator[Flip]:
        for trial, limits in sorted(changes, key=lambda change: self.size(change.trial))[:_SHOWN]:
            inputs = self.plan.inputs({**self.evaluation.case.answers, **dict(trial)}, self.evaluation.defaults)
            values = self.plan.interpret(inputs)
            if self.is_change(code := self.outcome.code(values)):
                answers = {str(atom): self.symbols[atom.name].type.as_default(new) for atom, new in trial}
                phrases = [self._phrase(atom, new, limits.get(place)) for place, (atom, new) in enumerate(trial)]
                name, verb = self.outcome.name(values), "leave" if code == NOTHING else "make"
                yield Flip(answers, name, f"{' and '.join(phrases)} would {verb} it {name}")

    def _phrase(self, atom: GroundAtom, new: Answer, stretch: Stretch | None) -> str:
        declared = self.symbols[atom.name].type
        change = stretch.text(self.scales[atom]) if stretch else f"= {declared.text(new)}"
        present = declared.conversion(self.answers[atom]) or declared.text(self.answers[atom])
        return f"{title(self.plan.model, atom)} {change} (now {present})"


def _with(trial: Trial, place: int, answer: Answer) -> Trial:
    return (*trial[:place], (trial[place][0], answer), *trial[place + 1 :])


def flippable(evaluation: Evaluation) -> list[str]:
    """The goals that have a leading conclusion. Those that are formulas come last, since others rest on them."""
    goals = [goal for goal, step in evaluation.plan.goals.items() if outcome_of(evaluation, step)]
    return [str(goal) for goal in sorted(goals, key=lambda goal: evaluation.plan.model.symbols[goal.name].has_formula)]


def flip(evaluation: Evaluation, goal: str | None, newcomers: Newcomers | None = None) -> Flips:
    if goal is None and (goal := next(iter(flippable(evaluation)), None)) is None:
        advice = "`what if` shows how a number moves"
        raise InputError("no goal has a leading conclusion to flip", advice, code="wrong-type")
    atom = evaluation.atom(goal).subject
    newcomers = newcomers or Newcomers(evaluation)
    if (outcome := outcome_of(*newcomers.holding_those_for(atom).locate(str(atom)))) is None:
        advice = "`what if` shows how it moves"
        raise InputError(f"`{atom}` has no leading conclusion to flip", advice, code="wrong-type")
    search = _Search(outcome)
    trials, ranked = search.singles([name for name, answer in search.answers.items() if answer is not None])
    trials = trials or search.pairs(ranked)
    unknown = [name for name, answer in search.answers.items() if answer is None]
    if unknown:
        more, others = search.singles(unknown)
        if not more and set(search.codes(trials)) <= {NOTHING}:
            more = search.pairs([*ranked[: _MOST_PAIRED // 2], *others, *ranked[_MOST_PAIRED // 2 :]])
        trials += [trial for trial, code in zip(more, search.codes(more), strict=True) if code != NOTHING or not trials]
    flips = tuple(search.confirmed(search.with_limits(trials)))
    lines = [Line("", reason=found.text) for found in flips]
    if cut_short := search.left_out or (bool(search.thinned or newcomers.absent) and not flips):
        missed = "there may be smaller changes" if flips else "it found no change, but there may be one"
        lines.append(Line("", reason=f"the search was cut short, with too many answers to try: {missed}"))
    none = Line("", reason="the search found no change of one or two answers that would alter that")
    heading = Line(title(evaluation.plan.model, atom), reason=f" is {outcome.present()}", children=lines or [none])
    return Flips([heading], str(atom), flips, cut_short)
