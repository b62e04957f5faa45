"""What a command is told about a case: `--set` and `--sensitivity`."""

import argparse

from ...dialogue.assignments import read_sensitivity, split_assignment
from ...errors import InputError, printable
from . import OptionGroup


def add_set_option(parser: OptionGroup, purpose: str = "an answer for every row") -> None:
    text = f"{purpose}; repeat for more"
    parser.add_argument("--set", metavar="INPUT=ANSWER", type=_setting, action="append", default=[], help=text)


def configure(parser: argparse.ArgumentParser) -> None:
    add_set_option(parser, "an answer")
    parser.add_argument(
        "--sensitivity",
        metavar="0..100",
        type=_sensitivity_option,
        help="narrow a choice's ranked values: 0 lists all with support, 100 only the best",
    )


def _setting(text: str) -> tuple[str, str]:
    if pair := split_assignment(text):
        return pair
    raise argparse.ArgumentTypeError(printable(f"`{text[:80]}` has no answer; write it as in age=24"))


def _sensitivity_option(text: str) -> float:
    try:
        return read_sensitivity(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(printable(str(error))) from None
