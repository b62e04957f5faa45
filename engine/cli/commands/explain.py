"""`hedgerow explain`: show a saved trace, in the terminal or as a report."""

from __future__ import annotations

import argparse
import os
import sys
from typing import TYPE_CHECKING

from ...dialogue.events import LineTree, Listing, Notice
from ...errors import HedgerowError
from ...explain.lines import one_line
from ...result import Result
from ...saving import save_text
from ..main import WrongCall
from ..options import about

if TYPE_CHECKING:
    from ...explain.reports.blocks import Section
    from ...replaying import Replay


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("trace", metavar="TRACE", help="a file written by `run --trace` or `save`")
    add("--html", metavar="FILE", nargs="?", const="-", help="write a self-contained page (default: stdout)")
    add("--markdown", metavar="FILE", nargs="?", const="-", help="write the report as Markdown (default: stdout)")
    about.configure(parser, "the report")


def show(result: Result, sensitivity: float, steps: bool) -> None:
    from ...dialogue.results import answers_event, conclusion_events
    from ..terminal.views import Screen

    screen = Screen()
    if title := result.plan.model.title:
        screen.say(title, "bold")
        screen.say()
    screen.draw(conclusion_events(result, sensitivity))
    if steps:
        screen.draw([Notice("Answers", "heading"), answers_event(result)])
        screen.draw([Notice("Proof", "heading"), LineTree(result.how().lines)])


def _show_section(section: Section) -> None:
    from ...explain.reports.blocks import Table
    from ..terminal.views import Screen

    screen = Screen()
    screen.say(section.heading, "bold underline")
    for block in section.blocks:
        screen.draw([Listing(block.headings, block.rows) if isinstance(block, Table) else Notice(str(block))])
        screen.say()


def _show_replay(replayed: Replay) -> None:
    first, last = replayed.beside_record() if replayed.release else (None, None)
    if notes := replayed.trace.get("about"):
        print(*(one_line(f"{name}: {text}") for name, text in notes.items()), sep="\n", end="\n\n")
    if first:
        _show_section(first)
    if replayed.result:
        show(replayed.result, 0, steps=True)
    if last:
        print()
        _show_section(last)


def main(arguments: argparse.Namespace) -> int:
    from ...explain.traces.comparing import as_recorded
    from ...explain.traces.document import refuse_rule_file, sources
    from ...replaying import Replay, replay

    layouts = (arguments.html, Replay.html), (arguments.markdown, Replay.markdown)
    reports = [(path, lay_out) for path, lay_out in layouts if path is not None]
    if len({os.path.realpath(path) for path, _ in reports}) < len(reports):
        raise WrongCall("--html and --markdown need a file each")
    if arguments.about and not reports:
        raise WrongCall("--about is for a report; add --html or --markdown")
    replayed = replay(arguments.trace)
    if replayed.edited:
        fault = one_line(f"{arguments.trace} does not recompute: {replayed.differences[0]}")
        if reports:
            raise HedgerowError(f"{fault}. No report was written; without that option you can see it as recorded")
        from ..terminal.views import Screen

        Screen().draw([LineTree(as_recorded(replayed.trace).lines)])
        print(f"error: {fault}", file=sys.stderr)
        return 1
    for path, _ in reports:
        refuse_rule_file(path, sources(replayed.trace))
    for path, lay_out in reports:
        if path == "-":
            sys.stdout.buffer.write(lay_out(replayed, about.read(arguments)).encode())
        else:
            save_text(path, lay_out(replayed, about.read(arguments)), [arguments.trace])
    if not reports:
        _show_replay(replayed)
    elif replayed.differences:
        note = f"Hedgerow {replayed.release} recorded something else than this release gives; the report shows both"
        print(one_line(f"note: {note}"), file=sys.stderr)
    return 0
