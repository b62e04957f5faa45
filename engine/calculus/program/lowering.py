"""From a program to numpy calls. A slot that can take only two values is held as one byte a row, not as a float.

Comparisons and plain yes/no or choice inputs have two values, and so has much of what follows from them: `not`, a cut
or a cf only changes which two values the byte stands for, and costs no call at all.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .instructions import LEAVES, Program, Slot
from .primitives import scalar_function
from .ufuncs import choose, column_function

Name: TypeAlias = int
"""Of a column or constant that calls pass to one another. Each is written once."""
Kind: TypeAlias = Literal["float", "bool", "int8", "routine", "output"]

TWO_VALUES, THREE_VALUES = (0.0, 1.0), (0.0, 1.0, math.nan)
_MOST_VALUES = 127
_TESTS = ("lt", "le", "missing")
# By where the result differs from that for (false, false): at (false, true), (true, false) and (true, true).
_GATES = {
    (False, False, True): np.logical_and,
    (False, True, False): np.greater,
    (True, False, False): np.less,
    (True, True, False): np.not_equal,
    (True, True, True): np.logical_or,
}


class NumpyCall(NamedTuple):
    function: Callable[..., Any]
    sources: tuple[Name, ...]
    kind: Kind
    """A routine returns its result. An output's function is not called: its source is copied out."""
    target: Name


class Few(NamedTuple):
    """A column of bytes, each an index into `values`. With two values, it is boolean."""

    name: Name
    values: tuple[float, ...]


@lru_cache(4096)
def _tabulate(primitive: str, columns: tuple[tuple[float, ...], ...]) -> tuple[float, ...]:
    """Every NaN is the same object, so that sets and tuples take it for one value."""
    results = map(scalar_function(primitive), *columns)
    return tuple(result if result == result else math.nan for result in results)


