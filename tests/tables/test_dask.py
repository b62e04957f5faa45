"""`run_table` on a real local cluster of two worker processes."""

import os

import numpy as np
import pandas as pd
import pytest

import hedgerow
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


def test_a_file_read_as_the_docs_advise_keeps_the_answer_none(client, tmp_path):
    book = hedgerow.loads(
        "input pain: one of none, mild, NA  goal calm  rule 1: if pain is none then calm"
        " rule 2: if pain is NA then calm cf 0.5"
    )
    (path := tmp_path / "in.csv").write_text("id,Pain\n007,None\n008,NA\n009,\n010,mild\n")
    scored = book.run_table(dd.read_csv(path, dtype=str, keep_default_na=False)).compute()
    assert list(scored["calm"]) == [1, 0.5, 0, 0] and list(scored["calm_settled"]) == [True, True, False, True]


def test_defaults_and_names_are_as_for_pandas(client):
    book = hedgerow.loads(
        "input heart_rate: number  input paced: yes/no default no  input takes(?drug): yes/no default no open"
        " goal alarm  rule 1: if heart_rate < 45 then alarm  rule 2: if paced or takes(atenolol) then never alarm"
    )
    frame = pd.DataFrame({"bed": [1, 2], "Heart Rate": [40, 80]})
    with pytest.raises(InputError, match=r"`paced`.*unread: `bed`"):
        book.run_table(dd.from_pandas(frame, npartitions=2))
    scored = book.run_table(dd.from_pandas(frame, npartitions=2), answers={"paced": "no", "takes": "no"})
    assert list(scored.compute()["alarm"]) == [1, 0]
    indexed = frame.drop(columns="bed").assign(paced=[1, 0]).set_index("paced")
    assert list(book.run_table(dd.from_pandas(indexed, npartitions=2)).compute()["alarm"]) == [0, 0]
