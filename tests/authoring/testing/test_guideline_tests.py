"""Tests that give dates, units, lists and series, and expect advice and that a goal applies."""

import pytest

import hedgerow
from hedgerow.authoring.testing.recording import as_test_block

# Synthetic.
RULES = """
input seen: date default today
input mass: number 1..900 unit "kg"
input grazes(?plant): yes/no default no open
input pulse(?date: date): number 10..200
fact toxic(yew) fact toxic(ragwort)
let last = max(?t if pulse(?t) > 0 and ?t <= seen)
goal rate = latest(pulse(?t) if ?t <= seen)
goal poisoned
goal charcoal: number unit "g" when poisoned
rule ate: if grazes(?p) and toxic(?p) then poisoned and advise urgent "Clear the {p}."
fact charcoal = 2 * mass
rule treat: if poisoned then advise "Give {charcoal} {{by tube}}."
"""
SERIES = 'seen = 2024-05-02, pulse(2024-05-01 09:30) = 40, pulse("3 May 2024") = 70'


def failures(block):
    (outcome,) = hedgerow.run_tests(hedgerow.loads(f'{RULES}test "it": {block}'))
    return [failure.got for failure in outcome.failures]


@pytest.mark.parametrize(
    "block",
    [
        'given grazes = "grass; yew", mass = "500000 g" expect charcoal applies, charcoal = 1000',
        'given grazes = yew, mass = 4 expect advise urgent "Clear the yew.", advise "Give 8 g {{by tube}}."',
        'given grazes = yew expect advise "Clear the {p}.", not advise "Clear the ragwort."',
        'given grazes = none expect charcoal does not apply, not advise "Clear the {p}."',
        f"given {SERIES} expect rate = 40, last is 2024-05-01 09:30, last is not 2024-05-01",
        'given seen = "4 May 2024", pulse = "2024-05-01 = 40; 2024-05-03 = 70" expect rate = 70',
        "given pulse = none expect rate is unknown, last is unknown",
    ],
)
def test_passes(block):
    assert failures(block) == []


@pytest.mark.parametrize(
    ("block", "got"),
    [
        ("given grazes = unknown expect charcoal does not apply", "undetermined"),
        ("given grazes = unknown expect charcoal applies", "undetermined"),
        ('given grazes = unknown expect not advise "Clear the yew."', "could be 0.00 to 1.00"),
        ('given grazes = yew expect not advise "Give 8 g {{by tube}}."', "charcoal: no value"),
        ('given grazes = yew, mass = 5 expect advise "Give 8 g {{by tube}}."', "Give 10 g"),
        ('given grazes = yew, mass = 4 expect advise urgent "Give 8 g {{by tube}}."', "Give 8 g"),
        ('given grazes = none expect advise "Clear the yew."', "no advice"),
        ("given grazes = none, mass = 4 expect charcoal = 8", "does not apply"),
        (f"given {SERIES} expect last is 2024-05-03", "2024-05-01 09:30"),
    ],
)
def test_fails(block, got):
    (failure,) = failures(block)
    assert got in failure


@pytest.mark.parametrize(
    ("block", "at"),
    [
        ('given mass = 4, grazes = "yew; ragwrot" expect poisoned', "grazes"),
        ('given mass = 4, pulse = "2024-02-30 = 40" expect poisoned', "pulse"),
        ('given mass = "4 cm" expect poisoned', '"4 cm"'),
        ('given grazes = yew expect not advise "Clear the yeww."', "advise"),
        ("given mass = 4 expect last > 3", "last"),
    ],
)
def test_a_mistake_is_placed(block, at):
    with pytest.raises(hedgerow.RuleError) as raised:
        failures(block)
    (mistake,) = raised.value.diagnostics
    assert mistake.excerpt[mistake.column - 1 :].startswith(at)


@pytest.mark.parametrize(
    "case",
    [
        {"grazes": ["yew", "clover"], "mass": "900 lb", "pulse": {"2024-05-01 09:30": 40, "2024-05-02": 60}},
        {"grazes": [], "pulse": []},
        {"grazes": None, "mass": 4},
        {"grazes": ["yew"], "pulse": None},
    ],
)
def test_a_recorded_case_passes_and_notices_other_advice(case):
    result = hedgerow.loads(RULES).run(case)
    block = as_test_block(result, "recorded")
    assert "seen = 2" in block and all(x.passed for x in hedgerow.run_tests(hedgerow.loads(RULES + block)))
    changed = hedgerow.loads(RULES.replace("if poisoned then advise", "if mass < 0 then advise") + block)
    assert hedgerow.run_tests(changed)[0].passed == (not result.advice())


def test_coverage_counts_advice_and_conditions(cli, write):
    out = cli("test", "--coverage", write(f'{RULES}test "it": given grazes = none expect poisoned is no')).out
    assert "rule treat never fired" in out and "`charcoal` never applied" in out
    out = cli("test", "--coverage", write(f'{RULES}test "it": given grazes = yew expect advise "Clear the yew."')).out
    assert "never fired" not in out and "never applied" not in out


def test_a_saved_run_with_lists_and_advice_is_a_regression_test(cli, write):
    rules = RULES + "goal avoid(?plant) rule shun: if grazes(?p) and toxic(?p) then avoid(?p)"
    cases = write("seen,mass,grazes,pulse\n2024-05-02,4,yew; oat,2024-05-01 = 40\n2024-05-02,9,none,none\n", "in.csv")
    saved = write(cli("run", write(rules), "--table", cases).out, "saved.csv")
    assert cli("test", "my.rules", "--table", saved)[:2] == (0, "my.rules: 2 passed\n")
    for old, new in (
        ("Clear the", "Fell the"),
        ("then avoid(?p)", "and mass > 5 then avoid(?p)"),
        ("2 * mass", "mass"),
    ):
        assert cli("test", write(rules.replace(old, new)), "--table", saved).out.endswith("1 passed, 1 failed\n")


def test_a_table_expects_advice_and_that_a_goal_does_not_apply(cli, write):
    head = "seen,mass,grazes,pulse,charcoal,expected advice\n2024-05-02,9,"
    for row, status in (
        ("oat,none,does not apply,none", 0),
        ("yew,none,applies,none", 1),
        ("yew,none,does not apply,", 1),
    ):
        assert cli("test", write(RULES), "--table", write(head + row, "cases.csv")).status == status
