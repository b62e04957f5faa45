"""Running a program on columns: a list of numpy calls, on chunks small enough to stay in cache."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .instructions import Program, Slot
from .lowering import THREE_VALUES, TWO_VALUES, Lowering, Name

_CHUNK = 8192
_BUFFER_CELLS = 16_000_000
_KEPT_SCHEDULES = 4
_CODINGS: dict[Any, tuple[float, ...]] = {np.dtype(bool): TWO_VALUES, np.dtype(np.int8): THREE_VALUES}


class Lookup:
    """The column `table[codes]`, of which only one chunk exists at a time."""

    def __init__(self, table: NDArray[Any], codes: NDArray[np.intp]) -> None:
        self.table, self.codes, self.dtype = table, codes, table.dtype

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        return self.table.take(self.codes[rows])


class VectorProgram:
    def __init__(self, program: Program, outputs: Sequence[Slot]) -> None:
        self._program, self._outputs = program, list(outputs)
        self._schedule = lru_cache(_KEPT_SCHEDULES)(self._make_schedule)

    def run(self, inputs: Sequence[Any], rows: int, kinds: Sequence[DTypeLike] | None = None) -> list[NDArray[Any]]:
        """A fresh array for each output, of floats unless `kinds` are given.

        An input is one float for all rows, or an array or `Lookup`: of floats, booleans, or int8 in which 2 is NaN.
        """
        forms = tuple(
            repr(column) if type(column) is float else _CODINGS.get(getattr(column, "dtype", None)) for column in inputs
        )
        results = [np.empty(rows, kind) for kind in kinds or [float] * len(self._outputs)]
        self._schedule(forms).run(inputs, results, rows)
        return results

    def _make_schedule(self, forms: Sequence[Any]) -> "_Schedule":
        fixed = {index: float(form) for index, form in enumerate(forms) if isinstance(form, str)}
        coded = {index: form for index, form in enumerate(forms) if isinstance(form, tuple)}
        program, outputs = self._program.extract(self._outputs, fixed) if fixed else (self._program, self._outputs)
        return _Schedule(Lowering(program, outputs, coded))


class _Schedule:
    """Calls read and write registers. A register is used again as soon as its value is dead."""

    def __init__(self, lowered: Lowering) -> None:
        self._blank: list[Any] = [*lowered.constants.values(), *[None] * len(lowered.reads)]
        register = {name: place for place, name in enumerate([*lowered.constants, *lowered.reads])}
        self._reads = [(register[name], index) for name, index in lowered.reads.items()]
        self._scratch: dict[str, list[int]] = {"float": [], "bool": [], "int8": [], "routine": []}
        self._steps: list[tuple[Any, ...]] = []
        last_use = {source: call for call in lowered.calls for source in call.sources}
        free: dict[str, list[int]] = {kind: [] for kind in self._scratch}
        owned: dict[Name, str] = {}

        def release(names: Sequence[Name]) -> None:
            for name in names:
                free[owned.pop(name)].append(register[name])

        for call in lowered.calls:
            function, sources, kind, out = call
            dead = [source for source in {*sources} if last_use[source] is call and source in owned]
            if isinstance(function, np.ufunc):  # only these may write over an operand
                release(dead)
                dead = []
            if kind != "output":
                if not free[kind]:
                    free[kind].append(len(self._blank))
                    self._scratch[kind].append(len(self._blank))
                    self._blank.append(None)
                owned[out] = kind
                register[call.target] = out = free[kind].pop()
            release(dead)
            places = [register[source] for source in sources]
            form = kind if kind in ("routine", "output") else "binary" if len(places) == 2 else "any"
            self._steps.append((form, function, places[0], places[-1], places, out))
        width = len(self._scratch["float"]) + len(self._scratch["routine"]) + len(self._scratch["bool"]) // 8
        self._chunk = max(64, min(_CHUNK, _BUFFER_CELLS // (width + 1)))

    def run(self, inputs: Sequence[Any], results: Sequence[NDArray[Any]], rows: int) -> None:
        chunk = min(rows, self._chunk)
        # The 64 keeps the buffers off the same cache sets.
        buffers = {kind: np.empty((len(self._scratch[kind]), chunk + 64), kind) for kind in ("float", "bool", "int8")}
        r = self._blank.copy()
        with np.errstate(all="ignore"):
            for start in range(0, rows, chunk or 1):
                span = slice(start, min(rows, start + chunk))
                if start == 0 or span.stop - start < chunk:
                    for kind, block in buffers.items():
                        for register, buffer in zip(self._scratch[kind], block[:, : span.stop - start], strict=True):
                            r[register] = buffer
                for register, index in self._reads:
                    r[register] = inputs[index][span]
                for form, function, first, last, sources, out in self._steps:
                    if form == "binary":
                        function(r[first], r[last], out=r[out])
                    elif form == "any":
                        function(*[r[source] for source in sources], out=r[out])
                    elif form == "output":
                        results[out][span] = r[first]
                    else:
                        value = function(*[r[source] for source in sources])
                        r[out] = value.copy() if value is r[first] else value  # its operand's buffer will be reused
