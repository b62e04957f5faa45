"""Renaming a word everywhere, and only if the rulebase then means the same."""

import os
import re
from collections import defaultdict

from ...errors import HedgerowError, Source
from ...language.model import FactRows
from ...language.syntax.words import BACKTICKED, STRING, fold, name_text, unquote, value_text
from ..reading import read
from .occurrences import Meaning, Occurrence, spelling
from .projects import Project


class CannotRename(HedgerowError):
    """Nothing was changed."""


def _written(occurrence: Occurrence, word: str) -> str:
    kind = occurrence.meaning.kind
    if kind == "variable":  # in a sentence, it may stand without its mark
        return f"?{word}" if occurrence.source.text[occurrence.start] == "?" else word
    if occurrence.in_text:
        return word
    is_name = kind in ("name", "hedge") or (kind == "term" and occurrence.declares)
    return name_text(word) if is_name else value_text(word)


def _edited(edits: list[tuple[Occurrence, str]]) -> dict[str, Source]:
    by_file: dict[str, list[tuple[Occurrence, str]]] = defaultdict(list)
    for occurrence, text in edits:
        by_file[os.path.realpath(occurrence.source.file)].append((occurrence, text))
    sources = {}
    for path, own in by_file.items():
        source, pieces, start = own[0][0].source, list[str](), 0
        for occurrence, text in own:
            pieces += source.text[start : occurrence.start], text
            start = occurrence.end
        sources[path] = Source(source.file, "".join(pieces) + source.text[start:])
    return sources


def _stands_in(table: FactRows, meaning: Meaning) -> bool:
    """Whether a table of facts holds a word, in a cell or as the name of a column."""
    kind, word, owner = meaning
    if kind == "name":
        return word == fold(table.symbol.name) and table.text.place(table.symbol.name) is not None
    is_value = kind == "constant" or (kind == "value" and owner == fold(table.symbol.name))
    cells = (
        *(table.symbol.values if is_value else ()),
        *(x for own in table.constants if kind == "constant" for x in own),
    )
    return word in map(fold, cells)


def renameable(project: Project, offset: int) -> Occurrence:
    if any(file.problems for reading in project.readings for file in reading.files):
        raise CannotRename("correct the syntax errors first, or a use could be missed")
    if (occurrence := project.at(offset)) is None or not project.definitions(occurrence):
        raise CannotRename("there is nothing of the rulebase's own to rename here")
    for table in (table for reading in project.readings if reading.book for table in reading.book.model.tables):
        if _stands_in(table, occurrence.meaning):
            raise CannotRename(
                f"`{spelling(occurrence)}` also stands in {table.text.source.file}; change it there too, by hand"
            )
    return occurrence


def rename(project: Project, offset: int, typed: str) -> list[tuple[Occurrence, str]]:
    """Each place to change, with its new text."""
    occurrence, word = renameable(project, offset), typed.strip()
    if re.fullmatch(f"{STRING}|{BACKTICKED}", word):
        word = unquote(word)
    if not (word := word.removeprefix("?") if occurrence.meaning.kind == "variable" else word):
        raise CannotRename("the new name is empty")
    meaning = occurrence.meaning._replace(word=fold(word))
    if meaning != occurrence.meaning and any(other.meaning == meaning for other in project.occurrences):
        raise CannotRename(f"there is already a {meaning.kind} `{word}`")
    edits = [(use, _written(use, word)) for use in project.uses(occurrence)]
    buffers = {**project.buffers, **_edited(edits)}
    for reading in project.readings:
        main = reading.files[-1].source
        errors = read(buffers.get(os.path.realpath(main.file), main), buffers).errors
        if len(errors) > len(reading.errors):
            known = {(error.code, error.file, error.line) for error in reading.errors}
            fresh = next((error for error in errors if (error.code, error.file, error.line) not in known), errors[0])
            raise CannotRename(f"`{word}` will not do: {fresh.message}")
    return edits
