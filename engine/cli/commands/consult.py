"""`hedgerow consult`: ask, show what followed, and obey commands, until the user leaves."""

import argparse

from ...dialogue.assignments import as_case
from ...dialogue.commands import completions
from ...dialogue.events import Notice
from ...dialogue.following import STEPS, conversions
from ...dialogue.session import Session
from ...errors import HedgerowError
from ...explain.traces.about import carried_on
from ...rulebase import load
from ..main import WrongCall
from ..options import about, given
from ..terminal.keyboard import line_reader
from ..terminal.views import Screen


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", nargs="?", help="a rule file, or the name of a shipped rulebase")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved consultation, under RULES if given")
    parser.add_argument(
        "--steps",
        choices=STEPS,
        nargs="?",
        const="full",
        default="on",
        help="after each answer, show a line for each rule that fired (on, the default), nothing, or the arithmetic",
    )
    given.configure(parser)
    about.configure(parser, "each trace that `save` writes")


def _begin(arguments: argparse.Namespace, screen: Screen) -> Session:
    if arguments.rules is None and arguments.resume is None:
        raise WrongCall("name a rule file or a shipped rulebase, as in `hedgerow consult tibial`")
    book = None if arguments.rules is None else load(arguments.rules)
    answers, replayed = as_case(arguments.set), None
    if arguments.resume is not None:
        from ...replaying import replay

        replayed = replay(arguments.resume)
        if replayed.edited:
            raise HedgerowError(f"{arguments.resume} was changed after it was saved: {replayed.differences[0]}")
        if replayed.rules is None:
            raise HedgerowError(f"{arguments.resume} cannot be resumed, since {replayed.differences[0]}")
        book = book or replayed.rules
    assert book
    session = Session(book, arguments.sensitivity or 0, files=True, origin=arguments.rules)
    session.steps = arguments.steps
    session.about = carried_on(replayed.trace.get("about", {}) if replayed else {}, about.read(arguments))
    screen.draw(session.greeting())
    if replayed and replayed.rules:
        screen.draw(session.take_over(book, replayed.trace, replayed.rules))
        if replayed.differences:  # the file is the only record of what was concluded then, so `save` leaves it be
            warning = Notice(f"Hedgerow {replayed.release} saved this, and worked it out differently:", "warning")
            screen.draw([warning, *(Notice(difference, "doubt") for difference in replayed.differences)])
        else:
            session.own_files.append(arguments.resume)
    if answers:
        before = session.consultation.progress
        session.consultation.update(answers)
        screen.draw(conversions(before, session.consultation.progress))
    return session


def main(arguments: argparse.Namespace) -> int:
    screen = Screen()
    session = _begin(arguments, screen)
    read = line_reader(screen, lambda typed: completions(session, typed))
    screen.draw(session.prompt())
    while not session.has_ended:
        if (line := read()) is None:
            screen.draw(session.conclude())
            break
        screen.draw(session.send(line))
    return 0
