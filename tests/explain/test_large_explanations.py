"""Explanations of large, synthetic rulebases stay right, and say when a search was cut short."""

import hedgerow


def test_each_held_rule_names_the_one_that_holds_it_most():
    rules = " ".join(f"rule r{index}: if x > 0 then g is b" for index in range(300))
    book = hedgerow.loads(
        "input x: number input p: yes/no input q: yes/no goal g: one of a, b first match "
        f"rule p: if p then g is a rule early: if x > 0 and q then g is b rule q: if q then g is a {rules} end"
    )
    early, *later = book.run({"x": 1, "p": 0.3, "q": 1}).why_not("g is b").blockers
    assert early.detail == ": rule p matches in part, which leaves 0.70 of 1.00"
    assert {blocker.detail for blocker in later} == {": rule early matches"} and len(later) == 300


def choice_of(size, decisive):
    values = ", ".join(f"v{index}" for index in range(size))
    return hedgerow.loads(f"input c: one of {values} goal g rule r: if c is v{decisive} then g")


def test_flip_tries_every_value_of_a_long_choice():
    for case in {"c": "v3"}, {"c": {"v3": 0.5, "v4": 0.5}}:
        found = choice_of(5000, 4999).run(case).flip()
        assert [flip.answers for flip in found.flips] == [{"c": "v4999"}] and not found.cut_short


def test_a_search_that_is_cut_short_says_so():
    inputs = " ".join(f"input p{index}: yes/no default no" for index in range(40))
    conditions = ", ".join(f"p{index}" for index in range(40))
    found = hedgerow.loads(f"{inputs} goal g rule r: if at least 3 of ({conditions}) then g").run().flip()
    assert found.cut_short and not found.flips and "there may be one" in str(found)
