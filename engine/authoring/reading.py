"""A rulebase as an author's tools need it: its files, what they declare and their errors, even if it cannot load."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import Diagnostic, RuleError, Source
from ..language.checking.checker import check, declare_names
from ..language.checking.scope import Scope
from ..language.syntax import tree as s
from ..language.syntax.files import ParsedFile, parse_file, parse_with_includes
from ..rulebase import Rulebase
from .testing.blocks import check_blocks, scope_of


@dataclass(frozen=True, eq=False)
class RuleFiles:
    """The files are checked when that is first needed, so one that is only part of another rulebase costs no more."""

    files: Sequence[ParsedFile]
    """The main one last."""

    @cached_property
    def _loaded(self) -> Rulebase | Sequence[Diagnostic]:
        try:
            return Rulebase(check(self.files))
        except RuleError as error:
            return error.diagnostics

    @property
    def book(self) -> Rulebase | None:
        return self._loaded if isinstance(self._loaded, Rulebase) else None

    @cached_property
    def scope(self) -> Scope:
        if self.book:
            return scope_of(self.book.model)
        declare_names(scope := Scope(self.files[-1].source), self.files)
        return scope

    @cached_property
    def errors(self) -> Sequence[Diagnostic]:
        """Those of the rules and those of the tests."""
        of_rules = () if isinstance(self._loaded, Rulebase) else self._loaded
        tests = ((file.source, node) for file in self.files for node in file.statements if isinstance(node, s.Test))
        of_tests = check_blocks(tests, self.scope, self.book.model if self.book else None)
        return in_order(self.files, [*of_rules, *of_tests])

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


def read(
    source: Source, buffers: Mapping[str, Source] | None = None, parser: Callable[[Source], ParsedFile] = parse_file
) -> RuleFiles:
    """Includes are relative to the source's file. `buffers` holds an editor's unsaved text, by real path."""
    files = parse_with_includes(source, os.path.dirname(source.file), parser)
    if buffers:
        files[:-1] = [_as_edited(file, buffers) for file in files[:-1]]
    return RuleFiles(files)


def roots(readings: Sequence[RuleFiles]) -> list[RuleFiles]:
    """Those that no other includes. A file that is included may lean on names that only its includer declares."""
    kept: set[RuleFiles] = set()
    included: set[str] = set()
    for reading in sorted(readings, key=lambda reading: -len(reading.files)):
        paths = [os.path.realpath(file.source.file) for file in reading.files]
        if paths[-1] not in included:
            kept.add(reading)
            included.update(paths)
    return [reading for reading in readings if reading in kept]
