"""Series that share a variable, each with its own dates. All rules and values are synthetic."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow

INPUTS = """input now: date
input urea(?date: date): number 0..50
input salt(?date: date): number 0..50
let age(?t) = days(?t, now)
"""
TWO = hedgerow.loads(
    INPUTS
    + """goal last_urea = latest(urea(?t) if age(?t) >= 0)
goal last_salt = latest(salt(?t) if age(?t) >= 0)
goal highs = count(salt(?t) > 20 and age(?t) < 3)
goal recent_highs = count(salty(?t) and recent(?t))
goal odd_days = count(odd(?t))
goal measured
goal salty(?t)
goal band(?t): one of high, low
rule a: if salt(?t) > 20 then salty(?t)
rule b: if age(?t) < 3 then recent(?t)
rule c: if salt(?t) > 20 then odd(?t)
rule d: if urea(?t) > 20 then odd(?t)
rule e: if salt(?t) >= 0 then measured
first match
  rule f: if urea(?t) > 20 then band(?t) is high
  otherwise band(?t) is low
end"""
)
SERIES = st.dictionaries(st.integers(1, 6), st.sampled_from([10, 30]), max_size=4)


def dated(series):
    return {f"2026-03-0{day}": value for day, value in series.items()}


def expected(urea, salt):
    return {
        "last_urea": urea[max(urea)] if urea else None,
        "last_salt": salt[max(salt)] if salt else None,
        "highs": sum(value > 20 and day > 3 for day, value in salt.items()),
        "recent_highs": sum(value > 20 and day > 3 for day, value in salt.items()),
        "odd_days": len({day for series in (urea, salt) for day, value in series.items() if value > 20}),
        "measured": float(bool(salt)),
    }


@given(SERIES, SERIES)
def test_each_series_has_its_own_dates(urea, salt):
    result = TWO.run({"now": "2026-03-06", "urea": dated(urea), "salt": dated(salt)})
    for goal, value in expected(urea, salt).items():
        assert result.value(goal) == value
        assert result.settled(goal) or value is None
    assert {goal for goal in result.goals if "(" in goal} == {
        *(f"salty({date})" for date in dated(salt)),
        *(f"band({date})" for date in dated(urea)),
    }


@given(SERIES, st.sampled_from([{}, {"salt": None}]))
def test_a_series_that_is_not_given_leaves_open_just_what_reads_it(urea, salt):
    result = TWO.run({"now": "2026-03-06", "urea": dated(urea), **salt})
    assert not any(map(result.settled, ["last_salt", "highs", "recent_highs", "odd_days", "measured"]))
    assert result.certainty("measured") == 0
    assert result.value("last_urea") == expected(urea, {})["last_urea"]
    assert pickle.loads(pickle.dumps(result)).trace() == result.trace()


@pytest.mark.parametrize(("salt", "reach"), [(None, (0, 1)), ({}, (1, 1)), ({"2026-03-01": 30}, (0, 0))])
def test_an_unknown_series_may_have_a_value_at_the_dates_of_another(salt, reach):
    rules = "goal g rule a: if salt(?t) > 20 then salty(?t) rule b: if urea(?t) > 20 and not salty(?t) then g"
    assert hedgerow.loads(INPUTS + rules).run({"urea": {"2026-03-01": 30}, "salt": salt}).range("g") == reach


def test_two_series_under_one_variable_give_it_the_dates_of_both():
    book = hedgerow.loads(INPUTS + "goal g rule r: if urea(?t) > 20 or salt(?t) > 20 then g")
    assert book.run({"urea": {"2026-03-01": 10}, "salt": {"2026-03-02": 30}}).range("g") == (1, 1)


def test_a_fact_keeps_its_own_date():
    rules = "goal n = count(odd(?t)) fact odd(2026-01-01) rule r: if urea(?t) > 20 then odd(?t)"
    assert hedgerow.loads(INPUTS + rules).run({"urea": {"2026-03-01": 30}}).value("n") == 2


def test_each_subject_of_a_series_has_its_own_dates():
    book = hedgerow.loads("input lab(?test, ?date: date): number goal last(?test) = latest(lab(?test, ?t))")
    result = book.run({"lab": {"urea": {"2026-03-01": 5, "2026-03-02": 6}, "salt": {"2026-03-03": 140}}})
    assert (result.value("last(urea)"), result.value("last(salt)")) == (6, 140)


def test_a_list_of_dates_is_no_at_the_dates_of_another_series():
    rules = "input dialysed(?date: date): yes/no goal g rule r: if urea(?t) > 20 and not dialysed(?t) then g"
    book, urea = hedgerow.loads(INPUTS + rules), {"2026-03-01": 30}
    ranges = [book.run({"urea": urea, "dialysed": days}).range("g") for days in (["2026-03-01"], ["2026-03-02"], None)]
    assert ranges == [(0, 0), (1, 1), (0, 1)]


def test_a_series_can_be_replaced_emptied_and_made_unknown():
    result = TWO.run({"now": "2026-03-06", "urea": {"2026-03-05": 10}, "salt": {"2026-03-06": 30}})
    for salt, highs in (None, None), ({"2026-03-04": 30, "2026-03-05": 30}, 2), (None, None), ({}, 0):
        result = result.what_if(salt=salt).result
        assert (result.value("highs"), result.value("last_urea")) == (highs, 10)


def test_series_in_two_time_zones_keep_their_own_dates():
    case = {"now": "2026-03-06T12:00Z", "urea": {"2026-03-06T09:00+02:00": 10}, "salt": {"2026-03-06T08:00Z": 30}}
    assert [TWO.run(case).value(goal) for goal in ("last_urea", "last_salt")] == [10, 30]
