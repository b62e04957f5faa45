"""What `learn` and `evaluate` share: the options that say how to read a labelled table, and a fit with progress."""

from __future__ import annotations

import argparse
import csv
import hashlib
import io
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ...errors import InputError, bad_option, bad_table, printable, suggestion
from ...language.syntax.words import fold, number_text
from ...phrases import plural
from ...saving import save_text
from . import OptionGroup
from .table_options import add_dialect_options, dialect, name_list, note, tell_line

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ...learn.classifier import Progress, RuleClassifier
    from ...learn.export import Heading, Wording
    from ...learn.intake import Dataset, Examples

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LINES = 5.0
_NOT_RECORDED = ("learner", "parser", "wordings", "data", "out", "title", "note")  # the file shows the last two
_FILE_OPTIONS = ("describe", "update")


def whole_number(least: int, most: int = 2**63 - 1) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"`{printable(text)}` is not a whole number of {least} or more")
        if int(text) > most:
            raise argparse.ArgumentTypeError(f"{text} is over the limit of {most}")
        return int(text)

    return read


def share(within: Callable[[float], bool], wanted: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        with suppress(ValueError):
            if within(number := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)):
                return number
        raise argparse.ArgumentTypeError(f"`{printable(text)}` is not a share {wanted}, such as 0.3 or 30%")

    return read


def add_columns_option(parser: OptionGroup, flag: str, purpose: str) -> None:
    """It may be blank, as a script's variable may."""
    parser.add_argument(flag, type=_any_names, action="extend", default=[], metavar="A,B", help=purpose)


def _any_names(text: str) -> list[str]:
    return name_list(text) if text.strip() else []


