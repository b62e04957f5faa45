"""What openpyxl does not tell of a workbook that it streams, read from the XML parts of the archive."""

import io
import re
import shutil
import zipfile
from typing import IO, NamedTuple

from openpyxl.utils import range_boundaries

_BLOCK_BYTES, _LONGEST_TAG = 1 << 20, 200
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_TO_CALCULATE = re.compile(rb"""fullCalcOnLoad=["'](1|true)|calcOnSave=["'](0|false)""")
_FORMULA_END = re.compile(rb"f>\s*(<(\w+:)?v ?/>|<(\w+:)?v>(0|0\.0)?</(\w+:)?v>)?\s*</(\w+:)?c>")
_SHARED_FORMULA_END = re.compile(rb'si="\d+" ?/>(<(\w+:)?v ?/>|<(\w+:)?v>(0|0\.0)?</(\w+:)?v>)?</(\w+:)?c>')
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")


class Area(NamedTuple):
    """A rectangle of cells. Its rows and columns count from 0, and include both ends."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def named(cls, reference: str) -> "Area":
        left, top, right, bottom = ((end or 1) - 1 for end in range_boundaries(reference))
        return cls(top, left, bottom, right)


class Survey(NamedTuple):
    merged: list[Area]
    """From the top down."""
    uncalculated: bool
    """Whether some formula may have no result."""


def is_strict(archive: zipfile.ZipFile) -> bool:
    return b"ooxml/spreadsheetml/main" in archive.read("xl/workbook.xml")


def as_transitional(archive: zipfile.ZipFile) -> IO[bytes]:
    """A Strict Open XML workbook in the usual namespaces, which are declared at the start of each part."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in archive.namelist():
            with archive.open(name) as old, copy.open(name, "w") as new:
                new.write(_STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", old.read(_BLOCK_BYTES)))
                shutil.copyfileobj(old, new)
    return stream


def awaits_calculation(archive: zipfile.ZipFile) -> bool:
    """Whether a workbook leaves its formulas to the program that opens it. Scripts then store 0 as each result."""
    return bool(_TO_CALCULATE.search(archive.read("xl/workbook.xml")))


def survey(sheet: IO[bytes], doubt_zeros: bool) -> Survey:
    merged, uncalculated, text = set(), False, b""
    while block := sheet.read(_BLOCK_BYTES):
        text = text[-_LONGEST_TAG:] + block
        merged.update(_MERGED.findall(text))
        ends = (end for pattern in (_FORMULA_END, _SHARED_FORMULA_END) for end in pattern.finditer(text))
        uncalculated = uncalculated or any(doubt_zeros or not end[4] for end in ends)
    return Survey(sorted(Area.named(reference.decode()) for reference in merged), uncalculated)
