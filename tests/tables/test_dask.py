"""`run_table` on a real local cluster of two worker processes."""

import os

import numpy as np
import pandas as pd
import pytest

from hedgerow import InputError

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(processes=True, **options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def people():
    """Synthetic. Only the last partition has a bad row, and only the first has no ward at all."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"weight": random.uniform(40, 120, 4000), "breathing_rate": random.integers(10, 40, 4000)})
    frame["smoker"] = random.choice(["Y", "N", "?"], 4000)
    frame["ward"] = [None] * 500 + list(random.choice(["medical", "Süd"], 3500))
    frame.loc[3999, "weight"] = 900
    return frame


def test_two_workers_give_what_pandas_gives(client, book, people):
    scored = book.run_table(dd.from_pandas(people, npartitions=8), ranges=True)
    assert isinstance(scored, dd.DataFrame) and scored.npartitions == 8
    held = client.persist(scored)
    expected = book.run_table(people, ranges=True).astype({"team": "string[pyarrow]", "error": "string[pyarrow]"})
    pd.testing.assert_frame_equal(held.compute(), expected)
    assert scored["review"].sum().compute() == expected["review"].sum()
    assert held.compute().dtypes.equals(scored.dtypes)
    assert len({worker for workers in client.who_has(distributed.futures_of(held)).values() for worker in workers}) == 2
    assert len({*client.run(os.getpid).values()} - {os.getpid()}) == 2


def test_from_parquet_to_parquet_beside_the_own_columns(client, book, people, tmp_path):
    dd.from_pandas(people.assign(id="007"), npartitions=8).to_parquet(tmp_path / "in")
    table = dd.read_parquet(tmp_path / "in")
    dd.concat([table, book.run_table(table)], axis=1, ignore_unknown_divisions=True).to_parquet(tmp_path / "out")
    written = pd.read_parquet(tmp_path / "out")
    np.testing.assert_equal(written["total"].to_numpy(), book.run_table(people)["total"].to_numpy())
    assert set(written["id"]) == {"007"} and written["error"].count() == 1 and written["team"].count() == 3499


def test_a_missing_column_is_an_error_before_anything_runs(book, people):
    with pytest.raises(InputError, match="no column for the input `ward`"):
        book.run_table(dd.from_pandas(people.drop(columns="ward"), npartitions=2))
