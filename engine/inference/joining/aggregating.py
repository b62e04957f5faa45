"""An aggregate as a loop that adds each of its members to a tally."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...calculus import aggregates
from ...calculus.program.instructions import Program
from ...calculus.quantities import Quantity
from .joins import Join
from .kernels import Read, tallied
from .relations import Body, Pattern, variable
from .writing import Function, key_text

if TYPE_CHECKING:
    from .queries import Queries


def _members(
    queries: "Queries", function: Function, body: Body, shared: Sequence[str], own: Sequence[str], in_order: bool
) -> Join:
    """Open a loop over an aggregate's members. `in_order` sorts them, which puts dates in their order in time."""
    join = Join(queries, function, in_order=in_order)
    join.match(shared, function.parameters)
    if len(own) == len(body.alternatives) == 1:  # one loop finds each member once
        join.bind(body, body.alternatives[0])
        return join
    members, constants = function.let("set()"), [function.fresh() for _ in own]
    for way in queries.joins(function, body, shared):
        function.add(f"{members}.add({key_text(map(way.text, own))})")
    function.add(f"for {key_text(constants)} in sorted({members}):")
    join.match(own, constants)
    return join


def write_aggregate(queries: "Queries", function: Function, name: str) -> tuple[str, Quantity]:
    """The function takes the variables that the aggregate shares.

    Returns an expression for its value, interval and addend, and a quantity that is like those.
    """
    definition, body = queries.model.formulas[name], queries.relations.aggregates[name]
    assert definition.aggregate
    kind = definition.aggregate.function
    shared, own = list(map(variable, definition.parameters)), list(map(variable, definition.variables))

    # One name holds both ends of the tally if no member can part them.
    low, high, *_ = queries.kernel().of_member(definition, False).tally
    kernel, program = queries.kernel().of_member(definition, is_open := low != high), Program()
    start = aggregates.start(program, kind)
    tally = {place: function.let(function.held(program.constants[start[place]])) for place in tallied(kind, is_open)}
    with function.scope():
        names = (source.name for source in kernel.reads if isinstance(source, Pattern))
        is_exact = kind == "count" and all(map(queries.is_certain, names))  # so that no order changes its rounding
        join = _members(queries, function, body, shared, own, in_order=not is_exact)

        def read(source: Read) -> str:
            return tally[source] if isinstance(source, int) else join.read(source)

        added = function.compute(kernel, read)
        function.add(f"{', '.join(tally.values())} = {', '.join(added)}")
    total = queries.kernel().of_tally(kind, is_open)
    return key_text(function.compute(total, read)), total.quantity
