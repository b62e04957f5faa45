"""Reading and writing xlsx. A cell is read as the text that a CSV file would hold, at full precision."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from itertools import chain, islice, repeat
from typing import IO, Any, NamedTuple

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
    find_header,
    fit,
    skipped_note,
    text_columns,
)
from .csv_text import as_text

MAX_UNPACKED_BYTES = 1 << 30
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
_NUMBER = re.compile(r"0|-?([1-9][0-9]*|(0|[1-9][0-9]*)\.[0-9]*[1-9])")
_BARE_FORMULA = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""What a number format shows as it stands, so that a % there does not scale the number."""
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
"""How a workbook spells the characters that XML cannot hold. openpyxl leaves that to its caller."""
_UNGROUPED = re.compile(rf"(?!-?[1-9][0-9]{{0,2}}\.[0-9]{{3}}$)(?:{_NUMBER.pattern})")


class _Row(NamedTuple):
    texts: list[str]
    cells: Sequence[Any]


def read_workbook(stream: IO[bytes], wanted: Collection[str], sheet_name: str | None) -> Contents:
    """The named sheet, else the first of those whose header has the most wanted names."""
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise TableError("it is a zip archive, not an xlsx workbook; unpack it, or save it as xlsx or CSV")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TableError(f"it unpacks to more than the limit for xlsx, {MAX_UNPACKED_BYTES >> 30} GB; use CSV")
        uncalculated = _has_bare_formulas(archive)
    with _parsing():
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        formulas = openpyxl.load_workbook(stream, read_only=True, keep_links=False) if uncalculated else None
    sheets = [sheet for sheet in workbook.worksheets if sheet_name is None or fold(sheet.title) == fold(sheet_name)]
    if sheet_name is not None and not sheets:
        raise TableError(f"it has no sheet `{sheet_name}`; {suggestion(sheet_name, workbook.sheetnames, 'it has')}")
    candidates = []
    for sheet in sheets:
        rows = _rows(sheet, formulas and formulas[sheet.title])
        with _parsing():
            top = list(islice(rows, HEADER_ROWS))
        if header := find_header([row.texts for row in top], wanted):
            candidates.append((header, sheet, top, rows))
    if not candidates:
        raise TableError("it is empty; a table needs a header row")
    header, sheet, top, rows = max(candidates, key=lambda found: (found[0].matches, found[1].sheet_state == "visible"))
    names, below = top[header.position].texts, top[header.position + 1 :]
    names = names + [""] * (max((len(row.texts) for row in below), default=0) - len(names))
    notes = [f"read the sheet `{sheet.title}`, one of {len(candidates)}"] * (len(candidates) > 1)
    notes += skipped_note(row.texts for row in top[: header.position])
    return Contents(names, _batches(chain(below, rows), names), notes=notes)


@contextmanager
def _parsing() -> Iterator[None]:
    """openpyxl has no error of its own for a damaged workbook. It warns of styles, which are not read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (LookupError, SyntaxError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise TableError(f"it is a damaged workbook ({str(error).splitlines()[0][:100]})") from None


def _has_bare_formulas(archive: zipfile.ZipFile) -> bool:
    """Whether some formula may have no stored result, as in a workbook that a script wrote."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as member:
                text = b""
                while block := member.read(1 << 20):
                    if _BARE_FORMULA.search(text := text[-20:] + block):
                        return True
    return False


