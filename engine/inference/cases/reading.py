"""Reading a case from a mapping, and what a list that is given whole says of the subjects that it leaves out."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ...language.syntax.limits import MAX_INSTANCES
from ...language.syntax.words import fold
from ...language.types.value_type import Answer
from ..atoms import GroundAtom
from .admitting import admit_constants
from .case import Case
from .clock import in_one_zone
from .keys import domain_named, input_named, listed_input
from .lists import Items, Listing, is_list, read_list, read_names
from .series import Series, series_of
from .subjects import NO_OTHERS, brings_constants, own_domains

Whole = Mapping[Symbol, Items | None]
"""The inputs that are given whole. None is an unknown list."""


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None, sparse: bool = False) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs.

    A list that is given whole replaces all that `start` holds of it. In a `sparse` case, a `default no` list has no
    answers for the names that are not on it until `with_lists_filled` gives them.
    """
    if not hasattr(given, "items"):
        raise InputError(
            f"a case is a mapping from input names to answers, not {type(given).__name__}", code="wrong-type"
        )
    pairs: list[tuple[GroundAtom, Any]] = []
    whole: dict[Symbol, Items | None] = {}
    case, unnamable = start or Case({}), list[Domain]()
    for key, raw in given.items():
        if symbol := listed_input(model, key):
            if symbol in whole:
                raise InputError(f"`{symbol.name}` is given twice", code="duplicate", input=symbol.name)
            whole[symbol] = read_list(model, symbol, raw)
            pairs += [(GroundAtom(symbol.name, row), answer) for row, answer in whole[symbol] or ()]
        elif domain := domain_named(model, key):
            case = _with_names(model, case, domain, key, raw)
            unnamable.append(domain)
        else:
            pairs.append((input_named(model, key), raw))
    unsure: list[Domain] = []
    if whole:
        case = _without(model, case, whole) if start else case
        opened, unsure = _left_open(model, case, whole, [atom for atom, _ in pairs])
        case = replace(case, subjects=(*case.subjects, *((domain, domain.unnamed) for domain in (*opened, *unsure))))
    case = _with_pairs(model, case, pairs, whole)
    for symbol, items in whole.items():
        case = _with_whole(model, case, symbol, items, unsure)
    unnamable += (model.domains[x.name, 0] for x, items in whole.items() if items is None and is_list(x))
    case = _without_defaults(model, case, unnamable) if unnamable else case
    case = in_one_zone(model, case)
    return (case.with_series(model) if whole and series_of(model) else case).with_lists_filled(model, sparse)


def _with_pairs(model: Model, case: Case, pairs: list[tuple[GroundAtom, Any]], whole: Whole) -> Case:
    atoms, subjects = admit_constants(model, [atom for atom, _ in pairs], case.subjects)
    answers: dict[GroundAtom, Answer] = {}
    for atom, (_, raw) in zip(atoms, pairs, strict=True):
        symbol = model.symbols[atom.name]
        answer = symbol.read(raw, str(atom))
        is_repeat = whole.get(symbol) and answers.get(atom) == answer and not symbol.type.is_quantity
        if whole.get(symbol) == [] or (atom in answers and not is_repeat):
            raise InputError(f"`{atom}` is given twice", code="duplicate", input=str(atom))
        answers[atom] = answer
    return Case({**case.answers, **answers}, subjects, case.lists)


def _with_names(model: Model, case: Case, domain: Domain, key: str, raw: Any) -> Case:
    """With all the subjects of a domain. "Unknown" is not "none": others, that nobody can name, keep the goals open."""
    try:
        words = read_names(raw, {}, False)
    except InputError as error:
        raise error.at(f"`{key}`", key) from None
    spellings = {fold(name): name for _, name in case.subjects} | dict(model.spellings)
    names = [domain.unnamed] if words is None else [spellings.setdefault(fold(word), str(word)) for word in words]
    case = _without_unnamed(model, case, [domain])
    subjects = dict.fromkeys([*case.subjects, *((domain, name) for name in names if name not in domain.members)])
    return replace(case, subjects=tuple(subjects)).with_no_others([domain])


def _about(model: Model, atoms: Iterable[GroundAtom]) -> set[tuple[Domain, str]]:
    return {(model.domains[atom.name, index], word) for atom in atoms for index, word in enumerate(atom.arguments)}


def _without_subjects(model: Model, case: Case, stale: set[tuple[Domain, str]]) -> Case:
    if not stale:
        return case
    answers = {atom: answer for atom, answer in case.answers.items() if stale.isdisjoint(_about(model, [atom]))}
    return Case(answers, tuple(pair for pair in case.subjects if pair not in stale), case.lists)


def _without_unnamed(model: Model, case: Case, domains: Iterable[Domain]) -> Case:
    """The unnamed subject stays while a list of its domain is unknown."""
    unknown = {domain for x, others in case.lists.items() if others is None for domain in own_domains(model, x)}
    stale = {(domain, domain.unnamed) for domain in domains if domain not in unknown}
    return _without_subjects(model, case, stale.intersection(case.subjects))


