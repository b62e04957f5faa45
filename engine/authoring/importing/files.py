"""`import_file`: a FIS, FCL or FLL file as a rulebase."""

import json
import os
import re

from ...errors import RuleError, Source, bad_option, printable
from ...language.syntax.files import read_bytes, source_of
from ...phrases import listed
from ...rulebase import Rulebase, loads
from . import fcl, fis, fll, tools
from .exporter import export
from .system import CannotConvert, System

_READERS = {"fis": fis.read, "fcl": fcl.read, "fll": fll.read}
_TOOLS = {"fis": ("matlab", "octave", "fuzzylite"), "fcl": ("jfuzzylogic", "fuzzylite"), "fll": ("fuzzylite",)}
_OPENINGS = re.compile(
    r"^[ \t]*(?:(?P<fis>\[System\])|(?P<fcl>FUNCTION_BLOCK\b)|(?P<fll>(Engine|(In|Out)putVariable)[ \t]*:))",
    re.MULTILINE | re.IGNORECASE,
)
_MOST_FAULTS = 100


def _format(source: Source) -> str:
    """By what the file holds or, if it is too damaged for that, by its name."""
    if (opening := _OPENINGS.search(source.text)) and opening.lastgroup:
        return opening.lastgroup
    if (extension := os.path.splitext(source.file)[1][1:].lower()) in _READERS:
        return extension
    raise CannotConvert(
        f"{source.file} is not a FIS, FCL or FLL file: it has no `[System]`, `FUNCTION_BLOCK` or `Engine:`"
    )


def convert(path: str | os.PathLike[str], tool: str | None, encoding: str | None) -> tuple[Rulebase, list[str]]:
    """The rulebase, and the notes in its header."""
    data = read_bytes(path)
    try:
        # A byte that does not decode matters only in a name, and is refused there.
        source = source_of(data.decode(encoding or json.detect_encoding(data), "replace"), os.fspath(path))
    except (LookupError, UnicodeError):
        raise bad_option(f"there is no encoding `{encoding}`", "try cp1252, latin-1 or shift-jis") from None
    format, tool = _format(source), tool and tool.lower()
    if tool and tool not in _TOOLS[format]:
        advice = f"it can be {listed(_TOOLS[format], last='or')}"
        raise bad_option(f"`{tool}` is not a tool that reads {format.upper()}", advice)
    system, tool = _READERS[format](source, tool)
    name = printable(os.path.basename(source.file))
    system.origin = f"Imported from {name}, with the meaning that it has in {tools.TOOLS[tool]}."
    _raise_faults(source, system)
    tools.drop_empty_conclusions(system)
    tools.note_what_differs(system, tool)
    text = export(system)
    _raise_faults(source, system)
    return loads(text, f"<imported from {name}>"), system.header


def _raise_faults(source: Source, system: System) -> None:
    if faults := sorted(set(system.faults))[:_MOST_FAULTS]:
        raise RuleError(source.diagnose(fault.at, fault.code, fault.message, fault.advice) for fault in faults)


def import_file(path: str | os.PathLike[str], tool: str | None = None, encoding: str | None = None) -> Rulebase:
    """The rulebase for a FIS, FCL or FLL file. Its `text` is the rule file, whose header says what differs.

    `tool` is the one whose meaning is wanted, where the file does not show it: "matlab", "octave", "fuzzylite" or
    "jfuzzylogic". A `RuleError` names each line that is damaged or has no counterpart.
    """
    return convert(path, tool, encoding)[0]
