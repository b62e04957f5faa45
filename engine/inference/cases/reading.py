"""Reading a case from a mapping, and what a list that is given whole says of the subjects that it leaves out."""

import math
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ...language.syntax.limits import MAX_INSTANCES
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
from .admitting import admit_constants
from .case import Case
from .clock import in_one_zone
from .keys import input_named, listed_input
from .lists import Items, is_list, read_list
from .subjects import Subjects, brings_constants


def _with_none(model: Model, symbol: Symbol, case: Case, empty: Container[Symbol]) -> Case:
    """An empty list says that a yes/no holds for no subject, and that there are none.

    There may still be some for another yes/no that has no default, unless its list is `empty` too.
    """
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    answers = {atom: answer for atom, answer in case.answers.items() if atom.name != symbol.name}
    if symbol.type.is_condition:
        silent = (x for x in model.with_role("input") if x.type.is_condition and x.default is None and x not in empty)
        shared = {model.domains[x.name, index]: x for x in silent for index in range(x.arity)}
        named = {domain for domain, _ in case.subjects}
        unsure = [d for d in domains if d in shared and d not in named and (shared[d].open or not d.constants)]
        case = Case({}, (*case.subjects, *((domain, domain.unnamed) for domain in dict.fromkeys(unsure))))
        if symbol.default != 0 or symbol.arity == 1:
            answers |= {GroundAtom(symbol.name, row): 0.0 for row in product(*map(case.members, domains))}
        domains = [domain for domain in domains if domain not in unsure]
    return Case(answers, case.subjects).with_no_others(domains)


def _without(model: Model, case: Case, symbols: Container[Symbol]) -> Case:
    """A case before some lists are given anew: without their answers, or the constants that only those brought."""
    kept = {atom: x for atom, x in case.answers.items() if model.symbols[atom.name] not in symbols}
    lists = {symbol: others for symbol, others in case.lists.items() if symbol not in symbols}

    def named(answers: Mapping[GroundAtom, Answer]) -> set[tuple[Domain, str]]:
        return {(model.domains[x.name, i], word) for x in answers for i, word in enumerate(x.arguments)}

    unknown = {model.domains[symbol.name, 0] for symbol, others in lists.items() if others is None}
    stale = {(d, word) for d, word in named(case.answers) if word == d.unnamed and d not in unknown}
    stale |= named(case.answers) - named(kept)
    answers = {atom: answer for atom, answer in kept.items() if not stale or stale.isdisjoint(named({atom: answer}))}
    return Case(answers, tuple(pair for pair in case.subjects if pair not in stale), lists)


def _with_others(model: Model, symbol: Symbol, case: Case, answer: Answer) -> Case:
    """With one answer for all the subjects that a list does not hold."""
    members = [case.members(model.domains[symbol.name, index]) for index in range(symbol.arity)]
    if math.prod(map(len, members)) > MAX_INSTANCES:
        message = f"`{symbol.name}` would have more than the limit of {MAX_INSTANCES:,} answers"
        raise InputError(message, "give its list, and declare it with `default no`", code="limit", input=symbol.name)
    others = (GroundAtom(symbol.name, row) for row in product(*members))
    return replace(case, answers={**case.answers, **{atom: answer for atom in others if atom not in case.answers}})


def _unnamed_by(model: Model, whole: Mapping[Symbol, Items | None], named: Container[str]) -> Subjects:
    """Where some lists leave it open whether there are other subjects. `named` holds every input that is answered."""
    found = []
    for symbol in (x for x in model.with_role("input") if x.arity):
        for domain in (model.domains[symbol.name, index] for index in range(symbol.arity)):
            given = [x for x in whole if domain in (model.domains[x.name, index] for index in range(x.arity))]
            if symbol in whole:  # an unknown dose adds no drug to a list of drugs that is known
                is_alone = (symbol.type.is_condition and symbol.open) or all(whole[x] is None for x in given)
                is_open = whole[symbol] is None and (is_alone or domain.dates or is_list(symbol))
            else:
                is_silent = symbol.name not in named and symbol.default is None and symbol.type.is_condition
                is_open = is_silent and symbol.open and any(whole[x] for x in given)
            if is_open and brings_constants(symbol, domain):
                found.append((domain, domain.unnamed))
    return tuple(found)


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs.

    A list that is given whole replaces all that `start` holds of it.
    """
    if not hasattr(given, "items"):
        raise InputError(
            f"a case is a mapping from input names to answers, not {type(given).__name__}", code="wrong-type"
        )
    pairs: list[tuple[GroundAtom, Any]] = []
    whole: dict[Symbol, Items | None] = {}
    for key, raw in given.items():
        if (symbol := listed_input(model, key)) is None:
            pairs.append((input_named(model, key), raw))
        elif symbol in whole:
            raise InputError(f"`{symbol.name}` is given twice", code="duplicate", input=symbol.name)
        else:
            whole[symbol] = read_list(model, symbol, raw)
            pairs += [(GroundAtom(symbol.name, row), answer) for row, answer in whole[symbol] or ()]
    empty, case = [symbol for symbol, items in whole.items() if items == []], start or Case({})
    if whole:
        case = _without(model, case, whole.keys() - empty)
        named = {atom.name for atom in (*case.answers, *(atom for atom, _ in pairs))}
        case = replace(case, subjects=(*case.subjects, *_unnamed_by(model, whole, named)))
    atoms, subjects = admit_constants(model, [atom for atom, _ in pairs], case.subjects)
    answers: dict[GroundAtom, Answer] = {}
    for atom, (_, raw) in zip(atoms, pairs, strict=True):
        symbol = model.symbols[atom.name]
        answer = symbol.read(raw, str(atom))
        is_repeat = whole.get(symbol) and answers.get(atom) == answer and not symbol.type.is_quantity
        if symbol in empty or (atom in answers and not is_repeat):
            raise InputError(f"`{atom}` is given twice", code="duplicate", input=str(atom))
        answers[atom] = answer
    lists, case = dict(case.lists), Case({**case.answers, **answers}, subjects)
    for symbol, items in whole.items():
        others = None if items is None else 0.0
        if symbol in empty:
            case = _with_none(model, symbol, case, empty)
        else:
            case = case.with_no_others(model.domains[symbol.name, index] for index in range(symbol.arity))
            if items is None or (symbol.type.is_condition and (symbol.default != 0 or symbol.arity == 1)):
                case = _with_others(model, symbol, case, others)
        if symbol.can_be_listed:
            lists[symbol] = others
    return in_one_zone(model, replace(case, lists=lists).with_lists_extended(model) if lists else case)
