"""`hedgerow run`: work out one case, or every row of a table."""

import argparse
import json
import sys
from typing import Any

from ...result import Result
from ...rulebase import load
from ..main import WrongCall
from ..options import given
from ..options.table_options import refuse_strays
from . import run_table


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", metavar="RULES", help="a rule file, or the name of a shipped rulebase")
    given.configure(parser)
    add("--json", action="store_true", help="print the conclusions as JSON")
    add("--explain", action="store_true", help="show every step")
    add("--trace", metavar="FILE", help="save the rules, answers and steps, for `explain` and `replay`")
    add("--explain-row", metavar="N", type=int, help="explain data row N of --table, counting from 1")
    run_table.configure(parser)


def _refuse_mixed_options(arguments: argparse.Namespace) -> None:
    def used(*names: str) -> str:
        return next((f"--{n.replace('_', '-')}" for n in names if getattr(arguments, n) not in (None, False, [])), "")

    refuse_strays(arguments)
    row = arguments.explain_row
    if row is not None and row < 1:
        raise WrongCall("--explain-row counts data rows from 1")
    if arguments.table is None:
        if option := used("explain_row", "out", "ranges"):
            raise WrongCall(f"{option} needs --table")
    elif row is None:
        if option := used("json", "explain", "trace"):
            raise WrongCall(f"{option} is for one case; add --explain-row N to pick a row of the table")
    elif option := used("out", "ranges"):
        raise WrongCall(f"{option} is for a whole table, and --explain-row for one row")


def main(arguments: argparse.Namespace) -> int:
    _refuse_mixed_options(arguments)
    book = load(arguments.rules)
    arguments.given = given.as_case(arguments.set)
    if arguments.table is not None and arguments.explain_row is None:
        return run_table.score(book, arguments)
    row = arguments.explain_row
    result = book.run(arguments.given if row is None else run_table.row_case(book, arguments, row))
    if arguments.trace is not None:
        result.save(arguments.trace, never_over=filter(None, [arguments.table]))
    if arguments.json:
        document = _as_json(result, arguments.sensitivity or 0)
        if arguments.explain:
            document["explanation"] = str(result.how()).split("\n")
        json.dump(document, sys.stdout, indent=2)
        print()
        return 0
    from .explain import show

    show(result, arguments.sensitivity, steps=arguments.explain or row is not None)
    return 0


def _as_json(result: Result, sensitivity: float) -> dict[str, Any]:
    goals = {conclusion.goal: conclusion.as_json() for conclusion in result.conclusions()}
    for name, goal in goals.items():
        if "values" in goal:
            goal["ranked"] = [value for value, _ in result.ranked(name, sensitivity)]
    return {"goals": goals, "unrecognised": result.unrecognised}
