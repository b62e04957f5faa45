"""`hedgerow replay`: recompute a saved trace, and name the first step that differs."""

import argparse

from ...explain.lines import one_line
from ...replaying import replay
from ...rulebase import load
from ...version import VERSION


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE", help="a file written by `run --trace` or `save`")
    parser.add_argument("--rules", metavar="RULES", help="also run its answers on these rules, and compare")


def main(arguments: argparse.Namespace) -> int:
    replayed = replay(arguments.trace, None if arguments.rules is None else load(arguments.rules))
    name, steps = arguments.trace, len(replayed.trace["steps"])
    under = "" if arguments.rules is None or replayed.edited else f" under {arguments.rules}"
    if replayed.differences:
        heading = f"{name} differs{under}:"
    elif under or replayed.notes:
        heading = f"{name}: every conclusion is the same{under}"
    else:
        heading = f"{name}: all {steps:,} steps recompute"
    lines = [heading, *(f"  {text}" for text in replayed.differences or replayed.notes)]
    if replayed.release:
        lines.append(
            f"The trace is intact. Hedgerow {replayed.release} wrote it, and Hedgerow {VERSION} works its rules out"
            f" differently; `hedgerow explain {name}` shows both."
        )
    print("\n".join(map(one_line, lines)))
    return 1 if replayed.differences else 0
