"""Every example in README.md and docs/ runs, page by page, in a folder that holds a copy of examples/.

- A block with `file=NAME` after its language is saved for the blocks below it. `append=NAME` adds to it.
- `rules` must load.
- `python` runs in one namespace for the page, as a doctest if it has `>>>`.
- `console` holds `$ command` lines, each followed by what it prints on both streams. Spacing is free, and `...` stands
  for anything. A command may fail only if some of its output is shown.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import hedgerow

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *(```+)(\w*)(?: +(file|append)=(\S+))?[^\n]*\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def shows(shown, printed):
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*?".join(pieces), " ".join(printed.split())) is not None


def run_console(code, place):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "100", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"}
    assert code.startswith("$ "), f"{place}: a console block begins with `$ `"
    for command, shown in COMMAND.findall(code):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, shell=True, env=environment, encoding="utf-8", timeout=600, **streams)
        report = f"{place}: `{command}` exited with {done.returncode} and printed:\n{done.stdout}"
        assert "Traceback (most recent call last)" not in done.stdout, report
        assert done.returncode == 0 or (done.returncode in (1, 2) and shown.strip(". \n")), report
        assert not shown.strip() or shows(shown, done.stdout), report


def run_python(code, place, namespace):
    if ">>> " not in code:
        exec(compile(code, place, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, {}, place, place, 0)
    test.globs, report = namespace, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)


def run_page(name, text):
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        _, language, mode, file, code = block.groups()
        code, place = textwrap.dedent(code), f"{name}:{len(text[: block.start()].splitlines()) + 1}"
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            code = Path(file).read_text("utf-8") + "\n" + code if mode == "append" else code
            Path(file).write_text(code, "utf-8")
        if language == "rules":
            hedgerow.loads(code, place, folder=Path(file or "").parent)
        elif language == "console":
            run_console(code, place)
        elif language == "python":
            run_python(code, place, namespace)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page):
    run_page(page.name, page.read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ echo one two\none ... three",
        "console\n$ false\n...",
        "python\n>>> 1 + 1\n3",
        "python\nassert 1 + 1 == 3",
        "rules\nrule r: if nothing then something",
    ],
)
def test_a_wrong_example_fails(block):
    with pytest.raises((AssertionError, hedgerow.RuleError)):
        run_page("page.md", f"```{block}\n```\n")
