"""`whenever` tests as their authors meet them. The rules are synthetic."""

import textwrap

import pytest

import hedgerow

FEED = """
input born: date
input seen: date default today
input mass: number 2..900 unit "kg"
input sex: one of mare, stallion
input lame: yes/no
let age = years(born, seen)
goal need = (40 - age) * mass / 90 * (1 - 10% * (sex is mare))
goal work
goal oats: number unit "kg" when work
rule fit: if age >= 3 then work
rule rest: if lame then never work and advise urgent "Call the vet."
first match
  rule light: if need >= 12 and mass <= 200 then oats = mass / 100
  rule full: if need >= 12 then oats = 4
end
rule feed: if work and need >= 12 then advise "Feed {oats}."
"""
GARDEN = """
input grows(?plant): yes/no default no open
input height(?plant): number 0..30
fact family(potato, nightshade) fact family(tomato, nightshade) fact family(leek, onion)
goal move(?plant)
goal beds = count(grows(?p))
goal shade = sum(height(?p) if grows(?p))
goal crowded
goal tidy
rule blight: if grows(?a) and grows(?b) and ?a != ?b and family(?a, ?f) and family(?b, ?f)
  then move(?a) and advise "Part {a} from {b}."
rule many: if beds >= 5 then crowded
rule weed: if grows(?p) and not family(?p, nightshade) and not family(?p, onion) then weeds
rule neat: if not weeds then tidy
"""
RIVER = """
input now: date
input depth(?date: date): number 1..9
goal current = latest(depth(?t) if ?t <= now)
goal usual = min(depth(?t) if 0 <= days(?t, now) <= 7)
goal flood
goal surge
rule high: if current >= 2 * usual then flood
rule quick: if 0 < hours(?a, ?b) <= 12 and depth(?b) - depth(?a) >= 2 then surge
"""
SLOPE = """
input x: number 0..100 term high = ramp(60, 80)
input y: number 0..100
input a: yes/no
goal p goal q goal r goal scaled = 15 * x
rule 1: if x is high then p
rule 2: if a or not a then q
rule 3: if x > y then r
"""


def outcome_of(rules, claim):
    (outcome,) = hedgerow.run_tests(hedgerow.loads(f'{rules}\ntest "it": whenever {claim}'))
    return outcome


@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        (FEED, "need < 12 expect oats is unknown"),
        (FEED, 'lame expect work is no, oats does not apply, advise urgent "Call the vet.", not advise "Feed {oats}."'),
        (FEED, "work and need >= 12 expect oats <= 4, oats applies"),
        (FEED, "oats > 2 expect mass > 200"),
        (FEED, "age > 39 expect oats is unknown"),
        (FEED, "mass is unknown expect oats is unknown"),
        (GARDEN, "grows(potato) and grows(tomato) expect move(potato), beds >= 2"),
        (GARDEN, 'grows(potato) and grows(tomato) expect advise "Part tomato from potato."'),
        (GARDEN, 'not grows(?p) expect move(?p) is no, not advise "Part {p} from {other}."'),
        (GARDEN, "count(grows(?x)) > 6 expect crowded"),
        (GARDEN, "grows(?p) and height(?p) >= 20 expect shade >= 20"),
        (GARDEN, "grows(bindweed) expect tidy is no"),
        (RIVER, "current >= 3 * usual expect flood"),
        (RIVER, "0 < hours(?s, ?t) <= 6 and depth(?t) - depth(?s) > 3 expect surge"),
        (SLOPE, "x <= 60 expect p is no"),
        (SLOPE, "x <= 20 expect scaled <= 300"),
        (SLOPE, "x >= 0 expect q >= 0.49"),
        (SLOPE, "x >= y + 1 expect r"),
    ],
)
def test_is_proved(rules, claim):
    outcome = outcome_of(rules, claim)
    assert outcome.passed and outcome.verdict.kind == "proved" and outcome.verdict.is_met


@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        (FEED.replace("full: if need >= 12", "full: if need >= 11.99"), "need < 12 expect oats is unknown"),
        (FEED, "work expect oats <= 4"),
        (FEED, 'age >= 3 expect not advise "Call the vet."'),
        (FEED, "born < 2020-02-29 and seen >= 2023-02-27 and not lame expect work"),
        (GARDEN, "grows(leek) expect tidy"),
        (GARDEN, "not grows(leek) expect crowded is no"),
        (GARDEN, 'grows(?p) expect not advise "Part {p} from potato."'),
        (RIVER, "current >= 1.9 * usual expect flood"),
        (RIVER, "0 < hours(?s, ?t) <= 13 and depth(?t) - depth(?s) > 3 expect surge"),
        (SLOPE, "x <= 60.001 expect p is no"),
        (SLOPE, "x >= 0 expect q = 1"),
        (SLOPE, "x >= y expect r"),
    ],
)
def test_the_case_that_breaks_it_fails_when_pasted(rules, claim, cli, write):
    status, out, _ = cli("test", write(f'{rules}\ntest "it": whenever {claim}'))
    case = textwrap.dedent(out.partition("This case breaks it:\n")[2].partition("\n  expected:")[0])
    assert status == 1 and case.startswith("test ")
    status, pasted, _ = cli("test", write(f"{rules}\n{case}"))
    assert status == 1 and pasted.partition("  expected:")[2] == out.partition("  expected:")[2]


