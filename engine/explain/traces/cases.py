"""A case as a trace holds it, and reading it back."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import InputError
from ...inference.atoms import GroundAtom
from ...inference.cases.admitting import admit_constants
from ...inference.cases.case import Case
from ...inference.cases.keys import input_named
from ...inference.cases.lists import is_list
from ...inference.cases.subjects import NO_OTHERS
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.spellings import is_same_unit
from ...language.types.value_type import Answer

Trace = dict[str, Any]


def own_answers(case: Case) -> dict[GroundAtom, Answer]:
    """The answers, less those that a whole list gives to the names that are not on it."""
    others = {symbol.name: answer for symbol, answer in case.lists.items()}
    return {atom: x for atom, x in case.answers.items() if atom.name not in others or x != others[atom.name]}


def record_case(model: Model, case: Case) -> Trace:
    """The subjects and answers of a trace. A subject's domain is named by an input position that has it."""
    homes = {model.domains[s.name, i]: (s.name, i) for s in reversed(model.with_role("input")) for i in range(s.arity)}
    lists = [{"input": symbol.name, "others": answer} for symbol, answer in case.lists.items()]
    return {
        **({"lists": lists} if lists else {}),
        "subjects": [
            {"input": homes[d][0], "argument": homes[d][1], "name": name or None} for d, name in case.subjects
        ],
        "answers": [
            {
                "input": atom.name,
                "arguments": list(atom.arguments),
                "answer": model.symbols[atom.name].type.as_json(answer),
            }
            for atom, answer in own_answers(case).items()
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
        except InputError as error:
            faults.append(str(error))
    return _with_others(model, Case(answers, subjects, dict(_lists(model, recorded, answers)))), faults


def _with_others(model: Model, case: Case) -> Case:
    """With each whole list's answer for the names that are not on it."""
    answers = dict(case.answers)
    for symbol, others in case.lists.items():
        for name in case.members(model.domains[symbol.name, 0]):
            answers.setdefault(GroundAtom(symbol.name, (name,)), others)
    return Case(answers, case.subjects, case.lists)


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
        if name == NO_OTHERS:
            yield from [(domain, name)] if domain and entry["argument"] >= 0 else []
        elif (
            domain is None
            or entry["argument"] < 0
            or (domain.constants and not domain.open and name not in domain.members)
        ):
            faults.append(f"`{entry['input']}` can no longer take `{name}`")
        elif name not in domain.members:
            yield domain, name
