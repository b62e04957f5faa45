"""The smallest changes of one answer, else two, that change a goal's leading conclusion.

Trial cases are run side by side as columns. Each change that is reported has then been run as a case of its own.
The larger the rulebase, the fewer trials are run, so that the time grows no faster than its size.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, product, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ...calculus.program.instructions import ZERO
from ...calculus.shapes import corners
from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...language.types.value_type import Answer
from ..explainer import Explainer
from ..figures import number
from ..lines import Explanation, Line
from .crossings import MOST_BRACKETS, Gap, crossings
from .variations import Trial, Variations

_SHOWN = 5
_GRID = 16
_MOST_LANDMARKS = 24
_MOST_PAIRED = 24
_MOST_TRIALS = 4000
_MOST_SOLVED = 100
_MOST_WATCHED = 64
"""Inputs are ranked by how far they move a choice's best values, of which this many are watched."""
_MOST_WORK = 400_000_000
"""The trials of one round, times the size of the program that runs them."""
_LEAST_TRIALS = 500
_ANYWHERE = sorted({0.0, *(sign * 3.0**power for sign in (-1, 1) for power in range(-6, 26))})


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


class _Search:
    def __init__(self, evaluation: Evaluation, step: st.AtomStep) -> None:
        self.evaluation, self.plan, self.step = evaluation, evaluation.plan, step
        self.symbols = symbols = self.plan.model.symbols
        self.symbol = symbols[step.atom.name]
        self.slots = [step.lanes[0], step.lanes[1], step.lanes[2]]
        if isinstance(step, st.Choice):
            best = sorted((value.lanes[0] for value in step.operands), key=lambda slot: -evaluation.values[slot])
            self.slots = [step.leader.position, *best[:_MOST_WATCHED]]
        elif isinstance(step, st.NumberGoal):
            self.slots = [step.lanes[0], *step.aggregate.levels]
        self.now = self._outcome(evaluation.values)
        self._variations, program = Variations(evaluation), self.plan.program
        size = sum(len(program.instructions[slot]) for slot in program.needed(self.slots))
        self._most_trials = max(_LEAST_TRIALS, _MOST_WORK // size)
        self.left_out = False
        """Whether some inputs, values or pairs were not tried."""
        self.thinned = False
        """Whether some limits of a number were not tried. That matters only if no change is found."""
        self._bounds: dict[GroundAtom, tuple[float, float]] = {}
        self.landmarks: dict[GroundAtom, set[float]] = defaultdict(set)
        self.answers: dict[GroundAtom, Answer] = {}
        self.exact: dict[GroundAtom, set[float]] = defaultdict(set)
        """The landmarks that are limits of comparisons."""
        self._gaps: dict[Gap, None] = {}
        for part in descend([step]):
            self._survey(part)
        numbers = [s for s in self.answers if symbols[s.name].type.is_quantity]
        if self._gaps and numbers:
            grids = {
                s: np.linspace(*limits, 2 * _GRID + 1).tolist() if (limits := symbols[s.name].range) else _ANYWHERE
                for s in numbers[:_MOST_SOLVED]
            }
            found = list(crossings(self._slots_after, list(self._gaps)[:_MOST_SOLVED], grids))
            self.thinned = max(len(numbers), len(self._gaps)) > _MOST_SOLVED or len(found) == MOST_BRACKETS
            for atom, limit in found:
                self._mark(atom, limit)

    def _slots_after(self, answers: Sequence[tuple[GroundAtom, float]], slots: Sequence[int]) -> Any:
        return self.run([(answer,) for answer in answers], slots)

    def _mark(self, atom: GroundAtom, limit: float) -> None:
        nudge = 1e-6 * max(1.0, abs(limit))
        self.landmarks[atom].update((limit - nudge, limit, limit + nudge))
        self.exact[atom].add(limit)

    def _survey(self, step: Step) -> None:
        """Note an input's answer, or the numbers at which a condition on one changes."""
        if isinstance(step, st.Input):
            subject, symbol = step.atom.subject, self.symbols[step.atom.name]
            default = symbol.default_answer if self.evaluation.defaults else None
            self.answers[subject] = self.evaluation.case.answers.get(subject, default)
        elif isinstance(step, st.Membership):
            shape = step.shape
            self.landmarks[step.atom.subject].update(corners(shape))
            if not isinstance(step.operands[0], st.Input):
                self._gaps |= {Gap(step.operands[0].lanes[0], ZERO, corner): None for corner in corners(shape)}
        elif isinstance(step, st.Comparison):
            for side, other in step.operands, step.operands[::-1]:
                if isinstance(side, st.About) and math.isfinite(bound := self.evaluation.values[other.lanes[0]]):
                    self._mark(side.atom, bound)
            if any(not isinstance(side, st.Input | st.Constant) for side in step.operands):
                self._gaps[Gap(step.operands[0].lanes[0], step.operands[1].lanes[0])] = None

    def _outcomes(self, rows: Any) -> Any:
        """A code for the leading conclusion of each case: a value's or term's index, a sign, or −2 for none."""
        if isinstance(self.step, st.Choice):
            return np.where(rows[0] < 0, -2, rows[0])
        if isinstance(self.step, st.NumberGoal):
            return np.where(np.isnan(rows[0]) | ~rows[1:].any(axis=0), -2, rows[1:].argmax(axis=0))
        sign = np.sign(rows[0])
        return np.where((sign == 0) & (rows[2] > rows[1]), -2, sign)

    def _outcome(self, values: Sequence[float]) -> int:
        return int(self._outcomes(np.array([[values[slot]] for slot in self.slots]))[0])

    def name(self, code: int, values: Sequence[float]) -> str:
        if code == -2:
            return "without a value" if self.step.is_closed(values) else "undetermined"
        if isinstance(self.step, st.Belief):
            return {1: "supported", 0: "not supported", -1: "opposed"}[code]
        return (
            self.symbol.values[code] if isinstance(self.step, st.Choice) else f"mostly {list(self.symbol.terms)[code]}"
        )

    def run(self, trials: Sequence[Trial], slots: Sequence[int] = ()) -> Any:
        """Some slots, or else those that decide the outcome, with a column for each trial."""
        return self._variations.run(trials, slots or self.slots)

    def _affordable(self, groups: Sequence[Iterable[Trial]]) -> list[Trial]:
        """The first trial of each group, then the second of each, until the work of a round is used up."""
        in_turn = filter(None, chain.from_iterable(zip_longest(*groups)))
        trials = list(islice(in_turn, self._most_trials + 1))
        self.left_out |= len(trials) > self._most_trials
        return trials[: self._most_trials]

    def outcomes(self, trials: Sequence[Trial]) -> list[int]:
        return [int(code) for code in self._outcomes(self.run(trials))] if trials else []

    def bounds(self, atom: GroundAtom) -> tuple[float, float]:
        symbol, answer = self.symbols[atom.name], self.answers[atom]
        if symbol.type.is_condition or symbol.range:
            return symbol.range or (0.0, 1.0)
        if atom not in self._bounds:
            known = [*self.landmarks[atom], answer if isinstance(answer, float) else 0.0]
            margin = min(max(max(known) - min(known), *map(abs, known), 1.0), 1e300)
            self._bounds[atom] = min(known) - margin, max(known) + margin
        return self._bounds[atom]

    def candidates(self, atom: GroundAtom, grid: int, landmarks: int) -> list[Answer]:
        """Other answers to try, nearest first."""
        symbol, answer = self.symbols[atom.name], self.answers[atom]
        others: list[Answer] = [((value, 1.0),) for value in symbol.values]
        if symbol.type.is_condition and answer in (0.0, 1.0, None):
            others = [0.0, 1.0]
        elif not symbol.values:
            low, high = self.bounds(atom)
            marks = sorted((x for x in self.landmarks[atom] if low <= x <= high), key=lambda x: self.size(((atom, x),)))
            self.thinned |= len(marks) > landmarks
            others = [*sorted({*np.linspace(low, high, grid + 1).tolist(), *marks[:landmarks]})]
        return sorted(
            (other for other in others if other != answer),
            key=lambda other: (self.size(((atom, other),)), len(repr(other))),
        )

    def size(self, trial: Trial) -> float:
        """A number's change counts by its part of the range. Any other counts 1, and supplying an unknown 2."""
        total = 0.0
        for atom, new in trial:
            if isinstance(old := self.answers[atom], float) and isinstance(new, float):
                low, high = self.bounds(atom)
                total += abs(new - old) / (high - low)
            else:
                total += 2.0 if old is None else 1.0
        return total

    def _is_gradual(self, atom: GroundAtom) -> bool:
        old = self.answers[atom]
        return isinstance(old, float) and (self.symbols[atom.name].type.is_quantity or 0 < old < 1)

    def narrowed(self, trials: list[Trial], place: int) -> list[Trial]:
        """Move one answer of each trial back towards the present one, as far as the outcome still changes."""
        moving = [index for index, trial in enumerate(trials) if self._is_gradual(trial[place][0])]
        ends: dict[int, tuple[Any, Any]] = {i: (self.answers[trials[i][place][0]], trials[i][place][1]) for i in moving}
        for _ in range(4):
            points = {i: np.linspace(*ends[i], 201).tolist() for i in moving}
            codes = iter(self.outcomes([_with(trials[i], place, x) for i in moving for x in points[i]]))
            for i in moving:
                changed = [next(codes) != self.now for _ in points[i]]
                first = max(1, changed.index(True)) if any(changed) else 200
                ends[i] = points[i][first - 1], points[i][first]
        options = {i: self._simplest(trials[i][place][0], *ends[i]) for i in moving}
        codes = iter(self.outcomes([_with(trials[i], place, x) for i in moving for x in options[i]]))
        chosen = {i: [x for x in options[i] if next(codes) != self.now] for i in moving}
        return [_with(trial, place, chosen[i][0]) if chosen.get(i) else trial for i, trial in enumerate(trials)]

    def _simplest(self, atom: GroundAtom, unchanged: float, changed: float) -> list[float]:
        """What to offer at a boundary: a limit that lies on it, else round numbers just past it, the roundest first."""
        (low, high), old = self.bounds(atom), self.answers[atom]
        assert isinstance(old, float)
        found = [x for x in self.exact[atom] if abs(x - changed) <= 1e-7 * (high - low) and low <= x <= high]
        magnitude = min(high - low, max(abs(changed), 1e-3 * (high - low)))
        magnitude = min(magnitude, max(10 * abs(changed - old), magnitude / 100))
        for digits in range(coarsest := 2 - math.floor(math.log10(magnitude)), coarsest + 5):
            step = 10.0**-digits
            first = (math.ceil if changed > unchanged else math.floor)(round(unchanged / step, 4))
            near = (round(count * step, digits) for count in (first, first + (1 if changed > unchanged else -1)))
            found += [x for x in near if low <= x <= high]
        return [*found, changed]

    def singles(self, atoms: Sequence[GroundAtom]) -> tuple[list[Trial], list[GroundAtom]]:
        """The nearest change of each answer that flips the goal; and the inputs, those that move it most first."""
        allowance = max(2, _MOST_TRIALS // (2 * max(1, len(atoms))))
        grid, landmarks = min(_GRID, allowance), min(_MOST_LANDMARKS, allowance)
        groups: list[list[Trial]] = [[((s, x),) for x in self.candidates(s, grid, landmarks)] for s in atoms]
        trials = self._affordable(groups)
        rows = self.run([(), *trials])
        moved = np.nan_to_num(np.abs(rows[1:] - rows[1:, :1])).max(axis=0)
        effect: dict[GroundAtom, float] = dict.fromkeys(atoms, 0.0)
        nearest: dict[tuple[GroundAtom, int | None], Trial] = {}
        for trial, code, change in zip(trials, self._outcomes(rows)[1:], moved[1:], strict=True):
            effect[trial[0][0]] = max(effect[trial[0][0]], change)
            if code != self.now:
                nearest.setdefault((trial[0][0], code if self.answers[trial[0][0]] is None else None), trial)
        places = {atom: place for place, atom in enumerate(atoms)}
        smallest = sorted(nearest.values(), key=lambda trial: (self.size(trial), places[trial[0][0]]))
        found = self.narrowed(smallest[: 2 * _SHOWN], 0)
        return found, sorted(atoms, key=lambda atom: -effect[atom])

    def pairs(self, atoms: Sequence[GroundAtom]) -> list[Trial]:
        """The nearest changes of two answers, among the inputs that come first."""
        self.left_out |= len(atoms) > _MOST_PAIRED
        twos = list(combinations(atoms := atoms[:_MOST_PAIRED], 2))
        each = max(2, math.isqrt(_MOST_TRIALS // max(1, len(twos))))
        changes = {s: [(s, x) for x in self.candidates(s, max(1, each // 3), each - each // 3 - 1)] for s in atoms}
        trials = self._affordable([product(changes[a], changes[b]) for a, b in twos])
        flipping = [trial for trial, code in zip(trials, self.outcomes(trials), strict=True) if code != self.now]
        nearest: dict[tuple[GroundAtom, GroundAtom], Trial] = {}
        for trial in sorted(flipping, key=self.size):
            nearest.setdefault((trial[0][0], trial[1][0]), trial)
        return self.narrowed(self.narrowed(list(nearest.values())[:_SHOWN], 0), 1)

    def confirmed(self, trials: Sequence[Trial]) -> Iterator[Flip]:
        case, shown = self.evaluation.case, sorted(trials, key=self.size)[:_SHOWN]
        limits = self._limits(shown)
        for trial in shown:
            inputs = self.plan.inputs({**case.answers, **dict(trial)}, self.evaluation.defaults)
            values = self.plan.interpret(inputs)
            if (code := self._outcome(values)) != self.now:
                answers = {str(atom): self.symbols[atom.name].type.as_default(new) for atom, new in trial}
                phrases = []
                for place, (atom, new) in enumerate(trial):
                    new_text, old_text = (self.symbols[atom.name].type.text(a) for a in (new, self.answers[atom]))
                    phrases.append(f"{atom} {limits.get((trial, place), f'= {new_text}')} (now {old_text})")
                outcome, verb = self.name(code, values), "leave" if code == -2 else "make"
                yield Flip(answers, outcome, f"{' and '.join(phrases)} would {verb} it {outcome}")

    def _limits(self, trials: Sequence[Trial]) -> dict[tuple[Trial, int], str]:
        """Words such as "above 2.9", for each number that changes the outcome just past a round figure."""
        edges, probes = {}, []
        for trial, place in ((each, index) for each in trials for index in range(len(each))):
            (atom, new), old = trial[place], self.answers[trial[place][0]]
            if isinstance(new, float) and isinstance(old, float) and self.symbols[atom.name].type.is_quantity:
                end = self.bounds(atom)[new > old]
                passed = (x for x in self.landmarks[atom] if min(old, new) <= x <= max(old, new) and x != new)
                edge = min(passed, key=lambda x: (abs(x - new) > 2e-3 * abs(end - old), len(repr(x))), default=new)
                start = edge + math.copysign(1e-9 * max(1.0, abs(edge)), new - old)
                edges[trial, place] = edge, "above" if new > old else "below"
                probes += [_with(trial, place, x) for x in (edge, *np.linspace(start, end, _GRID).tolist(), new)]
        codes, limits = iter(self.outcomes(probes)), {}
        for (trial, place), (edge, side) in edges.items():
            at_edge, *beyond = islice(codes, _GRID + 2)
            if at_edge == self.now and beyond[0] == beyond[-1]:
                declared = self.symbols[trial[place][0].name].type
                figure = number(edge, declared.unit, 12) if declared.bounds else declared.text(edge)
                limits[trial, place] = f"{'just ' if len(set(beyond)) > 1 else ''}{side} {figure}"
        return limits


def _with(trial: Trial, place: int, answer: Answer) -> Trial:
    return (*trial[:place], (trial[place][0], answer), *trial[place + 1 :])


def can_flip(step: Step) -> bool:
    return isinstance(step, st.Choice | st.Belief) or (isinstance(step, st.NumberGoal) and bool(step.aggregate.levels))


def flip(evaluation: Evaluation, goal: str | None) -> Flips:
    """The leading conclusion is a choice's value, a yes/no's sign, or the term that a number's rules favour most."""
    if goal is None:
        goal = next((str(name) for name, step in evaluation.plan.goals.items() if can_flip(step)), None)
        if goal is None:
            raise InputError(
                "no goal has a leading conclusion to flip", "`what if` shows how a number moves", code="wrong-type"
            )
    atom = evaluation.atom(goal).subject
    holder, step = evaluation.locate(str(atom))
    if not can_flip(step):
        raise InputError(
            f"`{atom}` has no leading conclusion to flip", "`what if` shows how it moves", code="wrong-type"
        )
    search = _Search(holder, step)
    answered = [name for name, answer in search.answers.items() if answer is not None]
    trials, ranked = search.singles(answered)
    trials = trials or search.pairs(ranked)
    unknown = [name for name, answer in search.answers.items() if answer is None]
    if unknown and set(search.outcomes(trials)) <= {-2}:
        more, others = search.singles(unknown)
        more = more or search.pairs([*ranked[: _MOST_PAIRED // 2], *others, *ranked[_MOST_PAIRED // 2 :]])
        trials += [trial for trial, code in zip(more, search.outcomes(more), strict=True) if code != -2 or not trials]
    flips = tuple(search.confirmed(trials))
    lines = [Line("", reason=found.text) for found in flips]
    now = (
        Explainer(holder).verdict(step)
        if isinstance(step, st.Belief) and search.now == 0
        else search.name(search.now, holder.values)
    )
    if cut_short := search.left_out or (search.thinned and not flips):
        missed = "there may be smaller changes" if flips else "it found no change, but there may be one"
        lines.append(Line("", reason=f"the search was cut short, with too many answers to try: {missed}"))
    none = Line("", reason="the search found no change of one or two answers that would alter that")
    heading = Line(str(atom), reason=f" is {now}", children=lines or [none])
    return Flips([heading], str(atom), flips, cut_short)