class Lowering:
    """`coded` gives the values of the inputs that come as bytes."""

    def __init__(self, program: Program, outputs: Sequence[Slot], coded: Mapping[int, tuple[float, ...]]) -> None:
        self.calls: list[NumpyCall] = []
        self.constants: dict[Name, Any] = {}
        self.reads: dict[Name, int] = {}
        self._last = len(program.instructions)  # a slot that is computed as it stands keeps its number as its name
        self._made: dict[tuple[Any, ...], Name] = {}
        self._few: dict[Slot, Few] = {}
        positions: dict[Slot, list[int]] = {}
        for position, slot in enumerate(outputs):
            positions.setdefault(slot, []).append(position)
        for slot in program.needed(outputs):
            op, *rest = program.instructions[slot]
            if op == "constant":
                self.constants[slot] = program.constants[slot]
            elif op in LEAVES:
                self.reads[slot] = rest[0]
                if rest[0] in coded:
                    self._hold(slot, Few(slot, coded[rest[0]]))
            else:
                self._lower(slot, op, rest)
            for position in positions.get(slot, ()):
                self.calls.append(NumpyCall(np.copyto, (self._plain(slot),), "output", position))

    def _lower(self, slot: Slot, op: Any, operands: list[Slot]) -> None:
        if not self._few.keys().isdisjoint(operands):
            if isinstance(op, str) and (few := self._combined(op, operands)):
                self._hold(slot, few)
                return
            condition = self._few.get(operands[0])
            if op == "select" and condition and len(condition.values) == 2 and condition.values.count(0.0) == 1:
                self._select(slot, condition.name, *(operands[:0:-1] if condition.values[1] == 0.0 else operands[1:]))
                return
            operands = [self._floats(operand) for operand in operands]
        if not isinstance(op, str):
            self.calls.append(NumpyCall(op.column, tuple(operands), "routine", slot))
            return
        self.calls.append(NumpyCall(column_function(op), tuple(operands), "bool" if op in _TESTS else "float", slot))
        if op in _TESTS:
            self._few[slot] = Few(slot, TWO_VALUES)

    def _select(self, slot: Slot, truths: Name, chosen: Slot, other: Slot) -> None:
        """A constant laid over bytes is one more value for them. That is how a choice's leader is found."""
        if other in self.constants and chosen in self._few:
            truths, chosen, other = self._call("bool", np.logical_not, truths), other, chosen
        if chosen in self.constants and (few := self._few.get(other)) and len(few.values) < _MOST_VALUES:
            name = self._call("int8", _overlay, truths, self._constant(np.int8(len(few.values))), few.name)
            self._hold(slot, Few(name, (*few.values, self.constants[chosen])))
        else:
            self.calls.append(NumpyCall(choose, (truths, self._floats(chosen), self._floats(other)), "float", slot))

    def _combined(self, primitive: str, operands: Sequence[Slot]) -> Few | None:
        """The result as bytes, if it follows from one such column, or by one gate from two."""
        if not all(operand in self._few or operand in self.constants for operand in operands):
            return None
        sizes = {few.name: len(few.values) for operand in operands if (few := self._few.get(operand))}
        if len(sizes) > 1 and list(sizes.values()) != [2, 2]:
            return None
        first, last = min(sizes), max(sizes)
        indexes = {first: tuple(range(sizes[first]))} if first == last else {first: (0, 0, 1, 1), last: (0, 1, 0, 1)}
        columns = tuple(
            tuple(few.values[index] for index in indexes[few.name])
            if (few := self._few.get(operand))
            else (self.constants[operand],) * len(indexes[first])
            for operand in operands
        )
        table = _tabulate(primitive, columns)
        if first == last:
            return Few(first, table)
        if table[:2] == table[2:]:
            return Few(last, table[:2])
        if table[::2] == table[1::2]:
            return Few(first, table[::2])
        if len(set(table)) > 2:
            return None
        differs: Any = tuple(value not in table[:1] for value in table[1:])
        return Few(self._call("bool", _GATES[differs], first, last), (table[0], table[differs.index(True) + 1]))

    def _hold(self, slot: Slot, few: Few) -> None:
        """Three values of which two are the same become two."""
        if len(few.values) == 3 and len(set(few.values)) == 2:
            odd = min(range(3), key=lambda index: few.values.count(few.values[index]))
            name = self._call("bool", np.equal, few.name, self._constant(np.int8(odd)))
            few = Few(name, (few.values[odd - 1], few.values[odd]))
        self._few[slot] = few

    def _plain(self, slot: Slot) -> Name:
        """The slot's own numbers: as booleans if they are 0 and 1, else as floats."""
        match self._few.get(slot):
            case Few(name, (0.0, 1.0)):
                return name
            case Few(name, (1.0, 0.0)):
                return self._call("bool", np.logical_not, name)
        return self._floats(slot)

    def _floats(self, slot: Slot) -> Name:
        if (few := self._few.get(slot)) is None:
            return slot
        if few.values in (TWO_VALUES, TWO_VALUES[::-1]):
            return self._call("float", _widen, self._plain(slot))
        if len(few.values) == 2:
            return self._call("float", choose, few.name, *map(self._constant, few.values[::-1]))
        return self._call("float", _look_up, few.name, self._constant(few.values))

    def _constant(self, value: Any) -> Name:
        if (key := (type(value), value)) not in self._made:
            self._made[key] = self._last = self._last + 1
            self.constants[self._last] = value
        return self._made[key]

    def _call(self, kind: Kind, function: Callable[..., Any], *sources: Name) -> Name:
        if (key := (function, sources)) not in self._made:
            self._made[key] = self._last = self._last + 1
            self.calls.append(NumpyCall(function, sources, kind, self._last))
        return self._made[key]


def _widen(truths: Any, out: Any) -> None:
    out[:] = truths


def _overlay(truths: Any, index: Any, indexes: Any, out: Any) -> None:
    np.multiply(truths.view(np.int8), index, out=out)
    np.maximum(out, indexes.view(np.int8), out=out)


def _look_up(indexes: Any, values: Sequence[float], out: Any) -> None:
    np.take(values, indexes, out=out, mode="clip")
