"""The times of a case: today's date, and one time zone for them all."""

from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.types.date import Moment, common_offset, date_text, read_date
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
from .case import Case
from .subjects import NO_OTHERS


class Today(Moment):
    """What the clock gave to a `default today`. A case holds it among its answers, though nobody answered it."""


def today_for(symbol: Symbol) -> Today:
    moment = symbol.read(symbol.default, typed=True)
    assert isinstance(moment, Moment)
    today = Today(moment)
    today.local_offset = moment.local_offset
    return today


def with_today(model: Model, case: Case) -> Case:
    """With the clock's answer to each `default today` that is left out. Rules themselves never read the clock."""
    left = [x for x in model.clocked if GroundAtom(x.name) not in case.answers]
    if not left:
        return case
    return in_one_zone(model, case.with_answers({GroundAtom(x.name): today_for(x) for x in left}))


def in_one_zone(model: Model, case: Case) -> Case:
    """With every time that has an offset from UTC on the clock of the latest, so that they compare as instants."""
    if not model.has_dates:
        return case
    dates = {name: read_date(name) for d, name in case.subjects if d.dates and name not in (NO_OTHERS, d.unnamed)}
    answered = {str(atom): answer for atom, answer in case.answers.items() if isinstance(answer, Moment)}
    if (offset := common_offset(dates | answered)) is None:
        return case
    implied = case.answers.keys() - case.own_answers().keys()
    moved = {name: date_text(date.in_zone(offset)) for name, date in dates.items()}
    answers: dict[GroundAtom, Answer] = {}
    seen: set[tuple[object, ...]] = set()
    for atom, answer in sorted(case.answers.items(), key=lambda pair: pair[0] in implied):
        moment = atom.name, *(dates[word].in_zone(offset) if word in dates else word for word in atom.arguments)
        if moment in seen and atom in implied:
            continue
        if moment in seen:
            raise InputError(f"`{atom}` is given twice, in two time zones", code="duplicate", input=str(atom))
        seen.add(moment)
        atom = atom._replace(arguments=tuple(moved.get(word, word) for word in atom.arguments))
        answers[atom] = answer.in_zone(offset) if isinstance(answer, Moment) else answer
    return Case(answers, case.subjects, case.lists).with_series(model)
