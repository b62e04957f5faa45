"""`hedgerow run --table`: score every row of a table file."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

from ...errors import printable
from ...saving import CannotWrite, replacing
from ..main import WrongCall
from ..options import table_options
from ..options.table_options import note, opened, tell_line

if TYPE_CHECKING:
    from ...rulebase import Rulebase
    from ...tables.files import TableFile
    from ...tables.scoring import Scored, Scorer
    from ...tables.summary import Summary


def configure(parser: argparse.ArgumentParser) -> None:
    purpose = "score each row of a CSV, TSV, xlsx, Parquet or JSON Lines file; - for stdin"
    add = table_options.configure(parser, purpose).add_argument
    add("--out", metavar="FILE", help="write the scored table here, in the format of its extension (default: stdout)")
    items = "a table with a row for each item of a list, such as takes=drugs.csv; repeat for more"
    add("--with", metavar="INPUT=FILE", action="append", help=items)
    add("--key", metavar="COLUMN", help="the column that joins each --with to the table; mrn=id if its own is `id`")
    add("--ranges", action="store_true", help="add the low and high end of each certainty and formula")


def _item_files(arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """Each `--with`, as its input and its file."""
    pairs = [text.partition("=")[::2] for text in getattr(arguments, "with") or ()]
    if not all(map(all, pairs)):
        raise WrongCall("--with takes INPUT=FILE, as in takes=drugs.csv")
    if bool(pairs) != bool(arguments.key):
        raise WrongCall("--with needs --key, the column that both tables have" if pairs else "--key needs --with")
    if [arguments.table, *(path for _, path in pairs)].count("-") > 1:
        raise WrongCall("only one table can be standard input")
    return pairs


def files_read(arguments: argparse.Namespace) -> list[str]:
    paths = [arguments.table, arguments.case, *(path for _, path in _item_files(arguments))]
    return ["/dev/stdin" if path == "-" else path for path in paths if path]


@contextmanager
def _scorer(book: Rulebase, arguments: argparse.Namespace) -> Iterator[Scorer]:
    from ...inference.columns.headers import sought_names
    from ...tables.joined import Joined, read_items
    from ...tables.scoring import Scorer

    files, (ours, _, theirs) = _item_files(arguments), (arguments.key or "").partition("=")
    with opened(arguments, [*sought_names(book.model), ours]) as (table, mapping):
        # The sheet and the names are those of the main table.
        saved = table_options.dialect(arguments)._replace(sheet=None, names=None)
        tables = [read_items(book.model, name, path, theirs or ours, mapping, saved) for name, path in files]
        mapping = {name: column for name, column in mapping.items() if not any(x.reads(name) for x in tables)}
        scorer = Scorer(book, table, mapping, arguments.given, joined=Joined(ours, tables) if tables else None)
        note(*scorer.near_misses())
        yield scorer


def row_case(book: Rulebase, arguments: argparse.Namespace, number: int) -> dict[str, Any]:
    """The case in a data row, counting from 1."""
    with _scorer(book, arguments) as scorer:
        return scorer.case_in_row(number)


def score(book: Rulebase, arguments: argparse.Namespace) -> int:
    """The exit status is 1 if any row is bad."""
    from ...tables.summary import Summary
    from ...tables.writing import free_names, writer_for

    out = None if arguments.out == "-" else arguments.out
    write = writer_for(out)
    inputs = [*files_read(arguments), *(s.file for s in book.model.sources)]
    with _scorer(book, arguments) as scorer:
        table, summary = scorer.table, Summary(scorer)
        batches = scorer.score(arguments.ranges, arguments.sensitivity)
        first = next(batches)
        names = free_names(table.names, first.results)
        renamed = [f"`{new}`" for old, new in zip(first.results, names, strict=True) if old != new]
        if renamed:
            note(f"the table's own columns keep their names, so results are in {', '.join(renamed)}")
        visible = sys.stderr.isatty() and not (out is None and sys.stdout.isatty())
        output = _standard_output(inputs) if out is None else replacing(out, inputs)
        with output as stream, _counted(chain([first], batches), summary, table, visible) as counted:
            write(stream, [*table.names, *names], counted)
    for line in summary.lines():
        tell_line(line)
    return 1 if summary.bad else 0


class _PrintableOutput(io.RawIOBase):
    """A terminal, to which a cell's control characters must not be sent."""

    def write(self, data: Any) -> int:
        sys.stdout.write(printable(bytes(data).decode()))
        return len(data)


@contextmanager
def _standard_output(inputs: list[str]) -> Iterator[Any]:
    appending = False
    with suppress(OSError):
        output = os.fstat(sys.stdout.fileno())
        appending = any(os.path.isfile(path) and os.path.samestat(os.stat(path), output) for path in inputs)
    if appending:
        raise CannotWrite("standard output is the table being read; give the output another name")
    try:
        yield _PrintableOutput() if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CannotWrite(f"cannot write to standard output: {error.strerror}") from None


@contextmanager
def _counted(
    batches: Iterator[Scored], summary: Summary, table: TableFile, visible: bool
) -> Iterator[Iterator[Scored]]:
    """The batches, each added to the summary on its way past, under a progress bar if one would be seen."""

    def count(show: Callable[[], object] = lambda: None) -> Iterator[Scored]:
        for scored in batches:
            summary.add(scored)
            yield scored
            show()

    if not visible:
        yield count()
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    from ..terminal.console import console

    columns = "{task.fields[rows]:,} rows", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None if table.progress() is None else 1.0, rows=0)
        yield count(lambda: bar.update(task, completed=table.progress(), rows=summary.rows))
