"""Which columns of a table of items hold its key, its arguments and its answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...errors import InputError, bad_option, suggestion
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.fields import time_field
from ..cases.keys import listed_input
from ..cases.lists import parameters_of
from .companions import unit_columns
from .headers import column_advice, conversion_for, find_column, loose, split_unit


class ItemColumns(NamedTuple):
    """The positions of the columns that are read in a table of items."""

    key: int
    arguments: Sequence[int]
    inputs: Mapping[Symbol, int | None]
    """The list that the table is for comes first. A yes/no needs no column, since a row says yes."""
    units: Mapping[int, int]
    times: Mapping[int, int]
    """From a column of numbers to that of their units, and from a column of days to that of their times."""

    @property
    def own(self) -> list[int]:
        """Those that are not read as part of another."""
        return [self.key, *self.arguments, *(at for at in self.inputs.values() if at is not None)]

    @property
    def positions(self) -> list[int]:
        return [*self.own, *self.units.values(), *self.times.values()]


def list_input(model: Model, name: str) -> Symbol:
    if symbol := listed_input(model, name):
        return symbol
    advice = suggestion(name, [x.name for x in model.with_role("input") if x.arity], "those are")
    raise bad_option(f"`{name}` is not an input with arguments, so it has no items", advice)


def inputs_beside(model: Model, symbol: Symbol) -> list[Symbol]:
    """An input, and then the others whose arguments are the same, or have the same names."""

    def is_beside(other: Symbol) -> bool:
        same = (model.domains[other.name, x] is model.domains[symbol.name, x] for x in range(symbol.arity))
        return other.arity == symbol.arity and (all(same) or parameters_of(other) == parameters_of(symbol))

    return [symbol, *(x for x in model.with_role("input") if x is not symbol and is_beside(x))]


def item_columns(
    model: Model, symbol: Symbol, names: Sequence[str], key: str, mapping: Mapping[str, str]
) -> ItemColumns:
    """`mapping` has the columns that the user has named, by argument or input."""
    chosen, taken = {fold(name): column for name, column in mapping.items()}, [names.index(find_column(names, key))]

    def position(spellings: Sequence[str], of: Symbol | None = None) -> int | None:
        if column := chosen.get(fold(spellings[0])):
            found = [names.index(find_column(names, column))]
        else:
            wanted = {*map(loose, spellings)}
            stems = (x[0] if of and (x := split_unit(name)) and conversion_for(of, x[1]) else name for name in names)
            found = [at for at, stem in enumerate(stems) if loose(stem) in wanted and at not in taken]
        if len(found) > 1:
            message = f"the columns `{names[found[0]]}` and `{names[found[1]]}` could both be `{spellings[0]}`"
            raise InputError(message, "rename one", code="ambiguous-column")
        taken.extend(found)
        return found[0] if found else None

    def needed(name: str, at: int | None) -> int:
        if at is None:
            advice = column_advice(name, (x for at, x in enumerate(names) if at not in taken), "the others are")
            raise InputError(f"it has no column `{name}`", advice, code="missing-column", input=symbol.name)
        return at

    own = [symbol.name, symbol.caption]
    found, at = [position([name]) for name in parameters_of(symbol)], position(own, symbol)
    if found == [None] and symbol.can_be_listed:  # the column `takes` holds the drugs
        found, at = [at], None
    arguments = list(map(needed, parameters_of(symbol), found))
    if at is None and not symbol.type.is_condition:
        at = needed(symbol.name, position(["value"], symbol))
    others = {x: position([x.name, x.caption], x) for x in inputs_beside(model, symbol)[1:]}
    inputs = {symbol: at} | {x: at for x, at in others.items() if at is not None}
    units = unit_columns({at: x for x, at in inputs.items() if at is not None}, names, taken, of_items=True)
    free = [name for at, name in enumerate(names) if at not in taken]
    days = [at for index, at in enumerate(arguments) if model.domains[symbol.name, index].dates]
    times = {at: names.index(time) for at in days[:1] if (time := time_field(free, names[at]))}
    return ItemColumns(taken[0], arguments, inputs, units, times)
