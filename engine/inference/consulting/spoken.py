"""Answers as people say them: `very slow` for `very_slow`, and "don't know" for `unknown`."""

import re
from collections.abc import Container
from contextlib import suppress
from typing import Any

from ...errors import InputError
from ...language.model import Symbol
from ...language.syntax.words import fold
from ...language.types.date import read_date
from ..cases.series import Series

_DONT_KNOW = re.compile(r"(i )?(don['’]?t|do not) know|(i['’]?m )?(not sure|unsure)|not known")
_GAP = re.compile(r"(?<=\w) +(?=[^\W\d])")
_LONGEST_ENTRY = 200


def unless_unknown(answer: Any, known: Container[str] = ()) -> Any:
    """None for "don't know" and its like, unless that is one of the `known` words, folded."""
    if not isinstance(answer, str):
        return answer
    words = fold(" ".join(answer.split()))
    return None if _DONT_KNOW.fullmatch(words.rstrip(".")) and words not in known else answer


def as_declared(symbol: Symbol, answer: Any) -> Any:
    """An answer with the values of a choice spelt as they are declared."""
    if not (isinstance(answer, str) and symbol.values):
        return unless_unknown(answer)
    if value := symbol.spelt(answer.strip()) or symbol.spelt("_".join(answer.split())):
        return value
    for text in answer, _GAP.sub("_", answer):
        try:
            symbol.read(text, typed=True)
        except InputError:
            continue
        return text
    return unless_unknown(answer)


def with_equals(series: Series, line: str) -> str:
    """`2026-03-01 08:00 80` as `2026-03-01 08:00 = 80`, if there is just one place where the date could end."""
    if series.symbol.arity > 1 or "=" in line or len(line) > _LONGEST_ENTRY:
        return line
    readings = []
    for gap in re.finditer(r"[,:]?\s+", line):
        date, value = line[: gap.start()], line[gap.end() :]
        with suppress(InputError):
            read_date(date)
            series.symbol.read(as_declared(series.symbol, value))
            readings.append(f"{date} = {value}")
    return readings[0] if len(readings) == 1 else line
