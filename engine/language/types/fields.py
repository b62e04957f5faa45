"""The fields of a record, or the columns of a table, that give a number its unit or a day its time."""

import re
from collections.abc import Iterable, Sequence

from ...errors import InputError
from ..syntax.words import fold

_UNIT = re.compile(r"(.*?)(?:units?(?:ofmeasure(?:ment)?)?|uom)")
_OF_ANY = "", "value", "result"


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name))


def is_about_units(field: str) -> bool:
    return bool(_UNIT.fullmatch(_squashed(field[:200])))


def unit_field(fields: Iterable[str], owners: Sequence[str], unnamed: Sequence[str] = ()) -> str | None:
    """The field such as `dose_unit`, if `dose` is among the `owners`, or else the plain `unit` of the one `unnamed`."""
    wanted = {*map(_squashed, owners), *(_OF_ANY if unnamed else ())}
    found = [name for name in fields if (parts := _UNIT.fullmatch(_squashed(name[:200]))) and parts[1] in wanted]
    if len(found) > 1:
        message = f"`{found[0]}` and `{found[1]}` could both be the unit of `{[*owners, *unnamed][0]}`"
        raise InputError(message, "rename one", code="ambiguous-column")
    if found and len(unnamed) > 1:
        message = f"`{found[0]}` could be the unit of `{unnamed[0]}` or of `{unnamed[1]}`"
        raise InputError(message, f"name it after one, as in `{unnamed[0]}_unit`", code="ambiguous-column")
    return found[0] if found else None


def time_field(fields: Iterable[str], day: str) -> str | None:
    return next((name for name in fields if _squashed(name) in ("time", f"{_squashed(day)}time")), None)
