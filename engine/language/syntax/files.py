"""Finding and reading rule files, with what they include."""

import glob
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from ...errors import Diagnostic, HedgerowError, InputError, RuleError, Source, suggestion
from . import tree as s
from .parser import parse
from .table_text import is_table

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


def _files_beside(path: str, pattern: str = "*.rules") -> list[str]:
    return glob.glob(os.path.join(glob.escape(os.path.dirname(path).replace("\0", "")), pattern))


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


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise UnreadableFile(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(file)
    return data


def read_source(path: str | os.PathLike[str]) -> Source:
    """The text of a file in UTF-8 or UTF-16."""
    file, data = os.fspath(path), read_bytes(path)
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
            nearby = _files_beside(name)
            advice = suggestion(name, shipped + nearby) or f"the shipped ones are {', '.join(shipped)}"
            raise UnreadableFile(f"there is no file or shipped rulebase called {name}; {advice}")
    return read_source(name)


def parse_file(source: Source) -> ParsedFile:
    """A table of facts has no statements."""
    return ParsedFile(source, [], []) if is_table(source.file) else ParsedFile(source, *parse(source))


def table_paths(file: ParsedFile) -> list[str]:
    return list(dict.fromkeys(node.path for node in file.statements if isinstance(node, s.FactTable)))


def _read_table(node: s.FactTable, folder: str | os.PathLike[str] | None) -> Source:
    if folder is None:
        raise InputError("text has no folder to read a table from", "pass `folder=` to `loads`")
    path = os.path.join(folder, node.path.replace("\0", "\ufffd"))
    if not is_table(path):
        raise InputError(f"a table of facts is a .csv or .tsv file, and {node.path} is not", "save it as UTF-8 CSV")
    if not os.path.isfile(path):
        nearby = map(os.path.basename, _files_beside(path, "*.[ct]sv"))
        raise InputError(f"there is no file {path}", suggestion(os.path.basename(path), nearby))
    try:
        return read_source(path)
    except RuleError as error:
        fault = error.diagnostics[0]
        raise InputError(f"cannot read {node.path}: {fault.message}", fault.suggestion) from None
    except UnreadableFile as error:
        raise InputError(str(error)) from None


def _tables(file: ParsedFile, folder: str | os.PathLike[str] | None) -> list[ParsedFile]:
    """One for each of `table_paths`. A statement whose table cannot be read is made `Broken`."""
    tables: dict[str, Source] = {}
    for index, node in enumerate(file.statements):
        if isinstance(node, s.FactTable) and node.path not in tables:
            try:
                tables[node.path] = _read_table(node, folder)
            except InputError as error:
                file.problems.append(file.source.diagnose(node.at, "include", error.message, error.advice))
                file.statements[index] = s.Broken("include", (), at=node.at)
    return list(map(parse_file, tables.values()))


def parse_with_includes(
    source: Source, folder: str | os.PathLike[str] | None, parser: Callable[[Source], ParsedFile] = parse_file
) -> list[ParsedFile]:
    """A file, after all it includes and its tables. Those are relative to `folder`, and refused if there is none.

    What the `parser` gives is not changed, so it may keep its results for other rulebases.
    """
    if is_table(source.file):
        raise RuleError([source.diagnose(0, "syntax", "this is a table, and a rule file is needed here")])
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
            elif is_table(path):
                refuse(include, "include", f"{include.path} is a table", 'write `fact NAME(?a, ?b) from "…"`')
            elif not os.path.isfile(path):
                nearby = map(os.path.basename, _files_beside(path))
                refuse(include, "include", f"there is no file {path}", suggestion(os.path.basename(path), nearby))
            elif (identity := os.path.realpath(path)) not in seen:
                seen.add(identity)
                try:
                    visit(read_source(path), os.path.dirname(path), depth + 1)
                except HedgerowError as error:
                    reason = error.diagnostics[0].message if isinstance(error, RuleError) else str(error)
                    refuse(include, "include", f"cannot include {include.path}: {reason}")
        parsed.extend([*_tables(file, folder), file])

    visit(source, folder, 0)
    return parsed
