"""A consultation: ask for one input at a time, and only while an answer could move a goal."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic

from ..errors import InputError
from ..language import syntax as s
from ..language.model import Domain, Model, Symbol
from ..language.words import fold
from .answers import UNKNOWN_WORDS, read_answer
from .cases import Case
from .engine import Engine, Outcome
from .ordering import next_path
from .statements import Statement
from .steps import Step


@dataclass(frozen=True)
class Question:
    name: str
    """The input, as a key of a case: `gram(o1)`. A request for the names of subjects is `?organism`."""
    text: str
    default: float | str | None = None
    declaration: Symbol | None = field(default=None, repr=False)
    """None in a request for names."""
    statement: Statement | None = field(default=None, repr=False)
    domain: Domain | None = field(default=None, repr=False)
    path: tuple[Step, ...] = field(default=(), repr=False)
    """The steps from a goal down to this input."""


def question_text(symbol: Symbol, statement: Statement) -> str:
    if symbol.ask is None:
        return f"{statement}?"
    pairs = zip(symbol.patterns[0], statement.arguments, strict=True)
    subjects = {fold(word.name): constant for word, constant in pairs if isinstance(word, s.Variable)}
    text, count = re.subn(r"\{\??(\w+)\}", lambda match: subjects.get(fold(match[1]), match[0]), symbol.ask)
    return text if count or not statement.arguments else f"{text} ({', '.join(statement.arguments)})"


def _domains_to_name(model: Model) -> list[Domain]:
    """The domains whose constants a case brings, through an input that some goal depends on."""
    if not (inputs := [symbol for symbol in model.with_role("input") if symbol.arity]):
        return []
    bodies: dict[str, list[s.Expression | None]] = defaultdict(list)
    for name, formula in model.formulas.items():
        bodies[name].append(formula.expression)
    for clause in model.clauses:
        for conclusion in clause.conclusions:
            bodies[conclusion.subject.name] += [clause.premise, conclusion.formula]
    for rules in model.lists:
        for name in {conclusion.subject.name for clause in rules.clauses for conclusion in clause.conclusions}:
            bodies[name] += [clause.premise for clause in rules.clauses]
    pending = [goal.name for goal in model.with_role("goal")]
    needed = set(pending)
    while pending:
        refs = (node for body in bodies.pop(pending.pop(), ()) if body for node in s.walk(body))
        names = {ref.name for ref in refs if isinstance(ref, s.Ref)} - needed
        needed |= names
        pending += names
    positions = [(symbol, model.domains[symbol.name, index]) for symbol in inputs for index in range(symbol.arity)]
    return list({d: None for symbol, d in positions if symbol.name in needed and (symbol.open or not d.constants)})


class Consultation(Generic[Outcome]):
    """Read `question`, give `answer`, and repeat until `question` is None. `result` can be read at any time."""

    def __init__(self, engine: Engine[Outcome], case: Case) -> None:
        self.engine = engine
        self._domains = _domains_to_name(engine.model)
        self._named = frozenset(domain for domain, _ in case.brought)
        self._question: Question | None = None
        self._move_to(case)

    def _move_to(self, case: Case) -> None:
        self.progress: Outcome = self.engine.evaluate(case, defaults=False)
        """What is known so far. Here an input that has not been asked is unknown, even if it has a default."""
        self.case = case
        self._question = self._choose()

    @property
    def question(self) -> Question | None:
        return self._question

    @property
    def result(self) -> Outcome:
        """What `run` gives for the answers so far."""
        return self.engine.evaluate(self.case)

    def _choose(self) -> Question | None:
        for index, domain in enumerate(self._domains):
            if domain not in self._named:
                twin = any(other.noun == domain.noun for other in self._domains[:index])
                text = f"Name each {'other ' * bool(domain.constants)}{domain.noun.replace('_', ' ')} to consider."
                return Question(f"?{domain.noun}{index + 1 if twin else ''}", text, domain=domain)
        path = next_path(self.progress, self._question.path if self._question else ())
        if not path or path[-1].statement is None:
            return None
        statement = path[-1].statement.subject
        symbol = self.engine.model.symbols[statement.name]
        return Question(str(statement), question_text(symbol, statement), symbol.default, symbol, statement, path=path)

    def answer(self, answer: Any) -> None:
        """Answer the question; None is unknown. After an `InputError` the same question stands."""
        if (question := self._question) is None:
            raise InputError("there is no question to answer: the consultation is over")
        if question.domain:
            self._name(question.domain, answer)
        elif question.declaration and question.statement:
            read = read_answer(question.declaration, answer, question.name, prefixes=True)
            self._move_to(Case({**self.case.answers, question.statement: read}, self.case.brought))

    def _name(self, domain: Domain, answer: Any) -> None:
        words = split_names(answer)
        spellings = {**{fold(word): word for _, word in self.case.brought}, **self.engine.model.spellings}
        names = {spellings.setdefault(fold(word), word): None for word in words}
        brought = (*self.case.brought, *((domain, name) for name in names if name not in domain.members))
        self.engine.plans(brought)  # may refuse, and then nothing has changed
        self._named |= {domain}
        self._move_to(Case(self.case.answers, brought))


def split_names(answer: Any) -> list[str]:
    """The names in `a, b`, or in a list."""
    if answer is None or (isinstance(answer, str) and answer.strip().lower() in (*UNKNOWN_WORDS, "none")):
        return []
    words = re.split(r"[,;]", answer) if isinstance(answer, str) else answer
    if not isinstance(words, Iterable):
        raise InputError(f"give names separated by commas, not {type(answer).__name__}")
    return [name for word in words if (name := str(word).strip())]
