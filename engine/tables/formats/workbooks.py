"""Reading and writing xlsx. A cell is read as the text that a CSV file would hold, at full precision."""

import datetime
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from functools import cache
from itertools import chain, islice, zip_longest
from typing import IO, Any, NamedTuple

import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL

from ...errors import bad_table, suggestion
from ...language.syntax.words import fold, number_text
from ...saving import CannotWrite
from ..batches import BATCH_CELLS, Batch, Contents, fit, text_columns
from .csv_text import as_text
from .headers import HEADER_ROWS, find_header, header_notes, is_headless, under_one_header
from .workbook_parts import Area, as_transitional, awaits_calculation, is_strict, survey

MAX_UNPACKED_BYTES = 1 << 30
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
_NUMBER = re.compile(r"0|-?([1-9][0-9]*|(0|[1-9][0-9]*)\.[0-9]*[1-9])")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
"""What a number format shows as it stands, so that a % there does not scale the number."""
_UNIT = re.compile(r"""[0#?](?:_.| )*((?:"[^"]*"|\\.)+)(?:_.)*(?:;|$)""")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
"""How a workbook spells the characters that XML cannot hold. openpyxl leaves that to its caller."""
_UNGROUPED = re.compile(rf"(?!-?[1-9][0-9]{{0,2}}\.[0-9]{{3}}$)(?:{_NUMBER.pattern})")


class _Row(NamedTuple):
    texts: list[str]
    cells: Sequence[Any]
    number: int
    """Its place in the sheet, counting from 0."""
    merged: Sequence[Area]
    """The merged areas that it crosses. Each has its value in its first column."""


def read_workbook(
    stream: IO[bytes], wanted: Collection[str], sheet_name: str | None, names: Sequence[str] | None
) -> Contents:
    """The named sheet, else the first visible one of those whose header has the most wanted names.

    With `names`, the table has no header.
    """
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise bad_table("it is a zip archive, not an xlsx workbook", "unpack it, or save it as xlsx or CSV")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise bad_table(f"it unpacks to more than the limit for xlsx, {MAX_UNPACKED_BYTES >> 30} GB", "use CSV")
        doubt_zeros = awaits_calculation(archive)
        if is_strict(archive):
            stream = as_transitional(archive)
    with _parsing():
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with_formulas = cache(lambda: openpyxl.load_workbook(stream, read_only=True, keep_links=False))
    sheets = [sheet for sheet in workbook.worksheets if sheet_name is None or fold(sheet.title) == fold(sheet_name)]
    if sheet_name is not None and not sheets:
        raise bad_table(f"it has no sheet `{sheet_name}`", suggestion(sheet_name, workbook.sheetnames, "it has"))
    candidates = []
    for sheet in sheets:
        rows = _rows(sheet, with_formulas, doubt_zeros)
        with _parsing():
            top = list(islice(rows, HEADER_ROWS))
        if header := find_header([row.texts for row in top], () if names else wanted):
            candidates.append((header, sheet, top, rows))
    if not candidates:
        raise bad_table("it is empty", "a table needs a header row")
    header, sheet, top, rows = max(candidates, key=lambda found: (found[1].sheet_state == "visible", found[0].matches))
    notes = []
    if sheet.sheet_state != "visible" and sheet_name is None:
        raise bad_table("only a hidden sheet holds anything", f"to read it, give --sheet {sheet.title}")
    if len(candidates) > 1:
        notes.append(f"read the sheet `{sheet.title}`, one of {len(candidates)}; --sheet names another")
    if names and is_headless(names, [row.texts + [""] * (len(names) - len(row.texts)) for row in top]):
        return Contents(names, _batches(chain(top, rows), names), notes=notes)
    notes += [] if names else header_notes([row.texts for row in top], header)
    names, below = _names(top[header.position], top[header.position + 1 :])
    return Contents(names, under_one_header(_batches(chain(below, rows), names), names), notes=notes)


def _names(header: _Row, below: Sequence[_Row]) -> tuple[list[str], Sequence[_Row]]:
    """The columns' names, and the rows of data. Cells merged downwards make a header of several rows."""
    names = header.texts
    bottom = max((area.bottom for area in header.merged), default=header.number)
    while below and below[0].number <= bottom:
        names = [lower or upper for upper, lower in zip_longest(names, below[0].texts, fillvalue="")]
        below = below[1:]
    return names + [""] * (max((len(row.texts) for row in below), default=0) - len(names)), below


