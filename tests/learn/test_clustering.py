import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

import hedgerow
from hedgerow import InputError
from hedgerow.learn import GAClustering, PSOKMeans
from hedgerow.learn.clustering import (
    CMeansClustering,
    KMeansClustering,
    Outcome,
    Region,
    Wording,
    compare,
    export_clusters,
)

SEARCHES = [GAClustering, PSOKMeans]
ALL = [*SEARCHES, KMeansClustering, CMeansClustering]


@pytest.fixture
def bodies(people):
    return people[["age", "weight", "height"]]


@pytest.mark.parametrize("estimator", [GAClustering(population=4, generations=2), PSOKMeans(particles=4, iterations=2)])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("k", [3, 8])
def test_the_error_rivals_restarted_k_means(bodies, method, k):
    points, fitted = scale(bodies), method(k, random_state=1).fit(bodies)
    error = sum(points[fitted.labels_ == label].var(0).sum() * (fitted.labels_ == label).sum() for label in range(k))
    assert fitted.inertia_ == pytest.approx(error, rel=1e-4)
    assert error <= 1.005 * KMeans(k, n_init=10, random_state=1).fit(points).inertia_
    assert error < np.mean([KMeans(k, init="random", n_init=1, random_state=s).fit(points).inertia_ for s in range(20)])


@pytest.mark.parametrize("method", SEARCHES)
def test_the_search_itself_lowers_the_error(bodies, method):
    history = method(20, random_state=0).fit(bodies).history_
    assert (np.diff(history) <= 0).all()
    assert history[-1] < 0.99 * history[0]


@pytest.mark.parametrize("method", SEARCHES)
def test_a_large_table_keeps_its_small_distant_group(method):
    points, truth = make_blobs([15_000, 15_000, 6], centers=[(0, 0), (12, 0), (300, 300)], random_state=0)
    fitted = method(3, form="crisp", random_state=0).fit(points)
    assert compare(fitted.labels_, truth).same_group == 1
    assert (fitted.predict(points) == fitted.labels_).all()


@pytest.mark.parametrize("method", ALL)
def test_predict_runs_the_rules_and_repeats_the_labels(bodies, method):
    state = np.random.get_state()[1].copy()
    fitted = pickle.loads(pickle.dumps(method(4, random_state=0).fit(bodies)))
    assert (np.random.get_state()[1] == state).all()
    assert list(hedgerow.loads(fitted.rules_).run_table(bodies).cluster) == [f"cluster{n + 1}" for n in fitted.labels_]
    assert method(4, random_state=0).fit(pl.from_pandas(bodies)).rules_ == fitted.rules_
    fitted.rules_ = fitted.rules_.replace("is cluster1", "is cluster2")
    assert set(fitted.predict(bodies)) == {1, 2, 3}


def test_units_make_no_difference_unless_asked(bodies):
    tables = bodies, bodies.assign(height=bodies.height * 1000)
    same, also = (GAClustering(random_state=0).fit_predict(table) for table in tables)
    raw, other = (GAClustering(standardize=False, random_state=0).fit_predict(table) for table in tables)
    assert (same == also).all()
    assert compare(raw, other).adjusted_rand < 0.6


def test_rows_with_a_missing_value_are_counted_and_left_out(bodies):
    bodies = bodies.assign(weight=bodies.weight.mask(bodies.index < 7))
    with pytest.warns(UserWarning, match="7 of 507 rows"):
        fitted = PSOKMeans(random_state=0).fit(bodies)
    assert list(np.flatnonzero(fitted.labels_ < 0)) == list(range(fitted.n_missing_))
    assert (fitted.predict(bodies) == fitted.labels_).all()


@pytest.mark.parametrize("method", ALL)
def test_more_clusters_than_distinct_rows_is_refused(method):
    rows = [[1, 2]] * 60 + [[3, 4], [5, 5]]
    assert len(set(method(3, random_state=0).fit_predict(rows))) == 3
    with pytest.raises(InputError, match=r"4 clusters.*only 3 distinct rows"):
        method(4).fit(rows)


