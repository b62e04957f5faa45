"""The shortest way from a case to its result, written out for one rulebase.

In a small rulebase, reading a case costs as much as running the rules. This reads one that answers every input
plainly, and hands any other on. Like the rules' own code, it is written from numbers alone.
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from ...calculus.program.codegen import define
from ..evaluation import Evaluation, Evaluator
from ..planning.plan import Plan
from .layouts import NO_NUMBERS

_NUMBER = """
  x{0} = given[key{0}]
  if type(x{0}) is not float:
   x{0} = float(x{0}) if type(x{0}) is int else usual{0}[x{0}][0] if x{0} in usual{0} else nan
  if not {1!r} <= x{0} <= {2!r}:
   return otherwise(given)"""
_CHOICE = """
  if (x{0} := usual{0}.get(given[key{0}])) is None:
   return otherwise(given)"""
# The result is filled in as `Evaluation.__init__` would, which takes twice as long.
_BODY = """
 if type(given) is not dict or len(given) != {count}:
  return otherwise(given)
 try:
  pass{reading}
 except (KeyError, TypeError, OverflowError):
  return otherwise(given)
 result = new(result_type)
 result.engine = engine
 result.plan = plan
 result.defaults = True
 result.inputs = inputs = [{inputs}]
 result._case = given.copy()
 result._values = None
 result._outputs = run(inputs)
 return result"""


def generate_entry(
    engine: Evaluator[Any], result_type: type[Evaluation], plan: Plan, otherwise: Callable[[Mapping[str, Any]], Any]
) -> Callable[[Mapping[str, Any]], Any]:
    """For a rulebase whose inputs have no arguments, and its plan for cases with no unknown input."""
    names = {"engine": engine, "result_type": result_type, "plan": plan, "run": plan.generated, "otherwise": otherwise}
    names |= {"new": object.__new__, "nan": float("nan")}
    reading, inputs = [], []
    for index, symbol in enumerate(plan.model.with_role("input")):
        names[f"key{index}"] = sys.intern(symbol.name)
        names[f"usual{index}"] = {answer: x for answer, x in symbol.type.usual.items() if answer is not None}
        reading.append((_CHOICE if symbol.values else _NUMBER).format(index, *(symbol.type.bounds or NO_NUMBERS)))
        inputs.append(f"*x{index}" if symbol.values else f"x{index}")
    return define("given", _BODY.format(count=len(inputs), reading="".join(reading), inputs=", ".join(inputs)), names)
