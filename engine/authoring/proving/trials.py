"""A claim as programs: for each binding of its variables, whether the condition holds and an expectation fails."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

from ...calculus import degrees
from ...calculus.program.instructions import ONE, ZERO, Slot
from ...inference.atoms import Binding, GroundAtom, arguments_of
from ...inference.cases.subjects import Subjects
from ...inference.grounding.facts import Facts
from ...inference.grounding.instances import Grounding
from ...inference.planning import steps as st
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..checks.boxes import Budget
from ..spans import Spans
from ..testing.claims import Claim
from ..testing.expectations import allowed, says_yes, value_expected
from ..testing.sentences import Wording, is_urgent_enough, wordings
from .answers import Grain
from .bounds import INF, NO, Bounds
from .others import PlannerWithOthers
from .search import likely
from .systems import System

HOLDS = Bounds(1 - 1e-15, INF)
"""A condition that is 1, but for rounding."""
_STEPS_FOR_AN_INSTANCE = 3
_SLACK = 1e-10
"""What a figure may miss a limit by. A condition allows for rounding, and a formula can magnify what that lets in."""


def _widened(spans: Spans) -> Spans:
    return tuple((low - _SLACK * abs(low), high + _SLACK * abs(high)) for low, high in spans)


class Trial:
    """A claim over one set of subjects. Of those, the `stand_ins` are named by neither the rulebase nor the test."""

    def __init__(
        self, claim: Claim, facts: Facts, stand_ins: Subjects, grain: Grain, budget: Budget, bound: Set[str]
    ) -> None:
        """Only the bindings are tried in which a variable stands for each of the constants that are `bound`."""
        self.claim, self.model = claim, claim.model
        self.stand_ins = [(domain, name) for domain, name in stand_ins if name != domain.unnamed]
        # A stand-in may come to be any date. Beside an unnamed one, grounding does not go by how far apart dates are.
        dated = ((domain, domain.unnamed) for domain, _ in self.stand_ins if domain.dates)
        grounding = Grounding(facts, dict.fromkeys((*claim.subjects, *stand_ins, *dated)), None, list(self._patterns()))
        budget.spend(_STEPS_FOR_AN_INSTANCE * grounding.size)
        assert claim.rule.premise
        optional = [node.subject for node in s.walk(claim.rule.premise) if isinstance(node, s.IsUnknown)]
        self.planner = planner = PlannerWithOthers(grounding, grain, optional, [name for _, name in self.stand_ins])
        self.program, planner.has_others = planner.program, len(self.stand_ins) < len(stand_ins)
        heads = (atom for atom in grounding.supports if atom.name == claim.head.name)
        rows = [atom.arguments for atom in heads if bound <= {*atom.arguments} and not planner.is_other(atom.arguments)]
        self.bindings = [dict(zip(claim.variables, row, strict=True)) for row in rows]
        self._advice = grounding.advice() if any(node.advice for node in claim.expectations) else []
        self._indexes: dict[Wording, dict[tuple[str, ...], list[GroundAtom]]] = {}
        planner.plan([atom for binding in self.bindings for atom in self._roots(binding)])
        budget.spend(len(self.program.instructions))

    def _patterns(self) -> Iterator[GroundAtom]:
        """What the claim is about, with its variables left in."""
        refs = [self.claim.head, *(node.subject for node in self.claim.expectations if not node.advice)]
        for node in self.claim.expectations:
            names = (wording.name for wording in wordings(self.model, node.advice)) if node.advice else ()
            refs += [s.Ref(name, self.model.symbols[name].patterns[0]) for name in names]
        for ref in refs:
            terms: Any = tuple(word.text if isinstance(word, s.Word) else word for word in ref.arguments)
            yield GroundAtom(ref.name, terms)

    def _advice_like(self, wording: Wording, binding: Binding) -> list[GroundAtom]:
        fixed = wording.fixed(binding)
        if (index := self._indexes.get(wording)) is None:
            index = self._indexes[wording] = defaultdict(list)
            for atom in (atom for atom in self._advice if atom.name == wording.name):
                index[tuple(fold(atom.arguments[place]) for place in fixed)].append(atom)
        return index[tuple(fixed.values())]

    def _atoms(self, node: s.Expectation, binding: Binding) -> list[GroundAtom]:
        """The statement that an expectation is about, or each piece of advice that it could be."""
        if node.advice:
            own = (x for x in wordings(self.model, node.advice) if is_urgent_enough(self.model, x, node.advice))
            atoms = [atom for wording in own for atom in self._advice_like(wording, binding)]
            # There may be no others to be advised about, so they can only count against a claim.
            return [atom for atom in atoms if node.negated or not self.planner.is_other(atom.arguments)]
        symbol = self.model.symbols[node.subject.name]
        if node.applies and symbol.when:
            return [GroundAtom(symbol.when, arguments_of(node.subject, binding))]
        value = None if symbol.values and not node.number else value_expected(symbol, node)
        return [GroundAtom(symbol.name, arguments_of(node.subject, binding), value)]

    def head(self, binding: Binding) -> GroundAtom:
        return GroundAtom(self.claim.head.name, arguments_of(self.claim.head, binding))

    def _roots(self, binding: Binding) -> list[GroundAtom]:
        return [self.head(binding), *(atom for node in self.claim.expectations for atom in self._atoms(node, binding))]

    def _within(self, slot: Slot, spans: Spans) -> Slot:
        emit, constant = self.program.emit, self.program.constant
        tests = (emit("min", emit("le", constant(low), slot), emit("le", slot, constant(high))) for low, high in spans)
        return self.program.fold("max", tests)

    def _meets(self, node: s.Expectation, binding: Binding) -> Slot:
        """As `judge` has it."""
        program, steps = self.program, [self.planner.step(atom) for atom in self._atoms(node, binding)]
        if (node.advice or node.applies) and node.negated:
            return program.fold("min", (program.emit("le", step.degree.high, ZERO) for step in steps))
        if node.advice:
            return program.fold("max", (degrees.above_zero(program, step.degree.value) for step in steps))
        if node.applies:
            return degrees.above_zero(program, steps[0].degree.low)
        (step,), symbol = steps, self.model.symbols[node.subject.name]
        figure = step.lanes[0]
        if node.number:
            spans = allowed(symbol, node)
            met = self._within(figure, _widened(spans) if node.operator in ("<=", ">=", "=") else spans)
        elif symbol.type.is_date and node.value:
            met = self._within(figure, allowed(symbol, node))
        elif isinstance(step, st.Choice):
            position = -1.0 if (value := value_expected(symbol, node)) is None else symbol.positions[value]
            met = self._within(step.leader.position, ((position, position),))
        elif node.unknown and symbol.type.is_quantity:
            met = program.emit("missing", figure)
        elif node.unknown:
            is_open = program.emit("sub", ONE, degrees.closed(program, step.degree))
            met = program.emit("min", self._within(figure, ((0.0, 0.0),)), is_open)
        elif says_yes(symbol, node) is False:
            met = program.emit("le", step.degree.high, ZERO)
        else:
            met = degrees.above_zero(program, figure)
        return program.emit("sub", ONE, met) if node.negated else met

    @cached_property
    def run(self) -> Callable[[Mapping[int, float]], Sequence[float]]:
        """From some of the inputs to every slot. The obligations must have been made."""
        interpret, usual = self.program.interpreter(), {place: likely(x) for place, x in self.planner.inputs.items()}
        return lambda inputs: interpret({**usual, **inputs})

    def obligations(self, is_breach: bool) -> Iterator["Obligation"]:
        """For each binding, whether the condition can hold; or whether each expectation can fail where it does."""
        for binding in self.bindings:
            condition = self.planner.step(self.head(binding)).lanes[0]
            verdicts = [self._meets(node, binding) for node in self.claim.expectations]
            for met in verdicts if is_breach else [None]:
                required = [(condition, HOLDS)] if met is None else [(condition, HOLDS), (met, NO)]
                yield Obligation(self, binding, required, [condition, *verdicts] if is_breach else [condition])


class Obligation:
    """Whether some slots can all lie within their bounds."""

    def __init__(
        self, trial: Trial, binding: Binding, required: Sequence[tuple[Slot, Bounds]], read: Sequence[Slot]
    ) -> None:
        self.trial, self.binding, self._required, self._read = trial, binding, required, read

    @cached_property
    def inputs(self) -> list[GroundAtom]:
        """Those that a case must answer."""
        return self.trial.planner.read_by(self._read)

    def system(self, *more: Mapping[Slot, Bounds], budget: Budget) -> System | None:
        required = [*self._required, *(pair for own in more for pair in own.items())]
        return System.of(self.trial.program, required, self.trial.planner.inputs, budget)

    def is_met(self, values: Sequence[float]) -> bool:
        return all(bounds.holds(values[slot]) for slot, bounds in self._required)
