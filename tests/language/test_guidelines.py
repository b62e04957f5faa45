"""Dates, aggregates, `when` and advice, as an author meets them. All rules are synthetic."""

from datetime import UTC, date, datetime

import pytest

import hedgerow

HEAD = """input born: date  input x: number 0..100 unit "%"  input p: yes/no
input takes(?drug): yes/no default no open  input level(?date: date): number  goal g
"""


@pytest.mark.parametrize(
    ("text", "code", "word", "advice"),
    [
        ("rule r: if born < 2007 then g", "wrong-type", "2007", "2017-04-06"),
        ("rule r: if x < 2017-04-06 then g", "wrong-type", "x", "2017-04-06"),
        ("rule r: if born < 2017-02-31 then g", "bad-value", "2017", "spaces"),
        ("let a = born + 1", "wrong-type", "born", "days(a, b)"),
        ("let a = years(born)", "wrong-arity", "years", ""),
        ("rule r: if takes(?d) and ?d < born then g", "wrong-type", "?d <", "series"),
        ("rule r: if level(born) > 1 then g", "wrong-type", "born", "latest("),
        ("goal d: date", "wrong-type", "d:", "let d"),
        ("rule r: if x < 92% then g", "wrong-type", "92%", "write 92"),
        ("rule r: if latest(x if level(?t) > 0) < 92% then g", "wrong-type", "92%", "write 92"),
        ("rule r: if max(x if takes(?d)) < 92% then g", "wrong-type", "92%", "write 92"),
        ("rule r: if abs(x - 50) > 4% then g", "wrong-type", "4%", "write 4"),
        ("rule r: if a < 92% then g let a = min(x, 99)", "wrong-type", "92%", "write 92"),
        ('rule r: if p then advise "Give {x now."', "bad-value", "advise", "`{dose}`"),
        ('rule r: if p then advise "Give x} now."', "bad-value", "advise", "`{dose}`"),
        ("let a = latest(1 if takes(?d))", "wrong-type", "latest", "series"),
        ("let a = summ(1 if takes(?d))", "unknown-name", "summ", "`sum`"),
        ("let a = count(p, p)", "wrong-arity", "count", "a + b"),
        ("rule r: if takes(?d) and count(takes(?d)) > 1 then g", "unsafe-variable", "count", "another name"),
        ("goal a = level(?t)", "unsafe-variable", "?t", "`sum`"),
        ("rule r: if count(takes(?d) and g) > 1 then g", "cycle", "count", "cycle"),
        ("goal a = 1 rule r: if p then a = 2", "wrong-type", "a = 2", "declaration"),
        ("goal a: number default 1 when a > 0", "cycle", "a", "cycle"),
        ("input q: yes/no when p", "wrong-type", "p", "remove"),
        ('rule r: if p then advise "Give {borne}."', "unknown-name", "borne", "`born`"),
        ('rule r: if p then advise "Stop {?d}."', "unsafe-variable", "?d", ""),
        ('rule r: if p then advice "Stop."', "syntax", "advice", "advise"),
        ('input c: one of a also "B", b', "duplicate", '"B"', "remove"),
        ('input c: number unit "kg" also "lb" * 0', "bad-option", '"lb"', "88.4"),
        ("set order = declard", "bad-option", "declard", "declared"),
    ],
)
def test_a_mistake_has_a_place_and_advice(text, code, word, advice):
    with pytest.raises(hedgerow.RuleError) as caught:
        hedgerow.loads(HEAD + text)
    (fault,) = caught.value.diagnostics
    assert (fault.code, fault.line) == (code, 3) and text[fault.column - 1 :].startswith(word)
    assert advice in fault.suggestion


WORDS = (
    "when whenever also from advise urgent label help always date whole today count sum latest days mod applies expect"
)


@pytest.mark.parametrize("word", WORDS.split())
def test_no_new_word_is_reserved(word):
    plain = f"input {word}: yes/no goal g rule r: if very {word} and {word} then g rule s: if g and very {word} then h"
    assert hedgerow.loads(plain).run({word: 0.5}).value("g") == 0.25
    applied = f'goal {word}(?x) goal g fact {word}("a b") and {word}(007) rule r: if very {word}(007) then g'
    assert hedgerow.loads(applied).run().value("g") == 1
    valued = f"input c: one of {word}, other default {word} goal g rule r: if c is {word} then g"
    assert hedgerow.loads(valued).run().value("g") == 1


DAYS = hedgerow.loads("input a: date input b: date default today goal h = hours(a, b) goal y = years(a, b)")


@pytest.mark.parametrize(
    "answer", ["2017-04-16", "16 April 2017", "Apr 16, 2017", "16-APR-2017", "16/04/2017", datetime(2017, 4, 16)]
)
def test_a_date_is_read_as_people_write_it(answer):
    assert DAYS.run({"a": answer, "b": "2017-04-17T06:30"}).value("h") == 30.5


@pytest.mark.parametrize("answer", ["03/04/2017", "2017-02-29", "16/04/17", "2017", 42841, "20170416", "Monday", True])
def test_a_doubtful_date_is_refused(answer):
    with pytest.raises(hedgerow.InputError, match="`a`"):
        DAYS.run({"a": answer})


