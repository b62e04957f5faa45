"""A rulebase's plans, made on first use and once for each set of constants, and running them on one case."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from ..language import syntax as s
from ..language.model import Model
from .cases import Brought, Case, read_case
from .conditions import input_offsets
from .evaluation import Evaluation
from .grounding import Grounding
from .layouts import Layout
from .needs import is_listing
from .plan import Plan, blank_inputs, building
from .statements import Statement

Outcome = TypeVar("Outcome", bound=Evaluation)
_KEPT_PLANS = 16
_MOST_COMBINATIONS = 5_000
"""Up to this many bindings, one plan serves whichever statements of a listing input a case gives."""


class Plans:
    """The plans for one set of constants."""

    def __init__(self, model: Model, brought: Brought, exceptions: Sequence[Statement] | None = None) -> None:
        self._setting = model, brought, exceptions
        with building():
            self.grounding = Grounding(*self._setting)
            self.roots = self.grounding.goals()
        self.aside = lru_cache(_KEPT_PLANS)(self._aside)
        """The plan for some statements other than the goals."""

    @cached_property
    def general(self) -> Plan:
        return Plan(self.grounding, self.roots)

    @cached_property
    def complete(self) -> Plan:
        """The leaner plan for cases with no unknown input. It meets the inputs in the same order."""
        return Plan(self.grounding, self.roots, known=True)

    def _aside(self, roots: tuple[Statement, ...]) -> Plan:
        with building():
            return Plan(self.grounding if self.grounding.serves(roots) else Grounding(*self._setting, roots), roots)


class Engine(Generic[Outcome]):
    def __init__(self, model: Model, outcome: type[Outcome]) -> None:
        self.model, self._outcome = model, outcome
        self._listings = {name for name, symbol in model.symbols.items() if is_listing(symbol)}
        self._combinations = {
            tuple(model.domains[position] for position in clause.variables.values())
            for clause in (model.clauses if self._listings else ())
            if clause.premise and any(isinstance(n, s.Ref) and n.name in self._listings for n in s.walk(clause.premise))
        }
        """The domains of the variables of each rule that reads a listing input."""
        self._plans = lru_cache(_KEPT_PLANS)(lambda brought, exceptions: Plans(model, brought, exceptions))
        self._own_key = (), self._exceptions((), ())
        self.own = Plans(model, *self._own_key)
        """The plans for a case that gives nothing."""
        self._layouts = lru_cache(_KEPT_PLANS)(self._lay_out)
        self._layout: Layout | None = None
        """With no arguments among the inputs, this one serves every case."""
        if not any(symbol.arity for symbol in model.with_role("input")):
            offsets, width = input_offsets(model)
            keys = ((statement.name, statement) for statement in offsets)
            self._layout = Layout(model, keys, offsets, blank_inputs(model, offsets, width))

    def _exceptions(self, brought: Brought, given: Iterable[Statement]) -> tuple[Statement, ...] | None:
        if not self._combinations:
            return None
        added = Counter(domain for domain, _ in brought)
        counts = (math.prod(len(d.constants) + added[d] for d in domains) for domains in self._combinations)
        return tuple(x for x in given if x.name in self._listings) if max(counts) > _MOST_COMBINATIONS else None

    def plans(self, brought: Brought, given: Iterable[Statement] | None = None) -> Plans:
        """With `given`, they need only serve cases in which every other input takes its default."""
        key = brought, None if given is None else self._exceptions(brought, given)
        return self.own if key == self._own_key else self._plans(*key)

    def run(self, given: Mapping[str, Any]) -> Outcome:
        """Run a case. Plain keys with plain answers are read in place, and any others by `read_case`."""
        if type(given) is dict:
            if self._layout is None:
                layout, plan = self._layouts(tuple(given))
                if (inputs := layout.read(given)) is not None:
                    return self._outcome(self, plan, inputs, plan.run(inputs), given.copy())
            elif (inputs := self._layout.read(given)) is not None:
                total = sum(inputs)
                plan = self.own.complete if total == total else self.own.general
                return self._outcome(self, plan, inputs, plan.run(inputs), given.copy())
        return self.evaluate(read_case(self.model, given))

    def _lay_out(self, keys: tuple[str, ...]) -> tuple[Layout, Plan]:
        with building():
            case = read_case(self.model, dict.fromkeys(keys))
            plan = self.plans(case.brought, case.answers).general
            return Layout(self.model, zip(keys, case.answers, strict=True), plan.offsets, plan.blank), plan

    def evaluate(self, case: Case, defaults: bool = True, roots: list[Statement] | None = None) -> Outcome:
        """Run a case that has been read. With `roots`, chain back from those instead of the goals."""
        plans = self.plans(case.brought, case.answers if defaults else None)
        plan = plans.general if roots is None else plans.aside(tuple(roots))
        inputs = plan.inputs(case.answers, defaults)
        return self._outcome(self, plan, inputs, None, case, defaults)
