"""`--with`: a table file that has a row for each item of a list."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from ..inference.cases.lists import parameters_of
from ..inference.columns.headers import loose
from ..inference.columns.item_columns import inputs_beside, item_columns, list_input
from ..inference.columns.items import Items
from ..language.model import Model
from .files import Dialect, open_table


class Joined(NamedTuple):
    key: str
    """The column of the cases that has their keys."""
    tables: Sequence[Items]


def read_items(model: Model, name: str, path: str, key: str, mapping: Mapping[str, str], dialect: Dialect) -> Items:
    """`mapping` may name columns of other tables too."""
    symbol = list_input(model, name)
    names = [
        *parameters_of(symbol),
        *(x for input in inputs_beside(model, symbol) for x in (input.name, input.caption)),
    ]
    with open_table(path, [key, *names, *mapping.values()], dialect) as table:
        own = {x: column for x, column in mapping.items() if loose(column) in map(loose, table.names)}
        try:
            columns = item_columns(model, symbol, table.names, key, own)
        except InputError as error:
            option = "--column NAME=COLUMN" if error.input else "--key COLUMN=ITS_COLUMN"
            advice = f"{error.advice} (it can be named with {option})".lstrip()
            raise InputError(f"{table.label}: {error.message}", advice, code=error.code) from None
        symbols = {at: x for x, at in columns.inputs.items()}

        def batches() -> Iterator[Mapping[int, Any]]:
            rows = 0
            for batch in table.batches:
                if batch.faults:
                    index = min(batch.faults)
                    raise InputError(
                        f"{table.label}, row {rows + index + 1:,}: {batch.faults[index][:200]}", code="bad-row"
                    )
                rows += len(batch)
                table.marks.stored.update(batch.pointed)
                yield {
                    at: batch.column(at, symbols[at]) if at in symbols else batch.columns[at]
                    for at in columns.positions
                }

        return Items(model, table.label, table.names, columns, batches(), table.marks)
