"""`hedgerow tune`: keep an author's rules, and fit their numbers to a table."""

import argparse
import os
import sys

from ...errors import InputError, printable
from ...language.model import Model
from ...rulebase import load
from ...saving import as_saved_in, replacing
from ..main import WrongCall
from ..options.table_options import add_column_option, add_dialect_options, dialect, name_list, note
from ..options.training import column_named, share, showing_progress, whole_number


def _labels(text: str) -> list[tuple[str, str]]:
    pairs = [pair.rpartition("=") for pair in name_list(text)]
    if not all(label and value for label, _, value in pairs):
        raise argparse.ArgumentTypeError("give each label its value, as in 0=healthy,1=ill")
    return [(label.strip(), value.strip()) for label, _, value in pairs]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", metavar="RULES", help="a rule file, or a shipped rulebase")
    add("--table", required=True, metavar="DATA", help="a table with a row for each case")
    add("--target", required=True, metavar="COLUMN", help="the column that holds what the goal should be")
    add("--out", metavar="FILE", help="write the tuned rules here, and not to standard output")
    names = "rules, numbers, NUMBER.TERM, or any of cfs, terms, formulas, thresholds"
    add("--only", type=name_list, action="extend", default=[], metavar="A,B", help=f"move only these: {names}")
    add("--keep", type=name_list, action="extend", default=[], metavar="A,B", help="leave these as they are")
    add("--folds", type=whole_number(2, 100), default=5, metavar="N", help="for cross-validation (default 5)")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same file (default 0)")
    add = parser.add_argument_group("the target").add_argument
    add("--goal", metavar="NAME", help="the goal to fit, if there are several and the target is not named after one")
    add("--labels", type=_labels, action="extend", default=[], metavar="LABEL=VALUE,...", help="what labels stand for")
    add("--positive", metavar="LABEL", help="for a yes/no goal: the label that means yes")
    cutoff = share(lambda number: 0 < number <= 1, "between 0 and 1")
    add("--cutoff", type=cutoff, metavar="C", help="for a yes/no goal: the certainty that is a yes (default 0.5)")
    add_column_option(group := parser.add_argument_group("tables"))
    add_dialect_options(group)


def _write(text: str, model: Model, arguments: argparse.Namespace) -> None:
    """The bytes are the author's but for the numbers, so the encoding and the kind of line break are kept."""
    *included, main = (source.file for source in model.sources)
    data = as_saved_in(main, text) if os.path.isfile(arguments.rules) else text.encode()
    if not arguments.out:
        sys.stdout.buffer.write(data)
        return
    with replacing(arguments.out, [arguments.table, *included, main]) as stream:
        stream.write(data)
    if included and len({os.path.dirname(os.path.realpath(path)) for path in (main, arguments.out)}) > 1:
        note(f"{arguments.out} reads other files, which are found relative to its own folder")


def main(arguments: argparse.Namespace) -> int:
    from ...learn.tuning.cases import cases_of
    from ...learn.tuning.labels import goal_named, outcomes_of, refuse_an_input
    from ...learn.tuning.tuner import Options, tune, usable_rows
    from ...tables.reading import read_cases, read_mapping
    from ..terminal.tuning_report import tuning_lines

    book, path = load(arguments.rules), arguments.table
    goal = goal_named(book.model, arguments.goal, arguments.target)
    symbol = book.goals[goal.name]
    if not symbol.type.is_condition and (arguments.positive or arguments.cutoff):
        raise WrongCall(f"--positive and --cutoff are for a yes/no goal, and `{goal}` is not one")
    mapping = read_mapping(arguments.column)
    table = read_cases(book, path, mapping, [arguments.target], dialect(arguments))
    note(*table.notes)
    refuse_an_input(arguments.target, (mapping.get(name, name) for name in table.inputs))
    column = column_named(arguments.target, list(table.others), path)
    try:
        cases = cases_of(book, table.inputs, {})
        outcomes = outcomes_of(symbol, table.others[column], column, arguments.positive, dict(arguments.labels))
        rows = usable_rows(cases, outcomes, column, note)
    except InputError as error:
        if error.code == "unknown-value" and symbol.values:
            advice = f"{error.advice}; say what each label stands for with --labels LABEL=VALUE,..."
            raise InputError(error.message, advice, code=error.code).at(path) from None
        raise error.at(path) from None
    options = Options(arguments.only, arguments.keep, arguments.cutoff or 0.5, arguments.folds, arguments.seed)
    with showing_progress() as progress:
        tuning = tune(book, cases, goal, outcomes, rows, options, progress)
    _write(tuning.book.text, book.model, arguments)
    print(printable("\n".join(tuning_lines(tuning, goal))), file=sys.stderr)
    return 0
