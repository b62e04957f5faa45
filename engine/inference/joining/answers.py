"""A case as a table for each input."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import countOf
from typing import TYPE_CHECKING, Any, TypeAlias

from ...errors import InputError
from ...language.model import Domain, Model
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ...language.types.date import read_date
from ..cases.admitting import admit_rows
from ..cases.case import Case
from ..cases.series import Series
from ..cases.subjects import NO_OTHERS, Subjects
from ..grounding.dating import Dating, Owner
from ..grounding.needs import is_listing
from ..grounding.windows import Timeline
from .cells import CellReader, NotPlain, WholeReader, cell_of, list_readers
from .relations import NotJoinable, Table, key_of, row_of

if TYPE_CHECKING:
    from ..engine import Engine

_MOST_KEYS = 100_000
_MOST_LEARNT = 1_000  # from one case: a larger one is seldom run twice


class _Seconds(dict[str, float]):
    """The moment of each date of a series. Cases share it, since they share most of their dates."""

    def __missing__(self, date: str) -> float:
        if len(self) >= _MOST_KEYS:
            self.clear()
        return self.setdefault(date, float(read_date(date)))


class Tables:
    """What the joins read of one case, and what they have found."""

    __slots__ = ("answers", "memo", "model", "seconds", "subjects", "turns")

    def __init__(self, model: Model, answers: dict[str, Table], subjects: Subjects, seconds: _Seconds) -> None:
        self.model, self.answers, self.subjects, self.seconds = model, answers, subjects, seconds
        self.memo: dict[Any, Any] = {}
        self.turns = MAX_INSTANCES
        """How many more bindings may be tried."""

    @property
    def lacks_a_series(self) -> bool:
        return any(isinstance(series, Series) and row == series.unnamed for series, row in self.subjects)

    @property
    def dating(self) -> Dating:
        if (dating := self.memo.get(Dating)) is None:
            if self.lacks_a_series:
                raise NotJoinable  # only the planner knows what an unknown series leaves open
            rows = [(series, row) for series, row in self.subjects if isinstance(series, Series)]
            dating = self.memo[Dating] = Dating(self.model, rows)
        return dating

    def members(self, domain: Domain, owner: Owner, variable: str) -> Sequence[str]:
        """The constants that a variable of a rule or an aggregate takes."""
        if (members := self.memo.get(key := (owner, variable))) is None:
            if (domain, domain.unnamed) in self.subjects:
                raise NotJoinable  # or an unnamed subject
            members = Case({}, self.subjects).members(domain) if self.subjects else domain.constants
            members = self.memo[key] = self.dating.candidates(owner, variable, members) if domain.dates else members
        return members

    def timeline(self, domain: Domain, owner: Owner, variable: str) -> Timeline:
        if (timeline := self.memo.get(key := (Timeline, owner, variable))) is None:
            timeline = self.memo[key] = Timeline(self.members(domain, owner, variable), self.seconds.__getitem__)
        return timeline


Reading: TypeAlias = tuple[Tables, bool, bool, Case | Mapping[str, Any]]
"""A case's tables; whether it is `known` and `certain`, as `Queries` mean those; and a copy of the case."""


