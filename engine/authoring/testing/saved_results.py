"""The result columns of `hedgerow run --table`, where a table of tests holds them."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...explain.figures import ending
from ...inference.columns.headers import loose
from ...inference.columns.running import Cells, Coded
from ...inference.planning.plan import Plan
from ...language.syntax.words import fold, number_text
from ...language.types.spellings import TRUTHS
from ...tables.batches import Batch
from .expectations import Failure

_NOISE = 1e-9
"""Of a number that does not end, a spreadsheet may save only ten digits."""


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell) if cell == cell else ""
    return "" if cell is None else str(cell).strip()


def values_of(column: Cells) -> list[Any]:
    """A result column, with None for no value."""
    plain: Any = column.decode() if isinstance(column, Coded) else column
    return [value if value == value else None for value in plain.tolist()]


def _agrees(text: str, got: object) -> bool | None:
    """None unless the text is a flag or a number, as the result is."""
    if isinstance(got, bool):
        return TRUTHS.get(fold(text)) is got or text == str(int(got))
    if not text or got is None:
        return got is None if not text else None
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    if not isinstance(got, float):
        return None
    if math.isclose(number, got, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
        return True
    return ending(got) is None and math.isclose(number, got, rel_tol=_NOISE, abs_tol=_NOISE)


class SavedResults:
    """`g_settled`, `g_tie`, `g_low` and `g_high` are checked in any table. One that also has `error` is a saved run.

    There a number has all its digits, an empty cell is no value, and a bad row is expected to stay bad.
    """

    def __init__(self, plan: Plan, names: Sequence[str], inputs: Collection[int], results: Collection[str]) -> None:
        goals = [*map(str, plan.goals)]
        spellings = {loose(name): name for name in results}
        found: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            while name not in results and name.endswith("_result"):
                name = name.removesuffix("_result")
            if position not in inputs and (result := name if name in results else spellings.get(loose(name))):
                found[result].append(position)
        self._whole = "error" in found and any(f"{goal}_settled" in found for goal in goals)
        # These are expectations too. In a saved run, a number's certainty is checked here, after its value.
        self._values = {*goals, *(f"{goal}_cf" for goal in (plan.ties if self._whole else goals))}
        self.names = list(names)
        """In a saved run, a result has its own name again, and the column that it gave way to has none."""
        self._error = found.pop("error")[-1] if self._whole else None
        self._columns: dict[int, tuple[str, str]] = {}
        for name, (*own, position) in found.items():
            if self._whole:
                for other in (*own, position):
                    self.names[other] = name if other == position else ""
            if self._whole or not (name in self._values or name == "error" or plan.model.find(name)):
                self._columns[position] = name, max(filter(name.startswith, goals), key=len)
        self.positions = {self._error, *(at for at, (name, _) in self._columns.items() if name not in self._values)}
        """The columns that are checked here alone."""

    def verdicts(self, batch: Batch, results: Mapping[str, Cells]) -> dict[int, list[Failure]]:
        """The failures of each row that expects something here."""
        verdicts: dict[int, list[Failure]] = defaultdict(list)
        for position, (name, goal) in self._columns.items():
            texts = map(cell_text, batch.columns[position].to_pylist())
            for index, (text, got) in enumerate(zip(texts, values_of(results[name]), strict=True)):
                if text or self._whole:
                    failures, agrees = verdicts[index], _agrees(text, got)
                    if agrees is False or (agrees is None and name not in self._values):
                        shown = str(got).lower() if isinstance(got, bool) else cell_text(got) or "no value"
                        failures.append(Failure(f"{name} = {text}" if text else f"no value for {name}", shown, goal))
        for index, text in self.faults(batch).items():
            verdicts[index] = [Failure(f"a bad row ({text})", "a case that fits the rulebase")]
        return verdicts

    def faults(self, batch: Batch) -> dict[int, str]:
        """The rows that were bad in the saved run."""
        cells = () if self._error is None else batch.columns[self._error].to_pylist()
        return {index: text for index, text in enumerate(map(cell_text, cells)) if text}
