import io
import shutil
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

import hedgerow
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


@pytest.fixture(scope="module")
def eager():
    """A program is interpreted the first time that it runs, and is machine code from then on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hedgerow.calculus.program.payback.FORESIGHT", 1e300)
        yield


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("there is no `chromium` on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


# Synthetic rules that use each kind of step. They are not clinical advice.
WARD = """
title "Ward round"
set threshold = 0.2
input takes(?drug): yes/no default no ask "Does the patient take {drug}?"
input age: number 0..120 unit "years" ask "How old?"
  term old = ramp(60, 80)
input fever: yes/no ask "Fever?"
input pain: one of mild, severe, help ask "How bad is the pain?"
fact interacts(warfarin, aspirin) cf 0.9
fact interacts(lithium, ibuprofen) cf 0.7
goal ward: one of icu, acute, home
goal painkiller
goal danger
let score = 2 * fever + (age > 65) + (pain is severe)
rule pair: if takes(?a) and takes(?b) and interacts(?a, ?b) then danger because "They interact."
rule hurts: if pain is severe then painkiller cf 0.8
rule hot: if fever then painkiller cf 0.5
rule frail: if age is very old then not painkiller cf 0.5
rule bleeding: if takes(warfarin) then never painkiller because "It could bleed."
first match
  rule worst: if score >= 3 then ward is icu
  rule unwell: if score >= 1 then ward is acute
  otherwise ward is home
end
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with ward.rules in it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ward.rules").write_text(WARD)
    return tmp_path


@pytest.fixture
def ward():
    return hedgerow.loads(WARD)


@pytest.fixture
def consult(cli, folder):
    """Type some lines into a consultation, and get the transcript with each run of spaces made one."""

    def call(*lines, rules="ward.rules", given=(), options=()):
        if "\n" in rules:
            (folder / "own.rules").write_text(rules)
            rules = "own.rules"
        settings = [f"--set={setting}" for setting in given]
        status, out, err = cli("consult", rules, *settings, *options, typed="".join(f"{line}\n" for line in lines))
        assert (status, err) == (0, "")
        return " ".join(out.split())

    return call
