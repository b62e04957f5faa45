"""A session takes each line that a person gives, and returns the events that follow from it."""

from collections.abc import Iterable, Iterator

from ..errors import Advice, HedgerowError, InputError, RuleError, nearest
from ..inference.cases.lists import is_empty, read_list
from ..inference.cases.series import Series
from ..inference.consulting.questions import Question
from ..inference.consulting.spoken import unless_unknown, with_equals
from ..language.syntax.words import fold
from .asking import ask
from .commands import PROOF_DEPTH, find_command, obey, offered
from .events import Event, Fault, LineTree, Notice, RuleFaults
from .following import conversions, new_names, steps_between, understood
from .state import SessionState


class Session(SessionState):
    """Draw `greeting()` and `prompt()`, and then `send(line)` for each line, until `has_ended`.

    The commands that read or write files are refused unless `files` is set. `origin` is what `reload` loads.
    """

    def greeting(self) -> list[Event]:
        hint = "Answer each question, or type `unknown`. `why` explains it; `help` lists the commands."
        return [Notice(self.book.title or self.book.model.sources[-1].file, "title"), Notice(hint, "hint")]

    def prompt(self) -> list[Event]:
        """The question, or the conclusions if there is none and they are new."""
        events: list[Event] = []
        if self.proving and not self.consultation.focus:
            statement, self.proving = self.proving, None
            events.append(LineTree(self.result.how(statement, PROOF_DEPTH).lines))
        alerts = self.new_alerts()
        if self.question is None:
            if conclusions := self.conclude():
                save = ", `save FILE`" if "save" in offered(self) else ""
                rest = "`continue` asks the rest. " if self.consultation.question else ""
                review = (
                    f"To review: `how`, `why not`, `what if`, `flip`, `summary`, `change`{save}. {rest}`quit` leaves."
                )
                events += [*conclusions, Notice(review, "review")]
            return events
        events += alerts
        self._concluded, settled = None, self.consultation.settled
        if settled and not (self._offered or self.consultation.is_aside):
            offer = "Every goal is settled. Type `done` to stop here; more answers can only move certainties."
            events.append(Notice(offer, "settled"))
        self._offered = settled
        return [*events, ask(self.consultation, self.question)]

    def send(self, line: str) -> list[Event]:
        """What follows from an answer or a command, and then the prompt. A line that begins with / is a command."""
        try:
            events = list(self._take(line.strip()))
        except RuleError as error:
            events = [RuleFaults(error.diagnostics)]
        except InputError as error:
            events = [Fault(str(error), error.code, error.input, error.advice)]
        except HedgerowError as error:
            events = [Fault(str(error), "failed")]
        return events if self.has_ended else events + self.prompt()

    def _take(self, line: str) -> Iterable[Event]:
        question = None if line.startswith("/") else self.question
        found = find_command(line.removeprefix("/"))
        if found == ("done", "") and question and self._has_values(question):
            found, line = None, ""  # it ends the series, and not the consultation
        if found and not (question and self._spells_answer(question, line)):
            return obey(self, *found)
        meant = nearest(line.removeprefix("/").partition(" ")[0][:20], offered(self), likeness=0.75)
        if question is None:
            if line:
                advice = f"did you mean `{meant}`?" if meant else "`help` lists them"
                raise InputError(f"there is no command `{line[:60]}`", advice, code="unknown-command")
            return []
        if meant and self._would_list(question, line):
            advice = Advice(f"did you mean the command `{meant}`? If it is a name, put it in quotes", meant)
            raise InputError(f"no rule knows `{line[:60]}`", advice, code="slip", input=question.name)
        try:
            return list(self._answer(question, line))
        except InputError as error:
            guess = f". Did you mean the command `{meant}`?" if meant and len(line) > 2 else ""
            text = str(error) if error.advice.meant else f"{error}{guess}"
            return [Fault(text, error.code, error.input or ask(self.consultation, question).name, error.advice)]

    def _spells_answer(self, question: Question, line: str) -> bool:
        """Whether a line spells out a value or a name that the rulebase has. If so, it is no command."""
        if question.domain and not isinstance(question.domain, Series):
            return fold(line.partition(",")[0].strip()) in map(fold, self.consultation.constants(question.domain))
        if question.domain or question.declaration is None or not question.declaration.values:
            return False
        try:
            return question.declaration.read(line) is not None
        except InputError:
            return False

    def _would_list(self, question: Question, line: str) -> bool:
        """Whether a line would go on a list as its one new name, and so answer no for every other."""
        symbol, domain = question.declaration, question.domain
        takes_any = symbol and domain and not isinstance(domain, Series) and (symbol.open or not domain.constants)
        is_one_name = not ({'"', ","} & set(line)) and not is_empty(line) and unless_unknown(line) is not None
        return bool(takes_any) and is_one_name and not self._spells_answer(question, line)

    def _has_values(self, question: Question) -> bool:
        """Whether a series is being entered."""
        series, consultation = question.domain, self.consultation
        return isinstance(series, Series) and not consultation.is_changing and bool(consultation.given(series.symbol))

    def _answer(self, question: Question, line: str) -> Iterator[Event]:
        consultation, symbol = self.consultation, question.declaration
        before, earlier = consultation.progress, self.result
        replaces = consultation.is_changing and (question.domain or question.atom in consultation.case.answers)
        if replaces and not line:
            consultation.resume()
        elif not (line or self._has_values(question) or (symbol and (symbol.optional or symbol.default is not None))):
            raise InputError(f"type an answer, or `{'none' if symbol is None else 'unknown'}`", code="bad-answer")
        elif isinstance(question.domain, Series):
            self._enter_values(question, question.domain, line)
            if self.consultation.question and self.consultation.question.domain is question.domain:
                self.stopped = replaces = False  # it is not whole yet
        elif question.domain:
            consultation.answer_list(line)
        else:
            consultation.answer(line or question.default)
        if replaces:
            yield from self.changes_since(earlier)
            return
        after = consultation.progress
        if symbol:
            yield from new_names(before, after)
        if question.atom and not question.domain:
            yield from understood(after, question.atom, line)
        else:
            yield from conversions(before, after)
        yield from steps_between(before, after, self.steps)

    def _enter_values(self, question: Question, series: Series, line: str) -> None:
        """After some values, `none` says that there are no more, and `unknown` that there may be."""
        consultation, is_begun = self.consultation, self._has_values(question)
        if line and read_list(self.book.model, series.symbol, unless_unknown(text := with_equals(series, line))):
            consultation.add_values(text)
        elif is_begun and (not line or is_empty(line)):
            consultation.end_series()
        else:
            consultation.answer_list(line or (None if series.symbol.default is None else "none"))