def _class_weight(text: str) -> str | dict[str, float]:
    try:
        pairs = (pair.rsplit("=", 1) for pair in name_list(text))
        return text if text == "balanced" else {label: float(weight) for label, weight in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError("write `balanced`, or weights such as `die=3,live=1`") from None


def add_table_options(parser: argparse.ArgumentParser, needs_target: bool = True) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a table with a row for each case")
    add("--target", required=needs_target, metavar="COLUMN", help="the column that holds each row's class")
    add_columns_option(parser, "--ignore", "columns to leave out")
    add_columns_option(parser, "--nominal", "columns whose numbers are codes")
    add_columns_option(parser, "--numeric", "columns of measurements or counts that would be taken for codes")
    add_columns_option(parser, "--keep", "columns that hold nothing private")
    add("--class-weight", type=_class_weight, metavar="WEIGHTS", help="`balanced`, or such as `die=3,live=1`")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same result (default 0)")
    add_dialect_options(parser)


def column_named(name: str, columns: Sequence[str], path: str) -> str:
    from ...tables.reading import find_column

    try:
        return find_column(columns, name)
    except InputError as error:
        raise error.at(path) from None


def read_labelled(
    arguments: argparse.Namespace, path: str, spelt: Sequence[str] = ()
) -> tuple[Dataset, NDArray[Any], str]:
    """The columns to learn from, the labels, and the target's name. Rows with no class are left out.

    `spelt` are more columns to read as text, even if they hold only numbers.
    """
    from ...inference.columns.headers import loose
    from ...learn.column_names import names_codes
    from ...learn.intake import Dataset, labelled_rows
    from ...learn.kinds import is_zero_or_one
    from ...tables.reading import read_table

    texts = {loose(name) for name in (arguments.target, *arguments.nominal, *arguments.ignore, *spelt)}
    columns, declared = read_table(
        path, [arguments.target], dialect(arguments), lambda name: loose(name) in texts or names_codes(name)
    )
    target = column_named(arguments.target, list(columns), path)
    ignored, codes, numeric, keep = (
        [column_named(name, list(columns), path) for name in names]
        for names in (arguments.ignore, arguments.nominal, arguments.numeric, arguments.keep)
    )
    if both := set(codes) & set(numeric):
        raise bad_option(f"`{min(both)}` is named by both --nominal and --numeric", "drop one")
    kept = {name: cells for name, cells in columns.items() if name != target and name not in ignored}
    if not kept:
        raise bad_table(f"{path} has no column to learn from, besides `{target}`")
    flags = [name for name, cells in kept.items() if is_zero_or_one(cells)]
    nominal = dict.fromkeys([*flags, *declared, *codes], True) | dict.fromkeys(numeric, False)
    wordings = _wordings(arguments)
    for name in sorted(wordings.keys() - {"", *map(fold, columns)}):
        unused = f"{arguments.describe} describes `{name}`, which is no column of {path}"
        note("; ".join(filter(None, [unused, suggestion(name, list(columns))])))
    units = {name: wordings[fold(name)].unit for name in kept if fold(name) in wordings}
    labelled = labelled_rows(columns[target], target, note)
    aside = {name: columns[name] for name in ignored}
    return Dataset(kept, nominal, units, keep, aside).take(labelled), columns[target][labelled], target


def read_training(arguments: argparse.Namespace) -> Examples:
    from ...learn.intake import read_examples

    examples = read_examples(*read_labelled(arguments, arguments.data), arguments.class_weight)
    note(*examples.messages)
    return examples


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, a line now and then once the run has proved long."""
    if sys.stderr.isatty():
        from rich import progress as rich

        from ..terminal.console import console

        columns = rich.TextColumn("{task.description}"), rich.BarColumn(), rich.TaskProgressColumn()
        with rich.Progress(*columns, console=console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda stage, share: bar.update(task, description=stage, completed=share)
        return
    due = time.monotonic() + _QUIET_SECONDS

    def report(stage: str, share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            tell_line(f"{share:4.0%} {stage}")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    yield report


def _read_wordings(path: str) -> dict[str, Wording]:
    import numpy as np

    from ...language.types.spellings import TRUTHS
    from ...learn.export import Wording
    from ...learn.features import cell_text
    from ...tables.reading import read_columns

    texts = ["name", "ask", "unit", "label", "help", "whole"]
    columns = {fold(name): cells for name, cells in read_columns(path, texts).items()}
    blank = np.full(len(columns[column_named("name", list(columns), path)]), None)
    wordings = {}
    for row in zip(*(columns.get(key, blank) for key in ("low", "high", "cost", *texts)), strict=True):
        low, high, cost, name, ask, unit, label, help_, whole = (cell_text(cell) or "" for cell in row)
        if (low or high) and not (isinstance(row[0], float) and isinstance(row[1], float) and row[0] < row[1]):
            raise bad_table(f"{path}: the range of `{name}` needs two numbers, with `low` below `high`")
        if cost and not (isinstance(row[2], float) and 0 < row[2] < np.inf):
            raise bad_table(f"{path}: the cost of `{name}` must be a number above 0")
        if whole and whole.lower() not in TRUTHS:
            raise bad_table(f"{path}: `whole` must be yes, no or empty for `{name}`")
        bounds = (float(low), float(high)) if low else None
        price, is_whole = float(cost) if cost else None, TRUTHS.get(whole.lower())
        wordings[fold(name)] = Wording(ask, unit, bounds, price, label, help_, is_whole)
    return wordings


def option_words(options: Mapping[str, Any], joined: bool = False) -> Iterator[str]:
    """Parsed options as they are typed, perhaps `joined` to their values by `=`. Files lose their folders."""
    for name, value in options.items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            value = [f"{label}={number_text(weight)}" for label, weight in value.items()]
        if isinstance(value, list):
            cells = [number_text(cell) if isinstance(cell, float) else cell for cell in value]
            csv.writer(line := io.StringIO(), lineterminator="").writerow(cells)
            value = line.getvalue()
        text = os.path.basename(value) if name in _FILE_OPTIONS else str(value)
        if value is True:
            yield flag
        elif value is not False and value not in (None, ""):
            yield from [f"{flag}={text}"] if joined or text.startswith("-") else [flag, text]


def _options(arguments: argparse.Namespace, left_out: Sequence[str]) -> Iterator[str]:
    """Those that were given, in the order of `--help`, so that the same options give the same file anywhere."""
    options, default = vars(arguments).items(), arguments.parser.get_default
    return option_words({name: value for name, value in options if name not in left_out and value != default(name)})


def _wordings(arguments: argparse.Namespace) -> dict[str, Wording]:
    """Read once, since the table may be a pipe."""
    if not hasattr(arguments, "wordings"):
        path = getattr(arguments, "describe", None)
        arguments.wordings = _read_wordings(path) if path else {}
    return dict(arguments.wordings)


def heading_of(arguments: argparse.Namespace, examples: Examples) -> Heading:
    from ...learn.export import Heading

    digest = examples.digest()
    if os.path.isfile(arguments.data):  # a pipe cannot be read twice
        with open(arguments.data, "rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    wordings = _wordings(arguments)
    for feature in examples.features:
        if not (feature.type.is_quantity and (wording := wordings.get(fold(feature.name)))):
            continue
        if wording.range and (feature.known != feature.known.clip(*wording.range)).any():
            raise bad_table(f"{arguments.describe}: `{feature.name}` has values outside the range given for it")
        if wording.whole and (feature.known % 1).any():
            raise bad_table(f"{arguments.describe}: `{feature.name}` is said to be whole, but has fractions")
    data = f"{os.path.basename(arguments.data)}, sha256 {digest}"
    call = ["hedgerow", "learn", arguments.learner, os.path.basename(arguments.data)]
    return Heading(
        shlex.join([*call, *_options(arguments, _NOT_RECORDED)]), data, arguments.title, arguments.note, wordings
    )


def learn_and_save(estimator: RuleClassifier, examples: Examples, arguments: argparse.Namespace) -> None:
    """Fit, write the rule file to `--out` or standard output, and say how it does on the rows it was learned from."""
    from ...learn.scores import goal_values

    heading = heading_of(arguments, examples)
    with showing_progress() as progress:
        estimator.fit_examples(examples, heading, progress)
    book, rows = estimator.rulebase_, len(examples.labels)
    if arguments.out:
        save_text(arguments.out, estimator.rules_, filter(None, (arguments.data, arguments.describe)))
    else:
        sys.stdout.write(printable(estimator.rules_))
    right = ((goal_values(book, examples.features, rows) == examples.labels) & ~examples.refused_by(book.inputs)).mean()
    rules = sum(clause.premise is not None for clause in book.model.clauses)
    size = f"{plural(rules, 'rule')} on {plural(len(book.inputs), 'input')}"
    tell_line(f"{arguments.out or 'learned'}: {size}, right on {right:.1%} of the {rows} training rows")
    call = ["hedgerow", "evaluate", arguments.learner, arguments.data]
    call += _options(arguments, (*_NOT_RECORDED, *_FILE_OPTIONS))
    tell_line(f"for its accuracy on new rows: {shlex.join(call)}")
