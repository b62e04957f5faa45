"""`hedgerow learn evoc`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from ..options.table_options import tell_line
from ..options.training import learn_and_save, read_training, whole_number

if TYPE_CHECKING:
    from ...learn.evoc import EvoCClassifier


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("evoc").add_argument
    forms = "`votes`, fuzzy rules for and against (the default), or `list`, a crisp decision list"
    add("--form", choices=["votes", "list"], default="votes", help=forms)
    most = "in the whole rulebase (default: for each class after the first, 20 for votes and 12 for a list)"
    add("--max-conditions", type=whole_number(1), metavar="N", help=most)
    add("--effort", type=whole_number(1, 100), default=1, metavar="N", help="evolve for N times as many generations")
    add("--teacher", choices=["mlp"], help="learn rules that explain a neural network trained on the table")


configure = add_options


def estimator(arguments: argparse.Namespace) -> EvoCClassifier:
    from ...learn.evoc import EvoCClassifier

    options = {name: getattr(arguments, name) for name in ("max_conditions", "effort", "teacher")}
    return EvoCClassifier(arguments.form, **options, random_state=arguments.seed)


def main(arguments: argparse.Namespace) -> int:
    examples, learner = read_training(arguments), estimator(arguments)
    learn_and_save(learner, examples, arguments)
    if learner.fidelity_:
        trained, fresh = learner.fidelity_
        tell_line(
            f"agrees with the network on {trained:.1%} of the training rows, and {fresh:.1%} of new synthetic ones"
        )
    return 0
