"""The time between two dates, which are seconds since 1970."""

from .program.instructions import ZERO, Program, Slot

SPANS = "days", "hours", "months", "years"
SECONDS = {"days": 86400, "hours": 3600}
_MONTH = 2**22
"""More seconds than any month has."""


def _place_in_calendar(program: Program, seconds: Slot) -> Slot:
    """A count of months times `_MONTH`, plus the seconds into the month.

    Years are counted from 1 March, so that a leap day comes last. 400 years have 146,097 days and 4 years 1,461, and
    from March on every five months have 153.
    """

    def plus(a: Slot, b: Slot, factor: float) -> Slot:
        return program.emit("add", a, program.emit("mul", b, program.constant(factor)))

    def quotient(a: Slot, factor: float, offset: float, divisor: float) -> Slot:
        scaled = plus(program.constant(offset), a, factor)
        return program.emit("floor", program.emit("div", scaled, program.constant(divisor)))

    whole_days = quotient(seconds, 1, 0, 86400)
    day = program.emit("add", whole_days, program.constant(719_468))  # since 1 March of the year 0
    months = ZERO
    for factor, offset, days, length in (4, 3, 146_097, 1200), (4, 3, 1461, 12), (5, 2, 153, 1):
        periods = quotient(day, factor, offset, days)  # centuries, then years, then months
        day = program.emit("sub", day, quotient(periods, days, offset if length == 1 else 0, factor))
        months = plus(months, periods, length)
    return plus(plus(plus(seconds, whole_days, -86400), day, 86400), months, _MONTH)


def span(program: Program, name: str, start: Slot, end: Slot) -> Slot:
    """Exact days or hours, or completed months or years. It is negative if the end comes first."""
    if name in SECONDS:
        return program.emit("div", program.emit("sub", end, start), program.constant(SECONDS[name]))
    apart = program.emit("sub", _place_in_calendar(program, end), _place_in_calendar(program, start))
    length = program.constant(_MONTH * 12 if name == "years" else _MONTH)
    count = program.emit("floor", program.emit("div", program.emit("abs", apart), length))
    return program.emit("select", program.emit("lt", apart, ZERO), program.emit("sub", ZERO, count), count)
