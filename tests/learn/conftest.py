import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import hedgerow


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parents[2] / "examples" / "data"


@pytest.fixture(scope="session")
def table(data):
    """A shipped table, as its columns and its labels."""

    def read(name):
        frame = pd.read_csv(data / f"{name}.csv", na_values="?")
        return frame.iloc[:, :-1], frame.iloc[:, -1]

    return read


@pytest.fixture(params=["votes", "list"])
def form(request):
    return request.param


@pytest.fixture
def learn(cli, tmp_path):
    """Learn `state` from some columns. The call gains the file's `text`, its `book`, and `evaluate`'s `figures`."""

    def call(columns, *words, learner="evoc"):
        table, out = tmp_path / "cases.csv", tmp_path / "learned.rules"
        pd.DataFrame(columns).to_csv(table, index=False)
        learned = cli("learn", learner, table, "--target", "state", "--out", out, *words)
        if learned.status:
            return SimpleNamespace(status=learned.status, err=learned.err)
        figures = json.loads(cli("evaluate", out, table, "--json").out)
        assert f"right on {figures['accuracy']:.1%} of the {figures['rows']} training rows" in learned.err
        text = out.read_text("utf-8")
        assert cli("fmt", "--check", out).status == 0
        assert "\ntest" not in text or cli("test", out).status == 0
        return SimpleNamespace(status=0, err=learned.err, text=text, book=hedgerow.loads(text), figures=figures)

    return call


@pytest.fixture(scope="session")
def example(data):
    """The names that an example script defines."""
    return lambda name: runpy.run_path(str(data.parent / f"{name}.py"))


@pytest.fixture
def people(data):
    return pd.read_csv(data / "bdims.csv")


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
