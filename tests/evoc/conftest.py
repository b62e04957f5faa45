from pathlib import Path

import pandas as pd
import pytest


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
