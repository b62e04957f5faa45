"""Running a table that holds lists. Each row has subjects of its own, and so is run as a case of its own."""

import pickle
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...errors import InputError, RuleError
from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold, number_text, quote
from ..advice import named_by, sentence_text, shown_value
from ..atoms import GroundAtom
from ..cases.lists import parameters_of
from ..engine import Engine
from ..evaluation import Evaluation
from .advice import BETWEEN, as_advised, as_undetermined, in_order
from .cells import Cells, Truths, text_column
from .reader import Reader
from .result_names import advice_names, free_name, refuse_clashes
from .unknown_lists import reach_of

_MOST_NEW_NAMES = 1_000
_KEPT_TEXTS = 1 << 14
_KEPT_ROWS = 256


class _Kind(NamedTuple):
    """What a result column holds."""

    column: Callable[[Sequence[Any]], Cells]
    bad: Any
    """Its cell in a bad row."""


def _truths(cells: Sequence[bool | None]) -> Truths:
    return Truths(np.array([-1 if cell is None else cell for cell in cells], np.int8), [False, True])


def _finite(cells: Sequence[float | None]) -> Cells:
    """An interval that has no ends is left empty."""
    numbers = np.array(cells, float)
    return np.where(np.isinf(numbers), np.nan, numbers)


_FINITE = _Kind(_finite, None)
_NUMBER, _FLAG = _Kind(partial(np.array, dtype=float), None), _Kind(partial(np.array, dtype=bool), False)
_TEXT, _TRUTH = _Kind(text_column, None), _Kind(_truths, None)
_Group: TypeAlias = tuple[dict[str, _Kind], Callable[[Evaluation], tuple[Any, ...]]]
"""Some result columns, and what gives their cells for one case."""


@lru_cache(_KEPT_TEXTS)
def _subject_text(arguments: tuple[str, ...]) -> str:
    return ", ".join(quote(word) if "," in word or ";" in word else word for word in arguments)


_certainty_text = lru_cache(_KEPT_TEXTS)(lambda certainty: f"{certainty:.14g}")


def _template(model: Model, name: str) -> str | None:
    """For a sentence that shows no values, what `str.format` makes into its text when it is certain."""
    sentence, variables = model.advice[name], parameters_of(model.symbols[name])
    if any(isinstance(piece, s.Ref) for piece in sentence.pieces):
        return None
    words = (
        piece.replace("{", "{{").replace("}", "}}") if isinstance(piece, str) else f"{{{variables.index(piece.name)}}}"
        for piece in sentence.pieces
    )
    return as_advised("".join(words), sentence.urgent, 1.0)


def reported_goals(model: Model) -> Iterator[GroundAtom]:
    """A goal with variables is reported once, as an atom with no arguments."""
    for goal in model.with_role("goal"):
        words = [word for pattern in goal.patterns for word in pattern]
        if any(isinstance(word, s.Variable) for word in words):
            yield GroundAtom(goal.name)
            continue
        for pattern in goal.patterns:
            yield GroundAtom(goal.name, tuple(model.spellings[fold(x.text)] for x in pattern if isinstance(x, s.Word)))


def row_cases(
    model: Model,
    columns: Mapping[GroundAtom, Cells | list[Any]],
    absent: Mapping[GroundAtom, Any],
    shared: Mapping[str, Any],
    reader: Reader,
) -> list[dict[str, Any]]:
    """Each row as `run` takes it. The reader keeps the faults."""
    answers = {key: [answer] * len(reader.faults) for key, answer in shared.items()}
    for atom, cells in columns.items():
        answers[str(atom)] = cells if isinstance(cells, list) else reader.answers(model.symbols[atom.name], atom, cells)
    cases = [*map(dict, map(zip, repeat([*answers]), zip(*answers.values(), strict=True)))]
    for atom, where in absent.items():
        for index in () if model.symbols[atom.name].reads_clock else np.flatnonzero(where).tolist():
            del cases[index][str(atom)]
    return cases


