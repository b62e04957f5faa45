"""What a command is told about a case: `--set` and `--sensitivity`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from ...dialogue.assignments import read_sensitivity, split_assignment
from ...errors import InputError, printable
from ...inference.cases.keys import domain_named, input_named, listed_input
from ...inference.columns.objects import unique_keys
from ...language.model import Model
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


def add_case_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--case", metavar="FILE", help="answers, as one JSON object; - for stdin. --set replaces some")


def read_case_file(path: str) -> dict[str, Any]:
    """The answers in a JSON file. A key that comes twice is an error."""
    label = "standard input" if path == "-" else path
    try:
        case = json.loads(
            sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes(), object_pairs_hook=unique_keys
        )
    except OSError as error:
        raise InputError(f"cannot read {label}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{label} {error}", code=error.code) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{label}:{error.lineno}:{error.colno}: this is not one JSON object: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {label} as JSON: {error}") from None
    if not isinstance(case, dict):
        raise InputError(f"{label} is not a JSON object", 'give the answers by input, as in {"age": 24}')
    return case


def with_case_file(model: Model, path: str, answers: dict[str, Any]) -> dict[str, Any]:
    """A file's answers, but for the inputs that have other `answers`."""

    def named(key: str) -> object:
        return listed_input(model, key) or domain_named(model, key) or input_named(model, key)

    case, replaced = read_case_file(path), {*map(named, answers)}
    try:
        return {key: answer for key, answer in case.items() if named(key) not in replaced} | answers
    except InputError as error:
        raise error.at(path) from None


def _setting(text: str) -> tuple[str, str]:
    if pair := split_assignment(text):
        return pair
    raise argparse.ArgumentTypeError(printable(f"`{text[:80]}` has no answer; write it as in age=24"))


def _sensitivity_option(text: str) -> float:
    try:
        return read_sensitivity(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(printable(str(error))) from None
