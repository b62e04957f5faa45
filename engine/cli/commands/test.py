"""`hedgerow test`: run a rulebase's `test` blocks, or a table of cases."""

import argparse
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable

from ...authoring.testing.coverage import RuleCoverage
from ...authoring.testing.running import JudgedCase, run_blocks
from ...dialogue.assignments import as_case
from ...errors import HedgerowError, printable
from ...explain.lines import one_line
from ...language.syntax.formatter import format_statement
from ...phrases import plural
from ...rulebase import Rulebase
from ..main import WrongCall
from ..options import given, rule_files, table_options
from ..options.table_options import note

_MOST_EXPLAINED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    rule_files.configure(parser)
    add = parser.add_argument
    add("--coverage", action="store_true", help="name the rules that never fired and conditions that never decided")
    add("--depth", metavar="N", type=int, default=4, help="how many steps back a failure is explained (default: 4)")
    add("--effort", metavar="N", type=int, default=1, help="work up to N times as long on each `whenever` test")
    add("--allow-unproved", action="store_true", help="exit 0 though a `whenever` test is neither proved nor broken")
    purpose = "run the rows of this table instead; a column named after a goal is expected"
    given.add_set_option(table_options.configure(parser, purpose))


def _show_failure(outcome: JudgedCase, depth: int, explain: bool) -> None:
    print(f"FAILED {one_line(outcome.title)}")
    if outcome.verdict and outcome.verdict.case:
        print("  This case breaks it:")
        sys.stdout.writelines(f"    {printable(x)}\n" for x in format_statement(outcome.verdict.case).split("\n"))
        for name in outcome.choices_past_whole():
            print(one_line(f"  If the values of `{name}` rule each other out, declare it `exclusive`."))
    explained = set()
    for failure in outcome.failures:
        print(f"  expected: {one_line(failure.expected)}\n  got:      {one_line(failure.got)}")
        if explain and failure.statement and failure.statement not in explained:
            explained.add(failure.statement)
            print(textwrap.indent(str(outcome.explanation(failure, depth)), "    "))


def _show_unbroken(outcome: JudgedCase) -> None:
    """A `whenever` test that is proved, or that is neither proved nor broken."""
    verdict = outcome.verdict
    assert verdict
    if verdict.kind == "not proved":
        print(f"NOT PROVED {one_line(outcome.title)}")
        print(f"  No case broke it, of {plural(verdict.tried, 'case')} tried. A higher --effort may settle it.")
        return
    print(f"proved {one_line(outcome.title)}")
    if not verdict.is_met:
        print("  No case was found that meets its condition, so it may test nothing.")


def _show_coverage(coverage: RuleCoverage) -> None:
    unfired, undecided = coverage.unfired(), coverage.undecided()
    for untried in (*unfired, *undecided):
        print(one_line(str(untried)))
    rules, conditions = len(coverage.rules), len(coverage.conditions())
    fired, decided = f"{rules - len(unfired):,} of {rules:,}", f"{conditions - len(undecided):,} of {conditions:,}"
    print(f"coverage: {fired} rules fired; {decided} of their conditions decided something")


def _report(book: Rulebase, outcomes: Iterable[JudgedCase], arguments: argparse.Namespace) -> Counter[str]:
    counts, coverage = Counter[str](), RuleCoverage(book.model)
    for outcome in outcomes:
        kind = outcome.verdict and outcome.verdict.kind
        counts["passed" if outcome.passed else "not proved" if kind == "not proved" else "failed"] += 1
        if kind in ("proved", "not proved"):
            _show_unbroken(outcome)
        elif outcome.failures:
            _show_failure(outcome, arguments.depth, explain=counts["failed"] <= _MOST_EXPLAINED)
        if arguments.coverage:
            coverage.add(outcome)
    if counts["failed"] > _MOST_EXPLAINED:
        print(f"Only the first {_MOST_EXPLAINED} failures are explained.")
    if arguments.coverage:
        _show_coverage(coverage)
    summary = ", ".join(f"{counts[x]:,} {x}" for x in ("passed", "failed", "not proved") if counts[x] or x == "passed")
    print(printable(f"{book.model.sources[-1].file}: {summary if counts.total() else 'no tests'}"))
    return counts


def main(arguments: argparse.Namespace) -> int:
    table_options.refuse_strays(arguments, "--set")
    if arguments.depth < 1:
        raise WrongCall("--depth is 1 or more")
    if arguments.effort < 1:
        raise WrongCall("--effort is 1 or more")
    readings, faults = rule_files.read_all(arguments.rules)
    if arguments.table is not None and len(readings) > 1:
        raise WrongCall("--table tests one rulebase")
    counts = Counter[str]()
    for reading in rule_files.rulebases(readings.values()):
        if reading.errors:
            faults += reading.errors
        elif arguments.table is None:
            counts += _report(reading.sound(), run_blocks(reading.sound(), arguments.effort), arguments)
        else:
            from ...authoring.testing.case_tables import run_rows
            from ...inference.columns.headers import sought_names

            book = reading.sound()
            with table_options.opened(arguments, [*book.model.symbols, *sought_names(book.model)]) as (table, mapping):
                outcomes = run_rows(book, table, mapping, arguments.coverage, note, given=as_case(arguments.set))
                counts += _report(book, outcomes, arguments)
    for fault in dict.fromkeys(faults):
        print(fault, file=sys.stderr)
    if not counts and not faults:
        advice = "no row expects anything" if arguments.table else 'add one: test "…": given x = 1 expect y'
        raise HedgerowError(f"there is no test to run; {advice}")
    return int(bool(faults or counts["failed"] or (counts["not proved"] and not arguments.allow_unproved)))
