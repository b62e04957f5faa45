"""Estimating Shapley values, where there are too many sets of answers to try them all.

A player's value is its mean gain over sets that hold each other player with a chance q, with q uniform from 0 to 1
(Owen, 1972). Each set that is drawn serves every player, since only the slots that depend on a player are worked out
again with that player switched. Players are sampled until their errors are small, so most need only the first round.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...calculus.program.instructions import INPUTS, ONE, Program, Slot, operands
from ...calculus.program.primitives import Routine
from ...calculus.program.vector import VectorProgram, column_function

_STANDARD_ERROR = 0.004
"""A fifth of the error that is promised."""
_FIRST_ROUND, _LARGEST_ROUND = 768, 8192
_MOST_CELLS = 400_000
_ASSOCIATIVE = ("add", "mul", "min", "max", "probsum", "least", "greatest", "fmin", "fmax")
_DIRECT = {"min": np.minimum, "max": np.maximum, "least": np.minimum, "greatest": np.maximum}


def _balanced(program: Program, output: Slot) -> tuple[Program, Slot]:
    """The same program with each long chain, such as a + b + c + d, as a tree. Then few slots depend on each input."""
    order, tree = program.needed([output]), Program()
    uses = Counter(operand for slot in order for operand in operands(program.instructions[slot]))
    chains: dict[Slot, tuple[str, list[Slot]]] = {}

    def finished(slot: Slot) -> Slot:
        operation, parts = chains[slot]
        while len(parts) > 1:
            pairs = [tree.emit(operation, *parts[place : place + 2]) for place in range(0, len(parts) - 1, 2)]
            parts = pairs + parts[2 * len(pairs) :]
        chains[slot] = "", parts
        return parts[0]

    def links(slot: Slot, operation: str) -> list[Slot]:
        return chains[slot][1] if chains[slot][0] == operation and uses[slot] == 1 else [finished(slot)]

    for slot in order:
        operation, *rest = program.instructions[slot]
        if slot in program.constants:
            chains[slot] = "", [tree.constant(program.constants[slot])]
        elif operation in INPUTS:
            chains[slot] = "", [tree.leaf(operation, rest[0])]
        elif operation == "doubt":  # a product of what each strength leaves in doubt
            chains[slot] = "mul", [*links(rest[0], "mul"), tree.emit("doubt", ONE, finished(rest[1]))]
        elif operation in _ASSOCIATIVE:
            chains[slot] = operation, links(rest[0], operation) + links(rest[1], operation)
        else:
            chains[slot] = "", [tree.emit(operation, *map(finished, rest))]
    return tree, finished(output)


class Sampler:
    def __init__(self, program: Program, output: Slot, players: Sequence[int]) -> None:
        self._players, self._places = players, {player: place for place, player in enumerate(players)}
        has_loops = any(isinstance(program.instructions[slot][0], Routine) for slot in program.needed([output]))
        self._whole = VectorProgram(program, [output]) if has_loops else None
        self._program, self._output = (program, output) if has_loops else _balanced(program, output)
        self._order = self._program.needed([self._output])
        self._last_uses = {x: slot for slot in self._order for x in operands(self._program.instructions[slot])}
        self._random = np.random.default_rng(0)
        self._counts, self._sums, self._squares = np.zeros((3, len(players)))
        self.total = 0.0
        """The worth of all the players less that of none, once there has been a `survey`."""

    def _worths(self, known: Any, switched: Sequence[int]) -> Any:
        """The worth of each set, and under that a row for each of some players, with that player switched."""
        if self._whole is not None:
            return self._worths_in_full(self._whole, known, switched)
        program, is_switched = self._program, set(switched)
        # For each slot, the row of its value that each switched player has. Row 0 has none switched.
        rows: dict[Slot, dict[int, int]] = {}
        values: dict[Slot, Any] = {}

        def spread(slot: Slot, places: Sequence[int]) -> Any:
            own = rows[slot]
            if len(own) in (0, len(places)):
                return values[slot]
            return values[slot].take([0, *(own.get(place, 0) for place in places)], axis=0)

        for slot in self._order:
            operation, *rest = program.instructions[slot]
            if slot in program.constants:
                rows[slot], values[slot] = {}, np.float64(program.constants[slot])
            elif operation in INPUTS and (place := self._places[rest[0]]) in is_switched:
                rows[slot], values[slot] = {place: 1}, np.array([known[place], ~known[place]])
            elif operation in INPUTS:
                rows[slot], values[slot] = {}, known[place : place + 1]
            else:
                places = sorted({place for operand in rest for place in rows[operand]})
                function = _DIRECT.get(operation) or column_function(operation)
                values[slot] = function(*[spread(operand, places) for operand in rest])
                rows[slot] = {place: row for row, place in enumerate(places, 1)}
                for operand in rest:
                    if self._last_uses[operand] == slot:
                        values[operand] = None
        return np.broadcast_to(spread(self._output, switched), (len(switched) + 1, known.shape[1]))

    def _worths_in_full(self, program: VectorProgram, known: Any, switched: Sequence[int]) -> Any:
        """A cycle or a centroid is one instruction, so nothing is saved by parts, and machine code is the faster."""
        inputs: list[Any] = [0.0] * (max(self._players) + 1)
        for player, column in zip(self._players, known.astype(float), strict=True):
            inputs[player] = column
        worths = program.run(inputs, known.shape[1])
        for player in (self._players[place] for place in switched):
            worths += program.run([*inputs[:player], 1 - inputs[player], *inputs[player + 1 :]], known.shape[1])
        return np.array(worths)

    def _draw(self, places: list[int], count: int) -> None:
        """The chances are spread evenly, but for more near 0 and 1, where one of many causes or conditions tells."""
        angles = (np.arange(count) + self._random.random(count)) * np.pi / count
        chances = [0.0, 1.0, *(1 - np.cos(angles)) / 2]
        known = self._random.random((len(self._players), count + 2)) < np.array(chances)
        with np.errstate(all="ignore"):
            worths = self._worths(known, places)
        self.total = float(worths[0, 1] - worths[0, 0])
        gains = ((worths[0] - worths[1:]) * (2.0 * known[places] - 1))[:, 2:] * (np.sin(angles) / np.sin(angles).mean())
        self._counts[places] += count
        self._sums[places] += gains.sum(axis=1)
        # Neighbours have nearly the same chance, so their differences leave out what the even spread has removed.
        self._squares[places] += (np.diff(gains, prepend=0.0) ** 2).sum(axis=1) / 2

    def survey(self) -> list[int]:
        """A first round for all. It gives the players that were seen to matter."""
        self._draw(list(range(len(self._players))), _FIRST_ROUND)
        return [player for player, square in zip(self._players, self._squares, strict=True) if square > 1e-28]

    def estimates(self) -> dict[int, float]:
        """What the estimates lack of the total is shared out by their variances, so that they add up to it."""
        while (lacking := self._squares / self._counts / _STANDARD_ERROR**2 - self._counts).max() > 0:
            places = np.flatnonzero(lacking > 0).tolist()
            wanted = min(int(1.2 * lacking.max()), _LARGEST_ROUND, _MOST_CELLS // len(places))
            self._draw(places, max(_FIRST_ROUND, wanted))
        effects, variances = self._sums / self._counts, self._squares / self._counts**2
        if variances.any():
            effects += (self.total - effects.sum()) * variances / variances.sum()
        pairs = zip(self._players, effects.tolist(), strict=True)
        return {player: effect for player, effect in pairs if abs(effect) > 1e-14}
