"""Reading xlsx. Each cell becomes the text that a CSV file of it would hold, at full precision."""

import datetime
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import openpyxl

from ..errors import suggestion
from ..language.words import fold, number_text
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

MAX_UNPACKED_BYTES = 1 << 30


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
