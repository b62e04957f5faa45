"""What users hold: `load`, `loads` and `Rulebase`."""

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NoReturn

from .errors import Source
from .inference.cases.reading import read_case
from .inference.consulting.consultation import Consultation
from .inference.engine import Engine
from .language.checking.checker import check
from .language.model import Model, Symbol
from .language.syntax.files import find_source, parse_file, parse_with_includes, source_of
from .result import Result


class Rulebase:
    """A checked rulebase. It is immutable, picklable and safe to share between threads."""

    __slots__ = ("engine", "goals", "inputs", "model", "title")
    model: Model
    engine: Engine[Result]
    title: str | None
    inputs: Mapping[str, Symbol]
    """The declaration of each input, by name."""
    goals: Mapping[str, Symbol]

    def __init__(self, model: Model) -> None:
        inputs, goals = ({symbol.name: symbol for symbol in model.with_role(role)} for role in ("input", "goal"))
        fields = Engine(model, Result), MappingProxyType(goals), MappingProxyType(inputs), model, model.title
        for name, value in zip(self.__slots__, fields, strict=True):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a rulebase is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return from_sources, ([Source(source.file, source.text) for source in self.model.sources],)

    def __repr__(self) -> str:
        counts = f"{len(self.inputs)} inputs, {len(self.goals)} goals, {len(self.model.clauses)} rules"
        return f"<Rulebase {self.title or self.model.sources[-1].file}: {counts}>"

    @property
    def text(self) -> str:
        """The text of the rule file, without those it includes."""
        return self.model.sources[-1].text

    def run(self, case: Mapping[str, Any] | None = None) -> Result:
        """The conclusions for one case. An input that is left out takes its default, else is unknown."""
        return self.engine.run({} if case is None else case)

    def run_table(
        self,
        table: Any,
        ranges: bool = False,
        answers: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        items: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Any:
        """The conclusions for every row of a dict of arrays, or a pandas, polars, Arrow or Dask table, in kind.

        A goal `g` gives `g`, `g_cf` for a choice or number, `g_tie` for a choice, and `g_settled`; with `ranges`,
        low and high ends too. `error` names the fault of a bad row. `answers` hold for every row.

        `decimal`, "." or ",", is the decimal mark of numbers that are held as text.
        An input with no column takes its default only if it is `optional`, or every column is an input's.

        A cell may hold a whole list. Or `items` gives, by input, a table with a row for each item, which is joined by
        the column `key`. Either way, a goal with variables is one column, which lists the subjects that have support.
        """
        from .frames import run_table  # only tables pay for importing numpy

        return run_table(self.engine, table, ranges, answers, decimal, items, key)

    def consult(self, answers: Mapping[str, Any] | None = None) -> Consultation[Result]:
        """Begin a consultation, with any answers that are known beforehand."""
        return Consultation(self.engine, read_case(self.model, {} if answers is None else answers))


def _build(source: Source, folder: str | os.PathLike[str] | None) -> Rulebase:
    return Rulebase(check(parse_with_includes(source, folder)))


def load(path: str | os.PathLike[str]) -> Rulebase:
    """The rulebase in a file, or a shipped one by name. A `RuleError` holds every mistake in it."""
    source = find_source(path)
    return _build(source, os.path.dirname(source.file))


def loads(text: str, name: str = "<rules>", folder: str | os.PathLike[str] | None = None) -> Rulebase:
    """The rulebase in some text. It can `include` other files only if given the `folder` they are relative to."""
    return _build(source_of(text, name), folder)


def from_sources(sources: Sequence[Source]) -> Rulebase:
    """A rulebase from the `model.sources` of another. No file is read."""
    return Rulebase(check([parse_file(source) for source in sources]))
