"""From the weights of a set of votes to the certainty factors of a rule file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..calibration import evidence_weights
from ..features import Floats
from ..intake import Examples
from ..rounding import certainty_factor
from .soft import Softener
from .voting import Electorate, Vote

SCALE = 2.0
"""Log-odds to one unit of the engine's weight. It is raised if need be, so that no cf comes near 1."""
_HEAVIEST, _HEAVIEST_START = 1.5, 3.0
_TRIALS = 3000
_MARGIN = 0.15


def certainty_factors(
    electorate: Electorate, members: Sequence[Vote], weights: Floats, generator: np.random.Generator
) -> dict[Vote, float]:
    """Signed, to two places. The starting scores are set so that some class ends above 0, and the goal has a value."""
    tally, fixed = electorate.tally, len(electorate.labels)
    starts = tally.base[:, 0].copy()
    starts[electorate.labels] += weights[:fixed]
    scale = max(SCALE, np.abs(weights).max() / _HEAVIEST, np.ptp(starts) / _HEAVIEST_START)
    factors = tally.certainty_factors(electorate.votes(members), weights, scale)
    starts = tally.base[:, 0] / scale
    starts[electorate.labels] += evidence_weights(factors[:fixed])
    rules = {vote: cf for vote, cf in zip(members[fixed:], factors[fixed:].round(2).tolist(), strict=True) if cf}
    if fixed == 1:
        # The goal is exclusive, so a vote against the second class is written as one for the first.
        sided = {Vote(premise, int(cf > 0)): abs(cf) for (premise, _), cf in rules.items()}
        # With a third place, the start cannot cancel a vote exactly, which would leave the goal with no value.
        start = round(certainty_factor(float(np.ptp(starts))) + 0.001, 3)
        return {Vote((), int(starts.argmax())): start, **sided}
    starts += _MARGIN - _lowest_lead(rules, starts, electorate.softener, electorate.examples, generator)
    return {
        Vote((), label): cf for label, start in enumerate(starts.tolist()) if (cf := certainty_factor(start))
    } | rules


def _lowest_lead(
    rules: Mapping[Vote, float], starts: Floats, softener: Softener, examples: Examples, generator: np.random.Generator
) -> float:
    """The lowest top score among the rows, and among made-up ones whose cells are shuffled or missing."""

    def widened(cells: Floats) -> Floats:
        drawn = generator.choice(cells, _TRIALS)
        return np.concatenate([cells, np.where(generator.random(_TRIALS) < np.linspace(-1, 1, _TRIALS), np.nan, drawn)])

    used = {part.feature for vote in rules for part in vote.premise}
    features = tuple(replace(f, cells=widened(f.cells)) if i in used else f for i, f in enumerate(examples.features))
    trials = replace(examples, features=features, labels=np.zeros(len(examples.labels) + _TRIALS, np.intp))
    degrees = {premise: softener.grade(premise, trials) for premise in {vote.premise for vote in rules}}
    scores = np.repeat(starts[:, None], len(trials.labels), axis=1)
    for (premise, label), cf in rules.items():
        scores[label] -= np.sign(cf) * np.log1p(-abs(cf) * degrees[premise])
    return float(scores.max(axis=0).min())
