"""Reading and writing xlsx. Each cell that is read becomes the text that a CSV file of it would hold, at full precision."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell

from ..errors import suggestion
from ..language.words import fold, number_text
from ..saving import CannotWrite
from .batches import (
    BATCH_CELLS,
    HEADER_ROWS,
    Batch,
    Contents,
    TableError,
    filled,
    find_header,
    fit,
    skipped_note,
    text_columns,
)
from .csv_text import as_text

MAX_UNPACKED_BYTES = 1 << 30
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
_NUMBER = re.compile(r"0|-?([1-9][0-9]*|(0|[1-9][0-9]*)\.[0-9]*[1-9])")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_workbook(stream: IO[bytes], wanted: Collection[str], sheet_name: str | None) -> Contents:
    """The named sheet, else the first of those whose header has the most wanted names."""
    with zipfile.ZipFile(stream) as archive:
        if "[Content_Types].xml" not in archive.namelist():
            raise TableError("it is a zip archive, not an xlsx workbook; unpack it, or save it as xlsx or CSV")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TableError(f"it unpacks to more than the limit for xlsx, {MAX_UNPACKED_BYTES >> 30} GB; use CSV")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in workbook.worksheets if sheet_name is None or fold(sheet.title) == fold(sheet_name)]
    if sheet_name is not None and not sheets:
        raise TableError(f"it has no sheet `{sheet_name}`; {suggestion(sheet_name, workbook.sheetnames, 'it has')}")
    candidates = []
    for sheet in sheets:
        rows = _rows(sheet)
        top = list(islice(rows, HEADER_ROWS))
        if header := find_header(top, wanted):
            candidates.append((header, sheet, top, rows))
    if not candidates:
        raise TableError("it is empty; a table needs a header row")
    header, sheet, top, rows = max(candidates, key=lambda found: (found[0].matches, found[1].sheet_state == "visible"))
    names, below = top[header.position], top[header.position + 1 :]
    names = names + [""] * (max(map(len, below), default=0) - len(names))
    notes = [f"read the sheet `{sheet.title}`, one of {len(candidates)}"] * (len(candidates) > 1)
    return Contents(names, _batches(chain(below, rows), names), notes=notes + skipped_note(top[: header.position]))


def _rows(sheet: Any) -> Iterator[list[str]]:
    """The rows that are not blank, each without its trailing blanks."""
    sheet.reset_dimensions()  # some programs write a wrong size, and rows beyond it would be lost
    for row in sheet.iter_rows():
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if filled(cells):
            yield cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):  # the format 000 shows 7 as 007
        return str(value).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return number_text(value) if isinstance(value, float) else str(value)


def _batches(rows: Iterator[list[str]], names: Sequence[str]) -> Iterator[Batch]:
    while some := list(islice(rows, max(1, BATCH_CELLS // len(names)))):
        fitted = [fit(row + [""] * (len(names) - len(row)), names) for row in some]
        faults = {index: fault for index, (_, fault) in enumerate(fitted) if fault}
        yield Batch(text_columns([cells for cells, _ in fitted], len(names)), faults)


def write_workbook(stream: IO[bytes], names: Sequence[str], batches: Iterable[Sequence[Any]]) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("scored")
    sheet.freeze_panes = "A2"
    with closing(sheet):
        sheet.append([_text_cell(sheet, name) for name in names])
        count = 0
        for columns in batches:
            count += len(columns[0])
            if count > _MOST_ROWS or len(names) > _MOST_COLUMNS:
                raise CannotWrite(f"xlsx holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns; use CSV")
            for row in zip(*(_values(sheet, column) for column in columns), strict=True):
                sheet.append(row)
    workbook.save(stream)


def _values(sheet: Any, column: Any) -> list[Any]:
    """Text that is a number's own spelling becomes that number, so `7.5` does and `007` does not."""
    if pa.types.is_boolean(column.type):
        return list(column.to_pylist())
    fractional = pa.types.is_floating(column.type)
    return [
        None
        if not text
        else float(text)
        if (text[-1].isdigit() if fractional else len(text) < 16 and _NUMBER.fullmatch(text))
        else _text_cell(sheet, text)
        for text in as_text(column).to_pylist()
    ]


def _text_cell(sheet: Any, text: str) -> Any:
    if len(text) > _LONGEST_CELL:
        raise CannotWrite(f"a cell has {len(text):,} characters, and xlsx holds {_LONGEST_CELL:,}; use CSV")
    cell = WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", text))
    cell.data_type = "s"  # never a formula or an error value
    return cell
