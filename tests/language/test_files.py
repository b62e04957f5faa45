"""Rule files as people save them, includes, and a rulebase as an object."""

import gc
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

import hedgerow

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = 'title "Knöchel"\n# größe\ninput größe: yes/no\ngoal g\nrule 1:\n  if größe\n  then g cf 0.5\n'


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace(" ", "\t").encode(),
        TEXT.replace(" ", "\u00a0").encode(),
        TEXT.replace("if größe", "IF gro\u0308ße").replace("rule", "Rule").encode(),
    ],
    ids=["plain", "BOM", "UTF-16", "UTF-16 with no BOM", "CRLF", "CR", "tabs", "no-break spaces", "other spelling"],
)
def test_how_a_file_is_saved_changes_nothing(tmp_path, data):
    (tmp_path / "a.rules").write_bytes(data)
    book = hedgerow.load(tmp_path / "a.rules")
    assert (book.title, list(book.inputs), book.run({"größe": 1}).certainty("g")) == ("Knöchel", ["größe"], 0.5)


def test_a_mistake_keeps_its_place_under_a_bom_and_crlf():
    with pytest.raises(hedgerow.RuleError, match=r":2:6: error\[wrong-type\]"):
        hedgerow.loads("\ufeffinput p: yes/no\r\nfact\tp\r\n")


def test_another_encoding_is_named_with_its_place(tmp_path):
    (tmp_path / "a.rules").write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(hedgerow.RuleError, match=r":1:10: error\[encoding\]: the file is not UTF-8"):
        hedgerow.load(tmp_path / "a.rules")


def test_a_missing_file_suggests_the_nearest():
    with pytest.raises(hedgerow.HedgerowError, match="did you mean `tibial`"):
        hedgerow.load("tibal")


def test_an_include_is_relative_to_its_file_and_read_once(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.rules").write_text('include "parts/a.rules" include "parts/b.rules" goal g')
    (tmp_path / "parts/a.rules").write_text('include "b.rules" include "../main.rules"')
    (tmp_path / "parts/b.rules").write_text("fact g cf 0.5")
    assert hedgerow.load(tmp_path / "main.rules").run().certainty("g") == 0.5
    assert hedgerow.loads('goal g include "parts/b.rules"', folder=tmp_path).run().certainty("g") == 0.5


def test_a_pickle_needs_no_files(tmp_path):
    (tmp_path / "part.rules").write_text(TEXT)
    book = hedgerow.loads('include "part.rules"', folder=tmp_path)
    for _ in range(100):
        book.run({"größe": 0.5})
    (tmp_path / "part.rules").unlink()
    assert pickle.loads(pickle.dumps(book)).run({"größe": 0.5}).certainty("g") == 0.25


def test_an_error_survives_a_pickle():
    with pytest.raises(hedgerow.RuleError) as caught:
        hedgerow.loads("fact g cf 1.5")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_rulebase_is_immutable():
    book = hedgerow.loads(TEXT)
    with pytest.raises(AttributeError):
        book.title = "Other"
    with pytest.raises(TypeError):
        book.inputs["other"] = None


def test_a_result_keeps_its_case_when_the_caller_changes_the_dict():
    book, case = hedgerow.loads(TEXT), {"größe": 1.0}
    results = [book.run(case) for _ in range(100)]
    case["größe"] = 0.0
    assert [list(results[index].case.answers.values()) for index in (0, -1)] == [[1.0], [1.0]]


def test_a_case_leaves_nothing_behind():
    book = hedgerow.load(EXAMPLES / "bacteremia.rules")
    assert book.run({"stain(o1)": "negative"}).goals == ["identity(o1)"]
    assert book.run({"stain(o2)": "negative"}).goals == ["identity(o2)"]
    assert book.run().goals == ["identity(unnamed organism)"]


@pytest.mark.parametrize("name", ["tipping", "bacteremia"])
def test_threads_share_a_rulebase_from_its_first_use(name):
    random = Random(0)
    if name == "tipping":
        cases = [{"food": random.uniform(0, 10), "service": random.choice([None, 2, 7.5])} for _ in range(600)]
    else:
        organisms = [f"o{random.randrange(20)}" for _ in range(600)]
        cases = [{f"stain({o})": "negative", f"shape({o})": "rod", f"aerobic({o})": random.random()} for o in organisms]

    def values(book, case):
        result = book.run(case)
        return [(result.value(goal), result.range(goal)) for goal in result.goals]

    alone, shared = (hedgerow.load(EXAMPLES / f"{name}.rules") for _ in range(2))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            found = list(pool.map(values, [shared] * len(cases), cases))
    finally:
        sys.setswitchinterval(interval)
    assert found == [values(alone, case) for case in cases]
    assert gc.isenabled()
