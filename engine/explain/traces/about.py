"""Whose case it is, who saw it, where and when: notes that a trace or a report holds only if it is given them."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeAlias

from ...errors import InputError

About: TypeAlias = Mapping[str, object]
TIME = "time"


def notes(about: About) -> dict[str, str]:
    """Each note as text. A blank one is refused, since it is most often a variable that was never set."""
    if not isinstance(about, Mapping):
        raise InputError("`about` takes names with their values, as in {'patient': 'A17'}", code="wrong-type")
    found: dict[str, str] = {}
    for key, value in about.items():
        name, text = str(key).strip(), "" if value is None else str(value).strip()
        if not (name and text):
            raise InputError(f"a note about the case needs a name and a value, not `{name}={text}`", code="bad-note")
        found[name] = text
    return found


def stamped(about: About | None, time_key: str = TIME) -> dict[str, str]:
    """The notes, and with them the present time, unless they give another or `none`. No notes, no time."""
    if not (found := notes(about or {})):
        return {}
    key = next((name for name in found if name.lower() == time_key), time_key)
    time = found.pop(key, "now")
    if time.lower() == "now":
        time = datetime.now().astimezone().isoformat(" ", "seconds")
    return found if time.lower() == "none" else found | {key: time}


def carried_on(recorded: Mapping[str, str], about: About | None) -> dict[str, str]:
    """The notes of a resumed case: the recorded ones, under any that are given anew. Its time is that of saving."""
    times = [name for name in recorded if name.lower() == TIME]
    kept = {name: text for name, text in recorded.items() if name not in times}
    given = notes(about or {})
    if recorded and not any(name.lower() == TIME for name in given):
        kept[TIME] = "now" if times else "none"
    return kept | given


def for_report(recorded: Mapping[str, str], about: About | None) -> dict[str, str]:
    """A report may add to its trace's notes, with its own time as `reported`, and may not contradict them."""
    added = stamped(about, "reported")
    known = {name.lower(): text for name, text in recorded.items()}
    for name, text in added.items():
        if known.get(name.lower(), text) != text:
            message = f"the trace records {name} as `{known[name.lower()]}`, so its report cannot say `{text}`"
            raise InputError(message, code="bad-note")
    return {**recorded, **{name: text for name, text in added.items() if name.lower() not in known}}
