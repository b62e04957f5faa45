"""A rulebase's plans, made on first use for each set of constants, and running one case by a plan or by joins."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..errors import InputError, RuleError
from ..language.model import Model
from ..language.syntax import tree as s
from ..language.syntax.limits import MAX_INSTANCES
from .atoms import GroundAtom, find_subject
from .cases.case import Case
from .cases.clock import today_for, with_today
from .cases.entry import shortest_entry
from .cases.keys import domain_named, listed_input
from .cases.layouts import Layout
from .cases.reading import read_case
from .cases.subjects import NO_OTHERS, Subjects, domains_to_name
from .choosing import Choosing
from .evaluation import Evaluation
from .grounding.facts import Facts
from .grounding.instances import Grounding
from .grounding.needs import is_listing
from .planning.conditions import input_offsets
from .planning.plan import Plan, blank_inputs

if TYPE_CHECKING:
    from .joining.joiner import Joiner

ResultT = TypeVar("ResultT", bound=Evaluation)
_KEPT_PLANS = 16
_LARGE = 20_000
"""A plan with more instances than this takes the place of all those kept before it."""
_USES_BEFORE_COMPLETE = 3
_MOST_COMBINATIONS = 5_000
"""Up to this many bindings, one plan serves whichever statements of a listing input a case gives."""
_FEW_COMBINATIONS = 500
"""Up to this many, that plan is also faster than joining."""
_MANY_CLAUSES = 2_000


class Plans:
    """The plans for one set of constants."""

    def __init__(
        self, facts: Facts, subjects: Subjects, exceptions: Sequence[GroundAtom] | None, most: int = MAX_INSTANCES
    ) -> None:
        self._setting, self._uses = (facts, subjects, exceptions), 0
        self.grounding = Grounding(*self._setting, most=most)
        self.serves_any_answers = exceptions is None
        self.aside = lru_cache(_KEPT_PLANS)(self._aside)
        """The plan for some statements other than the goals."""

    @cached_property
    def roots(self) -> list[GroundAtom]:
        return self.grounding.goals()

    @cached_property
    def general(self) -> Plan:
        return Plan(self.grounding, self.roots, advice=self.grounding.advice())

    @cached_property
    def complete(self) -> Plan:
        """The leaner plan for cases with no unknown input. It meets the inputs in the same order."""
        return Plan(self.grounding, self.roots, known=True, advice=self.grounding.advice())

    @property
    def first(self) -> Plan:
        """The plan that a case is likeliest to need. Plans made for a case's own exceptions may serve only once."""
        return self.general if self.serves_any_answers else self.complete

    def for_whole_case(self) -> Plan:
        """A plan for a case with no unknown input. A second plan is made only when it is likely to pay."""
        self._uses += 1
        return self.complete if self._uses > _USES_BEFORE_COMPLETE else self.first

    def _aside(self, roots: tuple[GroundAtom, ...]) -> Plan:
        plan = Plan(self.grounding if self.grounding.serves(roots) else Grounding(*self._setting, roots), roots)
        if len(plan.steps) > _LARGE or (plan.grounding is not self.grounding and plan.grounding.size > _LARGE):
            self.aside.cache_clear()
        return plan


