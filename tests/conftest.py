import io
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from hedgerow.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Call(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, monkeypatch):
    """Call the command line in this process: `cli("run", "tibial", typed="24\\n")`."""
    monkeypatch.setenv("COLUMNS", "100")

    def call(*words, typed=""):
        data = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Call(status, *capfd.readouterr())

    return call
