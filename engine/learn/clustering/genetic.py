"""GA clustering: a chromosome is a set of real-coded centres, and the fitter one has less within-cluster error."""

import numpy as np

from ..features import Floats
from .population import Found, Sample, aligned, patience, settle, stalled

_STEPS = 3
_NUDGE = 0.1


def _crossed(mothers: Floats, fathers: Floats, rate: float, rng: np.random.Generator) -> Floats:
    """Each centre of a crossed child comes from one parent or the other."""
    swapped = (rng.random(mothers.shape[:2]) < 0.5) & (rng.random((len(mothers), 1)) < rate)
    return np.where(swapped[..., None], aligned(fathers, mothers), mothers)


def _mutated(children: Floats, sample: Sample, rate: float) -> Floats:
    """A mutant has every gene nudged and one centre moved far."""
    rng = sample.rng
    mutants = np.flatnonzero(rng.random(len(children)) < rate)
    if len(mutants):
        nudges = rng.normal(0, _NUDGE * sample.points.std(0), children[mutants].shape)
        children[mutants] = sample.relocated(children[mutants] + nudges)
    return children


def evolve(
    points: Floats,
    clusters: int,
    rng: np.random.Generator,
    size: int,
    generations: int,
    crossover: float,
    mutation: float,
) -> Found:
    """Each member mates with a tournament's winner, and gives way to the child if the child is fitter.

    A child competes only with its own mother, so the population keeps several different solutions alive.
    """
    sample = Sample(points, clusters, rng)
    population, errors = sample.refine(sample.first_population(size), _STEPS)
    history, rounds = [errors.min()], patience(errors)
    for _ in range(generations):
        one, other = rng.integers(size, size=(2, size))
        fathers = population[np.where(errors[one] <= errors[other], one, other)]
        children = _mutated(_crossed(population, fathers, crossover, rng), sample, mutation)
        children, child_errors = sample.refine(children, _STEPS)
        fitter = child_errors < errors
        population[fitter], errors[fitter] = children[fitter], child_errors[fitter]
        history.append(errors.min())
        if stalled(history, rounds):
            break
    return settle(points, sample, population, errors, history)
