"""`hedgerow replay`: recompute a saved trace, and name the first step that differs."""

import argparse

from ..explain.lines import one_line
from ..rulebase import load
from ..stored import replay


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE", help="a file written by `run --trace` or `save`")
    parser.add_argument("--rules", metavar="RULES", help="also run its answers on these rules, and compare")


def main(arguments: argparse.Namespace) -> int:
    replayed = replay(arguments.trace, None if arguments.rules is None else load(arguments.rules))
    under = "" if arguments.rules is None or replayed.edited else f" under {arguments.rules}"
    if replayed.differences:
        lines = [f"{arguments.trace} differs{under}:", *(f"  {text}" for text in replayed.differences)]
    elif under:
        lines = [f"{arguments.trace}: every conclusion is the same{under}", *(f"  {text}" for text in replayed.notes)]
    else:
        lines = [f"{arguments.trace}: all {len(replayed.trace['steps']):,} steps recompute"]
    print("\n".join(map(one_line, lines)))
    return 1 if replayed.differences else 0