def _rows(sheet: Any, formulas: Any) -> Iterator[_Row]:
    """The rows that are not blank, each without its trailing blanks. A formula with no result is its own text."""
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()  # some programs write a wrong size, and rows beyond it would be lost
    for row, written in zip(sheet.iter_rows(), formulas.iter_rows() if formulas else repeat(()), strict=False):
        if written:
            pairs = zip(row, written, strict=True)
            row = [other if cell.value is None and cell.data_type == "n" else cell for cell, other in pairs]
        texts = [_text(cell) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        if any(map(str.strip, texts)):
            yield _Row(texts, row)


def _is_percentage(cell: Any) -> bool:
    return type(cell.value) in (int, float) and "%" in (form := cell.number_format) and "%" in _LITERAL.sub("", form)


def _stored(rows: Sequence[_Row], texts: Sequence[Sequence[str]]) -> dict[int, Any]:
    columns: dict[int, list[str]] = {}
    for index, (row, own) in enumerate(zip(rows, texts, strict=True)):
        for at, text in enumerate(own):
            if text.endswith("%") and _is_percentage(row.cells[at]):
                if at not in columns:
                    columns[at] = [other[at] for other in texts]
                columns[at][index] = number_text(row.cells[at].value)
    return {at: pa.array(cells, pa.string()) for at, cells in columns.items()}


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if _is_percentage(cell):
        return f"{Decimal(repr(value)).scaleb(2).normalize():f}%"
    if isinstance(value, int):  # the format 000 shows 7 as 007
        return str(value).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return number_text(value) if isinstance(value, float) else str(value)


def _batches(rows: Iterator[_Row], names: Sequence[str]) -> Iterator[Batch]:
    width = len(names)
    while True:
        with _parsing():
            some = list(islice(rows, max(1, BATCH_CELLS // 4 // width)))
        if not some:
            return
        fitted = [fit(texts + [""] * (width - len(texts)), names) for texts, _ in some]
        faults = {index: fault for index, (_, fault) in enumerate(fitted) if fault}
        pointed = {at for _, cells in some for at, cell in enumerate(cells) if type(cell.value) is float}
        texts, cells = [texts for texts, _ in fitted], [row.cells for row in some]
        yield Batch(text_columns(texts, width), faults, pointed, cells=cells, stored=_stored(some, texts))


def write_workbook(
    stream: IO[bytes], names: Sequence[str], batches: Iterable[tuple[Batch, Sequence[Any], bool]]
) -> None:
    """Each batch comes with the columns to put beside it, and whether its table has decimal commas."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("scored")
    sheet.freeze_panes = "A2"
    with closing(sheet):
        sheet.append([_text_cell(sheet, name) for name in names])
        count = 0
        for batch, results, commas in batches:
            count += len(batch)
            if count > _MOST_ROWS or len(names) > _MOST_COLUMNS:
                raise CannotWrite(f"xlsx holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns; use CSV")
            added = zip(*(_values(sheet, column) for column in results), strict=True)
            for own, row in zip(_own_rows(sheet, batch, commas), added, strict=True):
                sheet.append([*own, *row])
    workbook.save(stream)


def _own_rows(sheet: Any, batch: Batch, commas: bool) -> Iterable[Sequence[Any]]:
    """Cells that came from a workbook keep their type and number format."""
    if not batch.cells:
        return zip(*(_values(sheet, column, commas) for column in batch.columns), strict=True)
    width = len(batch.columns)
    return ([_copy(sheet, cell) for cell in row[:width]] + [None] * (width - len(row)) for row in batch.cells)


def _copy(sheet: Any, cell: Any) -> Any:
    if cell.data_type == "f" or isinstance(cell.value, str):
        return _text_cell(sheet, _text(cell))
    if cell.value is None or cell.number_format == "General":
        return cell.value
    copy = WriteOnlyCell(sheet, cell.value)
    copy.number_format = cell.number_format
    return copy


def _values(sheet: Any, column: Any, commas: bool = False) -> list[Any]:
    """Text that is a number's own spelling becomes that number, so `7.5` does and `007` does not.

    Nor does `1.234` among decimal commas.
    """
    if pa.types.is_boolean(column.type):
        return list(column.to_pylist())
    fractional = pa.types.is_floating(column.type)
    number = _UNGROUPED if commas else _NUMBER
    return [
        None
        if not text
        else float(text)
        if (text[-1].isdigit() if fractional else len(text) < 16 and number.fullmatch(text))
        else _text_cell(sheet, text)
        for text in as_text(column).to_pylist()
    ]


def _text_cell(sheet: Any, text: str) -> Any:
    text = _NOT_XML.sub(lambda mark: f"_x{ord(mark[0]):04X}_", text)
    if len(text) > _LONGEST_CELL:
        raise CannotWrite(f"a cell has {len(text):,} characters, and xlsx holds {_LONGEST_CELL:,}; use CSV")
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # never a formula or an error value
    return cell
