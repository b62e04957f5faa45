"""Which votes survive a generation, judged on a quadratic model of the loss so that no row is read again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..features import Floats

MOST_VOTES = 700
"""The work of a move grows with the square of their number."""


class Costs(NamedTuple):
    """Of each vote. Votes that share a premise pay its toll, and use up its conditions, only once."""

    premises: NDArray[np.intp]
    tolls: Floats
    sizes: NDArray[np.intp]
    each: float
    """What a vote pays besides."""
    most: int
    """Conditions in all."""
    rivals: NDArray[np.bool_]
    """Votes × votes: those that say much the same, and so cannot both be in."""
    leanings: Floats
    """The sign that its weight would have with no other vote."""
    contrary: float
    """What a vote pays if its weight has the other sign."""


def survivors(curvature: Floats, pull: Floats, members: int, fixed: int, costs: Costs, moves: int) -> NDArray[np.bool_]:
    """Lower w'·curvature·w / 2 − pull·w plus the tolls, by the best addition, removal or swap each time.

    The first `members` votes are in to begin with, and the first `fixed` stay. Goodnight's (1979) sweep operator
    keeps a table from which the gain of every move can be read.
    """
    table = np.block([[curvature, pull[:, None]], [pull, 0.0]])
    inverse = np.linalg.inv(curvature[:members, :members])
    across = inverse @ table[:members, members:]
    table[members:, members:] -= table[members:, :members] @ across
    table[:members, :members], table[:members, members:], table[members:, :members] = -inverse, across, across.T
    chosen = np.arange(len(pull)) < members
    for _ in range(moves):
        if not (move := _best_move(table, chosen, fixed, costs)):
            break
        for vote in move:
            pivot, column = table[vote, vote], table[vote].copy()
            table -= np.outer(column, column / pivot)
            table[vote] = table[:, vote] = column / abs(pivot)
            table[vote, vote], chosen[vote] = -1 / pivot, not chosen[vote]
    return chosen


def _best_move(table: Floats, chosen: NDArray[np.bool_], fixed: int, costs: Costs) -> list[int]:
    inside, outside = np.flatnonzero(chosen)[fixed:], np.flatnonzero(~chosen)
    users = np.bincount(costs.premises[chosen], minlength=len(chosen))[costs.premises]
    alone = users == chosen  # its premise comes and goes with it
    tolls, sizes = costs.each + costs.tolls * alone, costs.sizes * alone
    room = costs.most - round(float((costs.sizes[chosen] / users[chosen]).sum()))
    pivots, pulls = table.diagonal()[:-1], table[-1, :-1]

    # Rows: the vote that leaves, after one row for none. Columns: the vote that enters, after one for none.
    gains = np.zeros((len(inside) + 1, len(outside) + 1))
    links = np.vstack([np.zeros(len(outside)), table[inside][:, outside]])
    slack = links / np.concatenate([[1.0], -pivots[inside]])[:, None]
    pull = pulls[outside] + slack * np.concatenate([[0.0], pulls[inside]])[:, None]
    gains[:, 1:] = pull**2 / (2 * (pivots[outside] + slack * links)) - tolls[outside]
    gains[:, 1:] -= costs.contrary * (pull * costs.leanings[outside] < 0)
    gains[1:] += costs.contrary * (pulls[inside] * costs.leanings[inside] < 0)[:, None]
    gains[1:] += (tolls[inside] + pulls[inside] ** 2 / (2 * pivots[inside]))[:, None]
    gains[:, 1:][sizes[outside] > room + np.concatenate([[0], sizes[inside]])[:, None]] = -np.inf
    gains[1:, 1:][(costs.premises[inside, None] == costs.premises[outside]) & alone[inside, None]] = -np.inf
    if len(inside) >= MOST_VOTES:
        gains[0, 1:] = -np.inf
    rivals = np.vstack([np.zeros(len(outside), bool), costs.rivals[inside][:, outside]])
    gains[:, 1:][rivals.sum(axis=0) > rivals] = -np.inf
    # Rounded, so that the first of equal moves wins whatever the arithmetic's last bits are.
    leaves, enters = divmod(int(gains.round(6).argmax()), len(outside) + 1)
    if gains[leaves, enters] < 0.01:
        return []
    return [int(side[index - 1]) for side, index in ((inside, leaves), (outside, enters)) if index]
