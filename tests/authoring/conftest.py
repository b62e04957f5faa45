import pytest

import hedgerow
from hedgerow.authoring.checks.inspection import inspect
from hedgerow.authoring.reading import read
from hedgerow.authoring.testing.expectations import answer_of, key_of
from hedgerow.language.syntax.files import source_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def save(text, name="my.rules"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return save


@pytest.fixture(scope="session")
def check():
    """The diagnostics of some text."""
    return lambda text: inspect(read(source_of(text, "my.rules")))


@pytest.fixture(scope="session")
def run_example():
    """The result of the case that a warning ends with, pasted into a test as a user would."""

    def run(text, warning):
        _, _, case = warning.message.rpartition(" when ")
        given = "" if warning.message.endswith("in every case") else f"given {case}"
        book = hedgerow.loads(f'{text}\ntest "example": {given} expect anything')
        return book.run({key_of(node.subject): answer_of(node) for node in book.model.tests[-1][1].given})

    return run
