"""Backward chaining: from some statements to the steps that decide them, each planned after all that it needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ...calculus import certainty, degrees, fixpoint, number_goals
from ...calculus.degrees import FALSE, TRUE, UNKNOWN, Degree, exact
from ...language.checking.clauses import variables_in
from ...language.graph import components
from ...language.model import DecisionList, Mention, Symbol
from ...language.syntax import tree as s
from ..atoms import Statement, arguments_of, value_of
from ..grounding.instances import Grounding, Instance
from ..grounding.tabling import Row
from .conditions import ConditionPlanner
from .steps import Context, Firing, Step, firing_of


class _Gate(NamedTuple):
    """That no rule of a decision list, up to the one at `last`, has matched for some subjects."""

    rules: DecisionList
    last: int
    subjects: Row


_Vertex: TypeAlias = Statement | _Gate


class Planner(ConditionPlanner):
    def __init__(self, grounding: Grounding, known: bool) -> None:
        super().__init__(grounding.model, known, grounding.unnamed)
        self.grounding = grounding
        self._premises: dict[Instance, tuple[Step | None, Degree]] = {}
        self._gates: dict[_Gate, Step] = {}

    def plan(self, statements: Sequence[Statement]) -> list[Step]:
        roots: list[_Vertex] = [root for statement in statements for root in self._concluded_parts(statement)]
        loops: set[_Vertex] = set()

        def needs(vertex: _Vertex) -> list[_Vertex]:
            found = list(self._needs(vertex))
            if vertex in found:
                loops.add(vertex)
            return found

        for component in components(roots, needs):
            vertex = component[0]
            if isinstance(vertex, _Gate):
                self._gates[vertex] = self._gate(vertex)
            elif len(component) > 1 or vertex in loops:
                self._cycle([member for member in component if isinstance(member, Statement)])
            else:
                self.steps[vertex] = self._statement(vertex)
        return [self.step(statement) for statement in statements]

    def _concluded_parts(self, statement: Statement) -> list[Statement]:
        symbol = self.model.symbols[statement.name]
        if symbol.role == "input":
            return []
        if symbol.kind == "choice" and statement.value is None:
            return [statement._replace(value=value) for value in symbol.values]
        return [statement if symbol.kind == "choice" else statement.subject]

    def _mentioned(self, mentions: Iterable[Mention], binding: Mapping[str, str]) -> Iterator[Statement]:
        for ref, word, _ in mentions:
            value = None if word is None else value_of(self.model.symbols[ref.name], word, binding)
            if word is None or value is not None:
                yield Statement(ref.name, arguments_of(ref, binding), value)

    def _gate_before(self, instance: Instance) -> _Gate | None:
        rules, index = self.grounding.places.get(instance.clause, (None, 0))
        return _Gate(rules, index - 1, self.grounding.subjects(rules, instance.binding)) if rules and index else None

    def _needs(self, vertex: _Vertex) -> Iterator[_Vertex]:
        if isinstance(vertex, _Gate):
            if vertex.last:
                yield vertex._replace(last=vertex.last - 1)
            for instance in self.grounding.listed.get((vertex.rules.clauses[vertex.last], vertex.subjects), ()):
                yield from self._mentioned(instance.clause.mentions, instance.binding)
        elif formula := self.model.formulas.get(vertex.name):
            yield from self._mentioned(formula.mentions, dict(zip(formula.parameters, vertex.arguments, strict=True)))
        else:
            for instance, conclusion in self.grounding.supports.get(vertex, ()):
                if instance.clause.mentions:
                    yield from self._mentioned(instance.clause.mentions, instance.binding)
                if conclusion.formula:
                    yield from self._mentioned(instance.clause.mentions_in(conclusion), instance.binding)
                if gate := self._gate_before(instance):
                    yield gate

    def _premise(self, instance: Instance) -> tuple[Step | None, Degree]:
        """A rule's premise, and what passes the threshold."""
        if instance.clause.premise is None:
            return None, TRUE
        if (planned := self._premises.get(instance)) is None:
            premise, context = instance.clause.premise, Context(instance.clause.source, instance.binding)
            step = self.condition(premise, context)
            for name in instance.binding.values() if self.unnamed else ():
                if name in self.unnamed:  # the premise holds only if there is such a subject, which is not known
                    parts = step, Step("unnamed", UNKNOWN, (), self.unnamed[name], premise, context)
                    step = Step("and", self._join(self._primitives["and"], parts), parts, None, premise, context)
            planned = self._premises[instance] = step, certainty.cut(self.program, step.degree, self.model.threshold)
        return planned

    def _gate(self, gate: _Gate) -> Step:
        clause = gate.rules.clauses[gate.last]
        premises = [self._premise(instance) for instance in self.grounding.listed.get((clause, gate.subjects), ())]
        passed = degrees.join(self.program, "max", [passed for _, passed in premises])
        lanes = degrees.negate(self.program, passed, gate.rules.skipping_unknown)
        unmatched = Step("unmatched", lanes, [step for step, _ in premises if step], detail=clause)
        if not gate.last:
            return unmatched
        operands = self._gates[gate._replace(last=gate.last - 1)], unmatched
        return Step("earlier", self._join("min", operands), operands)

    def _rule(self, statement: Statement, instance: Instance, conclusion: s.Conclusion) -> Step:
        clause, context = instance.clause, Context(instance.clause.source, instance.binding)
        premise, passed = self._premise(instance)
        earlier = self._gates[gate] if (gate := self._gate_before(instance)) else None
        matched = degrees.join(self.program, "min", (passed, earlier.degree)) if earlier else passed
        cf = conclusion.cf.value if conclusion.cf else 1.0
        strength = matched if cf == 1.0 else degrees.apply(self.program, "scale", matched, cf)
        formula = self.formula(conclusion.formula, context) if conclusion.formula else None
        cyclic = (clause, statement.name, statement.value) in self.model.cyclic
        firing = Firing(clause, conclusion, premise, passed, earlier, matched, formula, cyclic)
        operands = [step for step in (earlier, premise, formula) if step]
        return Step("rule", strength, operands, statement, None, context, firing)

    def _rules(self, statement: Statement) -> list[Step]:
        """A rule counts once for a conclusion, at its strongest binding; a formula, once for each of its own."""
        if len(supports := self.grounding.supports.get(statement, [])) == 1:
            return [self._rule(statement, *supports[0])]
        groups: dict[object, list[Step]] = {}
        for instance, conclusion in supports:
            key: object = conclusion.stance, conclusion.value if statement.value is None else None
            if conclusion.formula:
                key = conclusion.formula, *(instance.binding[name] for name in variables_in(conclusion.formula))
            groups.setdefault((instance.clause, key), []).append(self._rule(statement, instance, conclusion))
        return [
            group[0] if len(group) == 1 else Step("bindings", self._join("max", group), group, statement)
            for group in groups.values()
        ]

    def _statement(self, statement: Statement) -> Step:
        symbol = self.model.symbols[statement.name]
        if formula := self.model.formulas.get(statement.name):
            context = Context(symbol.source, dict(zip(formula.parameters, statement.arguments, strict=True)))
            body = self.formula(formula.expression, context)
            return Step("let", body.lanes, (body,), statement)
        rules = self._rules(statement)
        return (self._number if symbol.kind == "number" else self._conclusion)(symbol, statement, rules)

    def _conclusion(self, symbol: Symbol, statement: Statement, rules: list[Step]) -> Step:
        if len(rules) == 1 and not (firing := firing_of(rules[0])).cyclic and not firing.conclusion.stance:
            alone = rules[0].degree  # as most facts are
            return Step(
                "conclusion", alone, rules, statement, None, None, certainty.Evidence(alone, FALSE, alone, None)
            )
        sides: dict[str, list[Degree]] = {"": [], "not": [], "never": [], "cyclic": []}
        for rule in rules:
            firing = firing_of(rule)
            sides["cyclic" if firing.cyclic else firing.conclusion.stance].append(rule.degree)
        evidence = certainty.combine(self.program, sides[""], sides["not"], symbol.combine == "max")
        lanes = degrees.join(self.program, "max", [evidence.net, *sides["cyclic"]])
        if sides["never"]:
            lanes = certainty.veto(self.program, lanes, sides["never"])
        return Step("conclusion", lanes, rules, statement, detail=evidence)

    def _number(self, symbol: Symbol, statement: Statement, rules: list[Step]) -> Step:
        firings = [firing_of(rule) for rule in rules]
        terms: dict[str, list[Degree]] = {term: [] for term in symbol.terms}
        formulas = []
        for rule, firing in zip(rules, firings, strict=True):
            if firing.formula:
                formulas.append((rule.degree, firing.formula.quantity))
            elif isinstance(firing.conclusion.value, s.Word):
                terms[firing.conclusion.value.text].append(rule.degree)
        if any(terms.values()) and symbol.range:
            scaled = symbol.implication == "product"
            defuzzifier = number_goals.Defuzzifier(tuple(symbol.terms.values()), symbol.range, scaled, symbol.defuzzify)
            draft = number_goals.from_terms(self.program, defuzzifier, list(terms.values()))
        else:
            draft = number_goals.from_formulas(self.program, symbol.combine, formulas)
        default = symbol.default if isinstance(symbol.default, float) else None
        lanes = number_goals.conclude(self.program, draft, default, symbol.range, symbol.provisional)
        return Step("number", lanes, rules, statement, detail=draft)

    def _cycle(self, statements: list[Statement]) -> None:
        """Plan the rules over placeholders and solve for those; then plan them again, to explain the solution."""
        program = self.program
        placeholders = [program.leaf("placeholder", len(program.instructions)) for _ in statements]
        steps = [Step("conclusion", FALSE, statement=statement) for statement in statements]
        for statement, step, placeholder in zip(statements, steps, placeholders, strict=True):
            self.steps[statement], step.lanes = step, exact(placeholder)
        premises, self._premises = self._premises, {}
        lanes = list(zip(*(self._statement(statement).degree for statement in statements), strict=True))
        self._premises = premises
        solved = {lane: fixpoint.solve(program, placeholders, lane) for lane in dict.fromkeys(lanes)}
        for step, slots in zip(steps, zip(*(solved[lane] for lane in lanes), strict=True), strict=True):
            step.lanes = Degree(*slots)
        for statement, step in zip(statements, steps, strict=True):
            again = self._statement(statement)
            step.operands, step.detail = again.operands, again.detail
