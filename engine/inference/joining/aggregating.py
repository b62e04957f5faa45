"""An aggregate as two loops: one that finds its members, and one that adds each to a tally."""

from typing import TYPE_CHECKING

from ...calculus import aggregates
from ...calculus.program.instructions import Program
from ...calculus.quantities import Quantity
from .joins import Join
from .kernels import Read, tallied
from .relations import variable
from .writing import Function, key_text

if TYPE_CHECKING:
    from .queries import Queries


def write_aggregate(queries: "Queries", function: Function, name: str) -> tuple[str, Quantity]:
    """The function takes the variables that the aggregate shares.

    Returns an expression for its value, interval and addend, and a quantity that is like those.
    """
    definition, body = queries.model.formulas[name], queries.relations.aggregates[name]
    assert definition.aggregate
    kind = definition.aggregate.function
    shared, own = list(map(variable, definition.parameters)), list(map(variable, definition.variables))
    members = function.let("set()")
    for join in queries.joins(function, body, shared):
        function.add(f"{members}.add({key_text(map(join.text, own))})")

    # One name holds both ends of the tally if no member can part them.
    low, high, *_ = queries.kernel().of_member(definition, False).tally
    kernel, program = queries.kernel().of_member(definition, is_open := low != high), Program()
    tally = [function.let(function.held(program.constants[slot])) for slot in aggregates.start(program, kind)]
    with function.scope():
        constants, join = [function.fresh() for _ in own], Join(queries, function)

        def read(source: Read) -> str:
            return tally[source] if isinstance(source, int) else join.read(source)

        function.add(f"for {key_text(constants)} in sorted({members}):")  # which for dates is their order in time
        join.match([*shared, *own], [*function.parameters, *constants])
        added = function.compute(kernel, read)
        function.add(f"{', '.join(tally[place] for place in tallied(kind, is_open))} = {', '.join(added)}")
    total = queries.kernel().of_tally(kind, is_open)
    return key_text(function.compute(total, read)), total.quantity
