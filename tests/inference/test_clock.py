"""`default now` beside times from other clocks, and the ends of the calendar. All rules are synthetic."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

import hedgerow

SERIES = hedgerow.loads("""input pulse(?date: date): number input seen: date default now
goal current = latest(pulse(?t) if 0 <= hours(?t, seen) <= 4)""")
SINCE = hedgerow.loads("input onset: date input seen: date default now goal delay = round(hours(onset, seen))")


def ago(hours, offset):
    return (datetime.now(UTC) - timedelta(hours=hours)).astimezone(timezone(timedelta(hours=offset))).isoformat()


@pytest.mark.parametrize("offset", [-9, 0, 11])
def test_now_is_an_instant_beside_times_with_an_offset(offset, tmp_path):
    pulse, onset = {ago(1, offset): 130, ago(12, offset): 70}, ago(3, offset)
    for book, case, goal, value in (SERIES, {"pulse": pulse}, "current", 130), (SINCE, {"onset": onset}, "delay", 3):
        (key, answer), result = *case.items(), book.run(case)
        assert result.value(goal) == book.run({key.upper(): answer}).value(goal) == value
        assert book.run_table({key: [answer]})[goal][0] == value
        consultation = book.consult()
        while consultation.question:
            consultation.answer(case.get(consultation.question.name, "now"))
        assert consultation.result.value(goal) == value
        result.save(tmp_path / "case.json")
        assert repr(hedgerow.replay(tmp_path / "case.json")) == "no differences"


def test_now_suits_rows_with_an_offset_and_rows_with_none():
    bare = (datetime.now() - timedelta(hours=5)).isoformat()
    assert list(SINCE.run_table({"onset": [ago(2, 11), bare, ago(7, -9)]})["delay"]) == [2, 5, 7]


@pytest.mark.parametrize("end", ["9999-12-31 23:59:59.9999999", "0001-01-01T00:00Z"])
def test_the_ends_of_the_calendar_can_be_shown(end):
    other = "2026-03-01 08:00-05:00" if end.endswith("Z") else "2026-03-01 08:00"
    result = SERIES.run({"pulse": {end: 60, other: 90}, "seen": other})
    assert result.value("current") == 90
    assert "90" in str(result.how("current"))
    assert "delay" in str(SINCE.run({"onset": end, "seen": other}).how("delay"))
