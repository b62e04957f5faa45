"""A rulebase's plans, made on first use and once for each set of constants, and running them on one case."""

import sys
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from ..language.model import Model, Symbol
from .answers import read_answer, spread
from .cases import Brought, Case, read_case
from .conditions import input_offsets
from .evaluation import Evaluation
from .grounding import Grounding
from .plan import Plan, building
from .statements import Statement

Outcome = TypeVar("Outcome", bound=Evaluation)
_KEPT_PLANS = 16
_SIMPLE = (int, bool, str, float, type(None))


class Plans:
    """The plans for one set of constants."""

    def __init__(self, model: Model, brought: Brought) -> None:
        with building():
            self.grounding = Grounding(model, brought)
        goals = model.with_role("goal")
        self.roots = [root for goal in goals for root in self.grounding.instances_of(goal.name, goal.patterns)]

    @cached_property
    def general(self) -> Plan:
        return Plan(self.grounding, self.roots)

    @cached_property
    def complete(self) -> Plan:
        """The leaner plan for cases with no unknown input."""
        if any(symbol.arity for symbol in self.grounding.model.with_role("input")):
            return self.general  # such inputs are laid out as they are met, which differs between plans
        return Plan(self.grounding, self.roots, known=True)


class Engine(Generic[Outcome]):
    def __init__(self, model: Model, outcome: type[Outcome]) -> None:
        self.model, self._outcome = model, outcome
        self.own = Plans(model, ())
        """The plans for the rulebase's own constants."""
        self._with_constants = lru_cache(_KEPT_PLANS)(lambda brought: Plans(model, brought))
        self._symbols: dict[str, Symbol] = {}
        self._places: dict[str, tuple[int, float, float]] = {}
        """For each input: its offset, and the floats that it takes as they are."""
        self._blank: list[float] = []
        self._choices: dict[tuple[str, str], list[float]] = {}
        if not any(symbol.arity for symbol in model.with_role("input")):
            for statement, offset in input_offsets(model)[0].items():
                symbol = self._symbols[statement.name] = model.symbols[statement.name]
                anything = (-sys.float_info.max, sys.float_info.max)
                floats = {"yes/no": (0.0, 1.0), "choice": (1.0, 0.0), "number": symbol.range or anything}[symbol.kind]
                self._places[statement.name] = (offset, *floats)
                self._blank += spread(symbol, read_answer(symbol, symbol.default))

    def plans(self, brought: Brought) -> Plans:
        return self._with_constants(brought) if brought else self.own

    def run(self, given: Mapping[str, Any]) -> Outcome:
        """Run a case. Plain keys with plain answers are read in place, and any others by `read_case`."""
        places, inputs = self._places, self._blank.copy()
        if type(given) is not dict or not places:
            return self.evaluate(read_case(self.model, given))
        try:
            for name, answer in given.items():
                offset, low, high = places[name]
                if type(answer) is float and low <= answer <= high:
                    inputs[offset] = answer
                elif (type(answer) is int or (type(answer) is bool and self._symbols[name].kind == "yes/no")) and (
                    low <= answer <= high
                ):
                    inputs[offset] = float(answer)
                elif isinstance(answer, _SIMPLE):
                    numbers = self._spread(name, answer)
                    inputs[offset : offset + len(numbers)] = numbers
                else:
                    raise KeyError(name)
        except KeyError:
            inputs = []
        if not inputs:
            return self.evaluate(read_case(self.model, given))
        total = sum(inputs)
        plan = self.own.complete if total == total else self.own.general
        return self._outcome(self, plan, inputs, plan.run(inputs), given.copy())

    def _spread(self, name: str, answer: Any) -> list[float]:
        if (numbers := self._choices.get((name, answer))) is None:
            symbol = self._symbols[name]
            numbers = spread(symbol, read_answer(symbol, answer))
            if answer in symbol.values:
                self._choices[name, answer] = numbers
        return numbers

    def evaluate(self, case: Case, defaults: bool = True, roots: list[Statement] | None = None) -> Outcome:
        """Run a case that has been read. With `roots`, chain back from those instead of the goals."""
        plans = self.plans(case.brought)
        plan = plans.general if roots is None else Plan(plans.grounding, roots)
        inputs = plan.inputs(case.answers, defaults)
        return self._outcome(self, plan, inputs, None, case, defaults)