def _without(model: Model, case: Case, whole: Whole) -> Case:
    """A case before some lists are given anew: without their answers, or the constants that only those brought."""
    names, own = {symbol.name for symbol in whole}, case.own_answers()
    renewed = {atom.name for atom in case.answers} | {x.name for x in case.lists}
    domains = [d for x in whole for d in own_domains(model, x) if x.name in renewed or isinstance(d, Series)]
    stale = _about(model, (x for x in own if x.name in names)) - _about(model, (x for x in own if x.name not in names))
    stale = {(domain, word) for domain, word in stale if word not in domain.members and word != domain.unnamed}
    kept = {atom: answer for atom, answer in case.answers.items() if atom.name not in names}
    lists = {symbol: others for symbol, others in case.lists.items() if symbol not in whole}
    return _without_unnamed(model, _without_subjects(model, Case(kept, case.subjects, lists), stale), domains)


def _left_open(model: Model, case: Case, whole: Whole, atoms: list[GroundAtom]) -> tuple[list[Domain], list[Domain]]:
    """The domains that may have other subjects: because a list is unknown, and because one is not given at all."""
    answered = {atom.name for atom in (*case.answers, *atoms)} | {symbol.name for symbol in case.lists}
    named = {domain for domain, name in case.subjects if name != domain.unnamed}
    is_series, names = series_of(model).__contains__, {symbol.name for symbol in whole}
    opened, unsure = [], []
    for symbol in (x for x in model.with_role("input") if x.arity):
        is_yes_no = symbol.type.is_condition and not is_series(symbol.name)
        for domain in (d for d in own_domains(model, symbol) if brings_constants(symbol, d)):
            given = {x: items for x, items in whole.items() if domain in own_domains(model, x)}
            if not is_yes_no and whole.get(symbol) is None and symbol.name not in answered:
                is_named = domain in named or (domain, NO_OTHERS) in case.subjects
                is_named |= any(
                    domain in own_domains(model, model.symbols[x.name]) for x in atoms if x.name not in names
                )
                if symbol.default is None and not is_named and not is_series(symbol.name) and _only_pick(given):
                    unsure.append(domain)
            if symbol not in whole:
                if given and is_yes_no and symbol.default is None and symbol.name not in answered:
                    has_subjects = any(given.values()) or domain in named
                    has_subjects |= any(domain in own_domains(model, model.symbols[atom.name]) for atom in atoms)
                    is_closed = (domain, NO_OTHERS) in case.subjects
                    unsure += [domain] if not is_closed and (symbol.open or not has_subjects) else []
            elif whole[symbol] is None:
                # An unknown dose adds no drug to a list of drugs that is known, unless it is `open` itself.
                known = [x for x, items in given.items() if items is not None]
                known = [x for x in known if x.open or is_list(x) or not is_yes_no]
                names_its_own = is_series(symbol.name) or is_list(symbol) or symbol.open
                opened += [domain] if names_its_own or not (known or domain in named) else []
    return opened, [domain for domain in unsure if domain not in opened]


def _only_pick(given: Whole) -> bool:
    """Whether the known lists only pick out some subjects: those who are disabled are not all the children."""
    known = {symbol: items for symbol, items in given.items() if items is not None}
    return bool(known) and all(
        x.type.is_condition and not x.open and (not items or isinstance(items, Listing)) for x, items in known.items()
    )


def _with_whole(model: Model, case: Case, symbol: Symbol, items: Items | None, unsure: Container[Domain]) -> Case:
    """A list of names says no for every other subject. Answers given subject by subject say nothing of others."""
    case = case.with_no_others(domain for domain in own_domains(model, symbol) if domain not in unsure)
    is_listing = symbol.type.is_condition and (not items or isinstance(items, Listing))
    others = None if items is None else 0.0
    if symbol.can_be_listed and (is_listing or (is_list(symbol) and symbol.name not in series_of(model))):
        return replace(case, lists={**case.lists, symbol: others})
    if items is None or (is_listing and symbol.default != 0):
        is_needless = items is None and symbol.default is None and symbol.name in series_of(model)
        return case if is_needless else _with_others(symbol, case, _members(model, symbol, case), others)
    return case


def _members(model: Model, symbol: Symbol, case: Case) -> list[list[str]]:
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    series = series_of(model).get(symbol.name)
    is_unknown = series is not None and (series, series.unnamed) in case.subjects
    return [[*case.members(d), *([d.unnamed] if is_unknown and d.dates else [])] for d in domains]


def _with_others(symbol: Symbol, case: Case, members: list[list[str]], answer: Answer) -> Case:
    """With one answer for all the rows of some `members` that have none."""
    if math.prod(map(len, members)) > MAX_INSTANCES:
        message = f"`{symbol.name}` would have more than the limit of {MAX_INSTANCES:,} answers"
        raise InputError(message, "give its list, and declare it with `default no`", code="limit", input=symbol.name)
    others = (GroundAtom(symbol.name, row) for row in product(*members))
    return replace(case, answers={**case.answers, **{atom: answer for atom in others if atom not in case.answers}})


def _without_defaults(model: Model, case: Case, domains: Container[Domain]) -> Case:
    """Nothing can be said of a subject that nobody can name, so no default holds for it."""
    for symbol in (x for x in model.with_role("input") if x.default is not None and not is_list(x)):
        for members in _about_unnamed(model, symbol, case, domains):
            case = _with_others(symbol, case, members, None)
    return case


def _about_unnamed(model: Model, symbol: Symbol, case: Case, domains: Container[Domain]) -> Iterator[list[list[str]]]:
    for index in range(symbol.arity):
        if (domain := model.domains[symbol.name, index]) in domains and (domain, domain.unnamed) in case.subjects:
            members = _members(model, symbol, case)
            yield [*members[:index], [domain.unnamed], *members[index + 1 :]]
