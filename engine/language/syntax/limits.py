"""The limits on rules, and a look at its text that refuses one far past them before it is parsed."""

import re

from ...errors import Diagnostic, Source
from .words import QUOTED

MAX_NESTING = 100
MAX_INSTANCES = 1_000_000

_QUICKLY_PARSED = 200_000
_LANDMARK = re.compile(
    QUOTED
    + rf"|(?P<open>\()|(?P<close>\))|(?<![?\w])(?:(?P<rule>rule|fact)\b|(?P<run>(?:not\s+){{{MAX_NESTING + 1}}}))",
    re.IGNORECASE,
)


def too_deep(source: Source, at: int) -> Diagnostic:
    message = f"this nests deeper than the limit of {MAX_NESTING}"
    return source.diagnose(at, "limit", message, "give a part of it a rule or a `let` of its own")


def excess(source: Source) -> Diagnostic | None:
    """The first place at which a long text is plainly past a limit."""
    depth = rules = 0
    for mark in _LANDMARK.finditer(source.text if len(source.text) > _QUICKLY_PARSED else ""):
        kind = mark.lastgroup
        if kind == "rule":
            depth, rules = 0, rules + 1
            if rules > MAX_INSTANCES:
                message = (
                    f"this {mark[0].lower()} takes the rulebase past the limit of {MAX_INSTANCES:,} rule instances"
                )
                return source.diagnose(mark.start(), "limit", message)
        elif kind == "run" or (depth := depth + (kind == "open") - (kind == "close")) > 10 * MAX_NESTING:
            return too_deep(source, mark.start())
    return None
