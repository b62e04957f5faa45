"""A case as a table for each input."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ...language.types.value_type import Answer
from ..cases.admitting import admit_rows
from ..cases.case import Case
from ..cases.subjects import Subjects
from ..grounding.needs import is_listing
from .relations import NotJoinable, Table, key_of, row_of

_MOST_KEYS = 100_000
_MOST_LEARNT = 1_000  # from one case: a larger one is seldom run twice


class Tables:
    """What the joins read of one case, and what they have found."""

    __slots__ = ("answers", "memo", "subjects", "turns")

    def __init__(self, answers: dict[str, Table], subjects: Subjects) -> None:
        self.answers, self.subjects = answers, subjects
        self.memo: dict[Any, Any] = {}
        self.turns = MAX_INSTANCES
        """How many more bindings may be tried."""

    def members(self, domain: Domain) -> Sequence[str]:
        if (domain, domain.unnamed) in self.subjects:
            raise NotJoinable  # only the planner knows what an unnamed subject leaves open
        return Case({}, self.subjects).members(domain) if self.subjects else domain.constants


Reading: TypeAlias = tuple[dict[str, Table], Subjects, bool]
"""A case's answers and subjects, and whether every input has an answer, or has arguments and no default."""


def _cell(symbol: Symbol, answer: Answer) -> Any:
    numbers = symbol.type.spread(answer)
    return numbers if symbol.values else numbers[0]


class Reader:
    def __init__(self, model: Model) -> None:
        self._model, inputs = model, model.with_role("input")
        usual = {x: {raw: _cell(x, x.read(raw)) for raw in x.type.usual if raw is not None} for x in inputs}
        self._required = [x.name for x in inputs if not x.arity and x.default is None]
        self._keys = {x.name: (x.name, key_of(()), usual[x]) for x in inputs if not x.arity}
        """For each key that is known to bring no constant: its input, its row, and that input's usual answers."""
        self._defaults = {x.name: _cell(x, x.default_answer) for x in inputs if is_listing(x)}
        is_plain = not any("(" in name for name in model.symbols)
        self._applied = {x.name: (x.name, x.arity, usual[x]) for x in inputs if x.arity and is_plain}

    def of_case(self, case: Case) -> Reading:
        answers: dict[str, Table] = defaultdict(dict)
        for atom, answer in case.answers.items():
            answers[atom.name][key_of(atom.arguments)] = _cell(self._model.symbols[atom.name], answer)
        is_known = None not in case.answers.values() and all(name in answers for name in self._required)
        return self._exceptions(answers), case.subjects, is_known

    def of_plain(self, given: dict[Any, Any]) -> Reading | None:
        """None unless each key is spelt as declared, and each answer is a valid word or number."""
        answers: dict[str, Table] = defaultdict(dict)
        keys, is_known, has_new_keys = self._keys, True, False
        try:
            for key, raw in given.items():
                if (place := keys.get(key)) is None:
                    place, has_new_keys = self._place(key), True
                name, row, usual = place
                if (cell := usual.get(raw)) is None:
                    if not (raw is None or isinstance(raw, str | float | int)):
                        return None
                    symbol = self._model.symbols[name]
                    cell = _cell(symbol, answer := symbol.read(raw))
                    is_known &= answer is not None
                answers[name][row] = cell
            subjects = self._admit(given, answers) if has_new_keys else ()
        except (InputError, LookupError, TypeError):
            return None
        if sum(map(len, answers.values())) != len(given):
            return None
        return self._exceptions(answers), subjects, is_known and all(map(answers.__contains__, self._required))

    def _exceptions(self, answers: dict[str, Table]) -> dict[str, Table]:
        """Without the answers that repeat a list's default, which no join need visit."""
        for name, default in self._defaults.items():
            if default in answers[name].values():
                answers[name] = {row: cell for row, cell in answers[name].items() if cell != default}
        return answers

    def _place(self, key: str) -> tuple[str, Any, dict[Any, Any]]:
        name, _, inside = str.partition(key, "(")
        name, arity, usual = self._applied[name]
        row = tuple(map(str.strip, inside[:-1].split(",")))
        if len(row) != arity or "" in row or inside[-1] != ")" or '"' in inside or "`" in inside:
            raise LookupError(key)
        return name, row[0] if arity == 1 else row, usual

    def _admit(self, given: dict[str, Any], answers: dict[str, Table]) -> Subjects:
        model = self._model
        rows = {model.symbols[name]: map(row_of, table) for name, table in answers.items() if name in self._applied}
        subjects, spellings = admit_rows(model, rows), dict[str, str]()
        for _, word in subjects:
            if spellings.setdefault(folded := fold(word), model.spellings.get(folded, word)) != word:
                raise LookupError(word)
        if not subjects and len(given) <= _MOST_LEARNT and len(self._keys) < _MOST_KEYS:
            self._keys.update({key: self._place(key) for key in given if key not in self._keys})
        return subjects
