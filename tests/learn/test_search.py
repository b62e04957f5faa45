"""The search's shortcuts, each against the slow way."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.learn.evoc.covers import Covers, Scales, bits_of
from hedgerow.learn.evoc.drafts import list_draft
from hedgerow.learn.evoc.findings import Census
from hedgerow.learn.evoc.premises import Candidate
from hedgerow.learn.evoc.seeds import telling_conditions
from hedgerow.learn.evoc.selection import Costs, survivors
from hedgerow.learn.evoc.tally import Tally, Votes
from hedgerow.learn.evoc.variation import Breeder
from hedgerow.learn.export import Heading, export
from hedgerow.learn.intake import Dataset, read_examples
from hedgerow.learn.rounding import shortest_between
from hedgerow.learn.scores import class_certainties

SEEDS = st.integers(0, 2**32)


def examples_of(generator, classes=2, rows=60):
    def gappy(cells, blank):
        return np.where(generator.random(rows) < 0.2, blank, cells)

    columns = {
        "size": gappy(generator.normal(size=rows), np.nan),
        "count": gappy(generator.integers(5, size=rows), np.nan),
        "colour": gappy(generator.choice(list("abcdefg"), rows), None),
        "sign": gappy(generator.choice(["yes", "no"], rows), None),
    }
    return read_examples(Dataset(columns), np.arange(rows) % classes, "goal", {0: 2.0})


@given(SEEDS)
def test_a_bred_premise_covers_the_rows_that_the_engine_fires_it_on(seed):
    examples = examples_of(generator := np.random.default_rng(seed))
    scales = Scales(examples.features)
    breeder = Breeder(scales, telling_conditions(scales, examples), generator)
    premise = breeder.premise(1)
    for _ in range(6):
        premise = breeder.mutated(breeder.crossed(premise, breeder.premise(1)), 1)
    draft = list_draft([Candidate(premise, 1)], 0, scales, Census(examples, taught=False))
    book = hedgerow.loads(export(draft, examples, Heading(), 0))
    assert bits_of(class_certainties(book, examples.features, 60)[:, 1] > 0) == Covers(scales, examples)[premise]


@given(SEEDS, st.integers(2, 4))
def test_the_quadratic_model_has_the_losss_derivatives(seed, classes):
    generator = np.random.default_rng(seed)
    tally = Tally(examples_of(generator, classes), generator.random(60))
    labels = generator.integers(classes == 2, classes, 5)
    votes, weights = Votes(generator.random((5, 60)), labels, np.ones(5)), generator.normal(size=5)
    curvature, slope = tally.quadratic(votes, weights, tally.loss(votes, weights)[1])
    step = generator.normal(size=5) * 1e-3
    before, here, after = (tally.loss(votes, weights + sign * step)[0] for sign in (-1, 0, 1))
    assert (before - after) / 2 == pytest.approx(slope @ step, abs=1e-6)
    assert before - 2 * here + after == pytest.approx(step @ curvature @ step, rel=1e-3)


@given(SEEDS)
def test_no_single_move_betters_the_survivors(seed):
    generator = np.random.default_rng(seed)
    root, pull = generator.normal(size=(7, 12)), generator.normal(size=7) * 4
    curvature, sizes = root @ root.T, np.array([0, 1, 1, 2, 1, 2, 1])
    costs = Costs(np.arange(7), generator.random(7), sizes, 0.1, 4, np.zeros((7, 7), bool), np.zeros(7), 0.0)

    def loss(chosen):
        fitted = pull[chosen] @ np.linalg.solve(curvature[np.ix_(chosen, chosen)], pull[chosen]) / 2
        return (costs.tolls[chosen] + costs.each).sum() - fitted if sizes[chosen].sum() <= 4 else np.inf

    chosen = survivors(curvature, pull, 3, 1, costs, 50)
    assert chosen[0] and loss(chosen) < np.inf
    swaps = [pair for pair in combinations(range(1, 7), 2) if chosen[pair[0]] != chosen[pair[1]]]
    for move in [*range(1, 7), *swaps]:
        assert loss(chosen ^ np.isin(np.arange(7), move)) > loss(chosen) - 0.011


@given(st.floats(-1e9, 1e9), st.floats(1e-6, 1e6))
def test_a_rounded_threshold_stays_in_its_gap(low, gap):
    assert low <= shortest_between(low, low + gap) <= low + gap
