"""Finding and reading rule files, with what they include."""

import glob
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from ...errors import Diagnostic, HedgerowError, RuleError, Source, suggestion
from . import tree as s
from .parser import parse

MAX_FILE_BYTES = 32_000_000
MAX_INCLUDE_DEPTH = 32


class UnreadableFile(HedgerowError, OSError):
    """A rule file is not there, or cannot be opened."""


@dataclass(frozen=True)
class ParsedFile:
    source: Source
    statements: list[s.Statement]
    problems: list[Diagnostic]


def shipped_names() -> list[str]:
    found = (entry.name for entry in files("hedgerow.rules").iterdir())
    return sorted(name.removesuffix(".rules") for name in found if name.endswith(".rules"))


def _rule_files_beside(path: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(os.path.dirname(path).replace("\0", "")), "*.rules"))


def source_of(text: str, file: str) -> Source:
    """Text as the parser wants it: no byte-order mark, and one kind of line break."""
    if not isinstance(text, str):
        raise TypeError(f"rules are given as text, not {type(text).__name__}; to read a file, use `load`")
    if len(text) > MAX_FILE_BYTES:
        raise _too_large(file)
    return Source(file, re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def _too_large(file: str) -> RuleError:
    message = f"the file is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"
    return RuleError([Diagnostic("limit", message, file, 1, 1, suggestion="split it and use `include`")])


def read_source(path: str | os.PathLike[str]) -> Source:
    """The text of a file in UTF-8 or UTF-16."""
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise UnreadableFile(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(file)
    try:
        return source_of(data.decode(json.detect_encoding(data)), file)
    except UnicodeDecodeError:
        source = source_of(data.decode(errors="replace"), file)
        at = max(0, source.text.find("\ufffd"))
        problem = source.diagnose(at, "encoding", "the file is not UTF-8 text", "save it with the encoding UTF-8")
        raise RuleError([problem]) from None


def find_source(name: str | os.PathLike[str]) -> Source:
    """A file, or failing that the shipped rulebase of that name."""
    if isinstance(name, str) and not os.path.isfile(name):
        shipped = shipped_names()
        if (stem := name.lower().removesuffix(".rules")) in shipped and not name.endswith(".rules"):
            return source_of(files("hedgerow.rules").joinpath(f"{stem}.rules").read_text("utf-8"), f"{stem}.rules")
        if not os.path.exists(name):
            nearby = _rule_files_beside(name)
            advice = suggestion(name, shipped + nearby) or f"the shipped ones are {', '.join(shipped)}"
            raise UnreadableFile(f"there is no file or shipped rulebase called {name}; {advice}")
    return read_source(name)


def parse_file(source: Source) -> ParsedFile:
    return ParsedFile(source, *parse(source))


def parse_with_includes(
    source: Source, folder: str | os.PathLike[str] | None, parser: Callable[[Source], ParsedFile] = parse_file
) -> list[ParsedFile]:
    """A file, preceded by all it includes. Includes are relative to `folder`, and refused if there is none.

    What the `parser` gives is not changed, so it may keep its results for other rulebases.
    """
    parsed: list[ParsedFile] = []
    seen = {os.path.realpath(source.file)}

    def visit(source: Source, folder: str | os.PathLike[str] | None, depth: int) -> None:
        shared = parser(source)
        file = ParsedFile(shared.source, [*shared.statements], [*shared.problems])

        def refuse(include: s.Include, code: str, message: str, advice: str = "") -> None:
            file.problems.append(source.diagnose(include.at, code, message, advice))
            file.statements.append(s.Broken("include", (), at=include.at))

        for include in [statement for statement in file.statements if isinstance(statement, s.Include)]:
            if folder is None:
                refuse(include, "include", "text has no folder to include from", "pass `folder=` to `loads`")
                continue
            path = os.path.join(folder, include.path.replace("\0", "\ufffd"))
            if depth == MAX_INCLUDE_DEPTH:
                refuse(include, "limit", f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
            elif not os.path.isfile(path):
                nearby = map(os.path.basename, _rule_files_beside(path))
                refuse(include, "include", f"there is no file {path}", suggestion(os.path.basename(path), nearby))
            elif (identity := os.path.realpath(path)) not in seen:
                seen.add(identity)
                try:
                    visit(read_source(path), os.path.dirname(path), depth + 1)
                except HedgerowError as error:
                    reason = error.diagnostics[0].message if isinstance(error, RuleError) else str(error)
                    refuse(include, "include", f"cannot include {include.path}: {reason}")
        parsed.append(file)

    visit(source, folder, 0)
    return parsed
