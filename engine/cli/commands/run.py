"""`hedgerow run`: work out one case, or every row of a table."""

import argparse
import json

from ...dialogue.assignments import as_case
from ...rulebase import load
from ..main import WrongCall
from ..options import about, given
from ..options.table_options import first_used, refuse_strays
from . import run_table


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", metavar="RULES", help="a rule file, or the name of a shipped rulebase")
    given.configure(parser)
    given.add_case_option(parser)
    add("--json", action="store_true", help="print the conclusions as JSON")
    add("--explain", action="store_true", help="show every step; with --json, the findings too")
    add("--trace", metavar="FILE", help="save the rules, answers and steps, for `explain` and `replay`")
    add("--explain-row", metavar="N", type=int, help="explain data row N of --table, counting from 1")
    about.configure(parser, "the trace")
    run_table.configure(parser)


def _refuse_mixed_options(arguments: argparse.Namespace) -> None:
    refuse_strays(arguments, "--explain-row", "--out", "--ranges", "--with", "--key")
    if arguments.case == arguments.table == "-":
        raise WrongCall("--case and --table cannot both be standard input")
    if arguments.about and arguments.trace is None:
        raise WrongCall("--about is for a trace; add --trace FILE")
    if arguments.explain_row is not None:
        if arguments.explain_row < 1:
            raise WrongCall("--explain-row counts data rows from 1")
        if option := first_used(arguments, "--out", "--ranges"):
            raise WrongCall(f"{option} is for a whole table, and --explain-row for one row")
    elif arguments.table is not None and (option := first_used(arguments, "--json", "--explain", "--trace")):
        raise WrongCall(f"{option} is for one case; add --explain-row N to pick a row of the table")


def main(arguments: argparse.Namespace) -> int:
    _refuse_mixed_options(arguments)
    book = load(arguments.rules)
    arguments.given = as_case(arguments.set)
    if arguments.case is not None:
        arguments.given = given.with_case_file(book.model, arguments.case, arguments.given)
    if arguments.table is not None and arguments.explain_row is None:
        return run_table.score(book, arguments)
    row = arguments.explain_row
    result = book.run(arguments.given if row is None else run_table.row_case(book, arguments, row))
    if arguments.trace is not None:
        result.save(arguments.trace, run_table.files_read(arguments), about.read(arguments))
    if arguments.json:
        document = result.as_json(arguments.sensitivity or 0, findings=arguments.explain)
        if arguments.explain:
            document["explanation"] = str(result.how()).split("\n")
        print(json.dumps(document, indent=2))
        return 0
    from .explain import show

    show(result, arguments.sensitivity or 0, steps=arguments.explain or row is not None)
    return 0
