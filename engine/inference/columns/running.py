"""Running a plan on columns: many cases at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count, islice
from typing import Any, NamedTuple, TypeAlias, assert_never
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...calculus.program.vector import Column, Lookup, VectorProgram
from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.types.spellings import DecimalMark
from ..atoms import GroundAtom
from ..cases.subjects import Subjects
from ..engine import Engine
from ..planning import steps as st
from ..planning.plan import Plan
from ..ranking import keeps


class Coded(NamedTuple):
    """A column of few distinct cells: each row's index into `labels`, or −1 for an empty cell."""

    codes: NDArray[Any]
    labels: Sequence[Any]
    decimal: DecimalMark | None = None
    """The decimal mark of the labels that spell numbers, if it is known."""

    def decode(self) -> NDArray[np.object_]:
        if not self.labels:
            return np.empty(len(self.codes), object)
        labels = np.empty(len(self.labels) + 1, object)
        labels[:-1] = self.labels
        return labels.take(self.codes)


class Faults(Coded):
    """The `error` column. `kinds` holds the `InputError.code` of each fault that a cell has."""

    kinds: set[str]


class Mixed(NamedTuple):
    """A column of numbers, but for some rows: those are NaN in `numbers`, and their cells are in `odd`."""

    numbers: Column
    rows: NDArray[np.intp]
    odd: Coded


Cells: TypeAlias = NDArray[Any] | Coded | Mixed


def encode(cells: NDArray[Any]) -> Coded:
    if cells.dtype.kind in "biuf":
        distinct = np.unique(cells)
        return Coded(distinct.searchsorted(cells), list(distinct))
    if cells.dtype.kind in "mM":  # as Python objects, dates and durations in nanoseconds would be plain numbers
        cells = cells.astype(str)
        cells[cells == "NaT"] = ""
    listed = cells.tolist()
    try:
        codes, labels = _numbered(listed)
        if not any(isinstance(label, int | float | np.number | np.bool_) and label in (0, 1) for label in labels):
            return Coded(codes, labels)
        codes, labels = _numbered(list(zip(map(type, listed), listed, strict=True)))  # True == 1, but is no number
    except TypeError:
        return Coded(np.arange(len(listed)), listed)
    return Coded(codes, [label for _, label in labels])


def _numbered(keys: Sequence[Any]) -> tuple[NDArray[np.intp], list[Any]]:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys)), list(numbers)


def _widen(cells: NDArray[Any]) -> Column:
    """Narrow floats become the decimals they were meant as, so that 1.7 is not above 1.7."""
    wide = cells.astype(np.float64, copy=False)
    if cells.dtype.kind != "f" or cells.dtype.itemsize >= 8:
        return wide
    if cells.dtype.itemsize == 2:
        distinct, codes = np.unique(cells, return_inverse=True)
        return distinct.astype(str).astype(np.float64)[codes]
    with np.errstate(all="ignore"):
        unit = 10.0 ** (np.finfo(cells.dtype).precision - np.floor(np.log10(np.abs(wide))))
        short = np.round(wide * unit) / unit
        return np.where(short.astype(cells.dtype) == cells, short, wide)


class _Reader:
    """Turns cells into a program's inputs, and keeps the first fault of each row."""

    def __init__(self, rows: int, faults: Mapping[int, str]) -> None:
        self.faults: NDArray[Any] = np.full(rows, -1, np.int32 if faults else np.int8)
        self.faults[list(faults)] = np.arange(len(faults))
        self.messages = list(faults.values())
        self.kinds: set[str] = set()
        self.complete = True

    def read(self, symbol: Symbol, atom: GroundAtom, cells: Cells) -> Sequence[Any]:
        """An input's numbers: one column, or one for each value of a choice."""
        if isinstance(cells, Mixed):
            numbers = cells.numbers.copy()
            numbers[cells.rows] = self._read_each(symbol, atom, cells.odd, cells.rows)[0][:]
            cells = numbers
        if isinstance(cells, Coded) or cells.dtype.kind not in symbol.type.plain_dtypes or not symbol.type.bounds:
            return self._read_each(symbol, atom, cells if isinstance(cells, Coded) else encode(cells), slice(None))
        if cells.dtype == bool:
            return [cells]
        numbers = _widen(cells)
        low, high = symbol.type.bounds
        least = (np.minimum if self.complete else np.fmin).reduce(numbers, initial=high)
        if least != least:
            least, self.complete = np.fmin.reduce(numbers, initial=high), False
        fractions = numbers > np.floor(numbers) if symbol.type.is_whole and cells.dtype.kind == "f" else np.False_
        if least < low or np.fmax.reduce(numbers, initial=low) > high or fractions.any():
            odd, numbers = np.flatnonzero((numbers < low) | (numbers > high) | fractions), numbers.copy()
            numbers[odd] = self._read_each(symbol, atom, encode(numbers[odd]), odd)[0][:]
        return [numbers]

    def _read_each(self, symbol: Symbol, atom: GroundAtom, cells: Coded, rows: Any) -> list[Lookup]:
        numbers, faults, label = [], [], str(atom)
        for cell in (*cells.labels, None):
            try:
                numbers.append(symbol.type.spread(symbol.read(cell, label, decimal=cells.decimal)))
                faults.append(-1)
            except InputError as error:
                numbers.append(symbol.type.spread(None))
                faults.append(len(self.messages))
                self.messages.append(str(error))
                self.kinds.add(error.code)
        codes, tables = cells.codes.astype(np.intp, copy=False), np.array(numbers).T.copy()
        if max(faults) >= 0:
            self.faults = self.faults.astype(np.int32, copy=False)
            earlier = self.faults[rows]
            self.faults[rows] = np.where(earlier < 0, np.array(faults).take(codes), earlier)
        self.complete = self.complete and not np.isnan(tables[0]).take(codes).any()
        return [Lookup(table, codes) for table in tables]


