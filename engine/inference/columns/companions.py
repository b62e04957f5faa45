"""Columns that complete the cells of another: `weight_unit` beside `weight`, and `time` beside `date`."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from ...language.model import Model, Symbol
from ...language.types.fields import is_about_units, unit_field
from ..cases.keys import listed_input
from .headers import column_input
from .units import BARE_NUMBER


def unit_columns(
    symbols: Mapping[int, Symbol], names: Sequence[str], taken: Container[int], of_items: bool = False
) -> dict[int, int]:
    """From the position of an input's column to that of its units. Among items, a plain `unit` will do."""
    measured = {at: symbol for at, symbol in symbols.items() if symbol.unit}
    free = {name: at for at, name in enumerate(names) if at not in taken and is_about_units(name)}
    found = {at: unit_field(free, [x.name, x.caption, names[at]]) for at, x in measured.items()}
    if of_items:
        left = [at for at, name in found.items() if name is None]
        found |= {at: unit_field(free, [], [measured[x].name for x in left]) for at in left}
    return {at: free[name] for at, name in found.items() if name is not None}


def unit_columns_of(model: Model, positions: Mapping[str, int], names: Sequence[str]) -> dict[int, int]:
    """In a table of cases, whose inputs have some `positions`."""
    singles = (key for key in positions if not listed_input(model, key))
    symbols = {positions[key]: model.symbols[column_input(model, key).name] for key in singles}
    return unit_columns(symbols, names, {*positions.values()})


def _text(column: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return pc.utf8_trim_whitespace(column.cast(pa.string()))


def _joined(first: Any, form: str, second: Any) -> Any:
    """Two columns of text as one, in the rows where the first has some form and the second is not empty."""
    import pyarrow.compute as pc

    is_joined = pc.and_(pc.match_substring_regex(first, f"^({form})$"), pc.not_equal(second, "")).fill_null(False)
    return pc.if_else(is_joined, pc.binary_join_element_wise(first, second, " "), first)


def with_units(numbers: Any, units: Any) -> Any:
    """An Arrow column as text, with each row's unit after its number. A cell's own unit wins."""
    import pyarrow.compute as pc

    from .arrow import is_text

    text = _text(numbers)
    if not is_text(numbers):  # a stored 1.234 is no thousand, whatever the table's decimal mark
        text = pc.replace_substring_regex(text, r"^(-?\d+\.\d{3})$", r"\10")
    return _joined(text, BARE_NUMBER.pattern, _text(units))


def with_times(days: Any, times: Any) -> Any:
    """An Arrow column as text, with each row's time after its day. A cell's own time wins, unless it is midnight."""
    import pyarrow.compute as pc

    text = pc.replace_substring_regex(_text(days), r"[T ]00:00(:00(\.0+)?)?$", "")
    return _joined(text, r"[^:]*\d[^:]*", _text(times))
