"""`--table`, and the options that say how to read it, for `test` and `diff`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .main import WrongCall
from .run_table import add_dialect_options, dialect

if TYPE_CHECKING:
    from ..tables.files import TableFile


def configure(parser: argparse.ArgumentParser, purpose: str) -> None:
    group = parser.add_argument_group("tables")
    add = group.add_argument
    add("--table", metavar="CASES", help=purpose)
    add("--column", metavar="INPUT=COLUMN", action="append", help="the column that holds an input")
    add_dialect_options(group)


def refuse_strays(arguments: argparse.Namespace) -> None:
    for name in ("column", "decimal", "encoding", "sheet"):
        if arguments.table is None and getattr(arguments, name) is not None:
            raise WrongCall(f"--{name} needs --table")


@contextmanager
def opened(arguments: argparse.Namespace, names: Iterable[str]) -> Iterator[tuple[TableFile, dict[str, str]]]:
    """The table, whose header should hold some of the names, and the column given for each input."""
    from ..tables.files import open_table
    from ..tables.names import read_mapping

    mapping = read_mapping(arguments.column)
    with open_table(arguments.table, [*names, *mapping.values()], dialect(arguments)) as table:
        yield table, mapping