def run_columns(
    engine: Engine[Any],
    columns: Mapping[GroundAtom, Cells],
    subjects: Subjects,
    rows: int,
    ranges: bool = False,
    sensitivity: float | None = None,
    faults: Mapping[int, str] | None = None,
) -> dict[str, Cells]:
    """The result columns, by name. A bad row has its fault in `error`, and no results.

    `faults` are those already found, by row. With a `sensitivity`, each choice gets a column of its ranked values.
    """
    reader, plans = _Reader(rows, faults or {}), engine.plans(subjects)
    layout = plans.complete
    inputs: list[Any] = [None] * len(layout.blank)
    for atom, cells in columns.items():
        numbers = reader.read(engine.model.symbols[atom.name], atom, cells)
        if (offset := layout.offsets.get(atom)) is not None:
            inputs[offset : offset + len(numbers)] = numbers
    for index, default in enumerate(layout.blank):
        if inputs[index] is None:
            inputs[index] = float(default)
            reader.complete &= default == default
    plan = layout if reader.complete else plans.general
    outputs, vector = _table_program(plan, ranges, sensitivity)
    computed = vector.run(inputs, rows)
    if reader.messages and len(bad := np.flatnonzero(reader.faults >= 0)):
        for column in computed:
            column[bad] = {"f": np.nan, "i": -1, "b": False}[column.dtype.kind]
    each = iter(computed)
    results = {name: finish(*islice(each, len(slots))) for name, slots, _, finish in outputs}
    errors = Faults(reader.faults, reader.messages)
    errors.kinds = reader.kinds
    return {**results, "error": errors}


class _Output(NamedTuple):
    name: str
    slots: Sequence[int]
    kind: type = float
    finish: Callable[..., Cells] = np.asarray
    """From the slots' numbers to cells."""


_PROGRAMS = WeakKeyDictionary[Plan, dict[tuple[bool, float | None], tuple[list[_Output], VectorProgram]]]()


def _table_program(plan: Plan, ranges: bool, sensitivity: float | None) -> tuple[list[_Output], VectorProgram]:
    made = _PROGRAMS.setdefault(plan, {})
    if (ranges, sensitivity) not in made:
        outputs = list(_outputs(plan, ranges, sensitivity))
        clash, times = Counter(["error", *(output.name for output in outputs)]).most_common(1)[0]
        if times > 1:
            raise InputError(f"two result columns would be called `{clash}`", "rename the goal", code="duplicate")
        slots, kinds = [slot for x in outputs for slot in x.slots], [x.kind for x in outputs for _ in x.slots]
        made[ranges, sensitivity] = outputs, VectorProgram(plan.program, slots, kinds)
    return made[ranges, sensitivity]


def _outputs(plan: Plan, ranges: bool, sensitivity: float | None) -> Iterable[_Output]:
    for goal, step in plan.goals.items():
        ranged: dict[str, st.Step] = {}
        match step:
            case st.Choice():
                values = plan.model.symbols[goal.name].values
                yield _Output(str(goal), [step.leader.position], np.intp, partial(Coded, labels=values))
                yield _Output(f"{goal}_cf", [step.lanes[0]])
                yield _Output(_free_name(plan.model, f"{goal}_tie"), [plan.ties[goal]], bool)
                if sensitivity is not None:
                    slots = [step.leader.position, *(part.degree.value for part in step.operands)]
                    yield _Output(f"{goal}_ranked", slots, float, partial(_rankings, values, sensitivity))
                ranged = {f"{goal}_{part.atom.value}": part for part in step.operands}
            case st.NumberGoal():
                yield _Output(str(goal), [step.lanes[0]])
                yield _Output(_free_name(plan.model, f"{goal}_cf"), [plan.certainties[goal]])
            case st.Belief() | st.Input() | st.Let() | st.Membership():
                yield _Output(str(goal), [step.lanes[0]])
                ranged = {str(goal): step}
            case _:
                assert_never(step)
        for name, part in ranged.items() if ranges else ():
            yield _Output(f"{name}_low", [part.degree.low])
            yield _Output(f"{name}_high", [part.degree.high])
        yield _Output(f"{goal}_settled", [plan.settled[goal]], bool)


def _free_name(model: Model, name: str) -> str:
    """A declared goal keeps its name: beside the goal `dose_cf`, the certainty of `dose` is `dose_cf_result`."""
    while (symbol := model.find(name)) and symbol.role == "goal":
        name += "_result"
    return name


def _rankings(values: Sequence[str], sensitivity: float, leaders: Column, *columns: Column) -> Coded:
    """Each row's kept values as one text, the leader first."""
    certainties = np.column_stack(columns)
    kept = keeps(certainties, certainties.max(axis=1, keepdims=True), sensitivity)
    certainties[leaders[:, None] == np.arange(len(values))] = np.inf
    order = np.argsort(-certainties, axis=1, kind="stable")
    ranked = np.where(np.take_along_axis(kept, order, axis=1), order, -1)
    codes, firsts = np.zeros(len(ranked), np.intp), np.arange(min(1, len(ranked)))
    for place in ranked.T[: kept.sum(axis=1).max(initial=0)]:
        _, firsts, codes = np.unique(codes * (len(values) + 1) + place, return_index=True, return_inverse=True)
    labels = [", ".join(values[position] for position in row if position >= 0) for row in ranked[firsts].tolist()]
    return Coded(np.where(kept.any(axis=1), codes, -1).astype(np.int32), labels)
