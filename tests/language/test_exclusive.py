import pytest

import hedgerow

INPUTS = "input fever: yes/no input rash: yes/no input guess: one of flu, measles, cold "
GOAL = "goal illness: one of flu, measles, cold "


@pytest.mark.parametrize("case", [{}, {"fever": "yes"}, {"fever": 0.6, "rash": "yes"}, {"fever": "no", "rash": "no"}])
def test_evidence_for_a_value_counts_against_the_others(case):
    rules = "rule 1: if fever then illness is FLU cf 0.5 {} rule 2: if rash then not illness is cold cf 0.3"
    short = hedgerow.loads(INPUTS + GOAL + "exclusive " + rules.format("")).run(case)
    denials = "and not illness is measles cf 0.5 and not illness is cold cf 0.5"
    long = hedgerow.loads(INPUTS + GOAL + rules.format(denials)).run(case)
    for statement in ("illness is flu", "illness is measles", "illness is cold"):
        assert short.certainty(statement) == long.certainty(statement)
        assert short.range(statement) == long.range(statement)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("goal ill exclusive rule 1: if fever then ill", "bad-option"),
        (GOAL + "exclusive rule 1: if guess is ?v then illness is ?v", "wrong-type"),
    ],
)
def test_it_needs_named_values(text, code):
    with pytest.raises(hedgerow.RuleError) as raised:
        hedgerow.loads(INPUTS + text)
    assert [diagnostic.code for diagnostic in raised.value.diagnostics] == [code]
