"""From the weights of a set of votes to the certainty factors of a rule file."""

from collections.abc import Sequence

import numpy as np

from ..calibration import evidence_weights
from ..features import Floats
from ..rounding import certainty_factor
from .voting import Electorate, Vote

SCALE = 2.0
"""Log-odds to a unit of the engine's weight, at least."""
_TRIALS = 4000


def certainty_factors(
    electorate: Electorate, members: Sequence[Vote], weights: Floats, generator: np.random.Generator
) -> dict[Vote, float]:
    """Signed, to two places. The starting scores are set so that some class ends above 0, and the goal has a value."""
    tally, fixed, votes = electorate.tally, len(electorate.labels), electorate.votes(members)
    scale = max(SCALE, float(np.abs(weights).max()) / 1.5)
    factors = tally.certainty_factors(votes, weights, scale)
    starts = tally.base[:, 0] / scale
    starts[electorate.labels] += evidence_weights(factors[:fixed])
    factors = factors.round(2)
    rules = {vote: float(cf) for vote, cf in zip(members[fixed:], factors[fixed:], strict=True) if cf}
    if fixed == 1:
        # The two classes' weights then sum to that of the one starting score. Each takes half of every vote.
        against = {Vote(premise, 0): -cf for (premise, _), cf in rules.items()}
        lead = int(starts.argmax())
        return {Vote((), lead): max(0.01, certainty_factor(2 * float(np.ptp(starts)))), **rules, **against}
    rows = generator.integers(len(tally.weights), size=_TRIALS)
    scores = np.zeros((tally.classes, _TRIALS))
    for (_, label), cf, degrees in zip(members[fixed:], factors[fixed:], votes.degrees[fixed:], strict=True):
        scores[label] += evidence_weights(cf * degrees[rows])
    starts += 0.1 - (scores + starts[:, None]).max(axis=0).min()
    return {Vote((), label): cf for label, start in enumerate(starts) if (cf := certainty_factor(start))} | rules
