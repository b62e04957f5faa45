import math

import numpy as np
import pandas as pd
import pytest

import hedgerow
from hedgerow.learn.clustering import accuracy_rate


@pytest.fixture(scope="module")
def counts(data):
    return pd.read_csv(data / "tibial_counts.csv").melt(["rotation", "type"], var_name="cluster", value_name="real")


def test_the_shipped_rules_are_those_made_from_the_tables(example):
    assert example("tibial_from_tables")["tibial_rules"]() == hedgerow.load("tibial").text


def test_the_tables_agree_with_each_other(data, counts):
    sizes = pd.read_csv(data / "tibial_clusters.csv").set_index("cluster").subjects
    assert sizes.sum() == 484
    for _, rotation in counts.groupby("rotation"):
        assert rotation.groupby("cluster").real.sum().to_dict() == sizes.to_dict()


def test_every_certainty_is_a_share_of_table_3(counts):
    book = hedgerow.load("tibial")
    cases = {"cluster1": (45, 50), "cluster2": (24, 55), "cluster3": (24, 75)}
    for (rotation, cluster), rows in counts.groupby(["rotation", "cluster"]):
        result = book.run(dict(zip(("age", "weight"), cases[cluster], strict=True)))
        shares = dict(zip(rows.type, rows.real / rows.real.sum(), strict=True))
        assert {name: result.certainty(f"{rotation}_type is {name}") for name in shares} == pytest.approx(shares)
        assert result.certainty(f"{rotation}_pathological") == pytest.approx(1 - shares["type2"])


@pytest.mark.parametrize(
    ("paper", "share_of", "printed", "misprints"),
    [("ga", "type", 66, []), ("pso-km", "cluster", 68, [("pso-km", "rter", "type1", "cluster3", 93.3, 83.3)])],
)
def test_the_papers_accuracy_tables_follow_from_their_counts(data, counts, paper, share_of, printed, misprints):
    rows = pd.read_csv(data / "tibial_comparisons.csv").query("paper == @paper").merge(counts)
    totals = rows.groupby(["method", "rotation", share_of])[["count", "real"]].transform("sum")
    rows["rate"] = 100 * np.vectorize(accuracy_rate)(rows["count"], totals["count"], rows.real, totals.real)
    rows = rows.dropna(subset="printed_accuracy_rate")
    assert len(rows) == printed
    # The papers divide shares that they have already rounded, which moves a rate by up to half a point.
    off = rows[(rows.rate - rows.printed_accuracy_rate).abs() > 0.5].round(1)
    columns = ["method", "rotation", "type", "cluster", "printed_accuracy_rate", "rate"]
    assert list(off[columns].itertuples(index=False, name=None)) == misprints


def test_the_accuracy_rate_of_nobody_is_undefined():
    assert math.isnan(accuracy_rate(0, 39, 0, 39))
    assert accuracy_rate(1, 33, 0, 33) == 0


def test_the_synthetic_cohort_matches_table_3(example, counts):
    scored = hedgerow.load("tibial").run_table(example("compare_clusterings")["synthetic_cohort"]())
    assert not scored["outside_study_groups"].any()
    for row in counts.itertuples():
        assert ((scored["cluster"] == row.cluster) & (scored[f"{row.rotation}_type"] == row.type)).sum() == row.real
