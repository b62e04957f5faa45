"""`hedgerow evaluate`: score a rule file on a labelled table, or a learner over repeated splits of one."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...errors import Advice, InputError, bad_option, bad_table, nearest, printable
from ...language.syntax.files import shipped_names
from ...rulebase import load
from ..main import WrongCall
from ..options.table_options import add_column_option, dialect, note, tell_line
from ..options.training import add_table_options, column_named, read_training, share, showing_progress, whole_number
from ..terminal import evaluate_report as report
from .learn import LEARNERS

if TYPE_CHECKING:
    from ...learn.perturbing import Perturbation

_MOST_FAULTS = 5
_FOR_LEARNING: dict[str, Any] = {"ignore": [], "nominal": [], "numeric": [], "keep": [], "class_weight": None}
_cutoff = share(lambda number: 0 < number <= 1, "between 0 and 1")
_test_size = share(lambda number: 0 < number < 1, "between 0 and 1")


def _perturbations(text: str) -> Sequence[Perturbation]:
    from ...learn.perturbing import STANDARD, Perturbation

    def read(part: str) -> Perturbation:
        kind, _, level = (word.strip() for word in part.partition("="))
        if kind == "coarsen" and level.isdecimal() and 1 <= float(level) <= 1e6:
            return Perturbation("coarsen", float(level))
        if kind == "noise" and level.replace(".", "", 1).isdecimal() and float(level) <= 1e6:
            return Perturbation("noise", float(level))
        raise argparse.ArgumentTypeError(f"`{printable(part)}` is not such as noise=0.25 or coarsen=5")

    return STANDARD if text == "standard" else [*dict.fromkeys(map(read, text.split(",")))]


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    add_column_option(group := parser.add_argument_group("for a rule file"))
    add = group.add_argument
    add("--goal", metavar="NAME", help="the goal to score, if there are several; --target defaults to its name")
    add("--positive", metavar="LABEL", help="for a yes/no goal: the label that means yes")
    add("--cutoff", type=_cutoff, metavar="C", help="for a yes/no goal: the certainty that is a yes (default 0.5)")


def _add_split_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a learner").add_argument
    add("--splits", type=whole_number(1, 10_000), default=20, metavar="N", help="how many (default 20)")
    add("--test-size", type=_test_size, default=0.34, metavar="SHARE", help="of the rows (default 0.34)")


def _groups() -> dict[str, Callable[[argparse.ArgumentParser], None]]:
    learners = {name: import_module(f".learn_{name}", __package__).add_options for name in LEARNERS}
    return {"a rule file": _add_file_options, "a learner": _add_split_options, **learners}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("subject", metavar="RULES|LEARNER", help=f"a rule file, a shipped rulebase, or one of: {', '.join(LEARNERS)}")
    add_table_options(parser, needs_target=False)
    levels = "also score changed records: such as noise=0.25,coarsen=5 (default: four levels of each)"
    add("--perturb", nargs="?", const="standard", type=_perturbations, metavar="LEVELS", help=levels)
    add("--json", action="store_true", help="print the figures as JSON")
    for add_options in _groups().values():
        add_options(parser)


def _refuse_strays(arguments: argparse.Namespace, applicable: Sequence[str]) -> None:
    for group, add_options in _groups().items():
        add_options(parser := argparse.ArgumentParser())
        shared = _FOR_LEARNING if group == "a learner" else {}
        for name, default in (vars(parser.parse_args([])) | shared).items():
            if group not in applicable and getattr(arguments, name) != default:
                raise WrongCall(f"--{name.replace('_', '-')} is for {group}, not for {arguments.subject}")


def _is_rulebase(name: str) -> bool:
    return "." in name or os.path.exists(name) or name.lower() in shipped_names()


def main(arguments: argparse.Namespace) -> int:
    if arguments.subject in LEARNERS:
        _refuse_strays(arguments, ["a learner", arguments.subject])
        figures, lines = _try_learner(arguments), report.trial_lines
    elif (meant := nearest(arguments.subject, LEARNERS)) and not _is_rulebase(arguments.subject):
        raise WrongCall(f"there is no rule file or learner `{arguments.subject}`; did you mean `{meant}`?")
    else:
        _refuse_strays(arguments, ["a rule file"])
        figures, lines = _score_file(arguments), report.assessment_lines
    print(json.dumps(figures, indent=2) if arguments.json else printable("\n".join(lines(figures))))
    return int(bool(figures.get("faulty")))


def _try_learner(arguments: argparse.Namespace) -> dict[str, Any]:
    if arguments.target is None:
        raise WrongCall("a learner needs --target, the column that holds each row's class")
    from ...learn.splits import score_splits

    examples = read_training(arguments)
    learner = import_module(f".learn_{arguments.subject}", __package__).estimator(arguments)
    splits = arguments.splits, arguments.test_size, arguments.seed
    with showing_progress() as progress:
        trials = score_splits(learner, examples, splits, arguments.perturb or (), progress)
    return report.trial_figures(trials, arguments.subject, os.path.basename(arguments.data))


def _score_file(arguments: argparse.Namespace) -> dict[str, Any]:
    from ...learn.assessment import Assessor, class_indexes
    from ...tables.reading import read_cases, read_mapping

    book, path = load(arguments.subject), arguments.data
    wanted = [arguments.target] if arguments.target else list(book.goals)
    cases = read_cases(book, path, read_mapping(arguments.column), wanted, dialect(arguments))
    note(*cases.notes)
    goal = arguments.goal
    if goal is None and arguments.target and (symbol := book.model.find(arguments.target)) and symbol.role == "goal":
        goal = symbol.name if not symbol.arity else None
    assessor = Assessor(book, cases.inputs, goal, arguments.cutoff or 0.5)
    if assessor.symbol.values and (arguments.positive or arguments.cutoff):
        raise WrongCall(f"--positive and --cutoff are for a yes/no goal, and `{assessor.goal}` is a choice")
    if arguments.target in cases.inputs:
        raise bad_option(f"`{arguments.target}` is an input of the rulebase, so it cannot hold the labels")
    try:
        target = column_named(arguments.target or str(assessor.goal), list(cases.others), path)
    except InputError as error:
        if arguments.target:
            raise
        advice = "; ".join(filter(None, ["name the labels with --target", error.advice]))
        raise InputError(error.message, Advice(advice, error.advice.meant), code=error.code) from None
    truth = class_indexes(assessor.symbol, cases.others[target], target, arguments.positive)
    if (unlabelled := int((truth < 0).sum())) == len(truth):
        raise bad_table(f"{path} has no row with a label in `{target}`")
    if unlabelled:
        note(f"rows with no `{target}` are left out: {unlabelled} of {len(truth)}")
    assessment = assessor.assess(truth, arguments.perturb or (), arguments.seed)
    for row, fault in list(assessment.faults.items())[:_MOST_FAULTS]:
        tell_line(f"error: {path}, row {row + 1}: {fault}")
    return report.assessment_figures(assessment, os.path.basename(path))
