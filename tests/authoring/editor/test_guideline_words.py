"""Renaming, references, hover and completion within formulas, `when`, aggregates, advice and `whenever`."""

import pytest

from hedgerow.authoring.editor import hints
from hedgerow.authoring.editor.projects import Project
from hedgerow.authoring.editor.renaming import CannotRename, rename
from hedgerow.language.syntax.files import read_source

TEXT = """input seen: date
input level(?date: date): number
input eats(?food): yes/no default no open
input mass: number unit "kg" label "Body mass" help "Without shoes"
fact kind(?food, ?kind) from "kinds.csv"
fact sweet(plum)
goal last = latest(level(?t) if ?t <= seen and days(?t, seen) < mass)
goal ration(?x): number = mass * count(eats(?other) and ?other != ?x) when eats(?x) and mass > 2
goal portion = mass / 2
rule r: if eats(?item) and kind(?item, nut) and not sweet(?item)
  then advise "Swap {item} for {portion}, or {ration(?item)}."
test "a": whenever mass > 9 and eats(?f) and kind(?f, nut)
  expect portion > 4, advise "Swap {f} for {portion}, or {ration}."
test "b": given eats = "pecan; plum", mass = 3 expect portion = 1.5
"""


@pytest.fixture
def project(write):
    write("food,kind\npecan,nut\n", "kinds.csv")
    project = Project(read_source(write(TEXT)), {})
    assert not project.readings[0].errors
    return project


def offset(marked):
    return TEXT.index(marked.replace("|", "")) + marked.index("|")


@pytest.mark.parametrize(
    ("marked", "old", "new"),
    [
        ("input |seen", "seen", "visit"),
        ("whenever |mass", "mass", "weight"),
        ("for {|portion}", "portion", "share"),
        ("{|ration(", "ration", "allowance"),
        ("Swap {|item}", "item", "thing"),
        ("sweet(|plum)", "plum", "damson"),
        ("ration(|?x)", "?x", "?y"),
        ("days(|?t", "?t", "?u"),
        ("count(|eats", "eats", "has"),
    ],
)
def test_a_word_is_renamed_wherever_it_stands(project, marked, old, new):
    text = TEXT
    for use, written in reversed(rename(project, offset(marked), new)):
        text = text[: use.start] + written + text[use.end :]
    assert text == TEXT.replace(old, new).replace(f"Body {new}", "Body mass")


def test_a_constant_of_a_table_is_not_renamed_behind_its_back(project):
    with pytest.raises(CannotRename, match=r"kinds\.csv"):
        rename(project, offset("?item, |nut"), "seed")


def test_hover_gives_the_label_and_help(project):
    code, sentence = hints.description(project, project.at(offset("= |mass / 2")))
    assert code.startswith("input mass") and sentence == "Body mass. Without shoes."


def test_completion_offers_what_can_be_written(project):
    def offered(before):
        return {offer.text for offer in hints.completions(project.readings[0].scope, before)}

    anywhere = offered("rule s: if ")
    assert {"mass", "latest", "years", "whenever", "advise", "label"} <= anywhere
    assert not any(" applies" in text or "advice 1" in text or "(" in text for text in anywhere)
    assert {"food", "portion"} <= offered('rule s: if eats(?food) then advise "Have {')
    assert offered('rule s: if eats(?food) then advise "Have {food} ') == set()
    assert offered("set order = ") == {"best", "declared"} and "whole number" in offered("input n: ")
