"""A table's rows as the inputs of programs, read just as `run_table` reads them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...frames import Columns, read_columns
from ...inference.atoms import GroundAtom
from ...inference.cases.clock import with_today
from ...inference.cases.reading import read_case
from ...inference.cases.subjects import Subjects
from ...inference.columns.reader import Reader
from ...inference.columns.rows import row_cases
from ...inference.columns.running import plan_inputs
from ...language.model import Model
from ...rulebase import Rulebase
from ..features import Floats

Indexes = NDArray[np.intp]


class Group(NamedTuple):
    """Rows that name the same subjects, and so share a plan. A table with no lists is one group."""

    subjects: Subjects
    exceptions: tuple[GroundAtom, ...] | None
    offsets: Mapping[GroundAtom, int]
    rows: Indexes
    inputs: Floats
    """Inputs × rows."""


class Cases(NamedTuple):
    model: Model
    """The one whose domains the subjects belong to."""
    groups: list[Group]
    rows: int
    faults: Mapping[int, str]
    """By row, counting from 0. A bad cell is unknown among the inputs."""


def cases_of(book: Rulebase, table: Mapping[Any, Any], answers: Mapping[str, Any]) -> Cases:
    columns = read_columns(book.engine, table, answers)
    reader = Reader(columns.rows, columns.faults)
    if columns.shared is None:
        plan = book.engine.plans(columns.subjects).complete
        inputs = np.empty((len(plan.blank), columns.rows))
        for line, column in zip(inputs, plan_inputs(plan, columns.cells, reader), strict=True):
            line[:] = column if isinstance(column, float) else column[:]
        groups = [Group(book.engine.constants(columns.subjects), None, plan.offsets, np.arange(columns.rows), inputs)]
    else:
        groups = list(_by_subjects(book, columns, reader))
    faults = {row: reader.messages[reader.faults[row]] for row in np.flatnonzero(reader.faults >= 0).tolist()}
    return Cases(book.model, groups, columns.rows, faults)


def _by_subjects(book: Rulebase, columns: Columns, reader: Reader) -> Iterator[Group]:
    model, engine = book.model, book.engine
    members = defaultdict(list)
    for row, given in enumerate(row_cases(model, columns.cells, columns.absent, columns.shared or {}, reader)):
        try:
            case = with_today(model, read_case(model, given))
        except InputError as error:
            reader.refuse(row, error)
            case = read_case(model, {})
        members[frozenset(case.subjects)].append((row, case))
    for pairs in members.values():
        rows, cases = zip(*pairs, strict=True)
        given_atoms = tuple(dict.fromkeys(atom for case in cases for atom in case.exceptions()))
        plans = engine.plans(cases[0].subjects, given_atoms)
        plan, exceptions = plans.general, None if plans.serves_any_answers else given_atoms
        inputs = np.array([plan.inputs(case.answers) for case in cases]).T
        yield Group(engine.constants(cases[0].subjects), exceptions, plan.offsets, np.array(rows), inputs)
