"""PSO-KM: a particle is a set of centres, moved by the swarm equations and then refined by k-means.

V ← w·V + c1·r1·(own best − X) + c2·r2·(swarm's best − X)
X ← X + V
"""

import numpy as np

from ..features import Floats
from .population import Found, Sample, aligned, patience, settle, stalled

_STEPS = 3
_TURBULENCE = 0.5


def fly(
    points: Floats,
    clusters: int,
    rng: np.random.Generator,
    size: int,
    iterations: int,
    inertia: float,
    cognitive: float,
    social: float,
) -> Found:
    sample = Sample(points, clusters, rng)
    # The swarm soon gathers round its best, so each start is first given time to show what it is worth.
    positions, errors = sample.refine(sample.first_population(size), 5 * _STEPS)
    own_best, velocities = positions.copy(), np.zeros_like(positions)
    history, rounds = [errors.min()], patience(errors)
    for _ in range(iterations):
        swarm_best = aligned(np.broadcast_to(own_best[errors.argmin()], positions.shape), positions)
        r1, r2 = rng.random((2, *positions.shape))
        velocities = inertia * velocities + cognitive * r1 * (own_best - positions)
        velocities += social * r2 * (swarm_best - positions)
        positions = positions + velocities
        # k-means pulls every particle back into the same hollow, so some are knocked out of it.
        if len(knocked := np.flatnonzero(rng.random(size) < _TURBULENCE)):
            positions[knocked], velocities[knocked] = sample.relocated(own_best[knocked]), 0.0
        positions, new_errors = sample.refine(positions, _STEPS)
        better = new_errors < errors
        own_best[better], errors[better] = positions[better], new_errors[better]
        history.append(errors.min())
        if stalled(history, rounds):
            break
    return settle(points, sample, own_best, errors, history)
