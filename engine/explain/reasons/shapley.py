"""Shapley values: what each answer adds to a figure, on average over every order in which the answers could come.

A game is a program with an input for each player, which is 1 where that answer is known and 0 where it is not.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from ...calculus.program.instructions import INPUTS, Program, Slot
from ...calculus.program.primitives import TOLERANCE, scalar_function
from .columns import run_columns

MOST_EXACT = 12


class Game(NamedTuple):
    program: Program
    output: Slot

    @property
    def players(self) -> list[int]:
        """Those that the output depends on."""
        instructions = (self.program.instructions[slot] for slot in self.program.needed([self.output]))
        return sorted(instruction[1] for instruction in instructions if instruction[0] in INPUTS)

    def with_known(self, players: Sequence[int]) -> "Game":
        program, (output,) = self.program.extract([self.output], dict.fromkeys(players, 1.0))
        return Game(program, output)


class _Switch(NamedTuple):
    """A slot that depends on one player alone."""

    player: int
    unknown: float
    known: float


def game_of(
    program: Program, inputs: Sequence[float], players: Mapping[int, int], figure: Slot, less: Slot | None = None
) -> Game:
    """The game for one slot of a case's program, or for its lead over another.

    `players` says whose each of the `inputs` is. Whatever is the same with and without an answer becomes a constant,
    so that an answer which fires no rule drops out.
    """
    game, moved, switches = Program(), dict[Slot, Slot](), dict[Slot, _Switch]()
    constants = game.constants

    def switch(player: int, unknown: float, known: float) -> Slot:
        off, on = game.constant(unknown), game.constant(known)
        if off == on:
            return on
        slot = game.emit("select", game.leaf("input", player), on, off)
        switches[slot] = _Switch(player, unknown, known)
        return slot

    def apply(primitive: str, operands: Sequence[Slot]) -> Slot:
        varying = [switches.get(operand) for operand in operands if operand not in constants]
        first = varying[0] if varying else None
        if first is None or any(other is None or other.player != first.player for other in varying):
            return game.emit(primitive, *operands)
        ways = [(constants[x], constants[x]) if x in constants else switches[x][1:] for x in operands]
        return switch(first.player, *map(scalar_function(primitive), *ways))

    for slot in program.needed([figure] if less is None else [figure, less]):
        operation, *rest = program.instructions[slot]
        if operation == "constant":
            moved[slot] = game.leaf(operation, rest[0])
            constants[moved[slot]] = program.constants[slot]
        elif operation in INPUTS:
            answer = float(inputs[rest[0]])
            moved[slot] = switch(players[rest[0]], math.nan, answer) if rest[0] in players else game.constant(answer)
        elif isinstance(operation, str):
            moved[slot] = apply(operation, [moved[operand] for operand in rest])
        else:
            moved[slot] = game.call(operation, *(moved[operand] for operand in rest))
    return Game(game, moved[figure] if less is None else apply("sub", [moved[figure], moved[less]]))


def _exact(game: Game, players: Sequence[int]) -> dict[int, float]:
    """From the worth of every set of players. In a set of s others, a player's gain weighs s! (n − s − 1)! / n!."""
    count, rows = len(players), 1 << len(players)
    # A set is a row, whose number has a bit for each player. So a player is absent and present in runs of 2^place rows.
    known = {}
    for place, player in enumerate(players):
        run = 2**place
        known[player] = ([0.0] * run + [1.0] * run) * (rows // (2 * run))
    (worths,) = run_columns(game.program, [game.output], known, rows)
    by_size = [1 / (count * math.comb(count - 1, size)) for size in range(count)]
    noise, effects = TOLERANCE * max(map(abs, worths)), {}
    for place, player in enumerate(players):
        bit = 1 << place
        with_it = compress(range(rows), known[player])
        effect = sum([(worths[row] - worths[row - bit]) * by_size[row.bit_count() - 1] for row in with_it])
        if abs(effect) > noise:
            effects[player] = effect
    return effects


def shapley_values(game: Game) -> dict[int, float]:
    """The effect of each player that has one. They add up to the worth of all the players less that of none."""
    players = game.players
    if len(players) <= MOST_EXACT:
        return _exact(game, players)
    from .sampling import Sampler

    sampler = Sampler(game.program, game.output, players)
    mattering = sampler.survey()
    if len(mattering) <= MOST_EXACT:
        effects = _exact(game.with_known(sorted({*players} - {*mattering})), mattering)
        if abs(sum(effects.values()) - sampler.total) <= 1e-9:  # else the survey has overlooked a player
            return effects
    return sampler.estimates()
