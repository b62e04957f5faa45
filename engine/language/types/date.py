"""`date`: a day, with a time if one is given. A day alone is its midnight."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta, timezone
from typing import Any, Literal, TypeAlias

from ...errors import InputError
from .spellings import shown
from .value_type import ValueType

DateOrder: TypeAlias = Literal["day first", "month first"]

_EPOCH = datetime(1970, 1, 1)
_FIRST, _LAST = ((end.replace(microsecond=0) - _EPOCH).total_seconds() for end in (datetime.min, datetime.max))
"""Databases write these for "always" and "never". Rounding, or another clock, can take them past the calendar."""
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {word: number for number, name in enumerate(_NAMES.split(), 1) for word in (name, name[:3])} | {"sept": 9}
# Patterns, which `re` compiles on first use.
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4})"
_TIME = (
    r"(?:(?:t|,?\s+(?:at\s+)?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>am|pm)?\s*(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_FORMS = (
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_DAY}{_TIME}",
    rf"{_DAY}[\s/-]*{_MONTH},?[\s/-]*{_YEAR}{_TIME}",
    rf"{_MONTH}\s+{_DAY},?\s+{_YEAR}{_TIME}",
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark){_YEAR}{_TIME}",
)
_HOW = "write it as 2017-04-06, 2017-04-06 08:30 or 6 April 2017"


class Moment(float):
    """The seconds since 1970 on its own clock, so that it keeps its day whatever its offset from UTC is."""

    offset: timedelta | None = None
    has_time = False
    local_offset: timedelta | None = None
    """For `now`, the offset of the clock that it was read from. It counts only beside times that have their own."""

    def in_zone(self, offset: timedelta) -> "Moment":
        """The same instant on another clock. A moment with no offset is taken to be on that one already."""
        own = self.local_offset if self.offset is None else self.offset
        if own is None:
            return self
        moved = type(self)(self + (offset - own).total_seconds())
        moved.offset, moved.has_time = offset, True
        return moved

    @property
    def instant(self) -> float:
        return self - (self.offset.total_seconds() if self.offset else 0.0)


def _moment(when: datetime, has_time: bool) -> Moment:
    offset = when.utcoffset()
    moment = Moment(((when if offset is None else when.replace(tzinfo=None)) - _EPOCH).total_seconds())
    if has_time or offset is not None:
        moment.offset, moment.has_time = offset, True
    return moment


def _now() -> Moment:
    """It has no offset and claims no time of its own, so that it suits a case of either kind."""
    when = datetime.now().replace(microsecond=0)
    moment = _moment(when, False)
    moment.local_offset = when.astimezone().utcoffset()
    return moment


def mixed_times(zoned: str, bare: str) -> InputError:
    message = f"`{zoned}` has an offset from UTC, and `{bare}` has a time with none"
    return InputError(message, "give every time an offset, or none", code="mixed-times")


def common_offset(moments: Mapping[str, Moment]) -> timedelta | None:
    """The offset of the latest of a case's moments that has one. Each moment is under the name of its place."""
    zoned = {name: moment for name, moment in moments.items() if moment.offset is not None}
    if not zoned:
        return None
    if bare := next((name for name, x in moments.items() if x.has_time and x.offset is None), None):
        raise mixed_times(next(iter(zoned)), bare)
    return max(zoned.values(), key=lambda moment: moment.instant).offset


def date_text(seconds: float) -> str:
    """The one spelling of a moment, which is also its constant in a series."""
    when = _EPOCH + timedelta(seconds=min(max(seconds, _FIRST), _LAST))
    offset = seconds.offset if isinstance(seconds, Moment) else None
    if offset is None and not seconds % 86400:
        return when.date().isoformat()
    zoned = when if offset is None else when.replace(tzinfo=timezone(offset))
    return zoned.isoformat(" ", "auto" if seconds % 60 else "minutes")


def _written(text: str) -> dict[str, Any]:
    found = (re.fullmatch(form, text, re.IGNORECASE | re.ASCII) for form in _FORMS)
    return next((match.groupdict() for match in found if match), {})


def order_of(text: str) -> DateOrder | None:
    """The order that a date such as 13/04/2017 proves."""
    parts = _written(text.strip())
    first, other = int(parts.get("first") or 0), int(parts.get("other") or 0)
    return "day first" if first > 12 >= other else "month first" if other > 12 >= first else None


def _from_text(text: str, order: DateOrder | None) -> Moment:
    if re.fullmatch(_ISO, text, re.ASCII):
        return _moment(datetime.fromisoformat(text), len(text) > len("2017-04-06"))
    parts = _written(text)
    if first := parts.get("first"):
        other, order = parts["other"], order or order_of(text)
        if order is None and int(first) != int(other) and max(int(first), int(other)) <= 12:
            raise InputError(f"{shown(text)} could have the day or the month first", _HOW, code="ambiguous-date")
        parts["day"], parts["month"] = (other, first) if order == "month first" else (first, other)
    word = parts.get("month", "").lower()
    if (month := int(word) if word.isdecimal() else _MONTHS.get(word)) is None:
        raise InputError(f"{shown(text)} is not a date", _HOW, code="bad-answer")
    hour, second = int(parts["hour"] or 0), float((parts["second"] or "0").replace(",", "."))
    if half := parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    offset = "Z" if parts["zone"] and parts["zone"].isalpha() else parts["zone"] or ""
    zone = datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo
    when = datetime(int(parts["year"]), month, int(parts["day"]), hour, int(parts["minute"] or 0), int(second))
    when = when.replace(microsecond=int(second % 1 * 1e6 + 0.5) % 1_000_000, tzinfo=zone)
    return _moment(when, bool(parts["hour"]))


def read_date(value: Any, order: DateOrder | None = None) -> Moment:
    """From text, or a date of Python or pandas. `order` is what the rest of its table proves."""
    if isinstance(value, str):
        try:
            return _from_text(value, order)
        except InputError:
            raise
        except ValueError:
            raise InputError(f"{shown(value)} is not in the calendar", _HOW, code="bad-answer") from None
    if isinstance(value, Moment):
        return value
    if isinstance(value, datetime):
        when = datetime.combine(value.date(), value.timetz())  # a plain one, if it is pandas's
        return _moment(when, when.time() != _EPOCH.time())
    if isinstance(value, date):
        return _moment(datetime(value.year, value.month, value.day), False)
    raise InputError(f"{shown(value)} is not a date", _HOW, code="bad-answer")


class DateType(ValueType):
    kind = keyword = "date"
    is_quantity = is_date = True
    clock_words = "today", "now"
    prompt = "a date, such as 2017-04-06 or 6 April 2017"

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [*({"type": "string", "format": x} for x in ("date", "date-time")), {"type": "null"}]}

    def _read_known(self, value: Any, typed: bool) -> Moment:
        if typed and isinstance(value, str) and (word := value.lower()) in self.clock_words:
            return read_date(date.today()) if word == "today" else _now()
        return read_date(value)

    def _known_text(self, answer: float) -> str:
        return date_text(answer)
