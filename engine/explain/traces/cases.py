"""A case as a trace holds it, and reading it back."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.cases.admitting import admit_constants
from ...inference.cases.case import Case
from ...inference.cases.clock import Today
from ...inference.cases.keys import input_named
from ...inference.cases.lists import is_list
from ...inference.cases.series import Series, series_of
from ...inference.cases.subjects import NO_OTHERS, brings_constants
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.number import Converted
from ...language.types.spellings import is_same_unit
from ...language.types.value_type import Answer

Trace = dict[str, Any]


def record_case(model: Model, case: Case) -> Trace:
    """The subjects and answers of a trace. A subject's domain is named by an input position that has it.

    Of a series it holds only whether it is given or unknown, since its dates are in its answers.
    """
    homes = {model.domains[s.name, i]: (s.name, i) for s in reversed(model.with_role("input")) for i in range(s.arity)}
    homes |= {series: (name, min(series.shared)) for name, series in series_of(model).items()}
    subjects = [
        (d, name)
        for d, name in case.subjects
        if not (d.dates or isinstance(d, Series)) or name in (NO_OTHERS, d.unnamed)
    ]
    lists = [{"input": symbol.name, "others": answer} for symbol, answer in case.lists.items()]
    return {
        **({"lists": lists} if lists else {}),
        "subjects": [{"input": homes[d][0], "argument": homes[d][1], "name": name or None} for d, name in subjects],
        "answers": [
            {
                "input": atom.name,
                "arguments": list(atom.arguments),
                "answer": model.symbols[atom.name].type.as_json(answer),
                **({"written": answer.written} if isinstance(answer, Converted) else {}),
                **({"by_default": True} if isinstance(answer, Today) else {}),
            }
            for atom, answer in case.own_answers().items()
        ],
    }


def restore_case(model: Model, recorded: Trace, earlier: Model) -> tuple[Case, list[str]]:
    """The subjects and answers, given under an `earlier` rulebase, that fit another; and why the others do not."""
    faults: list[str] = []
    case = Case({}, tuple(dict.fromkeys(_subjects(model, recorded, faults))))
    answers, subjects = {}, case.subjects
    for entry in recorded["answers"]:
        try:
            key = str(GroundAtom(entry["input"], tuple(entry["arguments"])))
            atom = input_named(model, key)
            symbol, answer = model.symbols[atom.name], entry["answer"]
            unit = found.unit if (found := earlier.find(atom.name)) else None
            if answer is not None and unit and symbol.unit and not is_same_unit(unit, symbol.unit):
                message = f"`{key}` was given in {unit}, and is now in {symbol.unit}"
                raise InputError(message, code="changed-unit", input=key)
            if atom.arguments:
                (atom,), subjects = admit_constants(model, [atom], subjects)
            answers[atom] = symbol.read(dict.fromkeys(symbol.values, 0) if answer == {} else answer, key)
            if "written" in entry and isinstance(number := answers[atom], float):
                answers[atom] = converted = Converted(number)
                converted.written = entry["written"]
            elif entry.get("by_default") and symbol.type.is_date and isinstance(day := answers[atom], float):
                answers[atom] = Today(day)
        except InputError as error:
            faults.append(str(error))
    case = Case(answers, subjects, dict(_lists(model, recorded, answers)))
    case = _without_outgrown_lists(model, case, earlier)
    return (case.with_series(model) if series_of(model) else case).with_lists_filled(model), faults


def _without_outgrown_lists(model: Model, case: Case, earlier: Model) -> Case:
    """A list that was picked from the rulebase's own names says nothing of a name that the rules have gained since."""
    answers, lists = dict(case.answers), dict(case.lists)
    for symbol, others in case.lists.items():
        old = earlier.find(symbol.name)
        if old and old.arity and not brings_constants(old, offered := earlier.domains[old.name, 0]):
            names = model.domains[symbol.name, 0].constants
            if len(known := [name for name in names if fold(name) in offered.spellings]) < len(names):
                del lists[symbol]
                answers = {GroundAtom(symbol.name, (name,)): others for name in known} | answers
    return Case(answers, case.subjects, lists)


def _lists(model: Model, recorded: Trace, answers: Mapping[GroundAtom, Answer]) -> Iterator[tuple[Symbol, Answer]]:
    """A trace without `lists` still shows which were unknown, by their answer for the unnamed subject."""
    others = {fold(entry["input"]): entry["others"] for entry in recorded.get("lists", ())}
    for symbol in (x for x in model.with_role("input") if x.can_be_listed):
        if fold(symbol.name) in others:
            yield symbol, symbol.read(others[fold(symbol.name)])
        elif (
            is_list(symbol)
            and answers.get(GroundAtom(symbol.name, (model.domains[symbol.name, 0].unnamed,)), 0.0) is None
        ):
            yield symbol, None


def _subjects(model: Model, recorded: Trace, faults: list[str]) -> Iterator[Any]:
    for entry in recorded["subjects"]:
        symbol, name = model.find(entry["input"]), entry["name"] or NO_OTHERS
        name = model.spellings.get(fold(name), name)
        domain = model.domains.get((symbol.name, entry["argument"])) if symbol and symbol.role == "input" else None
        if symbol and domain and domain.dates:
            series = series_of(model)[symbol.name]
            yield from [(series, name)] if name in (NO_OTHERS, series.unnamed) else []
        elif name == NO_OTHERS:
            yield from [(domain, name)] if domain and entry["argument"] >= 0 else []
        elif (
            domain is None
            or entry["argument"] < 0
            or (domain.constants and not domain.open and name not in domain.members)
        ):
            faults.append(f"`{entry['input']}` can no longer take `{name}`")
        elif name not in domain.members:
            yield domain, name
