"""`--table`, and the options that say how to read it, for `test` and `diff`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import printable
from .main import WrongCall
from .run_table import _MARKS, _encoding

if TYPE_CHECKING:
    from ..tables.files import TableFile


def configure(parser: argparse.ArgumentParser, purpose: str) -> None:
    add = parser.add_argument_group("tables").add_argument
    add("--table", metavar="CASES", help=purpose)
    add("--column", metavar="INPUT=COLUMN", action="append", help="the column that holds an input")
    add("--decimal", choices=["point", "comma"], help="as for `hedgerow run`")
    add("--encoding", metavar="NAME", type=_encoding, help="as for `hedgerow run`")
    add("--sheet", metavar="NAME", help="as for `hedgerow run`")


def refuse_strays(arguments: argparse.Namespace) -> None:
    for name in ("column", "decimal", "encoding", "sheet"):
        if arguments.table is None and getattr(arguments, name) is not None:
            raise WrongCall(f"--{name} needs --table")


@contextmanager
def opened(arguments: argparse.Namespace, names: Iterable[str]) -> Iterator[tuple[TableFile, dict[str, str]]]:
    """The table, whose header should hold some of the names, and the column given for each input."""
    from ..tables.files import Dialect, open_table
    from ..tables.names import read_mapping

    mapping = read_mapping(arguments.column)
    dialect = Dialect(_MARKS[arguments.decimal], arguments.encoding, arguments.sheet)
    with open_table(arguments.table, [*names, *mapping.values()], dialect) as table:
        yield table, mapping
    for note in table.notes:
        print(printable(f"note: {note}"), file=sys.stderr)
