"""Reading Parquet."""

from collections.abc import Collection
from typing import IO, Any

import pyarrow.parquet

from ...errors import bad_table
from ...inference.columns.arrow import readable, uuid_text
from ..batches import BATCH_CELLS, Batch, Contents


def read_parquet(stream: IO[bytes]) -> Contents:
    file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
    if not (names := file.schema_arrow.names):
        raise bad_table("it has no columns")
    uuids = {column.path for column in file.schema if column.logical_type.type == "UUID"}
    batches = file.iter_batches(max(1, min(1 << 16, BATCH_CELLS // len(names))), use_threads=False)
    return Contents(names, (_batch(batch, uuids) for batch in batches))


def _batch(batch: Any, uuids: Collection[str]) -> Batch:
    batch.validate(full=True)  # Arrow's reader takes it on trust that text is UTF-8
    named = zip(batch.schema.names, batch.columns, strict=True)
    columns = [uuid_text(column) if name in uuids else readable(column) for name, column in named]
    return Batch(columns, typed=batch.columns)
