import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
# Synthetic rules, with markup wherever an author can write text. They are not clinical advice.
MARKUP = """
title "<script>document.title='ran'</script>"
input mood: one of "</button><i>", calm label "<i>mood" ask "<img src=x onerror=alert(1)> How?" help "<i>help"
input has(?thing): yes/no default no open ask "Which <i>things?"
input level: number 0..10 unit "<i>" ask "How much?"
  term `<i>high` = ramp(2, 8)
goal worry label "<i>worry"
goal keep(?thing)
rule `<i>rule`: if mood is "</button><i>" and level is `<i>high` then worry cf 0.8 because "<i>because"
rule kept: if has(?thing) then keep(?thing) and advise urgent "<i>Keep {thing}."
"""
CLINIC = """
set order = declared
input sign(?sign): yes/no default no ask "Which signs are there?"
input sugar: number 1..40 unit "mmol/L" also "mg/dL" / 18 ask "What is the sugar?"
input thirst: yes/no ask "Is there thirst?"
input smoker: yes/no default no ask "Does the patient smoke?"
goal refer
fact grave(rash)
fact grave(fever)
rule signs: if sign(?s) and grave(?s) then refer cf 0.5
rule sweet: if sugar > 11 and thirst then refer cf 0.8
rule smoke: if smoker then refer cf 0.1
"""
PLAIN = """
input a: yes/no
input b: yes/no
goal simple label "100%, or so"
goal second
rule one: if a then simple and second
rule two: if b then not second
"""
TRIAGE = """
set order = declared
input shock: yes/no
input pale: yes/no
goal ward: one of acute, home
rule shocked: if shock then ward is acute cf 0.9
rule pallor: if pale then ward is acute cf 0.3
"""


class Response(NamedTuple):
    status: int
    headers: object
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    def __init__(self, process):
        self.process, line = process, process.stderr.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)", line)
        assert found, line + process.stderr.read()
        self.url, self.port = found[0], int(found[1])

    def request(self, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        reply = connection.getresponse()
        response = Response(reply.status, reply.headers, reply.read().decode())
        connection.close()
        return response

    def stop(self):
        """Its exit status, and all that it printed after its address."""
        self.process.terminate()
        printed = self.process.stderr.read() + self.process.stdout.read()
        return self.process.wait(), printed


@contextmanager
def _serving(*words, token=None, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "HEDGEROW_TOKEN"}
    environment |= {"HEDGEROW_TOKEN": token} if token else {}
    command = [sys.executable, "-m", "hedgerow", "serve", *map(str, words), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, cwd=cwd, text=True, **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def serving():
    """Start `hedgerow serve` on a free port of loopback: `with serving("tibial") as server`."""
    return _serving


@pytest.fixture(scope="session")
def rule_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "markup.rules").write_text(MARKUP)
    (folder / "clinic.rules").write_text(CLINIC)
    (folder / "triage.rules").write_text(TRIAGE)
    (folder / "plain.rules").write_text(PLAIN)
    examples = [
        EXAMPLES / f"{name}.rules" for name in ("sick_child", "medication_review", "child_benefit", "bacteremia")
    ]
    return {path.stem: path for path in (*examples, *folder.iterdir())} | {"tibial": "tibial"}


@pytest.fixture(scope="session")
def server(rule_files):
    with _serving(*rule_files.values()) as started:
        yield started
        assert started.stop() == (0, ""), "it stops cleanly, and has logged nothing of any case"
