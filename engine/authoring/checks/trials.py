"""Running made-up cases, to turn a lead into an example. A trial runs only the part of the plan that it needs."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise, product
from typing import TypeAlias

from ...calculus.program.instructions import INPUTS, Slot
from ...inference.atoms import GroundAtom
from ...inference.cases.subjects import Subjects
from ...inference.grounding.instances import Grounding, Instance
from ...inference.planning.planner import Planner
from ...inference.planning.steps import Context
from ...language.checking.clauses import variables_in
from ...language.model import Domain
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_given
from ...language.types.date import read_date
from ...language.types.value_type import Answer, ValueType
from ...rulebase import Rulebase
from .. import spans as sp
from ..testing.claims import growing_domains, new_names
from ..testing.recording import givens
from .boxes import Box, Budget
from .regions import Regions

Sample: TypeAlias = dict[GroundAtom, float]
"""Where each input lies on its axis. NaN is unknown."""
Aim: TypeAlias = Callable[[Sequence[float]], bool]

_MOST_LISTED = 20_000
_RESTARTS = 12
_SAMPLES = 300
_HALVINGS = 60
_DAY = 86400
_YEARS = read_date("1900-01-01"), read_date("2100-01-01")


def _step_of(type_: ValueType) -> int:
    """What the answers that are tried are multiples of, or 0."""
    return _DAY if type_.is_date else int(type_.is_whole)


def _on_step(type_: ValueType, number: float) -> float:
    """The nearest whole number within a range, or the nearest day."""
    if not (step := _step_of(type_)) or not math.isfinite(number):
        return number
    ((low, high),) = sp.whole((type_.range,) if type_.range else sp.EVERYTHING) or sp.EVERYTHING
    return min(max(round(number / step, 0) * step + 0.0, low), high)


class Slice:
    """The instructions that some slots depend on."""

    def __init__(self, trials: "Trials", outputs: Sequence[Slot], budget: Budget) -> None:
        part, self._outputs = trials.planner.program.extract(outputs, {})
        size = len(part.needed(self._outputs))
        budget.spend(10 * size)
        self._reads = {rest[0]: trials.read_at(rest[0]) for op, *rest in part.instructions if op in INPUTS}
        self.inputs = sorted({atom for atom, _ in self._reads.values()}, key=trials.planner.offsets.__getitem__)
        self._types = {atom: x for atom in self.inputs if _step_of(x := trials.model.symbols[atom.name].type)}
        self.cost = 20 + size + 4 * len(self.inputs)
        self._interpret, self.budget = part.interpreter(), budget

    def run(self, sample: Sample) -> list[float]:
        self.budget.spend(self.cost)
        numbers = {}
        for offset, (atom, option) in self._reads.items():
            number = _on_step(self._types[atom], sample[atom]) if atom in self._types else sample[atom]
            numbers[offset] = number if option is None or number != number else float(int(number) == option)
        values = self._interpret(numbers)
        return [values[slot] for slot in self._outputs]


def case_text(given: Sequence[s.Given]) -> str:
    return f"when {', '.join(map(format_given, given))}" if given else "in every case"


def _stand_ins(book: Rulebase) -> Subjects:
    """Where a case may bring constants, as many as one goal or input can tell apart."""
    model, wanted = book.model, dict[Domain, int]()
    growing = growing_domains(model)
    for symbol in (*book.inputs.values(), *book.goals.values()):
        domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
        for domain in domains:
            if domain in wanted or (symbol.role == "input" and domain in growing):
                wanted[domain] = max(wanted.get(domain, 0), min(3, domains.count(domain)))
    return tuple((domain, name) for domain, count in wanted.items() for name in islice(new_names(model, domain), count))


class Trials:
    """`roots` must hold every atom that will be tried before the first one is."""

    def __init__(self, book: Rulebase, regions: Regions) -> None:
        self.book, self.regions, self.model = book, regions, book.model
        self.roots: list[GroundAtom] = []
        self.stand_ins = _stand_ins(book)
        self._random = random.Random(0)
        self._usual: Sample = {}
        self._layout: list[tuple[GroundAtom, int | None]] = []

    @cached_property
    def grounding(self) -> Grounding:
        return self.book.engine.plans(self.stand_ins).grounding

    @cached_property
    def planner(self) -> Planner:
        planner = Planner(self.grounding, known=not self.regions.survey.asks_unknown)
        planner.plan(self.roots)
        return planner

    def read_at(self, offset: int) -> tuple[GroundAtom, int | None]:
        """The input behind one of the program's, and which of its values that is, unless it is read as a number."""
        if offset >= len(self._layout):
            self._layout.clear()
            for atom in self.planner.offsets:
                symbol = self.model.symbols[atom.name]
                whole = self.regions.is_continuous(symbol)
                options: Sequence[int | None] = [None] if whole else range(len(symbol.values)) or [1]
                self._layout.extend((atom, option) for option in options)
        return self._layout[offset]

    def home(self, instance: Instance) -> object:
        """What two rules share if at most one of them is meant to fire: a decision list, for the same subjects."""
        place = self.model.places.get(instance.clause)
        return (place[0], self.grounding.subjects(place[0], instance.binding)) if place else instance

    @cached_property
    def stands_for_all(self) -> bool:
        """Whether what holds of the stand-in constants holds however many a case brings."""
        domains = {domain for domain, _ in self.stand_ins}
        ranged = (position for formula in self.model.formulas.values() for position in formula.variables.values())
        if any(domain.dates for domain in domains) or any(self.model.domains[x] in domains for x in ranged):
            return False
        return all(
            name in variables_in(conclusion.subject)
            for clause in self.model.clauses
            for name, position in clause.variables.items()
            if self.model.domains[position] in domains
            for conclusion in clause.conclusions
        )

    def _spans(self, atom: GroundAtom, box: Box) -> sp.Spans:
        return box.get(atom) or self.regions.input_domain(self.model.symbols[atom.name])

    def _likely(self, atom: GroundAtom, spans: sp.Spans) -> float:
        """A round answer. Past a limit, one near that limit is more like a real case than one near the range's end."""
        symbol, (low, high) = self.model.symbols[atom.name], spans[0]
        if symbol.type.is_date:
            low, high = (sp.meet(((low, high),), (_YEARS,)) or spans)[0]
            return sp.roundest(((low / _DAY, high / _DAY),)) * _DAY
        start, end = symbol.range or sp.EVERYTHING[0]
        if symbol.type.is_quantity and low == start and high != end and sp.tidy(high):
            low = max(low, high - abs(high) / 4)
        elif symbol.type.is_quantity and high == end and low != start and sp.tidy(low):
            high = min(high, low + abs(low) / 4)
        return sp.roundest(((low, high),))

    def _choices(self, atom: GroundAtom, box: Box) -> list[float]:
        """An answer from each stretch in which nothing that is written about an input changes, and each end."""
        symbol, spans = self.model.symbols[atom.name], self._spans(atom, box)
        if not self.regions.is_continuous(symbol):
            return [float(index) for index in range(len(symbol.values) or 2) if sp.has(spans, index)]
        marks = {0.0, *self.regions.survey.marks.get(symbol.name, ()), *(symbol.range or (1.0,))}
        ends = sorted(marks | {sp.tidy(end) for span in spans for end in span if math.isfinite(end)})
        between = (sp.meet(spans, ((sp.after(a), sp.before(b)),)) for a, b in pairwise([-math.inf, *ends, math.inf]))
        inner = [self._likely(atom, part) for part in between if part and not sp.is_narrow(part[0])]
        return [*inner, *(end for end in ends if sp.has(spans, end))] or [sp.roundest(spans)]

    def _pick(self, atom: GroundAtom, box: Box, choices: Sequence[float]) -> float:
        if self._is_stepped(atom) or self._random.random() < 0.4:
            return self._random.choice(choices)
        spans = self._spans(atom, box)
        low, high = self._random.choice(spans)
        if self.model.symbols[atom.name].type.is_date:
            years = sp.meet(((low, high),), (_YEARS,))
            return self._random.uniform(*years[0]) if years else choices[0]
        reach = max(1.0, *map(abs, choices)) * 10 ** self._random.uniform(0, 3)
        number = float(f"{self._random.uniform(max(low, -reach), min(high, reach)):.3g}")
        return number if sp.has(spans, number) else choices[0]

    def _is_stepped(self, atom: GroundAtom) -> bool:
        """Whether its `_choices` are all the answers that can make a difference."""
        symbol = self.model.symbols[atom.name]
        return not self.regions.is_continuous(symbol) or not (
            symbol.type.is_date or atom.name in self.regions.survey.smooth
        )

    def _start(self, part: Slice, box: Box) -> Sample:
        for atom in (x for x in part.inputs if x not in self._usual):
            has_marks = self.regions.survey.marks.get(atom.name)
            if (symbol := self.model.symbols[atom.name]).type.is_date:
                self._usual[atom] = read_date("2026-01-01" if symbol.reads_clock else "1970-01-01")
                continue
            self._usual[atom] = self._choices(atom, {})[0] if has_marks else self.regions.usual(atom)
        sample = {x: self._likely(x, box[x]) if x in box else self._usual[x] for x in part.inputs}
        unknown = (self.regions.unknowns[axis] for axis in box if axis in self.regions.unknowns and box[axis][0][0])
        return sample | dict.fromkeys(unknown, math.nan)

    def within(self, part: Slice, aim: Aim, box: Box) -> Sample | None:
        """A case that meets an aim, looked for in one box."""
        sample = self._start(part, box)
        if aim(part.run(sample)):
            return self._as_case(sample)
        formulas = [(self._formula(axis, part.budget), box[axis]) for axis in box if axis in self.regions.formulas]
        choices = {x: self._choices(x, box) for x, number in sample.items() if number == number}
        for attempt in range(_RESTARTS):
            if attempt:
                sample |= {atom: self._pick(atom, box, own) for atom, own in choices.items()}
            for formula, spans in formulas:
                sample = self._start(formula, box) | sample
                self._steer(formula, spans, sample, choices)
            if aim(part.run(sample)):
                return self._as_case(self._rounded(part, aim, sample))
        return None

    def anywhere(self, part: Slice, aim: Aim) -> tuple[Sample | None, bool]:
        """A case with no unknown input that meets an aim, or else whether every kind of case was tried."""
        choices = {atom: self._choices(atom, {}) for atom in part.inputs}
        count = math.prod(map(len, choices.values()))
        listed = count <= min(_MOST_LISTED, part.budget.left // part.cost)
        samples = (dict(zip(choices, row, strict=True)) for row in (product(*choices.values()) if listed else ()))
        found = next((sample for sample in samples if aim(part.run(sample))), None)
        if found is None and listed and all(map(self._is_stepped, choices)):
            return None, self.stands_for_all
        if found is None:
            samples = ({x: self._pick(x, {}, own) for x, own in choices.items()} for _ in range(_SAMPLES))
            found = next((sample for sample in samples if aim(part.run(sample))), None)
        return found and self._as_case(found), False

    def _as_case(self, sample: Sample) -> Sample | None:
        """None unless each number is an answer. A type with no `bounds`, such as a date, may skip some numbers."""
        for atom, number in sample.items():
            type_, answer = self.model.symbols[atom.name].type, self._answer(atom, number)
            try:
                if type_.bounds is None and not type_.values and type_.read(type_.text(answer)) != answer:
                    return None
            except (ValueError, OverflowError):
                return None
        return sample

    def _formula(self, axis: GroundAtom | str, budget: Budget) -> Slice:
        node, binding = self.regions.formulas[axis]
        return Slice(self, [self.planner.formula(node, Context(self.model.sources[-1], binding)).lanes[0]], budget)

    def _steer(
        self, formula: Slice, spans: sp.Spans, sample: Sample, choices: Mapping[GroundAtom, list[float]]
    ) -> None:
        """Move one input at a time until a formula lies in some spans. Where one jumps across, halve the jump."""
        target = sp.roundest(spans)

        def miss(atom: GroundAtom, number: float) -> float:
            (value,) = formula.run(sample | {atom: number})
            return 0.0 if sp.has(spans, value) else value - target if value == value else math.inf

        movable = [atom for atom in formula.inputs if atom in choices]
        for atom in self._random.sample(movable, len(movable)):
            if not (off := miss(atom, near := sample[atom])):
                return
            misses = {number: miss(atom, number) for number in choices[atom]} | {near: off}
            sample[atom] = best = min(misses, key=lambda number: abs(misses[number]))
            across = [number for number, other in misses.items() if other * misses[best] < 0 and math.isfinite(other)]
            near, far = best, min(across, key=lambda number: abs(number - best), default=best)
            for _ in range(_HALVINGS if across and not self._is_stepped(atom) else 0):
                if not (off := miss(atom, middle := (near + far) / 2)):
                    sample[atom] = middle
                    return
                near, far = (middle, far) if off * misses[best] > 0 else (near, middle)

    def _rounded(self, part: Slice, aim: Aim, sample: Sample) -> Sample:
        """With as few digits as still meet the aim."""
        for atom, number in list(sample.items()):
            for digits in range(2, 13) if number == number else ():
                if (shorter := float(f"{number:.{digits}g}")) == number:
                    break
                if sp.has(self._spans(atom, {}), shorter) and aim(part.run(sample | {atom: shorter})):
                    sample[atom] = shorter
                    break
        return sample

    def _answer(self, atom: GroundAtom, number: float) -> Answer:
        symbol = self.model.symbols[atom.name]
        if number != number:
            return None
        if symbol.values:
            return ((symbol.values[int(number)], 1.0),)
        return _on_step(symbol.type, number) if self.regions.is_continuous(symbol) else float(int(number))

    def case_text(self, part: Slice, sample: Sample) -> str:
        """As it would follow `given` in a test."""
        answers = {atom: self._answer(atom, sample[atom]) for atom in part.inputs}
        return case_text(givens(self.model, answers))
