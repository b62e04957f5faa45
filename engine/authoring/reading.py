"""A rulebase as an author's tools need it: its files, what they declare and their errors, even if it cannot load."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import Diagnostic, RuleError, Source
from ..inference.plan import building
from ..language.checker import _declare, check
from ..language.files import ParsedFile, parse_file, parse_with_includes
from ..language.scope import Scope
from ..rulebase import Rulebase
from .blocks import check_blocks


@dataclass(frozen=True, eq=False)
class Reading:
    files: Sequence[ParsedFile]
    """The main one last."""
    scope: Scope
    book: Rulebase | None
    errors: Sequence[Diagnostic]
    """Those of the rules and those of the tests."""

    def sound(self) -> Rulebase:
        """The rulebase, or a `RuleError` if there are errors."""
        if self.errors or self.book is None:
            raise RuleError(self.errors)
        return self.book


def in_order(files: Sequence[ParsedFile], problems: Iterable[Diagnostic]) -> list[Diagnostic]:
    order = {file.source.file: index for index, file in enumerate(files)}
    return sorted(dict.fromkeys(problems), key=lambda problem: (order[problem.file], problem.line, problem.column))


def _as_edited(file: ParsedFile, buffers: Mapping[str, Source]) -> ParsedFile:
    edited = buffers.get(os.path.realpath(file.source.file), file.source)
    return file if edited.text == file.source.text else parse_file(Source(file.source.file, edited.text))


def read(source: Source, buffers: Mapping[str, Source] | None = None) -> Reading:
    """Includes are relative to the source's file. `buffers` holds an editor's unsaved text, by real path."""
    with building():
        files = parse_with_includes(source, os.path.dirname(source.file))
        if buffers:
            files[:-1] = [_as_edited(file, buffers) for file in files[:-1]]
        book, errors = None, []
        try:
            book = Rulebase(check(files))
        except RuleError as error:
            errors = list(error.diagnostics)
        _declare(scope := Scope(source), files)
        errors += check_blocks(files, scope, book.model if book else None)
        return Reading(files, scope, book, in_order(files, errors))


def roots(readings: Sequence[Reading]) -> list[Reading]:
    """Those that no other includes. A file that is included may lean on names that only its includer declares."""
    kept: list[Reading] = []
    included: set[str] = set()
    for reading in sorted(readings, key=lambda reading: -len(reading.files)):
        paths = [os.path.realpath(file.source.file) for file in reading.files]
        if paths[-1] not in included:
            kept.append(reading)
            included.update(paths)
    return sorted(kept, key=readings.index)
