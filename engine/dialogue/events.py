"""What a session gives a front end to draw. An event holds data and wording, and never a colour or a layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from ..errors import Diagnostic
    from ..explain.conclusions import Change, Grade
    from ..explain.lines import Line
    from ..explain.plots import Plot

Role: TypeAlias = Literal["plain", "title", "heading", "hint", "warning", "doubt", "understood", "settled", "review"]
"""A `doubt` is a lesser warning about what went just before. `understood` says how an answer was read."""


@dataclass(frozen=True)
class Notice:
    text: str
    role: Role = "plain"


@dataclass(frozen=True)
class Ask:
    name: str
    """The input, or `?organism` in a request for the names of subjects."""
    text: str
    label: str
    """The name to show beside the text, unless the text says it."""
    prompt: str
    """What it accepts, in words."""
    words: Sequence[str]
    schema: dict[str, Any]
    kept: str | None = None
    """The earlier answer, which an empty one leaves standing."""
    default: str | None = None
    """What an empty answer means otherwise. With neither, it is refused."""


@dataclass(frozen=True)
class Standing:
    """How a goal stands, or one ranked value of a choice. `certainty` and `could_be` are the grade in words."""

    goal: str
    verdict: str
    settled: bool
    grade: Grade | None
    certainty: str
    could_be: str


@dataclass(frozen=True)
class Conclusions:
    rows: Sequence[Standing]


@dataclass(frozen=True)
class Changes:
    rows: Sequence[Change]


@dataclass(frozen=True)
class Listing:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class LineTree:
    lines: Sequence[Line]
    follows_answer: bool = False


@dataclass(frozen=True)
class Terms:
    plot: Plot


@dataclass(frozen=True)
class RuleText:
    text: str


@dataclass(frozen=True)
class Help:
    answers: Sequence[str]
    commands: Sequence[tuple[str, str]]
    """How each is typed, and what it does."""


@dataclass(frozen=True)
class Fault:
    """A line was refused. `text` says it all, and the rest are as in an `InputError`."""

    text: str
    code: str
    input: str | None = None
    advice: str = ""


@dataclass(frozen=True)
class RuleFaults:
    diagnostics: Sequence[Diagnostic]


Event: TypeAlias = (
    Notice | Ask | Conclusions | Changes | Listing | LineTree | Terms | RuleText | Help | Fault | RuleFaults
)


def as_json(event: Event) -> dict[str, Any]:
    """An event as a document for `json.dump`: its fields, and the name of its class under `event`."""
    return {"event": type(event).__name__, **_plain(event)}


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, but a named tuple keeps its names too."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(part) for name, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value
