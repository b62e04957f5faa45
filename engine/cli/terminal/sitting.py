"""A consultation at a terminal: what is put to the user, and what is shown after each answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...errors import InputError
from ...explain.conclusions import compare
from ...explain.figures import counted
from ...explain.progress import steps_that_followed
from ...inference.cases.subjects import unrecognised
from ...inference.consulting.consultation import Consultation
from ...inference.consulting.questions import PLACEHOLDER, Question
from ...language.syntax.words import fold
from ...phrases import listed
from .views import Screen

if TYPE_CHECKING:
    from ...language.model import Domain
    from ...result import Result
    from ...rulebase import Rulebase

DEPTH = 2
"""How many levels of statements a proof shows before it folds."""
_MOST_CHOICES = 30


class Sitting:
    def __init__(self, screen: Screen, book: Rulebase, origin: str | None, sensitivity: float | None) -> None:
        self.screen, self.book, self.sensitivity = screen, book, sensitivity
        self.origin = origin
        """The file or shipped name that the rules came from. None if they came from a trace."""
        self.consultation = book.consult()
        self.own_files: list[str] = []
        """The traces of this consultation, which `save` may write again."""
        self.shows_steps = True
        self.stopped = False
        """Whether the user said `done` while questions remained."""
        self.proving: str | None = None
        """The statement whose proof is shown once nothing more can be asked about it."""
        self.left = False
        self._concluded: object = None
        self._offered = False

    @property
    def question(self) -> Question | None:
        return None if self.stopped and not self.consultation.is_aside else self.consultation.question

    @property
    def result(self) -> Result:
        """While a question is put, an input that has not been asked has not taken its default."""
        return self.consultation.progress if self.question else self.consultation.result

    def constants(self, domain: Domain) -> list[str]:
        return self.consultation.constants(domain)

    def take_over(self, recorded: dict[str, Any], earlier: Rulebase) -> None:
        """Begin again from the recorded answers that fit the rulebase."""
        from ...explain.traces.document import restore_case

        case, faults = restore_case(self.book.model, recorded, earlier.model)
        self.consultation, self.proving = Consultation(self.book.engine, case), None
        self.screen.say(f"Kept {counted(len(case.answers), 'answer')}.")
        for fault in faults:
            self.screen.say(f"Dropped an answer that no longer fits: {fault}", "yellow")

    def prompt(self) -> None:
        """Put the question, or the conclusions if there is none and they are new."""
        say, question = self.screen.say, self.question
        if self.proving and not self.consultation.focus:
            statement, self.proving = self.proving, None
            self.screen.tree(self.result.how(statement, DEPTH))
        if question is None:
            if self.conclude():
                say()
                say(
                    "To review: `how`, `why not`, `what if`, `flip`, `change`, `save FILE`. "
                    + "`continue` asks the rest. " * bool(self.consultation.question)
                    + "`quit` leaves.",
                    "dim",
                )
            return
        self._concluded, settled = None, self.consultation.settled
        if settled and not (self._offered or self.consultation.is_aside):
            say()
            say("Every goal is settled. Type `done` to stop here; more answers can only move certainties.", "green")
        self._offered = settled
        text, hint = self._list_question(question) if question.domain else (question.text, self._hint(question))
        say()
        say(text, "bold")
        say(f"  {hint}", "dim")

    def conclude(self, again: bool = False) -> bool:
        """Show the conclusions, unless these very ones were the last shown."""
        if self._concluded is self.consultation.case and not again:
            return False
        self._concluded = self.consultation.case
        self.screen.heading("Conclusions")
        self.screen.conclusions(self.consultation.result, self.sensitivity)
        return True

    def _hint(self, question: Question) -> str:
        symbol, answers = question.declaration, self.consultation.case.answers
        assert symbol and question.atom
        text = f"{question.name}: " * bool(symbol.ask) + symbol.type.prompt
        if question.atom in answers:
            return f"{text}; Enter keeps {symbol.type.text(answers[question.atom])}"
        if symbol.default is not None or symbol.optional:
            return f"{text}; Enter for {symbol.type.text(symbol.default_answer)}"
        return text

    def _list_question(self, question: Question) -> tuple[str, str]:
        assert question.domain
        symbol, noun = question.declaration, question.domain.noun.replace("_", " ")
        if symbol is None:
            return question.text, "names, separated by commas; or none"
        known = listed(self.constants(question.domain), _MOST_CHOICES, "or")
        is_open = symbol.open or not question.domain.constants
        others = f"any of {known}" + ", or others" * is_open if known else "names"
        text, count = PLACEHOLDER.subn(f"any {noun}", symbol.ask or f"For which {noun} does {symbol.name} hold?")
        text += " Name each." * bool(count)
        blank = "Enter keeps the list" if self.consultation.is_changing else "Enter for none"
        return text, f"{symbol.name}: {others}, separated by commas; {blank}"

    def answer(self, question: Question, line: str) -> None:
        consultation, symbol = self.consultation, question.declaration
        before = consultation.progress
        if consultation.is_changing and (question.domain or question.atom in consultation.case.answers):
            give = consultation.answer_list if question.domain else consultation.answer
            with self.comparing():
                give(line) if line else consultation.resume()
            return
        if not line and (symbol is None or not (symbol.optional or symbol.default is not None)):
            raise InputError(f"type an answer, or `{'none' if symbol is None else 'unknown'}`")
        if question.domain:
            consultation.answer_list(line)
        else:
            consultation.answer(line or question.default)
        if symbol and (new := unrecognised(consultation.case.subjects[len(before.case.subjects) :])):
            self.screen.say(f"  not named in the rules: {listed(new, _MOST_CHOICES)}", "yellow")
        if symbol and question.atom and not question.domain:
            understood = symbol.type.text(consultation.case.answers[question.atom])
            if fold(line) not in (fold(understood), fold(understood.removesuffix(f" {symbol.unit}"))):
                self.screen.say(f"  taken as {understood}", "dim")
        if self.shows_steps:
            self.screen.tree(steps_that_followed(before, consultation.progress), "  ")

    @contextmanager
    def comparing(self) -> Iterator[None]:
        """Show what a changed answer does to the conclusions."""
        before = self.result.conclusions()
        yield
        after = self.result
        self.screen.comparison(compare(before, after.conclusions(), after))

    def answer_words(self) -> list[str]:
        if (question := self.question) is None:
            return []
        if question.domain:
            return [*self.constants(question.domain), "none", "unknown"]
        assert question.declaration
        return [*question.declaration.type.words, "unknown"]