class RowRunner:
    """For the batches of one table. Every row has the `shared` answers."""

    def __init__(
        self,
        engine: Engine[Any],
        ranges: bool = False,
        sensitivity: float | None = None,
        shared: Mapping[str, Any] | None = None,
    ) -> None:
        self._engine, self._model, self._ranges, self._sensitivity = engine, engine.model, ranges, sensitivity
        self._shared = shared or {}
        self._advice = [(x, engine.model.advice[x].urgent, _template(engine.model, x)) for x in in_order(engine.model)]
        self._sentence = lru_cache(_KEPT_TEXTS)(self._sentence_of)
        self._shown = lru_cache(_KEPT_TEXTS)(self._shown_by)
        self._unknown: dict[bytes, list[Any]] = {}
        self._notes_names = any(domain.open and domain.constants for domain in engine.model.domains.values())
        self.new_names: dict[str, None] = {}
        """The first of the names that no rule knows."""
        self._reach = cache(lambda name: reach_of(engine.model, engine.model.symbols[name]))
        groups = [(goal.name, *self._group(goal)) for goal in reported_goals(engine.model)]
        columns = [pair for _, own, _ in groups for pair in own.items()]
        if engine.model.advice:
            columns += zip(advice_names(engine.model), (_TEXT, _FLAG, _TEXT, _FLAG), strict=True)
        refuse_clashes(name for name, _ in columns)
        self._kinds = dict(columns)
        self._writers = [(name, writer, [kind.bad for kind in own.values()]) for name, own, writer in groups]

    def run(
        self,
        columns: Mapping[GroundAtom, Cells | list[Any]],
        absent: Mapping[GroundAtom, Any],
        rows: int,
        faults: Mapping[int, str] | None = None,
    ) -> dict[str, Cells]:
        """As `run_columns`. A column of whole lists is a list. `absent` has the rows that leave each input out."""
        reader, bad, table = Reader(rows, faults or {}), [kind.bad for kind in self._kinds.values()], []
        cases = row_cases(self._model, columns, absent, self._shared, reader)
        lists = {str(atom): cells for atom, cells in columns.items() if isinstance(cells, list)}
        unknown = np.any([[cell is None for cell in cells] for cells in lists.values()] or [[False] * rows], axis=0)
        for index, (case, fault, has_unknown) in enumerate(
            zip(cases, reader.faults.tolist(), unknown.tolist(), strict=True)
        ):
            try:
                if fault >= 0:
                    table.append(bad)
                else:
                    table.append(self._cells_if_unknown(case, lists) if has_unknown else self._cells(case))
            except (InputError, RuleError) as error:
                cause = (
                    error if isinstance(error, InputError) else InputError(error.diagnostics[0].advised, code="limit")
                )
                reader.refuse(index, cause)
                table.append(bad)
        pairs = zip(self._kinds.items(), zip(*table, strict=True) if rows else repeat(()), strict=False)
        return {**{name: kind.column(cells) for (name, kind), cells in pairs}, "error": reader.errors()}

    def _cells_if_unknown(self, case: dict[str, Any], lists: Iterable[str]) -> list[Any]:
        """A row with an unknown list must consider every subject, so its results are kept for rows that are alike."""
        if (alike := pickle.dumps(case)) not in self._unknown:  # a date prints without its offset from UTC
            if len(self._unknown) >= _KEPT_ROWS:
                self._unknown.clear()
            reaches = [reach for key in lists if case.get(key, ()) is None and (reach := self._reach(key))]
            inputs = {name for reach in reaches for name in reach.inputs}
            case = {key: answer for key, answer in case.items() if key.partition("(")[0] not in inputs}
            case |= {name: [] for name in inputs}
            self._unknown[alike] = self._cells(case, {name for reach in reaches for name in reach.results})
        return self._unknown[alike]

    def _cells(self, case: dict[str, Any], left_open: Container[str] = ()) -> list[Any]:
        result = self._engine.run(case)
        cells: list[Any] = []
        for name, writer, blank in self._writers:
            cells += blank if name in left_open else writer(result)
        if self._advice:
            cells += self._advice_cells(result, left_open)
        if self._notes_names and len(self.new_names) < _MOST_NEW_NAMES:
            for name in result.unrecognised:
                self.new_names[name] = None
        return cells

    def _group(self, atom: GroundAtom) -> _Group:
        goal = self._model.symbols[atom.name]
        if len(atom.arguments) < goal.arity:
            return self._listed_beliefs(goal) if goal.type.is_condition else self._listed_values(goal)
        make = self._choice if goal.values else self._belief if goal.type.is_condition else self._number
        columns, writer = make(goal, atom)
        if goal.when:
            columns[free_name(self._model, f"{atom}_applies")] = _TRUTH
            writer = partial(_with_applies, writer, str(atom))
        return columns | {f"{atom}_settled": _FLAG}, writer

    def _belief(self, goal: Symbol, atom: GroundAtom) -> _Group:
        text, pick = str(atom), itemgetter(1, 2, 3, 4) if self._ranges else itemgetter(1, 4)
        names = [text, f"{text}_low", f"{text}_high"] if self._ranges else [text]
        return dict.fromkeys(names, _NUMBER), lambda result: pick(result.figures(text))

    def _number(self, goal: Symbol, atom: GroundAtom) -> _Group:
        text, has_ends = str(atom), self._ranges and goal.has_formula
        pick = itemgetter(0, 1, 2, 3, 4) if has_ends else itemgetter(0, 1, 4)
        names = (free_name(self._model, f"{text}_{x}") for x in (("cf", "low", "high") if has_ends else ("cf",)))
        return dict.fromkeys([text, *names], _FINITE), lambda result: pick(result.figures(text))

    def _choice(self, goal: Symbol, atom: GroundAtom) -> _Group:
        text, sensitivity = str(atom), self._sensitivity
        ranged = [str(atom._replace(value=value)) for value in goal.values] if self._ranges else []

        def cells(result: Evaluation) -> tuple[Any, ...]:
            value, certainty, _, _, is_settled, is_tied = result.figures(text)
            ranked = [] if sensitivity is None else [", ".join(x for x, _ in result.ranked(text, sensitivity))]
            ends = [end for statement in ranged for end in result.range(statement)]
            return value, certainty, is_tied, *ranked, *ends, is_settled

        columns = {text: _TEXT, f"{text}_cf": _NUMBER, free_name(self._model, f"{text}_tie"): _FLAG}
        columns |= {} if sensitivity is None else {f"{text}_ranked": _TEXT}
        ends = (f"{text}_{value}_{end}" for value in goal.values if self._ranges for end in ("low", "high"))
        return columns | dict.fromkeys(ends, _NUMBER), cells

    def _listed_beliefs(self, goal: Symbol) -> _Group:
        """The subjects that have support, and their certainties. The ends are those sure to have it, and that could."""

        def cells(result: Evaluation) -> tuple[Any, ...]:
            found, subjects, certainties, is_settled = result.supported(goal.name), [], [], True
            for arguments, (_, certainty, _, _, is_closed, _) in found.items():
                if certainty and certainty > 0:
                    subjects.append(_subject_text(arguments))
                    certainties.append("1" if certainty == 1.0 else _certainty_text(certainty))
                is_settled = is_settled and is_closed
            if not self._ranges:
                return "; ".join(subjects), "; ".join(certainties), is_settled
            sure = "; ".join(_subject_text(row) for row, (_, _, low, *_) in found.items() if low > 0)
            return "; ".join(subjects), "; ".join(certainties), sure, "; ".join(map(_subject_text, found)), is_settled

        return self._listed_columns(goal, ("cf", "low", "high") if self._ranges else ("cf",)), cells

    def _listed_values(self, goal: Symbol) -> _Group:
        """`morphine = 20; codeine = 3`. A subject has `no value` if only a rule fires, or a `when` holds, for it."""

        def cells(result: Evaluation) -> tuple[Any, ...]:
            found, values, certainties = result.supported(goal.name), [], []
            rows = {row for row, (value, certainty, *_) in found.items() if value is not None or certainty}
            if goal.when:
                rows |= {row for row, (_, _, low, *_) in result.supported(goal.when).items() if low > 0}
            for row in sorted(rows):
                value, certainty, *_ = found.get(row) or result.figures(str(GroundAtom(goal.name, row)))
                shown = "no value" if value is None else value if isinstance(value, str) else number_text(value)
                values.append(f"{_subject_text(row)} = {shown}")
                certainties.append(_certainty_text(certainty))
            return "; ".join(values), "; ".join(certainties), all(is_settled for *_, is_settled, _ in found.values())

        return self._listed_columns(goal, ("cf",)), cells

    def _listed_columns(self, goal: Symbol, endings: Sequence[str]) -> dict[str, _Kind]:
        names = [goal.name, *(free_name(self._model, f"{goal.name}_{ending}") for ending in endings)]
        return dict.fromkeys(names, _TEXT) | {f"{goal.name}_settled": _FLAG}

    def _sentence_of(self, name: str, arguments: tuple[str, ...], certainty: float, values: tuple[Any, ...]) -> str:
        named = dict(zip(named_by(self._model, GroundAtom(name, arguments)), values, strict=True))
        text = sentence_text(self._model, GroundAtom(name, arguments), named)
        return as_advised(text, self._model.advice[name].urgent, certainty) if certainty > 0 else text

    def _shown_by(self, name: str, arguments: tuple[str, ...]) -> list[str]:
        return [str(atom) for atom in named_by(self._model, GroundAtom(name, arguments))]

    def _values(self, result: Evaluation, name: str, arguments: tuple[str, ...]) -> tuple[tuple[Any, ...], bool]:
        """Those that a sentence shows, and whether they are all settled."""
        values, are_settled = [], True
        for value, _, _, _, is_settled, is_tied in map(result.figures, self._shown(name, arguments)):
            values.append(shown_value(value, is_settled, is_tied))
            are_settled = are_settled and is_settled
        return tuple(values), are_settled

    def _advice_cells(self, result: Evaluation, left_open: Container[str]) -> tuple[Any, ...]:
        given, has_urgent, is_settled = [], False, True
        undetermined: list[str] = []
        for name, is_urgent, template in self._advice:
            if name in left_open:
                undetermined += [self._model.symbols[name].caption] if is_urgent else []
                is_settled = False
                continue
            waiting = []
            for arguments, (_, certainty, _, _, is_closed, _) in result.supported(name).items():
                is_settled = is_settled and is_closed
                if template and certainty == 1.0:
                    given.append(template.format(*arguments))
                    has_urgent = has_urgent or is_urgent
                elif certainty and certainty > 0:
                    values, are_settled = self._values(result, name, arguments)
                    given.append(self._sentence(name, arguments, certainty, values))
                    has_urgent, is_settled = has_urgent or is_urgent, is_settled and are_settled
                elif is_urgent:
                    waiting.append(arguments)
            if waiting:
                texts = (self._sentence(name, row, 0.0, self._values(result, name, row)[0]) for row in waiting)
                undetermined.append(as_undetermined(self._model.symbols[name], texts))
        return BETWEEN.join(given), has_urgent, BETWEEN.join(undetermined), is_settled


def _with_applies(writer: Callable[[Evaluation], tuple[Any, ...]], goal: str, result: Evaluation) -> tuple[Any, ...]:
    *cells, is_settled = writer(result)
    return *cells, result.applies(goal), is_settled
