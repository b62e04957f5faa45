"""`hedgerow learn NAME`. Each learner is a module, `learn_NAME`, with `configure(parser)` and `main(arguments)`.

A learner's `main` calls `training.read_training`, builds its estimator, and hands both to `training.learn_and_save`.
"""

import argparse
from importlib import import_module

from ..options.training import add_table_options

LEARNERS = {
    "evoc": "evolve a decision list, or a small set of voting rules",
    "radd": "train a radial-basis network, and write it as rules",
}


def configure(parser: argparse.ArgumentParser) -> None:
    learners = "\n".join(f"  {name:6}{summary}" for name, summary in LEARNERS.items())
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"learners:\n{learners}\n\nfor a learner's options:\n  hedgerow learn evoc --help"
    parser.add_argument("learner", choices=LEARNERS)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="DATA --target COLUMN ...")


def main(arguments: argparse.Namespace) -> int:
    name = arguments.learner
    learner = import_module(f".learn_{name}", __package__)
    parser = argparse.ArgumentParser(prog=f"hedgerow learn {name}", description=LEARNERS[name])
    add_table_options(parser)
    add = parser.add_argument_group("the rule file").add_argument
    add("--out", metavar="FILE", help="where to write it (default: standard output)")
    add("--title", default="", metavar="TEXT", help="its title")
    add("--note", action="append", default=[], metavar="TEXT", help="a comment for its header; may be repeated")
    add("--describe", metavar="TABLE", help="wording: columns name, label, ask, help, unit, low, high, whole, cost")
    learner.configure(parser)
    status: int = learner.main(parser.parse_args(arguments.words, argparse.Namespace(learner=name, parser=parser)))
    return status
