"""`hedgerow consult`: ask, show what followed, and obey commands, until the user leaves."""

import argparse

from ...errors import HedgerowError, InputError, nearest
from ...inference.consulting.questions import Question
from ...language.syntax.words import fold
from ...rulebase import load
from ..main import WrongCall
from ..options import given
from ..terminal.commands import COMMANDS, completions, find_command, obey
from ..terminal.keyboard import line_reader
from ..terminal.sitting import Sitting
from ..terminal.views import Screen


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", nargs="?", help="a rule file, or the name of a shipped rulebase")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved consultation, under RULES if given")
    given.configure(parser)


def _begin(arguments: argparse.Namespace) -> Sitting:
    if arguments.rules is None and arguments.resume is None:
        raise WrongCall("name a rule file or a shipped rulebase, as in `hedgerow consult tibial`")
    book = None if arguments.rules is None else load(arguments.rules)
    answers, replayed = given.as_case(arguments.set), None
    if arguments.resume is not None:
        from ...replaying import replay

        replayed = replay(arguments.resume)
        if replayed.edited:
            raise HedgerowError(f"{arguments.resume} was changed after it was saved: {replayed.differences[0]}")
        if replayed.rules is None:
            raise HedgerowError(f"{arguments.resume} cannot be resumed, since {replayed.differences[0]}")
        book = book or replayed.rules
    assert book
    sitting = Sitting(Screen(), book, arguments.rules, arguments.sensitivity)
    sitting.screen.say(book.title or book.model.sources[-1].file, "bold")
    sitting.screen.say("Answer each question, or type `unknown`. `why` explains it; `help` lists the commands.", "dim")
    if replayed and replayed.rules:
        sitting.take_over(replayed.trace, replayed.rules)
        if replayed.differences:  # the file is the only record of what was concluded then, so `save` leaves it be
            sitting.screen.say(f"Hedgerow {replayed.release} saved this, and worked it out differently:", "yellow")
            for difference in replayed.differences:
                sitting.screen.say(f"  {difference}", "yellow")
        else:
            sitting.own_files.append(arguments.resume)
    if answers:
        sitting.consultation.update(answers)
    return sitting


def _is_answer(sitting: Sitting, question: Question | None, line: str) -> bool:
    """Whether a line spells out a value or a name that the rulebase has. If so, it is no command."""
    if question is None:
        return False
    if question.domain:
        return fold(line.partition(",")[0].strip()) in map(fold, sitting.constants(question.domain))
    if question.declaration is None or not question.declaration.values:
        return False
    try:
        return question.declaration.read(line) is not None
    except InputError:
        return False


def _obey(sitting: Sitting, line: str) -> None:
    question = sitting.question
    found = find_command(line.removeprefix("/"))
    if found and (line.startswith("/") or not _is_answer(sitting, question, line)):
        obey(sitting, *found)
        return
    meant = nearest(line.removeprefix("/").partition(" ")[0][:20], COMMANDS, likeness=0.75)
    if question is None or line.startswith("/"):
        if line:
            advice = f"did you mean `{meant}`?" if meant else "`help` lists them"
            raise InputError(f"there is no command `{line[:60]}`; {advice}")
        return
    try:
        sitting.answer(question, line)
    except InputError as error:
        if meant and len(line) > 2 and "did you mean" not in str(error):
            raise InputError(f"{error}. Did you mean the command `{meant}`?") from None
        raise


def main(arguments: argparse.Namespace) -> int:
    sitting = _begin(arguments)
    read = line_reader(sitting.screen, lambda typed: completions(sitting, typed))
    while not sitting.left:
        sitting.prompt()
        if (line := read()) is None:
            sitting.conclude()
            break
        try:
            _obey(sitting, line.strip())
        except HedgerowError as error:
            sitting.screen.fault(error)
    return 0
