"""A command takes a label wherever it takes a name. The rules are synthetic."""

import pytest

RULES = """
input age: number 0..120 label "Age at entry" term old = ramp(60, 80)
goal tablet label "Give a tablet"
goal rest label "Bed rest"
rule 1: if age is old then tablet and rest cf 0.4
"""


@pytest.mark.parametrize(
    ("command", "reply"),
    [("why Give a tablet not Bed rest", "leads Bed rest (0.20)"), ("plot Age at entry", "▲")],
)
def test_a_label_stands_for_its_name(consult, command, reply):
    assert reply in consult("70", command, rules=RULES)
