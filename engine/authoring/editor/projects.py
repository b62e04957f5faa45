"""An open file among those that it includes and those that include it, with unsaved text in place of saved."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ...errors import HedgerowError, Source
from ...language.syntax.files import parse_file, read_source
from ..reading import RuleFiles, read, roots
from .occurrences import Occurrence, occurrences

_MOST_NEIGHBOURS = 500


def _includers(file: str, buffers: Mapping[str, Source]) -> Iterator[Source]:
    """The files that may lead to one through `include`: the open ones, and those in its folder or the one above."""
    if not os.path.isfile(file):
        return
    folder = Path(file).parent
    near = [*sorted(folder.glob("*.rules")), *sorted(folder.parent.glob("*.rules"))][:_MOST_NEIGHBOURS]
    sources = []
    for path in dict.fromkeys([*buffers, *map(os.path.realpath, filter(Path.is_file, near))]):
        with suppress(HedgerowError):  # a neighbour that cannot be read includes nothing
            sources.append(buffers.get(path) or read_source(path))
    wanted = [os.path.basename(file)]
    for name in wanted:
        for source in [source for source in sources if f'{name}"' in source.text]:
            sources.remove(source)
            wanted.append(os.path.basename(source.file))
            yield source


class Project:
    """`buffers` holds the text of each open file, by its real path."""

    def __init__(self, source: Source, buffers: Mapping[str, Source]) -> None:
        self.source, self.buffers = source, buffers
        self.path = os.path.realpath(source.file)
        parser = cache(parse_file)
        outer = (read(other, buffers, parser) for other in _includers(source.file, buffers))
        holding = [reading for reading in outer if any(self.is_own(file.source.file) for file in reading.files)]
        self.readings: list[RuleFiles] = roots(holding) or [read(source, buffers, parser)]
        """Each rulebase that the file is part of."""

    def is_own(self, file: str) -> bool:
        return file == self.source.file or os.path.realpath(file) == self.path

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        found: dict[tuple[str, int], Occurrence] = {}
        for reading in self.readings:
            paths = {file.source.file: os.path.realpath(file.source.file) for file in reading.files}
            found.update(((paths[x.source.file], x.start), x) for x in occurrences(reading))
        return list(found.values())

    def at(self, offset: int) -> Occurrence | None:
        """The word that the cursor is on, or just after."""
        return next((x for x in self.occurrences if x.start <= offset <= x.end and self.is_own(x.source.file)), None)

    def uses(self, occurrence: Occurrence) -> list[Occurrence]:
        return [other for other in self.occurrences if other.meaning == occurrence.meaning]

    def definitions(self, occurrence: Occurrence) -> list[Occurrence]:
        """A constant or a variable is defined where it first stands."""
        uses = self.uses(occurrence)
        first = uses[:1] if occurrence.meaning.kind in ("constant", "variable") else []
        return [x for x in uses if x.declares] or first
