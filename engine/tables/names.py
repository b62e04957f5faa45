"""The columns of a table file, by their loosely spelt names and by `--column`."""

from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from ..inference.columns.headers import column_input, input_positions
from ..inference.columns.headers import find_column as find_column
from ..language.model import Model


def read_mapping(pairs: Iterable[str] | None) -> dict[str, str]:
    """From the `INPUT=COLUMN` of each `--column` option, each input's column."""
    mapping: dict[str, str] = {}
    for pair in pairs or ():
        name, _, column = (part.strip() for part in pair.partition("="))
        if not name or not column:
            raise InputError(f'`--column {pair}` must be INPUT=COLUMN, as in weight="Weight (kg)"')
        if mapping.setdefault(name, column) != column:
            raise InputError(
                f"`--column` gives `{name}` two columns, `{mapping[name]}` and `{column}`", code="duplicate"
            )
    return mapping


def input_columns(model: Model, names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, int]:
    """For each input that has a column, the column's position. The keys are as `run_table` takes them."""
    chosen = {key: names.index(find_column(names, name)) for key, name in mapping.items()}
    return input_positions(model, names, chosen, "rename one, or choose with --column")


def numeric_columns(model: Model, positions: Mapping[str, int]) -> list[int]:
    """Of the positions that `input_columns` gives, those that hold numbers or degrees."""
    return [at for key, at in positions.items() if model.symbols[column_input(model, key).name].type.bounds]
