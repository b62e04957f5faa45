"""`--table`, and the options that say how to read it, for every command that reads a table."""

from __future__ import annotations

import argparse
import codecs
import csv
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...errors import printable
from ..main import WrongCall
from . import OptionGroup

if TYPE_CHECKING:
    from ...tables.files import Dialect, TableFile

_MARKS = {"point": ".", "comma": ",", None: None}


def configure(parser: argparse.ArgumentParser, purpose: str) -> OptionGroup:
    """The group is returned, for a command that has more options about its table."""
    group = parser.add_argument_group("tables")
    group.add_argument("--table", metavar="CASES", help=purpose)
    add_column_option(group)
    add_dialect_options(group)
    return group


def add_column_option(parser: OptionGroup) -> None:
    parser.add_argument("--column", metavar="INPUT=COLUMN", action="append", help="the column that holds an input")


def add_dialect_options(parser: OptionGroup) -> None:
    """The options that say how a table was saved, for every command that reads one."""
    add = parser.add_argument
    add("--decimal", choices=["point", "comma"], help="the decimal mark, which settles numbers such as 1,234")
    add("--encoding", metavar="NAME", type=_encoding, help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", metavar="NAME", help="the sheet of a workbook (default: the one with the most names sought)")
    add("--names", metavar="A,B,...", type=_header, help="the columns' names in order, for a table with no header")


def dialect(arguments: argparse.Namespace) -> Dialect:
    from ...tables.files import Dialect

    return Dialect(_MARKS[arguments.decimal], arguments.encoding, arguments.sheet, note, arguments.names)


def _header(text: str) -> list[str]:
    """The names in one line of CSV. A blank one keeps its place."""
    names = [name.strip() for name in next(csv.reader(text.splitlines(), skipinitialspace=True), [])]
    if not any(names):
        raise argparse.ArgumentTypeError("name one or more columns, as in age,weight,outcome")
    return names


def name_list(text: str) -> list[str]:
    """The type of an option such as `A,B`. A name that holds a comma is put in double quotes."""
    return [name for name in _header(text) if name]


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"there is no encoding `{printable(name)}`") from None
    return codecs.lookup(name).name


def tell_line(text: str) -> None:
    print(printable(text).replace("\n", " "), file=sys.stderr)


def note(*texts: str) -> None:
    for text in texts:
        tell_line(f"note: {text}")


def first_used(arguments: argparse.Namespace, *options: str) -> str | None:
    """The first of some options that the call has, if any."""
    for option in options:
        value = getattr(arguments, option.removeprefix("--").replace("-", "_"))
        if value is not None and value is not False and value != []:
            return option
    return None


def refuse_strays(arguments: argparse.Namespace, *own: str) -> None:
    """Refuse the options that mean nothing without `--table`: those declared here, and a command's `own`."""
    option = first_used(arguments, "--column", "--decimal", "--encoding", "--sheet", "--names", *own)
    if option and arguments.table is None:
        raise WrongCall(f"{option} needs --table")


@contextmanager
def opened(arguments: argparse.Namespace, names: Iterable[str]) -> Iterator[tuple[TableFile, dict[str, str]]]:
    """The table, whose header should hold some of the names, and the column given for each input."""
    from ...tables.files import open_table
    from ...tables.names import read_mapping

    mapping = read_mapping(arguments.column)
    with open_table(arguments.table, [*names, *mapping.values()], dialect(arguments)) as table:
        yield table, mapping
