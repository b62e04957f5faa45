"""Writing a table's own columns and the results beside them, as CSV, TSV, xlsx, Parquet or JSON Lines."""

import gzip
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, Any, TypeAlias

import pyarrow as pa

from ..inference.columns.arrow import arrow_array
from ..language.syntax.words import fold
from ..saving import CannotWrite
from .formats.csv_text import csv_rows, strict_json
from .formats.json_lines import json_rows
from .scoring import Scored

TableWriter: TypeAlias = Callable[[IO[bytes], Sequence[str], Iterable[Scored]], None]
"""It is given the names of all the columns, and at least one batch."""

_ROW_GROUP_BYTES = 32 << 20


def free_names(taken: Iterable[str], names: Iterable[str], suffix: str = "_result") -> list[str]:
    """The names, each with `suffix` added as often as it takes to differ from the taken ones and from the others."""
    used, free = {fold(name.strip()) for name in taken}, []
    for name in names:
        while fold(name) in used:
            name += suffix
        used.add(fold(name))
        free.append(name)
    return free


def writer_for(path: str | None) -> TableWriter:
    """By the file's extension. Any other than those of a format means CSV."""
    stem, extension = os.path.splitext((path or "").lower())
    if extension == ".gz":
        if stem.endswith((".xlsx", ".parquet", ".gz")):
            raise CannotWrite(f"{os.path.splitext(stem)[1]} files are compressed already; leave out the last .gz")
        return partial(_write_gzip, writer_for(stem))
    if extension in (".xls", ".xlsm", ".ods", ".json", ".zip", ".feather", ".arrow"):
        raise CannotWrite(f"cannot write {extension} files; use .csv, .tsv, .xlsx, .parquet or .jsonl")
    writers: dict[str, TableWriter] = {
        ".tsv": partial(_write_delimited, separator="\t"),
        ".xlsx": _write_workbook,
        ".parquet": _write_parquet,
        ".jsonl": _write_json_lines,
        ".ndjson": _write_json_lines,
    }
    return writers.get(extension, _write_delimited)


def _results(scored: Scored) -> list[Any]:
    return [arrow_array(cells) for cells in scored.results.values()]


def _write_gzip(write: TableWriter, stream: IO[bytes], names: Sequence[str], batches: Iterable[Scored]) -> None:
    packed: Any = gzip.GzipFile("", "wb", 3, stream, mtime=0)
    with packed:
        write(packed, names, batches)


def _write_delimited(stream: IO[bytes], names: Sequence[str], batches: Iterable[Scored], separator: str = ",") -> None:
    header = pa.array(names, pa.string())
    stream.write(csv_rows([header[index : index + 1] for index in range(len(names))], separator))
    for scored in batches:
        stream.write(csv_rows([*scored.batch.columns, *_results(scored)], separator))


def _write_workbook(stream: IO[bytes], names: Sequence[str], batches: Iterable[Scored]) -> None:
    from .formats.workbooks import write_workbook

    write_workbook(stream, names, ((scored.batch, _results(scored), scored.commas) for scored in batches))


def _write_parquet(stream: IO[bytes], names: Sequence[str], batches: Iterable[Scored]) -> None:
    import pyarrow.parquet

    names = free_names((), names, "_")

    def record_batch(scored: Scored) -> Any:
        results = [
            cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells for cells in _results(scored)
        ]
        return pa.record_batch([*(scored.batch.typed or scored.batch.columns), *results], names)

    tables = _row_groups(map(record_batch, batches))
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _row_groups(batches: Iterable[Any]) -> Iterator[Any]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)


def _write_json_lines(stream: IO[bytes], names: Sequence[str], batches: Iterable[Scored]) -> None:
    names = free_names((), names, "_")
    for scored in batches:
        batch = replace(scored.batch, objects=[strict_json(line) for line in scored.batch.objects])
        stream.write(json_rows(batch, names, _results(scored)))
