"""What a session gives a front end to draw. An event holds data and wording, and never a colour or a layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from ..errors import Diagnostic
    from ..explain.conclusions import Change, Grade
    from ..explain.lines import Line
    from ..explain.plots import Plot
    from ..explain.reasons.overview import Alert, Conclusion, Overview

Role: TypeAlias = Literal["plain", "title", "heading", "hint", "warning", "doubt", "understood", "settled", "review"]
"""A `doubt` is a lesser warning about what went just before. `understood` says how an answer was read."""


@dataclass(frozen=True)
class Notice:
    text: str
    role: Role = "plain"


class Field(NamedTuple):
    """What one value can be."""

    kind: str
    """The name of its type: `yes/no`, `choice`, `number`, `whole number` or `date`."""
    choices: Sequence[str]
    units: Sequence[str]
    """The declared unit, which a bare number is in, and then those declared with `also`."""
    range: tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class Ask:
    name: str
    """The key of its answer in a case: an input, or `?organism` in a request for the names of subjects."""
    control: Literal["value", "list", "names", "series"]
    text: str
    label: str
    help: str
    prompt: str
    """What it accepts, in words."""
    words: Sequence[str]
    """What completion offers."""
    schema: dict[str, Any]
    field: Field | None = None
    """That of a value, or of each value of a series."""
    names: Sequence[str] = ()
    """For a list, those that are known."""
    takes_others: bool = False
    """Whether a list may hold other names."""
    columns: Sequence[tuple[str, bool]] = ()
    """For a series, the name of each argument, and whether it is a date."""
    entered: Sequence[Sequence[str]] = ()
    """The values that a series has so far, in order of date."""
    kept: str | None = None
    """The earlier answer, which an empty one leaves standing."""
    default: str | None = None
    """What an empty answer means otherwise. With neither, it is refused."""


class Standing(NamedTuple):
    """A certainty to draw as a bar. `certainty` and `could_be` are the grade in words."""

    value: str
    """One of a choice's values. It is empty for any other goal."""
    grade: Grade
    certainty: str
    could_be: str


@dataclass(frozen=True)
class Conclusions:
    overview: Overview
    standings: Mapping[str, Sequence[Standing]]
    """By goal, what its headline does not say: a choice's ranked values, or how far a certainty could move."""


@dataclass(frozen=True)
class Alerts:
    """Urgent advice that the latest answer has brought."""

    alerts: Sequence[Alert]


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
    Notice | Ask | Alerts | Conclusions | Changes | Listing | LineTree | Terms | RuleText | Help | Fault | RuleFaults
)


def as_json(event: Event) -> dict[str, Any]:
    """An event as a document for `json.dump`: its fields, and the name of its class under `event`."""
    return {"event": type(event).__name__, **_plain(_worded(event) if isinstance(event, Conclusions) else event)}


def _worded(event: Conclusions) -> dict[str, Any]:
    """An overview with the wording that its properties give, so that no front end need repeat them."""
    overview = event.overview

    def worded(conclusion: Conclusion) -> dict[str, Any]:
        goal = conclusion.result
        return {
            "goal": goal.goal,
            "label": conclusion.label,
            "statement": conclusion.statement,
            "outcome": conclusion.outcome,
            "settled": goal.settled,
            "grade": conclusion.grade,
            "rows": conclusion.rows(),
            "findings": [{"input": x.input, "text": x.text, "effect": x.effect} for x in conclusion.findings],
            "standings": event.standings.get(goal.goal, ()),
        }

    return {
        "alerts": [{"kind": x.kind, "heading": x.heading, "text": x.text} for x in overview.alerts],
        "advice": overview.advice,
        "conclusions": [worded(conclusion) for conclusion in overview.conclusions],
        "others": overview.others,
        "next": [{"inputs": step.inputs, "decisive": step.decisive, "text": str(step)} for step in overview.next],
        "notes": overview.notes,
    }


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, but a named tuple keeps its names too."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(part) for name, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value
