"""Running a plan on columns: many cases at once."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..atoms import GroundAtom
from ..cases.subjects import Subjects
from ..engine import Engine
from ..planning.plan import Plan
from .advice import advice_columns
from .cells import Cells
from .outputs import table_program
from .reader import Reader


def plan_inputs(layout: Plan, columns: Mapping[GroundAtom, Cells], reader: Reader) -> list[Any]:
    """A program's inputs, each a column or one default for all rows. The reader keeps the faults."""
    inputs: list[Any] = [None] * len(layout.blank)
    for atom, cells in columns.items():
        numbers = reader.read(layout.model.symbols[atom.name], atom, cells)
        if (offset := layout.offsets.get(atom)) is not None:
            inputs[offset : offset + len(numbers)] = numbers
    reader.put_in_one_zone()
    for index, default in enumerate(layout.blank):
        if inputs[index] is None:
            inputs[index] = float(default)
            reader.complete &= default == default
    return inputs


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
    reader, plans = Reader(rows, faults or {}), engine.plans(subjects)
    inputs = plan_inputs(plans.complete, columns, reader)
    plan = plans.complete if reader.complete else plans.general
    outputs, vector = table_program(plan, ranges, sensitivity)
    computed = vector.run(inputs, rows)
    if reader.messages and len(bad := np.flatnonzero(reader.faults >= 0)):
        for column in computed:
            column[bad] = {"f": np.nan, "i": -1, "b": False}[column.dtype.kind]
    each = iter(computed)
    results = {name: finish(*islice(each, len(slots))) for name, slots, _, finish in outputs}
    if plan.model.advice:
        results |= advice_columns(plan, list(each), reader.faults < 0)
    return {**results, "error": reader.errors()}
