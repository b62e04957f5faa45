"""A consultation: ask for one input at a time, and only while an answer could move a goal."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import Any, Generic, Self

from ...errors import InputError
from ...language.model import Domain, Symbol
from ...language.types.value_type import Answer
from ..atoms import GroundAtom, Quoted
from ..cases.case import Case
from ..cases.clock import in_one_zone
from ..cases.keys import input_named, listed_input
from ..cases.lists import Items, is_list, read_list, read_names
from ..cases.reading import read_case
from ..cases.series import Series, series_of
from ..cases.subjects import NO_OTHERS, brings_constants, own_domains
from ..engine import Engine, ResultT
from ..planning import steps as st
from ..planning.steps import Step
from .naming import Naming
from .ordering import asked_by, next_path, path_to
from .questions import Question, input_question, list_question
from .spoken import as_declared, unless_unknown

_naming = lru_cache(8)(Naming)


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
        self._naming = _naming(engine.model)
        self._question: Question | None = None
        self._history: list[Case] = []
        listed = (engine.model.domains[s.name, 0] for s in case.answers if is_list(engine.model.symbols[s.name]))
        named = dict.fromkeys([*listed, *(domain for domain, _ in case.subjects)])
        closing = [domain for domain in named if not domain.dates and (domain, domain.unnamed) not in case.subjects]
        self._enter(case.with_no_others(closing) if names_all else case)

    @property
    def question(self) -> Question | None:
        return self._question

    @property
    def case(self) -> Case:
        return self._case

    @property
    def result(self) -> ResultT:
        """What `run` gives for the answers, once no question is left. Until then, those that are left are unknown."""
        is_left = self._for_goals() if self.is_aside else self._question
        return self.progress if is_left else self.engine.evaluate(self.case)

    @property
    def settled(self) -> bool:
        """Whether every goal and piece of advice is settled. More answers may still move a certainty."""
        if self._naming.always(self.case) or self._naming.begun(self.case) or self._request():
            return False
        return all(root.is_settled(self.progress.values) for root in self._roots())

    @property
    def is_aside(self) -> bool:
        """Whether the question comes from `change` or `prove`."""
        return bool(self._question and (self.focus or self.is_changing))

    def constants(self, domain: Domain) -> list[str]:
        """Those of a domain that the rulebase and the answers have named."""
        return [name for name in self.case.members(domain) if name != domain.unnamed]

    def _enter(self, case: Case) -> None:
        case = self._naming.in_order(self._naming.reopened(in_one_zone(self.engine.model, case)))
        self.progress = self.engine.evaluate(case, defaults=False)
        self._case = case
        self._question = self._choose()

    def _advance(self, case: Case) -> None:
        before = self.case
        self._enter(case)
        self._history.append(before)

    def _roots(self) -> list[st.AtomStep]:
        return self.progress.plan.roots(self.progress.values)

    def _choose(self) -> Question | None:
        self.is_changing = False
        if self.focus and not (self._naming.begun(self.case) or self._request()):
            with suppress(InputError):  # `undo` may have taken back the subject that it is about
                holder, step = self.progress.locate(self.focus)
                if path := next_path(holder, [step]):
                    return self._at_end_of(path, holder)
            self.focus = None
        return self._for_goals()

    def _for_goals(self) -> Question | None:
        if first := self._naming.begun(self.case) or self._naming.always(self.case):
            return first
        model, request = self.engine.model, self._request()
        if request and (self.focus or not model.asks_in_order):
            return request
        path = next_path(self.progress, self._roots(), awaits_names=bool(request))
        question = self._at_end_of(path, self.progress) if path else None
        if request and question:
            assert request.domain and question.declaration
            inputs, own = model.with_role("input"), request.declaration or self._naming.inputs_of(request.domain)[0]
            is_about_them = question.declaration in self._naming.inputs_of(request.domain)
            return question if inputs.index(question.declaration) < inputs.index(own) and not is_about_them else request
        return request or question

    def _request(self) -> Question | None:
        """For the next list or names. Names that a list left room for are asked for only if they could matter."""
        for domain in self._naming.unnamed(self.case):
            request = self._naming.request(self.case, domain)
            if request.declaration or (domain, domain.unnamed) not in self.case.subjects or self.path_of(request):
                return request
        return None

    def path_of(self, question: Question) -> tuple[Step, ...]:
        """The steps from a goal down to what a question asks for. There are none if it cannot move a goal."""
        need = self.progress.plan.grounding.unnamed.get(question.domain.unnamed) if question.domain else None

        def is_wanted(step: Step) -> bool:
            if question.declaration is None:
                return isinstance(step, st.Unnamed) and step.atom == need
            if question.atom:
                return isinstance(step, st.Input) and step.atom.subject == question.atom
            return asked_by(step, self.progress) is question.declaration

        return question.path or path_to(self.progress, self._roots(), is_wanted)

    def _at_end_of(self, path: tuple[Step, ...], holder: ResultT) -> Question:
        model, step, symbol = self.engine.model, path[-1], asked_by(path[-1], holder)
        assert symbol and isinstance(step, st.Input | st.Unnamed)
        if symbol.name in series_of(model):
            return list_question(model, symbol, path)
        return input_question(model, step.atom.subject, path)

    def _current(self) -> Question:
        if self._question is None:
            raise InputError("there is no question to answer: the consultation is over", code="no-question")
        return self._question

    def answer(self, answer: Any) -> None:
        """Answer the question; None is unknown. After an `InputError` the same question stands."""
        question = self._current()
        if question.declaration and question.atom:
            read = question.declaration.read(as_declared(question.declaration, answer), question.name, typed=True)
            self._advance(self.case.with_answers({question.atom: read}))
        else:
            self.answer_list(answer)

    def answer_list(self, names: Any) -> None:
        """Name some subjects, or give a whole series. On a list such as `takes(?drug)`, all the others are no."""
        question = self._current()
        if (domain := question.domain) is None:
            raise InputError(f"`{question.name}` is not a list", code="wrong-type", input=question.name)
        model, symbol, names = self.engine.model, question.declaration, unless_unknown(names, domain.spellings)
        if symbol is None:
            self._advance(read_case(model, {question.name: names}, self.case))
            return
        if isinstance(names, str) and not isinstance(domain, Series):
            names = read_names(names, domain.spellings, not brings_constants(symbol, domain))
        case = read_case(model, {symbol.name: [] if names == "" else names}, self.case)
        if not self.is_changing:  # what was said before of single items stands
            new, earlier = case.own_answers(), self.given(symbol)
            kept = {_key(atom): symbol.type.as_json(answer) for atom, answer in earlier.items() if atom not in new}
            case = read_case(model, kept, case) if kept else case
        self._advance(case)

    def given(self, symbol: Symbol) -> dict[GroundAtom, Answer]:
        """The answers to an input with arguments, less those that its list only implies."""
        unnamed = {self.engine.model.domains[symbol.name, index].unnamed for index in range(symbol.arity)}
        own = self.case.own_answers()
        return {atom: x for atom, x in own.items() if atom.name == symbol.name and unnamed.isdisjoint(atom.arguments)}

    def _series(self) -> Series:
        if not isinstance(series := (question := self._current()).domain, Series):
            raise InputError(f"`{question.name}` is not a series", code="wrong-type", input=question.name)
        return series

    def add_values(self, values: Any) -> None:
        """Give some values of the series that is asked for. The question stands until `end_series`."""
        model, series = self.engine.model, self._series()
        items: Items = read_list(model, series.symbol, values) or []
        case = read_case(model, {series.name: {}}, self.case) if self.is_changing else self.case
        added: dict[str, Any] = {}
        for row, answer in items:
            atom = GroundAtom(series.name, row)
            if str(atom) in added or (atom in case.answers and not self.is_changing):
                advice = f"to correct it, type `change {atom} = …`"
                raise InputError(f"`{atom}` is given twice", advice, code="duplicate", input=str(atom))
            added[str(atom)] = as_declared(series.symbol, answer)
        lists = {symbol: others for symbol, others in case.lists.items() if symbol is not series.symbol}
        answers = {atom: x for atom, x in case.answers.items() if atom.name != series.name or not self.is_changing}
        case = Case(answers, tuple(pair for pair in case.subjects if pair != (series, NO_OTHERS)), lists)
        self._advance(read_case(model, added, case))

    def end_series(self) -> None:
        """Say that the series that is asked for has no more values."""
        symbol = self._series().symbol
        given = self.given(symbol)
        if symbol.type.is_condition and all(answer == 1 for answer in given.values()):
            self.update({symbol.name: [atom.arguments for atom in given]})
        else:
            self._advance(self.case.with_no_others(own_domains(self.engine.model, symbol)))

    def update(self, answers: Mapping[str, Any]) -> None:
        """Give or replace some answers, whatever is being asked."""
        self._advance(read_case(self.engine.model, answers, self.case))

    def with_changes(self, answers: Mapping[str, str]) -> Self:
        """A copy with some answers replaced, in one step of `undo`. A list's own name stands for the whole of it."""
        other = copy(self)
        other._history = []
        model, changes = self.engine.model, dict[str, Any]()
        for name, answer in answers.items():
            if symbol := listed_input(model, name):
                if not answer:
                    what = "names" if symbol.type.is_condition else "values"
                    raise InputError(f"give the {what}, or `none` or `unknown`", code="bad-answer", input=name)
                domain = model.domains[symbol.name, 0]
                changes[name] = unless_unknown(answer, domain.spellings)
                if is_list(symbol) and not brings_constants(symbol, domain):
                    changes[name] = read_names(changes[name], domain.spellings, True)
            else:
                changes[name] = as_declared(model.symbols[input_named(model, name).name], answer)
        other.update(changes)
        other._history = [*self._history, self.case]
        return other

    def change(self, name: str) -> None:
        """Ask for an input again. Its present answer stands until there is a new one."""
        model = self.engine.model
        if (symbol := listed_input(model, name)) and (is_list(symbol) or symbol.name in series_of(model)):
            self._question = list_question(model, symbol)
        else:
            self._question = input_question(model, self.progress.atom(str(input_named(model, name))))
        self.is_changing = True

    def undo(self) -> bool:
        """Take back the last answer, if there is one."""
        if self._history:
            self._enter(self._history.pop())
            return True
        # These answers came with the case, as they do when a saved consultation is resumed.
        model, case = self.engine.model, self.case
        if (last := next(reversed(case.own_answers()), None)) is None:
            if had_empty_lists := bool(case.lists or case.subjects):
                self._enter(Case({}))
            return had_empty_lists
        series = series_of(model).get(last.name)
        whole = is_list(model.symbols[last.name])
        kept = {s: answer for s, answer in case.answers.items() if s != last and not (whole and s.name == last.name)}
        lists = {symbol: answer for symbol, answer in case.lists.items() if symbol.name != last.name}
        subjects = tuple(pair for pair in case.subjects if pair[0] is not series)
        self._enter(Case(kept, subjects, lists).with_series(model))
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


def _key(atom: GroundAtom) -> str:
    """The key of an answer whose names have been confirmed."""
    return str(atom._replace(arguments=tuple(map(Quoted, atom.arguments))))
