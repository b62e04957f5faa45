"""What a report is made of, as data. `html` and `markdown` lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..lines import Explanation, Line
from ..plots import Plot
from ..reasons.overview import Overview


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]
    caption: str = ""


class Bar(NamedTuple):
    label: str
    size: float
    figure: str
    kind: Literal["part", "start", "total"] = "part"


class Chart(NamedTuple):
    """What made up one figure."""

    title: str
    bars: list[Bar]


Block: TypeAlias = str | Overview | Chart | Table | Explanation | Line | Plot
"""An `Explanation` is a proof, and a `Line` a short list under its heading."""


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    case: Sequence[tuple[str, str]]
    """The notes on the case, and the rules' version and source."""
    opening: Sequence[Section]
    """With `answers`, a page that stands alone."""
    answers: Section | None
    details: Sequence[Section]
    provenance: str
