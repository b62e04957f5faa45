"""A consultation: ask for one input at a time, and only while an answer could move a goal."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import Any, Generic, Self

from ...errors import InputError
from ...language.model import Domain, Symbol
from ...language.syntax.words import fold
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
from ..cases.admitting import admit_constants
from ..cases.case import Case
from ..cases.clock import in_one_zone
from ..cases.keys import input_named, listed_input
from ..cases.lists import is_list, read_names
from ..cases.reading import read_case
from ..cases.subjects import NO_OTHERS
from ..engine import Engine, ResultT
from ..planning import steps as st
from ..planning.steps import Step
from .ordering import next_path
from .questions import Question, question_text


class Consultation(Generic[ResultT]):
    """Read `question`, give `answer`, and repeat until `question` is None. `result` can be read at any time."""

    progress: ResultT
    """What is known so far. Here an input that has not been asked is unknown, even if it has a default."""
    is_changing: bool
    """Whether the question comes from `change`."""

    def __init__(self, engine: Engine[ResultT], case: Case, names_all: bool = True) -> None:
        """With `names_all`, a case that names some subjects, or answers part of a list, has no others."""
        self.engine = engine
        self.focus: str | None = None
        """The statement being proved, while that takes the place of the goals."""
        self._domains = list(engine.domains_to_name)
        self._question: Question | None = None
        self._history: list[Case] = []
        listed = (engine.model.domains[s.name, 0] for s in case.answers if is_list(engine.model.symbols[s.name]))
        named = [*listed, *(domain for domain, _ in case.subjects)]
        self._enter(case.with_no_others(named) if names_all else case)

    @property
    def question(self) -> Question | None:
        return self._question

    @property
    def case(self) -> Case:
        return self._case

    @property
    def result(self) -> ResultT:
        """What `run` gives for the answers, once no question is left. Until then, those that are left are unknown."""
        goals = self.progress.plan.roots(self.progress.values)
        is_left = (self._unnamed() or next_path(self.progress, goals, ())) if self.is_aside else self._question
        return self.progress if is_left else self.engine.evaluate(self.case)

    @property
    def settled(self) -> bool:
        """Whether every goal is settled. Questions may remain, since they can still move a certainty."""
        return not self._unnamed() and all(self.progress.values[slot] for slot in self.progress.plan.settled.values())

    @property
    def is_aside(self) -> bool:
        """Whether the question comes from `change` or `prove`."""
        return bool(self._question and (self.focus or self.is_changing))

    def constants(self, domain: Domain) -> list[str]:
        """Those of a domain that the rulebase and the answers have named."""
        return [name for name in self.progress.plan.grounding.constants[domain] if name != domain.unnamed]

    def _enter(self, case: Case) -> None:
        case = in_one_zone(self.engine.model, case)
        self.progress = self.engine.evaluate(case, defaults=False)
        self._case = case
        self._question = self._choose()

    def _advance(self, case: Case) -> None:
        before = self.case
        self._enter(case)
        self._history.append(before)

    def _unnamed(self) -> list[Domain]:
        return [domain for domain in self._domains if (domain, NO_OTHERS) not in self.case.subjects]

    def _lists_to_ask(self, domain: Domain) -> list[Symbol]:
        """Those on which a case can bring a domain's constants."""
        model = self.engine.model
        lists = (s for s in model.with_role("input") if is_list(s) and s not in self.case.lists)
        return [s for s in lists if model.domains[s.name, 0] is domain and (s.open or not domain.constants)]

    def _choose(self) -> Question | None:
        self.is_changing = False
        for symbol in self.engine.model.with_role("input"):
            if symbol.always and not symbol.arity and GroundAtom(symbol.name) not in self.case.answers:
                return self._question_for(GroundAtom(symbol.name))
        for domain in self._unnamed():
            place = self._domains.index(domain)
            twin = any(other.noun == domain.noun for other in self._domains[:place])
            listing = next(iter(self._lists_to_ask(domain)), None)
            text = f"Name each {'other ' if domain.constants else ''}{domain.noun.replace('_', ' ')} to consider."
            name = f"?{domain.noun}{place + 1 if twin else ''}"
            return Question(name, text, "none" if listing else None, listing, domain=domain, asks_names=True)
        previous = self._question.path if self._question else ()
        if self.focus:
            with suppress(InputError):  # `undo` may have taken back the subject that it is about
                holder, step = self.progress.locate(self.focus)
                if path := next_path(holder, [step], previous):
                    return self._ask(path)
            self.focus = None
        path = next_path(self.progress, self.progress.plan.roots(self.progress.values), previous)
        return self._ask(path) if path else None

    def _ask(self, path: tuple[Step, ...]) -> Question:
        assert isinstance(path[-1], st.Input)
        return self._question_for(path[-1].atom.subject, path)

    def _question_for(self, atom: GroundAtom, path: tuple[Step, ...] = ()) -> Question:
        model = self.engine.model
        symbol = model.symbols[atom.name]
        domain = model.domains[symbol.name, 0] if path and is_list(symbol) else None
        return Question(str(atom), question_text(symbol, atom), symbol.default, symbol, atom, domain, path)

    def _current(self) -> Question:
        if self._question is None:
            raise InputError("there is no question to answer: the consultation is over", code="no-question")
        return self._question

    def answer(self, answer: Any) -> None:
        """Answer the question; None is unknown. After an `InputError` the same question stands."""
        question = self._current()
        if question.declaration and question.atom:
            read = question.declaration.read(answer, question.name, typed=True)
            self._advance(self.case.with_answers({question.atom: read}))
        else:
            self.answer_list(answer)

    def answer_list(self, names: Any) -> None:
        """Name some subjects. For a list such as `takes(?drug)`, those named are yes and all the others no."""
        question = self._current()
        if (domain := question.domain) is None:
            raise InputError(f"`{question.name}` is not a list", code="wrong-type", input=question.name)
        symbol, model = question.declaration, self.engine.model
        closed = bool(symbol and domain.constants and not symbol.open)
        words = read_names(names, domain.spellings if symbol else {}, closed)
        chosen = [model.spellings.get(fold(word), word) for word in words or ()]
        subjects, answers, lists = self.case.subjects, dict[GroundAtom, Answer](), dict(self.case.lists)
        # "Unknown" is not "none": there may be others that nobody can name, and they keep the goals open.
        if has_unnamed := words is None and not closed:
            subjects += ((domain, domain.unnamed),)
        if symbol is None:
            taken = {fold(name) for name in self.constants(domain)}
            spellings = {fold(word): word for _, word in subjects}
            subjects += tuple((domain, spellings.setdefault(fold(w), str(w))) for w in chosen if fold(w) not in taken)
        else:
            named, subjects = admit_constants(model, [GroundAtom(symbol.name, (name,)) for name in chosen], subjects)
            answers, lists[symbol] = dict.fromkeys(named, 1.0), None if words is None else 0.0
            kept = {} if self.is_changing else self.case.answers
            others = (GroundAtom(symbol.name, (name,)) for name in Case({}, subjects).members(domain))
            answers |= {atom: lists[symbol] for atom in others if atom not in answers and atom not in kept}
        case = Case(self.case.answers, subjects, lists).with_lists_extended(model)
        # With no constant to lead to it, another list would never be asked for.
        if case.members(domain) or all(other is symbol for other in self._lists_to_ask(domain)):
            case = case.with_no_others([domain])
        if has_unnamed:  # nothing can be said of a subject that nobody can name
            inputs = self.engine.evaluate(case, defaults=False).plan.offsets
            answers |= {s: None for s in inputs if domain.unnamed in s.arguments and not is_list(model.symbols[s.name])}
        self._advance(case.with_answers(answers))

    def update(self, answers: Mapping[str, Any]) -> None:
        """Give or replace some answers, whatever is being asked."""
        self._advance(read_case(self.engine.model, answers, self.case))

    def with_changes(self, answers: Mapping[str, str]) -> Self:
        """A copy with some answers replaced, in one step of `undo`. A list's own name stands for the whole of it."""
        other = copy(self)
        other._history = []
        lists = {name for name in answers if (symbol := listed_input(self.engine.model, name)) and is_list(symbol)}
        for name in (name for name in answers if name in lists):
            if not answers[name]:
                raise InputError("give the names, or `none` or `unknown`", code="bad-answer", input=name)
            other.change(name)
            other.answer_list(answers[name])
        other.update({name: answer for name, answer in answers.items() if name not in lists})
        other._history = [*self._history, self.case]
        return other

    def change(self, name: str) -> None:
        """Ask for an input again. Its present answer stands until there is a new one."""
        model = self.engine.model
        if (symbol := model.find(name)) and symbol.role == "input" and is_list(symbol):
            self._question = Question(
                symbol.name, f"{symbol.name}?", "none", symbol, domain=model.domains[symbol.name, 0]
            )
        else:
            self._question = self._question_for(self.progress.atom(str(input_named(model, name))))
        self.is_changing = True

    def undo(self) -> bool:
        """Take back the last answer, if there is one."""
        if self._history:
            self._enter(self._history.pop())
            return True
        if not self.case.answers:
            if had_empty_lists := bool(self.case.lists):
                self._enter(Case({}))
            return had_empty_lists
        # These answers came with the case, as they do when a saved consultation is resumed.
        last = next(reversed(list(self.case.answers)))
        whole = is_list(self.engine.model.symbols[last.name])
        kept = {
            s: answer for s, answer in self.case.answers.items() if s != last and not (whole and s.name == last.name)
        }
        lists = {symbol: answer for symbol, answer in self.case.lists.items() if symbol.name != last.name}
        self._enter(Case(kept, self.case.subjects, lists))
        return True

    def restart(self) -> None:
        """Forget every answer. `undo` brings them back."""
        self._history.append(self.case)
        self._question = self.focus = None
        self._enter(Case({}))

    def prove(self, statement: str) -> None:
        """Ask only what could move one statement, and then go back to the goals."""
        self.focus = str(self.progress.atom(statement))
        self._question = self._choose()

    def resume(self) -> None:
        """Give up a `change` or a `prove`, and go back to the goals."""
        self.focus = None
        self._question = self._choose()