@contextmanager
def _parsing() -> Iterator[None]:
    """openpyxl has no error of its own for a damaged workbook. It warns of styles, which are not read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (LookupError, SyntaxError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise bad_table(f"it is a damaged workbook ({str(error).splitlines()[0][:100]})") from None


def _rows(sheet: Any, with_formulas: Callable[[], Any], doubt_zeros: bool) -> Iterator[_Row]:
    """The rows that are not blank, each without its trailing blanks."""
    with sheet._get_source() as source:  # a streamed sheet has no public way to its merged cells
        merged, uncalculated = survey(source, doubt_zeros)
    rows = _cells(sheet)
    if uncalculated:
        rows = _with_uncalculated(rows, _cells(with_formulas()[sheet.title]), doubt_zeros)
    waiting = deque(merged)
    values: dict[Area, Any] = {}
    for number, row in enumerate(rows):
        texts = [_text(cell) for cell in row]
        values = {area: cell for area, cell in values.items() if area.bottom >= number}
        while waiting and waiting[0].top <= number:
            area = waiting.popleft()
            values[area] = row[area.left] if area.left < len(row) else EMPTY_CELL
        if not any(map(str.strip, texts)):
            continue
        if values:
            row = _placed(row, {area.left: cell for area, cell in values.items()})
            texts = [_text(cell) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        yield _Row(texts, row, number, list(values))


def _cells(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs write a wrong size, and rows beyond it would be lost
    yield from sheet.iter_rows()


def _placed(row: Sequence[Any], cells: Mapping[int, Any]) -> list[Any]:
    """A row with other cells at some positions, which may lie beyond its end."""
    padded = [*row, *[EMPTY_CELL] * (max(cells, default=0) + 1 - len(row))]
    return [cells.get(position, cell) for position, cell in enumerate(padded)]


def _with_uncalculated(
    results: Iterator[Sequence[Any]], formulas: Iterator[Sequence[Any]], doubt_zeros: bool
) -> Iterator[Sequence[Any]]:
    """Rows of results, in which a formula with no result stands for itself."""

    def is_missing(result: Any) -> bool:
        return result.data_type == "n" and (result.value is None or (doubt_zeros and result.value == 0))

    arrays: dict[Area, Any] = {}  # an array formula is written in only the first cell of its area
    for number, (row, written) in enumerate(zip(results, formulas, strict=True)):
        missing = {at: cell for at, cell in enumerate(written) if cell.data_type == "f" and is_missing(row[at])}
        arrays = {area: cell for area, cell in arrays.items() if area.bottom >= number}
        arrays |= {Area.named(cell.value.ref): cell for cell in missing.values() if not isinstance(cell.value, str)}
        missing |= {at: cell for area, cell in arrays.items() for at in range(area.left, area.right + 1)}
        yield _placed(row, missing)


def _spread(row: _Row, width: int) -> _Row:
    """A row of data, with each merged value in all its columns. A title is not spread, or it would seem a header."""
    if not row.merged:
        return row
    columns = ((area.left, range(area.left, min(area.right + 1, width))) for area in row.merged)
    cells = _placed(row.cells, {at: row.cells[left] for left, covered in columns for at in covered})
    return row._replace(texts=[_text(cell) for cell in cells], cells=cells)


def _is_percentage(cell: Any) -> bool:
    return type(cell.value) in (int, float) and "%" in (form := cell.number_format) and "%" in _LITERAL.sub("", form)


def _stored(cell: Any, text: str) -> str:
    return number_text(cell.value) if text.endswith("%") and _is_percentage(cell) else text


def _with_unit(cell: Any, text: str) -> str:
    """The format `0" lb"` shows 70 as 70 lb."""
    unit = type(cell.value) in (int, float) and _UNIT.search(cell.number_format)
    return text + re.sub(r'["\\]', "", unit[1]) if unit and any(map(str.isalpha, unit[1])) else text


def _variants(rows: Sequence[_Row], texts: Sequence[Sequence[str]], read: Callable[[Any, str], str]) -> dict[int, Any]:
    """The columns in which another way to read a cell makes a difference, read that way."""
    columns: dict[int, list[str]] = {}
    for index, (row, own) in enumerate(zip(rows, texts, strict=True)):
        for at, (cell, text) in enumerate(zip(row.cells, own, strict=False)):
            if (variant := read(cell, text)) != text:
                if at not in columns:
                    columns[at] = [other[at] for other in texts]
                columns[at][index] = variant
    return {at: pa.array(cells, pa.string()) for at, cells in columns.items()}


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if cell.data_type == "f":  # an array formula, or a data table
        return getattr(value, "text", "=TABLE()")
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
            some = [_spread(row, width) for row in islice(rows, max(1, BATCH_CELLS // 4 // width))]
        if not some:
            return
        fitted = [fit(row.texts + [""] * (width - len(row.texts)), names) for row in some]
        faults = {index: fault for index, (_, fault) in enumerate(fitted) if fault}
        pointed = {at for row in some for at, cell in enumerate(row.cells) if type(cell.value) is float}
        texts, cells = [texts for texts, _ in fitted], [row.cells for row in some]
        stored, with_units = _variants(some, texts, _stored), _variants(some, texts, _with_unit)
        yield Batch(text_columns(texts, width), faults, pointed, cells=cells, stored=stored, with_units=with_units)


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
