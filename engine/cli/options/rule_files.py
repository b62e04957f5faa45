"""The rule files that `check`, `fmt` and `test` are called on."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ...authoring.reading import RuleFiles, read, roots
from ...errors import Diagnostic, HedgerowError, RuleError, Source
from ...language.syntax.files import MAX_FILE_BYTES, find_source, parse_file, source_of

STANDARD_INPUT = "-"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rules", metavar="RULES", nargs="+", help="rule files, folders of them, shipped rulebases, or - for stdin"
    )


def _within(name: str) -> list[str]:
    if not os.path.isdir(name):
        return [name]
    paths = sorted(Path(name).rglob("*.rules"))
    found = [str(path) for path in paths if not any(part[0] == "." for part in path.relative_to(name).parts)]
    if not found:
        raise HedgerowError(f"the folder {name} holds no .rules file")
    return found


def _source(name: str) -> Source:
    if name != STANDARD_INPUT:
        return find_source(name)
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    try:
        return source_of(data.decode(json.detect_encoding(data)), "<stdin>")
    except UnicodeDecodeError:
        raise HedgerowError("standard input is not UTF-8 text") from None


def read_all(names: list[str]) -> tuple[dict[str, RuleFiles], list[Diagnostic]]:
    """Each file by the name it was called by, and the faults of those that are not text."""
    readings, faults = {}, list[Diagnostic]()
    parser = cache(parse_file)  # a file that many include is parsed once
    for name in dict.fromkeys(found for given in names for found in _within(given)):
        try:
            readings[name] = read(_source(name), parser=parser)
        except RuleError as error:
            faults += error.diagnostics
    return readings, faults


def rulebases(readings: Iterable[RuleFiles]) -> Iterator[RuleFiles]:
    """Those that no other includes. Each is a copy, so that its model and plans are dropped before the next is made."""
    return (RuleFiles(reading.files) for reading in roots(list(readings)))
