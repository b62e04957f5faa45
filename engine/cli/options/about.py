"""`--about`, for every command that writes a trace or a report."""

import argparse

from ...dialogue.assignments import as_case
from ...errors import printable


def configure(parser: argparse.ArgumentParser, where: str) -> None:
    text = f"put a note such as patient=A17, and the time, in {where}; repeat for more"
    parser.add_argument("--about", metavar="KEY=VALUE", type=_note, action="append", default=[], help=text)


def read(arguments: argparse.Namespace) -> dict[str, str]:
    return as_case(arguments.about)


def _note(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if name and value:
        return name, value
    raise argparse.ArgumentTypeError(printable(f"`{text[:80]}` needs a name and a value, as in patient=A17"))
