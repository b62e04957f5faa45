"""The shortest way from a case to its result.

In a small rulebase, reading a case costs more than running its machine code. This reads one that answers every input
with a plain number, and hands any other on.
"""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

from ..evaluation import Evaluation, Evaluator
from ..planning.plan import Plan


def shortest_entry(
    engine: Evaluator[Any], result_type: type[Evaluation], plan: Plan, otherwise: Callable[[Mapping[str, Any]], Any]
) -> Callable[[Mapping[str, Any]], Any]:
    """For a rulebase whose inputs have no arguments, and its compiled plan for cases with no unknown input."""
    symbols = plan.model.with_role("input")
    if plan.native is None or not symbols or not all(x.type.bounds for x in symbols):
        return otherwise
    (run, unpack), count, new = plan.native, len(symbols), object.__new__
    names = [symbol.name for symbol in symbols]
    answers_of = itemgetter(*names) if count > 1 else lambda given: (given[names[0]],)

    def enter(given: Mapping[str, Any]) -> Any:
        if type(given) is not dict or len(given) != count:
            return otherwise(given)
        try:
            outputs = unpack(run(inputs := answers_of(given)))
        except (KeyError, TypeError):
            outputs = (0.0,)
        if not outputs[-1]:
            return otherwise(given)
        result = new(result_type)  # filled in as `Evaluation.__init__` would, which takes twice as long
        result.engine = engine
        result.plan = plan
        result.defaults = True
        result.inputs = inputs
        result._case = given.copy()
        result._values = None
        result._outputs = outputs
        return result

    return enter
