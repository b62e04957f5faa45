"""Backward chaining: from some atoms to the steps that decide them, each planned after all that it needs."""

from collections.abc import Iterable, Sequence

from ...calculus import aggregates, certainty, degrees, fixpoint, quantities
from ...calculus.degrees import FALSE, TRUE, UNKNOWN, Degree, exact
from ...calculus.program.instructions import NONE, Slot
from ...calculus.quantities import Quantity
from ...calculus.term_goals import ConcludedTerm
from ...language.checking.clauses import variables_in
from ...language.model import Definition, Symbol
from ...language.syntax import tree as s
from ...language.types.date import read_date
from ..atoms import Binding, GroundAtom, is_same
from ..grounding.dating import Owner
from ..grounding.instances import Grounding, Instance
from ..grounding.needs import is_listing
from . import steps as st
from .concluding import believe, reckon, strength_of
from .conditions import ConditionPlanner, input_offsets
from .dependencies import Dependencies, Gate
from .steps import Context, Step


class Planner(ConditionPlanner):
    """With `known`, the plan holds only for cases in which no input is unknown."""

    def __init__(self, grounding: Grounding, known: bool) -> None:
        super().__init__(grounding.model)
        self.grounding, self.known = grounding, known
        self.offsets, self.width = input_offsets(self.model)
        self._dependencies = Dependencies(grounding)
        self._premises: dict[Instance, tuple[Step | None, Degree]] = {}
        self._gates: dict[Gate, st.Gate] = {}

    def _input_slot(self, symbol: Symbol, atom: GroundAtom) -> Slot:
        if (offset := self.offsets.get(atom.subject)) is None:
            offset = self.offsets[atom.subject] = self.width
            self.width += symbol.type.width
        if symbol.values:
            return self.program.leaf("option", offset + symbol.positions[atom.value or symbol.values[0]])
        return self.program.leaf("option" if is_listing(symbol) else "input", offset)

    def _is_known(self, symbol: Symbol) -> bool:
        return self.known

    def _same(self, first: str, second: str, wanted: bool) -> Degree:
        if self.grounding.may_be_same(first, second):
            return UNKNOWN
        return TRUE if is_same(first, second) == wanted else FALSE

    def _date(self, constant: str) -> Quantity:
        is_unnamed = constant in self.grounding.unnamed
        return quantities.point(NONE) if is_unnamed else quantities.constant(self.program, read_date(constant))

    def plan(self, atoms: Sequence[GroundAtom]) -> list[st.AtomStep]:
        for component, is_cycle in self._dependencies.in_order(atoms):
            if isinstance(first := component[0], Gate):
                self._gates[first] = self._gate(first)
            elif is_cycle:
                self._cycle([member for member in component if isinstance(member, GroundAtom)])
            else:
                self.steps[first] = self._concluded(first)
        return [self.step(atom) for atom in atoms]

    def _unnamed(self, node: s.Expression, context: Context, owner: Owner) -> list[Step]:
        """A condition about a subject that is not named holds only if there is one, which is not known."""
        return [st.Unnamed(UNKNOWN, (), node, context, need) for need in self.grounding.doubts(owner, context.binding)]

    def _both(self, first: Step | None, second: Step, node: s.Expression, context: Context) -> Step:
        if first is None:
            return second
        return st.And(self._join(self._primitives["and"], (first, second)), (first, second), node, context)

    def _applies(self, atom: GroundAtom) -> Step | None:
        when = self.model.symbols[atom.name].when
        return self.steps[GroundAtom(when, atom.arguments)] if when else None

    def _premise(self, instance: Instance) -> tuple[Step | None, Degree]:
        """A rule's premise, and what passes the threshold."""
        if instance.clause.premise is None:
            return None, TRUE
        if (planned := self._premises.get(instance)) is None:
            premise, context = instance.clause.premise, Context(instance.clause.source, instance.binding)
            step = self.condition(premise, context)
            for unnamed in self._unnamed(premise, context, instance.clause):
                step = self._both(step, unnamed, premise, context)
            planned = self._premises[instance] = step, certainty.cut(self.program, step.degree, self.model.threshold)
        return planned

    def _gate(self, gate: Gate) -> st.Gate:
        clause = gate.rules.clauses[gate.last]
        premises = [self._premise(instance) for instance in self.grounding.listed.get((clause, gate.subjects), ())]
        passed = degrees.join(self.program, "max", [passed for _, passed in premises])
        lanes = degrees.negate(self.program, passed, gate.rules.skipping_unknown)
        unmatched = st.Unmatched(lanes, [step for step, _ in premises if step], clause)
        if not gate.last:
            return unmatched
        operands = self._gates[gate._replace(last=gate.last - 1)], unmatched
        return st.Earlier(self._join("min", operands), operands)

    def _rule(self, atom: GroundAtom, instance: Instance, conclusion: s.Conclusion) -> st.Firing:
        clause, context = instance.clause, Context(instance.clause.source, instance.binding)
        premise, passed = self._premise(instance)
        if isinstance(applies := self._applies(atom), st.Belief):
            node: s.Expression = s.Ref(applies.atom.name, conclusion.subject.arguments, at=conclusion.at)
            if premise and clause.premise:
                node = s.Connective("and", (node, clause.premise), at=clause.premise.at)
            premise = self._both(applies, premise, node, context) if premise else applies
            passed = certainty.cut(self.program, premise.degree, self.model.threshold)
        earlier = self._gates[gate] if (gate := self._dependencies.gate_before(instance)) else None
        matched = degrees.join(self.program, "min", (passed, earlier.degree)) if earlier else passed
        strength = strength_of(self.program, conclusion, matched)
        formula = self.formula(conclusion.formula, context) if conclusion.formula else None
        cyclic = (clause, atom.name, atom.value) in self.model.cyclic
        operands = [step for step in (earlier, premise, formula) if step]
        return st.Firing(
            strength, operands, atom, context, clause, conclusion, premise, passed, earlier, matched, formula, cyclic
        )

    def _rules(self, atom: GroundAtom) -> list[st.RuleStep]:
        """A rule counts once for a conclusion, at its strongest binding; a formula, once for each of its own."""
        if len(supports := self.grounding.supports.get(atom, [])) == 1:
            return [self._rule(atom, *supports[0])]
        groups: dict[object, list[st.Firing]] = {}
        for instance, conclusion in supports:
            key: object = conclusion.stance, conclusion.value if atom.value is None else None
            if conclusion.hedges or conclusion.negated:
                key = self.model.concluded(conclusion)
            if conclusion.formula:
                key = conclusion.formula, *(instance.binding[name] for name in variables_in(conclusion.formula))
            groups.setdefault((instance.clause, key), []).append(self._rule(atom, instance, conclusion))
        return [
            group[0] if len(group) == 1 else st.Bindings(self._join("max", group), group, atom)
            for group in groups.values()
        ]

    def _concluded(self, atom: GroundAtom) -> st.AtomStep:
        symbol = self.model.symbols[atom.name]
        if formula := self.model.formulas.get(atom.name):
            context = Context(symbol.source, dict(zip(formula.parameters, atom.arguments, strict=True)))
            if formula.aggregate:
                body: Step = self._aggregation(
                    formula.aggregate, formula, self.grounding.members.get(atom, ()), context
                )
            else:
                body = self.formula(formula.expression, context)
            return st.Let(body.lanes, (body,), atom)
        return self._number(symbol, atom) if symbol.type.is_quantity else self._belief(atom)

    def _aggregation(
        self, node: s.Aggregate, definition: Definition, bindings: Iterable[Binding], context: Context
    ) -> st.Aggregation:
        program, members, steps, others = self.program, [], [], []
        dates = [name for name, position in definition.variables.items() if self.model.domains[position].dates]
        for binding in sorted(bindings, key=lambda binding: [binding[name] for name in dates]):
            inner = Context(context.source, binding)
            condition = self.condition(node.condition, inner) if node.condition else None
            unnamed = self._unnamed(node, inner, definition)
            for step in unnamed:
                condition = self._both(condition, step, node.condition or node, inner)
            degree = condition.degree if condition else TRUE
            formula = self.formula(node.formula, inner) if node.formula and not unnamed else None
            steps.append(st.Member(degree, [x for x in (condition, formula) if x], node, inner, condition, formula))
            if unnamed:
                others.append(degree.high)
            else:
                date = read_date(binding[dates[0]]) if node.function == "latest" else 0.0
                number = formula.quantity if formula else quantities.constant(program, 1.0)
                members.append(aggregates.Entry(degree, number, date))
        lanes = aggregates.aggregate(program, node.function, members, program.fold("max", others))
        return st.Aggregation(lanes, steps, node, context)

    def _belief(self, atom: GroundAtom) -> st.Belief:
        rules = self._rules(atom)
        if len(rules) == 1 and not (firing := rules[0].firing).cyclic and not firing.conclusion.stance:
            alone = rules[0].degree  # as most facts are
            return st.Belief(alone, rules, atom, certainty.Evidence(alone, FALSE, alone, None))
        sides = ("cyclic" if rule.firing.cyclic else rule.firing.conclusion.stance for rule in rules)
        strengths = zip(sides, (rule.degree for rule in rules), strict=True)
        lanes, evidence = believe(self.program, self.model.symbols[atom.name], strengths)
        return st.Belief(lanes, rules, atom, evidence)

    def _number(self, symbol: Symbol, atom: GroundAtom) -> st.NumberGoal:
        rules = self._rules(atom)
        strengths: list[tuple[Degree, Quantity | ConcludedTerm]] = []
        for rule in rules:
            if (firing := rule.firing).formula:
                strengths.append((rule.degree, firing.formula.quantity))
            elif isinstance(firing.conclusion.value, s.Word):
                strengths.append((rule.degree, self.model.concluded(firing.conclusion)))
        applies = self._applies(atom)
        lanes, combined = reckon(self.program, symbol, strengths, applies.degree if applies else TRUE)
        return st.NumberGoal(lanes, rules, atom, combined, applies)

    def _cycle(self, atoms: list[GroundAtom]) -> None:
        """Plan the rules over placeholders and solve for those; then plan them again, to explain the solution."""
        program = self.program
        placeholders = [program.leaf("placeholder", len(program.instructions)) for _ in atoms]
        steps = [st.Belief(FALSE, (), atom, certainty.Evidence(FALSE, FALSE, FALSE, None)) for atom in atoms]
        for atom, step, placeholder in zip(atoms, steps, placeholders, strict=True):
            self.steps[atom], step.lanes = step, exact(placeholder)
        premises, self._premises = self._premises, {}
        lanes = list(zip(*(self._belief(atom).degree for atom in atoms), strict=True))
        self._premises = premises
        solved = {lane: fixpoint.solve(program, placeholders, lane) for lane in dict.fromkeys(lanes)}
        for step, slots in zip(steps, zip(*(solved[lane] for lane in lanes), strict=True), strict=True):
            step.lanes = Degree(*slots)
        for atom, step in zip(atoms, steps, strict=True):
            again = self._belief(atom)
            step.operands, step.evidence = again.operands, again.evidence