class Engine(Generic[ResultT]):
    def __init__(self, model: Model, result_type: type[ResultT]) -> None:
        self.model, self._result_type = model, result_type
        self._listings = {name for name, symbol in model.symbols.items() if is_listing(symbol)}
        bodies = [(clause.premise, [*clause.variables.values()]) for clause in model.written if self._listings]
        for name, formula in model.formulas.items():
            shared = [(name, index) for index in range(len(formula.parameters))]
            bodies.append((formula.aggregate, [*shared, *formula.variables.values()]))
        self._combinations = {
            tuple(model.domains[position] for position in positions)
            for body, positions in bodies
            if body and any(isinstance(node, s.Ref) and node.name in self._listings for node in s.walk(body))
        }
        """The domains of the variables of each rule or aggregate that reads a listing input."""
        self._clocked = {symbol.name for symbol in model.clocked}
        self._names = {symbol.name for symbol in model.with_role("input")} if self._clocked else set()
        self._plans = lru_cache(_KEPT_PLANS)(self._make_plans)
        self._facts = Facts(model)
        self.domains_to_name = domains_to_name(model)
        self.own_constants = self.constants(())
        self._loaded = Plans(self._facts, self.own_constants, self._exceptions(self.own_constants, ()))
        """The plans for a case that gives nothing. Grounding them refuses a rulebase that is past the limits."""
        self._layouts = lru_cache(_KEPT_PLANS)(self._lay_out)
        self._has_small_plan = lru_cache(_KEPT_PLANS)(self._ground_small)
        self._lists = {symbol.name for symbol in model.with_role("input") if symbol.arity}
        """The inputs with arguments, each of which can be given whole."""
        self._has_entry = False
        is_large = bool(model.domains) and self._loaded.grounding.size > _MOST_COMBINATIONS
        self._choosing = Choosing(is_large or self._most_combinations(self.own_constants) > _FEW_COMBINATIONS)
        self.run: Callable[[Mapping[str, Any]], ResultT] = self._run_joined if self._choosing.joins_first else self._run
        """Run a case."""

    @cached_property
    def own(self) -> Plans:
        """Facts often leave few of the combinations, and then one plan can serve every case after all.

        A plan for one case's exceptions goes through all the rules, so with more of those a larger plan is worth it.
        Facts count too where they cannot be joined.
        """
        if not self._loaded.serves_any_answers:
            with suppress(RuleError):
                rules = sum(bool(x.premise) for x in self.model.written) if self._joiner else self._count_clauses()
                most = _MOST_COMBINATIONS * (1 + rules // 1000)
                return Plans(self._facts, self.own_constants, None, min(most, MAX_INSTANCES))
        return self._loaded

    def _count_clauses(self) -> int:
        return len(self.model.written) + sum(len(x) for table in self.model.tables for x in table.groups.values())

    def _make_plans(self, subjects: Subjects, exceptions: Sequence[GroundAtom] | None) -> Plans:
        plans = Plans(self._facts, subjects, exceptions)
        if plans.grounding.size > _LARGE:
            self._plans.cache_clear()
            self._layouts.cache_clear()
        return plans

    def _most_combinations(self, subjects: Subjects) -> int:
        added = Counter(domain for domain, _ in subjects)
        return max((math.prod(len(d.constants) + added[d] for d in x) for x in self._combinations), default=0)

    def _exceptions(self, subjects: Subjects, given: Iterable[GroundAtom]) -> tuple[GroundAtom, ...] | None:
        if self._most_combinations(subjects) > _MOST_COMBINATIONS:
            return tuple(atom for atom in given if atom.name in self._listings)
        return None

    def constants(self, subjects: Subjects, asking: bool = False) -> Subjects:
        """Those that a plan is made for. Where a case must name subjects and has not, an unnamed one stands in.

        While a consultation is `asking`, so it does for any list that is yet to be given.
        """
        named = {domain for domain, name in subjects if name == NO_OTHERS or not asking}
        silent = (d for d, needed in self.domains_to_name.items() if (needed or asking) and d not in named)
        return tuple(dict.fromkeys([*(pair for pair in subjects if pair[1]), *((d, d.unnamed) for d in silent)]))

    def plans(self, subjects: Subjects, given: Iterable[GroundAtom] | None = None, asking: bool = False) -> Plans:
        """With `given`, they need only serve cases in which every other input takes its default."""
        subjects = self.constants(subjects, asking)
        if subjects == self.own_constants and self.own.serves_any_answers:
            return self.own
        exceptions = None if given is None else self._exceptions(subjects, given)
        return self.own if (subjects, exceptions) == (self.own_constants, ()) else self._plans(subjects, exceptions)

    @cached_property
    def _joiner(self) -> "Joiner | None":
        from .joining.joiner import Joiner  # only rulebases with variables pay for importing these
        from .joining.relations import NotJoinable

        try:
            return Joiner(self, self._result_type)
        except NotJoinable:
            return None

    def _join(self, given: Case | Mapping[str, Any]) -> Any:
        """The result of joining a case, or None if it is one for the planner."""
        return joiner.run(given) if (joiner := self._joiner) else None

    def _run_joined(self, given: Mapping[str, Any]) -> ResultT:
        result, size = self._join(self._dated(given) if self._clocked else given), self._loaded.grounding.size
        if self._loaded.serves_any_answers and (result is None or size <= _MOST_COMBINATIONS):
            self._choosing.note_join(result and result.turns, size)
            if not self._choosing.joins_first:
                self.run = self._run
        return result or self._run(given)

    def _dated(self, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """With each `default today` that is left out, unless some key is spelt so that it could be one of those."""
        if type(given) is dict and not given.keys() >= self._clocked and self._names.issuperset(given):
            return given | {x.name: today_for(x) for x in self.model.clocked if x.name not in given}
        return given

    def _has_list(self, keys: Iterable[str]) -> bool:
        return any(listed_input(self.model, key) or domain_named(self.model, key) for key in keys)

    def _ground_small(self, keys: tuple[str, ...]) -> bool:
        """A plan covers every answer to some keys, so it can be far larger than any of their joins."""
        if self._has_list(keys):
            return False
        with suppress(InputError, RuleError):
            subjects = self.constants((case := read_case(self.model, dict.fromkeys(keys))).subjects)
            Grounding(self._facts, subjects, self._exceptions(subjects, case.answers), most=_MOST_COMBINATIONS)
            return True
        return False

    def run_case(self, case: Case) -> ResultT:
        """Run a case that has been read."""
        case = with_today(self.model, case)
        return (self._join(case) if self._choosing.joins_first or case.subjects else None) or self.evaluate(case)

    def _prefers_joins(self, given: dict[str, Any]) -> bool:
        """Whether to join a case that the rulebase's own layout cannot read, and that has not been tried."""
        if self._choosing.joins_first:
            return False
        if not self._lists.isdisjoint(given):
            return True
        is_repeated = self._choosing.is_repeated(given)
        return bool(self.domains_to_name) and not (is_repeated and self._has_small_plan(tuple(given)))

    def _run(self, given: Mapping[str, Any]) -> ResultT:
        """Plain keys with plain answers are read in place, and any others by `read_case`."""
        if self._clocked:
            given = self._dated(given)
        if type(given) is not dict or (self._clocked and not given.keys() >= self._clocked):
            return self.run_case(read_case(self.model, given))
        layout = self._own_layout if not self._lists or self._lists.isdisjoint(given) else None
        plans, inputs = (self.own, layout.read(given)) if layout else (self._loaded, None)
        if inputs is None and self._lists:
            if self._prefers_joins(given) and (result := self._join(given)):
                return result  # type: ignore[no-any-return]
            if laid_out := self._layouts(tuple(given)):
                layout, plans = laid_out
                inputs = layout.read(given)
        if inputs is None:
            return self.evaluate(read_case(self.model, given))
        if (total := sum(inputs)) != total:
            plan = plans.general
        elif self._lists:
            plan = plans.for_whole_case()
        else:
            plan = plans.complete
            if plan.native and not self._has_entry:
                self.run, self._has_entry = shortest_entry(self, self._result_type, plan, self._run), True
        return self._result_type(self, plan, inputs, plan.run(inputs), given.copy())

    @cached_property
    def _own_layout(self) -> Layout | None:
        """It serves every case that brings no constants, and spells its keys as they are printed."""
        model, keys = self.model, dict[str, GroundAtom]()
        if not self._lists:
            offsets, width = input_offsets(model)
            keys = {atom.name: atom for atom in offsets}
            return Layout(model, keys.items(), offsets, blank_inputs(model, offsets, width))
        if not self.own.serves_any_answers or self.own_constants:
            return None
        for symbol in model.with_role("input"):
            rows = product(*(model.domains[symbol.name, index].constants for index in range(symbol.arity)))
            for row in islice(rows, _MOST_COMBINATIONS):
                if find_subject(model, str(atom := GroundAtom(symbol.name, row))) == (symbol, row):
                    keys[str(atom)] = atom
        return Layout(model, keys.items(), self.own.general.offsets, self.own.general.blank)

    def _lay_out(self, keys: tuple[str, ...]) -> tuple[Layout, Plans] | None:
        if self._has_list(keys):
            return None
        case = read_case(self.model, dict.fromkeys(keys))
        plans, pairs = self.plans(case.subjects, case.answers), zip(keys, case.answers, strict=True)
        return Layout(self.model, pairs, plans.first.offsets, plans.first.blank), plans

    def evaluate(self, case: Case, defaults: bool = True, roots: list[GroundAtom] | None = None) -> ResultT:
        """Run a case by a plan. With `roots`, chain back from those instead of the goals."""
        case = with_today(self.model, case) if defaults else case
        plans = self.plans(case.subjects, case.exceptions() if defaults else None, asking=not defaults)
        plan = plans.general if roots is None else plans.aside(tuple(roots))
        inputs = plan.inputs(case.answers, defaults)
        return self._result_type(self, plan, inputs, None, case, defaults)

    def evaluate_alone(self, case: Case, atom: GroundAtom) -> ResultT | None:
        """In a large rulebase, run a case by a plan for one statement.

        If that has a great many instances, those are left out that are 0 because the case does not list something.
        """
        if self._count_clauses() <= _MANY_CLAUSES:
            return None
        setting, grounding = (self._facts, subjects := self.constants(case.subjects)), None
        if (exceptions := self._exceptions(subjects, case.exceptions())) is not None and subjects == self.own_constants:
            with suppress(RuleError):
                grounding = Grounding(*setting, None, [atom], _MOST_COMBINATIONS)
        plan = Plan(grounding or Grounding(*setting, exceptions, [atom]), [atom])
        return self._result_type(self, plan, plan.inputs(case.answers), None, case)