@pytest.mark.parametrize("wrong", [{"n_clusters": 0}, {"mutation": 2}, {"population": 2.5}, {"form": "soft"}])
def test_a_bad_parameter_is_named(bodies, wrong):
    with pytest.raises(InputError, match=f"not '?{next(iter(wrong.values()))}"):
        GAClustering(**wrong).fit(bodies)


@settings(max_examples=30)
@given(
    seed=st.integers(0, 99),
    size=st.sampled_from([1e-7, 1, 1e12]),
    offset=st.sampled_from([0, -3, 1e5]),
    columns=st.integers(1, 3),
    form=st.sampled_from(["crisp", "fuzzy", "centres"]),
    standardize=st.booleans(),
)
def test_rules_find_separate_groups_at_any_scale(seed, size, offset, columns, form, standardize):
    rng = np.random.default_rng(seed)
    points = (np.repeat([0, 10, 20], 20)[:, None] + rng.random((60, columns)) + offset) * size
    fitted = KMeansClustering(3, restarts=2, form=form, standardize=standardize, random_state=seed).fit(points)
    assert (fitted.predict(points) == np.repeat([0, 1, 2], 20)).all()


@pytest.mark.parametrize("form", ["crisp", "fuzzy"])
def test_thresholds_give_every_case_a_cluster(bodies, form):
    fitted = GAClustering(5, form=form, random_state=0).fit(bodies)
    cases = bodies.sample(3000, replace=True, random_state=0) * np.random.default_rng(0).uniform(0, 2, (3000, 3))
    assert (fitted.predict(cases.round(1)) >= 0).all()
    assert (fitted.predict(bodies) == fitted.labels_).mean() > 0.85


def test_the_comparison_with_a_reference():
    found = compare(np.array([1, 1, 0, 0, 0, 0, -1]), np.array([0, 0, 0, 1, 1, 1, 1]))
    assert (found.rows, found.rand, found.same_group) == pytest.approx((6, 10 / 15, 5 / 6))
    assert found.adjusted_rand == pytest.approx((4 - 2.8) / (6.5 - 2.8))
    assert [(m.cluster, m.accuracy_rate) for m in found.matches] == [(1, pytest.approx(2 / 3)), (0, 0.75)]


def test_given_thresholds_can_be_softened():
    regions = [Region("young", "a", {"age": (-np.inf, 30)}), Region("old", "b", {"age": (30, np.inf)})]
    outcome = Outcome("knee", ["fine", "sore"], {"a": [3, 1], "b": [0, 5]})
    book = hedgerow.loads(export_clusters({"age": Wording()}, ["a", "b"], regions, [outcome], softness={"age": 5}))
    assert book.run({"age": 20}).certainty("knee is sore") == 0.25
    assert book.run({"age": 40}).certainty("knee is sore") == 1
    assert book.run({"age": 32}).ranked("cluster") == [("b", pytest.approx(0.7)), ("a", pytest.approx(0.3))]
    with pytest.raises(InputError, match="a count of 0 or more for each"):
        Outcome("knee", ["fine", "sore"], {"a": [3]})


def test_text_is_read_as_the_engine_reads_it(bodies):
    typed = bodies.assign(weight=bodies.weight.astype(str) + " kg")
    labels = KMeansClustering(random_state=0).fit_predict(bodies)
    for table in (typed, typed.to_dict("list"), pl.from_pandas(typed), typed.to_numpy()):
        assert (KMeansClustering(random_state=0).fit(table).predict(table) == labels).all()
    with pytest.raises(InputError, match='"150 cm" is not a number in kg'):
        KMeansClustering(random_state=0).fit(typed).predict(typed.assign(weight="150 cm"))


def test_a_masked_cell_is_missing(bodies):
    with pytest.warns(UserWarning, match="missing value"):
        labels = KMeansClustering().fit_predict(np.ma.masked_greater(bodies.to_numpy(), 100))
    assert ((labels < 0) == (bodies.weight > 100)).all()


def test_an_identifier_is_refused(bodies):
    with pytest.raises(InputError, match="`mrn` looks like an identifier"):
        KMeansClustering().fit(bodies.assign(mrn=bodies.index))
    kept = KMeansClustering(keep=["mrn"]).fit(bodies.assign(mrn=bodies.index, contact=bodies.index % 30))
    assert "input mrn" in kept.rules_