def test_times_with_offsets_are_instants_and_keep_their_day():
    assert DAYS.run({"a": "2026-03-01T12:00+02:00", "b": datetime(2026, 3, 1, 12, tzinfo=UTC)}).value("h") == 2
    assert DAYS.run({"a": "2010-03-01", "b": "2026-03-01T00:30+01:00"}).value("y") == 16
    with pytest.raises(hedgerow.InputError, match="offset"):
        DAYS.run({"a": "2026-03-01T12:00Z", "b": "2026-03-01 13:00"})


def test_a_percentage_compares_with_a_share():
    book = hedgerow.loads(HEAD + "let share = x / 100 rule r: if max(share, 5%) < 92% and x > 10% * x then g")
    assert [book.run({"x": x}).certainty("g") for x in (91, 93)] == [1, 0]


def test_today_is_read_with_the_case():
    before, result = date.today(), DAYS.run({"a": "2000-01-01"})
    assert result.value("b") in (str(before), str(date.today()))
    assert DAYS.run({"a": "2000-01-01", "b": None}).value("h") is None


def test_an_open_score_has_its_interval():
    book = hedgerow.loads(
        "input a: yes/no input b: yes/no goal score = 3 * a + 6 * b goal g rule r: if score > 2 then g"
    )
    result = book.run({"a": True})
    assert (result.value("score"), result.range("score"), result.settled("g")) == (None, (3, 9), True)


def test_a_goal_that_does_not_apply_has_no_value_not_even_its_default():
    book = hedgerow.loads("input p: yes/no goal dose: number default 5 when p")
    results = [book.run({"p": answer}) for answer in (True, False, None)]
    found = [(result.applies("dose"), result.value("dose"), result.settled("dose")) for result in results]
    assert found == [(True, 5, True), (False, None, True), (None, None, False)]


def test_a_whole_number_refuses_fractions_everywhere():
    book = hedgerow.loads("input n: whole number 0..9 goal half: whole number = n / 2")
    assert [book.run({"n": n}).value("half") for n in (4, "4.0", 3) * 300][-3:] == [2, 2, None]
    for answer in 2.5, True:
        with pytest.raises(hedgerow.InputError):
            book.run({"n": answer})
    assert [bool(error) for error in book.run_table({"n": [2.0, 2.5]})["error"]] == [False, True]


def test_advice_is_urgent_first_and_names_what_it_lacks():
    book = hedgerow.loads("""input p: yes/no input q: yes/no input fee: number unit "£" label "the fee"
        rule a: if p then advise "Pay {fee} {{now}}." cf 0.5
        rule b: if q then advise "Pay {fee} {{now}}." cf 0.6
        rule c: if q then advise urgent "Stop." """)
    stop, pay = book.run({"p": True, "q": True, "fee": 1200.5}).advice()
    assert (stop.text, stop.urgent, stop.rule) == ("Stop.", True, "c")
    assert (pay.text, pay.certainty, pay.settled, pay.rule) == ("Pay £1,200.50 {now}.", pytest.approx(0.8), True, "b")
    (pay,) = book.run({"p": True, "q": False}).advice()
    assert (pay.text, pay.settled) == ("Pay [the fee: no value] {now}.", False)


@pytest.mark.parametrize("lists", [{}, {"takes": [[], []]}])
def test_advice_takes_no_side_in_a_tie(lists):
    book = hedgerow.loads("""input p: yes/no  input takes(?drug): yes/no default no open  goal side: one of left, right
        rule a: if p then side is left  rule b: if 1 > 0 then side is right and advise "Use the {side} arm."
    """)
    expected = ["Use the [side: a tie] arm.", "Use the right arm."]
    assert [book.run({"p": p}).advice()[0].text for p in (1, 0)] == expected
    assert list(book.run_table({"p": [1, 0], **lists})["advice"]) == expected


def test_rows_with_an_unknown_list_keep_their_own_offsets():
    book = hedgerow.loads("input a: date input b: date input takes(?d): yes/no default no open goal h = hours(a, b)")
    table = {"a": ["2026-01-01 08:00Z", "2026-01-01 08:00+05:00"], "b": ["2026-01-01 09:00Z"] * 2, "takes": [None] * 2}
    assert list(book.run_table(table)["h"]) == [1, 6]


@pytest.mark.parametrize("other", [{}, {"2026-01-01": 1}])
def test_a_date_that_a_rule_names_is_no_date_of_an_empty_series(other):
    book = hedgerow.loads("""input level(?t: date): number  input other(?t: date): number
        goal raised = count(level(?t) > 0)  goal ever  goal on_the_day
        rule a: if level(2026-03-02) > 3 then on_the_day  rule b: if level(?t) > 3 then high(?t)
        rule c: if high(?t) then ever
    """)
    result = book.run({"level": {}, "other": other})
    assert result.value("raised") == 0 and result.range("ever") == (0, 0) and result.range("on_the_day") == (0, 1)
    assert "raised: 0\n" in str(result)  # printing makes a plan, and the figures above come from joins
