"""`hedgerow explain`: show a saved trace, in the terminal or as a report."""

import argparse
import sys

from ..errors import HedgerowError
from ..explain.lines import one_line
from ..result import Result
from ..saving import save_text
from .main import WrongCall


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("trace", metavar="TRACE", help="a file written by `run --trace` or `save`")
    add("--html", metavar="FILE", nargs="?", const="-", help="write a self-contained page (default: stdout)")
    add("--markdown", metavar="FILE", nargs="?", const="-", help="write the report as Markdown (default: stdout)")


def show(result: Result, sensitivity: float | None, steps: bool) -> None:
    from .views import Screen

    screen = Screen()
    if title := result.plan.model.title:
        screen.say(title, "bold")
        screen.say()
    screen.conclusions(result, sensitivity)
    if steps:
        screen.heading("Answers")
        screen.answers(result)
        screen.heading("Proof")
        screen.tree(result.how())


def main(arguments: argparse.Namespace) -> int:
    from ..explain.replay import as_recorded
    from ..stored import replay

    if arguments.html is not None and arguments.html == arguments.markdown:
        raise WrongCall("--html and --markdown need a file each")
    replayed = replay(arguments.trace)
    reports = [(arguments.html, Result.html), (arguments.markdown, Result.markdown)]
    if replayed.result is None or replayed.differences:
        fault = one_line(f"{arguments.trace} does not recompute: {replayed.differences[0]}")
        if any(path is not None for path, _ in reports):
            raise HedgerowError(f"{fault}. No report was written; without that option you can see it as recorded")
        from .views import Screen

        Screen().tree(as_recorded(replayed.trace))
        print(f"error: {fault}", file=sys.stderr)
        return 1
    for path, lay_out in reports:
        if path == "-":
            sys.stdout.buffer.write(lay_out(replayed.result).encode())
        elif path is not None:
            save_text(path, lay_out(replayed.result), [arguments.trace])
    if all(path is None for path, _ in reports):
        show(replayed.result, None, steps=True)
    return 0
