"""What the estimators are given, as a `Dataset`: an array, a dict of columns, or a pandas, polars or Arrow table."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from ..errors import bad_table
from .intake import Dataset


def with_gaps(cells: Any) -> Any:
    """A masked or Arrow array with None or NaN where it has no value. numpy alone would make a value up there."""
    if isinstance(cells, np.ma.MaskedArray):
        return cells.filled(np.nan) if cells.dtype.kind == "f" else np.array(cells.tolist(), object)
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        plain = cells.cast(cells.type.value_type) if hasattr(cells.type, "index_type") else cells
        return plain.to_numpy(zero_copy_only=False)
    return cells


def _is_categorical(cells: Any) -> bool:
    series = nw.from_native(cells, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return series.dtype in (nw.Categorical, nw.Enum)
    return isinstance(cells, pa.DictionaryArray) or str(getattr(cells, "dtype", "")) == "category"


def named_table(X: Any) -> tuple[Dataset, bool] | None:
    """The columns of a dict or a data frame, and whether they have names of their own. None for anything else."""
    if isinstance(X, pa.Table | pa.RecordBatch):
        if len(set(X.column_names)) < X.num_columns:
            raise bad_table("two columns of the table have the same name", "rename one")
        X = dict(zip(X.column_names, X.columns, strict=True))
    if isinstance(X, Mapping) and not issparse(X):
        plain = {str(name): with_gaps(cells) for name, cells in X.items()}
        columns = {name: np.asarray(c, None if hasattr(c, "dtype") else object) for name, c in plain.items()}
        table, named = Dataset(columns, {str(name): True for name, cells in X.items() if _is_categorical(cells)}), True
    elif isinstance(frame := nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame):
        named = all(isinstance(name, str) for name in frame.columns)
        names = frame.columns if named else [f"x{index}" for index in range(len(frame.columns))]
        types = frame.schema.dtypes()
        nominal = {name: True for name, type_ in zip(names, types, strict=True) if type_ in (nw.Categorical, nw.Enum)}
        table = Dataset(dict(zip(names, _arrays_of(frame, types), strict=True)), nominal)
    else:
        return None
    if len(shapes := {cells.shape for cells in table.columns.values()}) != 1 or len(shapes.pop()) != 1:
        raise bad_table("a table needs one or more columns, all of the same length")
    return table, named


def table_of(X: Any, estimator: BaseEstimator) -> tuple[Dataset, bool]:
    """The columns of X, and whether they have names of their own."""
    if found := named_table(X):
        return found
    mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US"
    array = check_array(with_gaps(X), dtype=object if mixed else None, ensure_all_finite=False, estimator=estimator)
    return Dataset({f"x{index}": cells for index, cells in enumerate(array.T)}), False


def _arrays_of(frame: nw.DataFrame[Any], types: Sequence[object]) -> list[NDArray[Any]]:
    """Plain numbers are fetched a block at a time: column by column, a wide table takes as long to read as to fit."""
    arrays: dict[int, NDArray[Any]] = {}
    for plain in (nw.Float64, nw.Int64):
        if places := [place for place, type_ in enumerate(types) if type_ == plain]:
            arrays.update(zip(places, np.ascontiguousarray(frame[:, places].to_numpy().T), strict=True))
    return [arrays[at] if at in arrays else frame.get_column(name).to_numpy() for at, name in enumerate(frame.columns)]