def test_a_condition_that_no_case_meets_fails(cli, write):
    status, out, _ = cli("test", write(f'{SLOPE} test "it": whenever x > y and y > x expect p'))
    assert status == 1 and "no case can meet it" in out


def test_what_is_not_proved_fails_unless_that_is_allowed(cli, write, monkeypatch):
    monkeypatch.setattr("hedgerow.authoring.proving.verdicts._STEPS_FOR_ANY", 10_000)
    name = write('input x: number 0..99 goal one = sin(x) ^ 2 + cos(x) ^ 2 test "it": whenever x > 1 expect one < 1.01')
    status, out, _ = cli("test", name)
    assert status == 1 and "NOT PROVED" in out and "cases tried" in out and out.endswith("0 passed, 1 not proved\n")
    assert cli("test", name, "--allow-unproved") == (0, out, "")


def test_a_choice_is_taken_to_have_one_value_only_if_it_is_exclusive(cli, write):
    rules = 'input k: one of a, b {} goal p rule 1: if k is b then p test "it": whenever {}'
    status, out, _ = cli("test", write(rules.format("", "k is a expect p is no")))
    assert status == 1 and 'k = "a, b"' in out and "declare it `exclusive`" in out
    assert cli("test", write(rules.format("exclusive", "k is a expect p is no"))).out.startswith("proved")
    assert cli("test", write(rules.format("", "k is a and k is b expect p"))).out.startswith("proved")
    assert "no case can meet it" in cli("test", write(rules.format("exclusive", "k is a and k is b expect p"))).out
    assert "exclusive" not in cli("test", write(rules.format("", "k is b expect p is no"))).out


def test_an_exclusive_choice_refuses_what_a_proof_leaves_out():
    book = hedgerow.loads("input k: one of a, b, c exclusive goal p rule 1: if k is b then p")
    assert book.run({"k": {"a": 0.1, "b": 0.2, "c": 0.7}}).certainty("p") == 0.2
    for answer in ({"a": 1, "b": 1}, "a, b", "a 60%, b 41%"):
        with pytest.raises(hedgerow.InputError, match="more than 100%"):
            book.run({"k": answer})
        fine, refused = book.run_table({"k": ["a", answer]})["error"]
        assert fine is None and "more than 100%" in refused


@pytest.mark.parametrize(
    ("rules", "claim", "at", "advice"),
    [
        (FEED, "neeed < 12 expect work", "neeed", "`need`"),
        (FEED, "mass expect work", "mass", "mass > 0"),
        (FEED, "born > 3 expect work", "3", "2017-04-06"),
        (FEED, "lame expect work applies", "work", "expect its value"),
        (FEED, 'lame expect not advise "Call the vat."', "advise", "Call the vet."),
        (FEED, 'lame expect not advise "Feed 4 kg."', "advise", "{oats}"),
        (GARDEN, "grows(potatoe) expect move(potato) is no", "potatoe", "`potato`"),
        (GARDEN, "family(leek, onoin) expect tidy", "onoin", "`onion`"),
        (GARDEN, "grows(?p) and family(leek, ?p) expect tidy", "?p", "name a constant"),
        (GARDEN, "?p = leek expect tidy", "?p", "takes(?p)"),
        (GARDEN, "latest(height(?p)) > 1 expect tidy", "latest", "series"),
    ],
)
def test_a_mistake_has_a_place_and_advice(rules, claim, at, advice):
    with pytest.raises(hedgerow.RuleError) as raised:
        outcome_of(rules, claim)
    (mistake,) = raised.value.diagnostics
    assert mistake.excerpt[mistake.column - 1 :].startswith(at) and advice in mistake.suggestion


def test_two_series_need_not_have_the_same_dates():
    rules = (
        "input up(?date: date): number 1..9 input down(?date: date): number 1..9\n"
        "goal p goal q goal n = count(down(?t) > 0)\n"
        "rule 1: if up(?t) > 5 and down(?t) > 0 then p rule 2: if latest(up(?t)) > 5 then q"
    )
    assert (
        not outcome_of(rules, "up(?t) > 6 expect p").passed and not outcome_of(rules, "up(?t) > 6 expect n >= 1").passed
    )
    assert outcome_of(rules, "latest(up(?t)) > 6 expect q").passed


def test_a_variable_stands_in_a_sentence_only_for_subjects_of_its_own_domain():
    """Else `oak` could be both felled and planted, and a proof would take the two for different subjects."""
    book = hedgerow.loads("""input felled(?tree): yes/no default no open  input planted(?t): yes/no default no open
        goal gap(?tree)  rule a: if felled(?t) then gap(?t)  rule b: if planted(?t) then advise "Water {t}."
        test "it": whenever felled(?t) expect not advise "Water {t}."
    """)
    with pytest.raises(hedgerow.RuleError, match="no rule uses one variable in both `felled` and `Water"):
        hedgerow.run_tests(book)