class CaseReader:
    def __init__(self, engine: "Engine[Any]") -> None:
        self._engine, self._model = engine, engine.model
        model, inputs = engine.model, engine.model.with_role("input")
        cells = {x: CellReader(x) for x in inputs}
        self._required = {x.name for x in inputs if not x.arity and x.default is None}
        self._keys = {x.name: (x.name, key_of(()), cells[x]) for x in inputs if not x.arity}
        """For each key that is known to bring no constant: its input, its row, and how its answer is read."""
        self._defaults = {x.name: cell_of(x, x.default_answer) for x in inputs if is_listing(x)}
        is_plain = not any("(" in x.name for x in model.symbols.values() if not x.is_implied)
        by_names = [x for x in inputs if x.arity and not any(model.domains[x.name, i].dates for i in range(x.arity))]
        self._applied = {x.name: (x.name, x.arity, cells[x]) for x in by_names if is_plain}
        self._lists = list_readers(model, inputs, cells)
        self._clocked = {x.name for x in model.clocked}
        self._unnamed, self._seconds = lru_cache(64)(self._left_unnamed), _Seconds()

    def of_case(self, case: Case) -> Reading | None:
        """None if the case has a list that is unknown."""
        if any(word == domain.unnamed for domain, word in case.subjects):
            return None
        answers: dict[str, Table] = defaultdict(dict)
        for atom, answer in case.answers.items():
            answers[atom.name][key_of(atom.arguments)] = cell_of(self._model.symbols[atom.name], answer)
        is_known = None not in case.answers.values() and answers.keys() >= self._required
        is_certain, subjects = self._drop_defaults(answers), self._engine.constants(case.subjects)
        return Tables(self._model, answers, subjects, self._seconds), is_known, is_certain, case

    def of_plain(self, given: dict[Any, Any]) -> Reading | None:
        """None unless each key is spelt as declared, and each answer is a valid word or number, or a list of those."""
        answers: dict[str, Table] = defaultdict(dict)
        keys, kept, is_known, has_new_keys = self._keys, given.copy(), True, False
        whole: dict[WholeReader, Table | None] = {}
        try:
            for key, raw in given.items():
                if (place := keys.get(key)) is None:
                    if reader := self._lists.get(key):
                        whole[reader], kept[key] = reader.read(raw)
                        continue
                    place, has_new_keys = self._place(key), True
                name, row, cells = place
                if (cell := cells.usual.get(raw)) is None:
                    cell, is_answered = cells.read(raw)
                    is_known = is_known and is_answered
                answers[name][row] = cell
            if self._clocked and not given.keys() >= self._clocked:
                return None
            if answers and sum(map(len, answers.values())) + len(whole) != len(given):
                return None
            subjects = self._with_lists(answers, whole, has_new_keys) if whole else None
            if subjects is None:
                subjects = self._admit(given, answers, whole) if whole or has_new_keys else self._engine.own_constants
        except (InputError, NotPlain, LookupError, TypeError):
            return None
        is_known = is_known and answers.keys() >= self._required
        is_certain = self._drop_defaults(answers)
        return Tables(self._model, answers, subjects, self._seconds), is_known, is_certain, kept

    def _with_lists(
        self, answers: dict[str, Table], whole: Mapping[WholeReader, Table | None], has_new_keys: bool
    ) -> Subjects | None:
        """Add the lists to the answers. Returns the subjects, or None if some have yet to be admitted."""
        bringer, is_admitted, dated = None, not has_new_keys, []
        for reader, table in whole.items():
            if reader.name in answers:
                raise NotPlain
            if table is None:  # unknown doses add no drug to a list of drugs that is known
                if all(x is None for other, x in whole.items() if other.domain is reader.domain):
                    raise NotPlain
                continue
            answers[reader.name] = table
            if reader.series:
                dated += reader.dated_subjects(table)
            elif not reader.domain.members.issuperset(table):
                if bringer is None and reader.admitted.issuperset(new := reader.new_names(table)):
                    bringer = reader
                elif bringer is None or not reader.follows(bringer) or not {*new}.issuperset(reader.new_names(table)):
                    is_admitted = False
        if not is_admitted:
            return None
        others = (*dict.fromkeys(dated), *self._unnamed(*whole)) if dated else self._unnamed(*whole)
        return others if bringer is None else (*[(bringer.domain, name) for name in new], *others)

    def _left_unnamed(self, *whole: WholeReader) -> Subjects:
        return self._engine.constants(tuple((reader.home, NO_OTHERS) for reader in whole))

    def _drop_defaults(self, answers: dict[str, Table]) -> bool:
        """No join need visit the answers that repeat a list's default. Returns whether the rest are each a full yes."""
        is_certain = True
        for name, default in self._defaults.items():
            if countOf((table := answers[name]).values(), 1.0) < len(table):
                table = answers[name] = {row: cell for row, cell in table.items() if cell != default}
                is_certain = is_certain and countOf(table.values(), 1.0) == len(table)
        return is_certain

    def _place(self, key: str) -> tuple[str, Any, CellReader]:
        name, _, inside = str.partition(key, "(")
        name, arity, cells = self._applied[name]
        row = tuple(map(str.strip, inside[:-1].split(",")))
        if len(row) != arity or "" in row or inside[-1] != ")" or '"' in inside or "`" in inside:
            raise NotPlain
        return name, row[0] if arity == 1 else row, cells

    def _admit(self, given: dict[str, Any], answers: dict[str, Table], whole: Mapping[WholeReader, Any]) -> Subjects:
        model = self._model
        rows = {model.symbols[name]: map(row_of, table) for name, table in answers.items() if () not in table}
        subjects, spellings = admit_rows(model, rows), dict[str, str]()
        for domain, word in subjects:
            is_respelt = spellings.setdefault(folded := fold(word), model.spellings.get(folded, word)) != word
            if is_respelt or word == domain.unnamed:
                raise NotPlain
        if subjects and whole and len(rows) > len(whole):
            raise NotPlain  # names are compared with those that come before them, and the lists were read apart
        if not subjects and len(given) <= _MOST_LEARNT and len(self._keys) < _MOST_KEYS:
            self._keys.update({key: self._place(key) for key in given if key not in self._keys and "(" in key})
        return self._engine.constants((*subjects, *((reader.home, NO_OTHERS) for reader in whole)))
