from itertools import product

import hedgerow

RULES = """
input a: yes/no
input b: yes/no
goal plain label "a plain one"
goal disputed
goal strongest combine max
goal vetoed
goal worded
goal sometimes when a
goal each(?x)
fact known(one)
fact known(two) cf 0.5
rule r1: if a then plain and disputed and strongest and vetoed and sometimes
rule r2: if b then not disputed and not strongest and never vetoed
rule r3: if b then worded because "It is b."
rule r4: if known(?x) and b then each(?x)
"""


def test_the_json_of_each_goal_is_that_of_its_conclusion():
    book = hedgerow.loads(RULES)
    for a, b in product([None, 0, 0.4, 1], repeat=2):
        result = book.run({"a": a, "b": b})
        assert [*result.as_json()["goals"].items()] == [(x.goal, x.as_json()) for x in result.conclusions()]


def test_a_case_file_can_name_subjects(cli, tmp_path):
    (rules := tmp_path / "r.rules").write_text(
        "input hot(?room): yes/no\ngoal cool(?room)\nrule r: if hot(?r) then cool(?r)"
    )
    assert "cool(hall)" in cli("run", rules, "--case", "-", "--json", typed='{"?room": ["hall"]}').out
