"""The result columns of `hedgerow run --table`, where a table of tests holds them."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ...calculus.program.primitives import TOLERANCE
from ...explain.figures import ending
from ...inference.columns.cells import Cells, Coded
from ...inference.columns.headers import loose
from ...inference.columns.result_names import advice_names
from ...language.model import Model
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


def _says(text: str, got: object) -> bool:
    """`none` expects an empty cell."""
    return text == cell_text(got) or (fold(text) == "none" and not got)


class SavedResults:
    """`g_settled`, `g_tie`, `g_low` and `g_high` are checked in any table. One that also has `error` is a saved run.

    There a number has all its digits, an empty cell is no value, and a bad row is expected to stay bad.
    """

    def __init__(
        self,
        model: Model,
        goals: Sequence[str],
        names: Sequence[str],
        inputs: Collection[int],
        results: Collection[str],
    ) -> None:
        single = [goal for goal in goals if not ((symbol := model.find(goal)) and symbol.arity)]
        given, _, undetermined, _ = advice_names(model)
        listings = (goal + ending for goal in goals if goal not in single for ending in ("", "_cf", "_low", "_high"))
        self._texts = {given, undetermined, *listings}.intersection(results).difference(single)
        """The columns of advice, and of the subjects of a goal. They are compared as text."""
        spellings = {loose(name): name for name in results} | {f"expected{loose(x)}": x for x in self._texts}
        found: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            while name not in results and name.endswith("_result"):
                name = name.removesuffix("_result")
            if position not in inputs and (result := name if name in results else spellings.get(loose(name))):
                found[result].append(position)
        self._whole = "error" in found and any(f"{goal}_settled" in found for goal in goals)
        # These are expectations too. In a saved run, a number's certainty is checked here, after its value.
        choices = [goal for goal in single if f"{goal}_tie" in results]
        self._values = {*single, *(f"{goal}_cf" for goal in (choices if self._whole else single))}
        self.names = list(names)
        """In a saved run, a result has its own name again, and the column that it gave way to has none."""
        self._error = found.pop("error")[-1] if self._whole else None
        self._columns: dict[int, tuple[str, str | None]] = {}
        for name, (*own, position) in found.items():
            if self._whole:
                for other in (*own, position):
                    self.names[other] = name if other == position else ""
            if self._whole or name in self._texts or not (name in self._values or name == "error" or model.find(name)):
                self._columns[position] = name, max(filter(name.startswith, single), key=len, default=None)
        self.positions = {self._error, *(at for at, (name, _) in self._columns.items() if name not in self._values)}
        """The columns that are checked here alone."""

    @property
    def has_texts(self) -> bool:
        return any(name in self._texts for name, _ in self._columns.values())

    def verdicts(self, batch: Batch, results: Mapping[str, Cells]) -> dict[int, list[Failure]]:
        """The failures of each row that expects something here."""
        verdicts: dict[int, list[Failure]] = defaultdict(list)
        for position, (name, goal) in self._columns.items():
            texts = map(cell_text, batch.columns[position].to_pylist())
            for index, (text, got) in enumerate(zip(texts, values_of(results[name]), strict=True)):
                if text or self._whole:
                    failures, agrees = verdicts[index], _says(text, got) if name in self._texts else _agrees(text, got)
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
