"""The constants that a case brings: which domains take them, what stands in for those not named, and slips."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from ...errors import nearest, shortlist
from ...language.model import Domain, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from .series import Series, series_of

Subjects: TypeAlias = tuple[tuple[Domain, str], ...]
"""Constants that the rulebase does not name, and `NO_OTHERS` for each domain whose list was given whole."""
NO_OTHERS = ""

_LIKENESS = 0.75
_SHORTEST_STEM = 4
_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[\W_]+")


def brings_constants(symbol: Symbol, domain: Domain) -> bool:
    """Whether a case may add to a domain through an input."""
    return symbol.open or domain.dates or not domain.constants


def own_domains(model: Model, symbol: Symbol) -> list[Domain]:
    """The domains of an input's arguments. A series stands in for its dates, which it may share with others."""
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    series = series_of(model).get(symbol.name)
    return [*(domain for domain in domains if not domain.dates), series] if series else domains


def domains_to_name(model: Model) -> dict[Domain, bool]:
    """Each series, and the domains whose constants a case brings through an input that some goal depends on.

    With each is whether a case must name them: whether one of those inputs has no default.
    """
    pairs = [(x, d) for x in model.with_role("input") for d in own_domains(model, x) if brings_constants(x, d)]
    needed, found = needed_names(model) if pairs else set(), dict[Domain, bool]()
    for symbol, domain in pairs:
        if symbol.name in needed or isinstance(domain, Series):
            found[domain] = found.get(domain, False) or symbol.default is None
    return found


def request_keys(model: Model) -> dict[str, Domain]:
    """The keys by which a case names subjects, such as `?organism`."""
    keys: dict[str, Domain] = {}
    for place, domain in enumerate((d for d in domains_to_name(model) if not isinstance(d, Series)), 1):
        keys[f"?{domain.noun}{place if f'?{domain.noun}' in keys else ''}"] = domain
    return keys


def needed_names(model: Model, roots: list[str] | None = None) -> set[str]:
    """Those that a goal or a piece of advice depends on, or else that some `roots` do."""
    bodies: dict[str, list[s.Expression | None]] = defaultdict(list)
    for name, formula in model.formulas.items():
        bodies[name].append(formula.expression)
    for clause in model.written:
        for conclusion in clause.conclusions:
            bodies[conclusion.subject.name] += [clause.premise, conclusion.formula]
    for rules in model.lists:
        for name in {conclusion.subject.name for clause in rules.clauses for conclusion in clause.conclusions}:
            bodies[name] += [clause.premise for clause in rules.clauses]
    for name, sentence in model.advice.items():
        bodies[name] += [piece for piece in sentence.pieces if isinstance(piece, s.Ref)]
    for symbol in model.symbols.values():
        bodies[symbol.name] += [s.Ref(symbol.when)] if symbol.when else []
    pending = [*(goal.name for goal in model.with_role("goal")), *model.advice] if roots is None else [*roots]
    needed = set(pending)
    while pending:
        refs = (node for body in bodies.pop(pending.pop(), ()) if body for node in s.walk(body))
        names = {ref.name for ref in refs if isinstance(ref, s.Ref)} - needed
        needed |= names
        pending += names
    return needed


def unrecognised(subjects: Subjects) -> list[str]:
    """The names that a case gave an `open` input, and that no rule or fact is about, though some are about others."""
    names = (
        name
        for d, name in subjects
        if d.open and (d.constants or d.compared) and name not in (NO_OTHERS, d.unnamed, *d.compared)
    )
    return list(dict.fromkeys(names))


_Names: TypeAlias = tuple[dict[str, str], tuple[str, ...], set[str]]
"""Some names by their folded forms, those forms, and the same with a 0 for each run of digits."""


def _indexed(names: tuple[str, ...]) -> _Names:
    spellings = {fold(name): name for name in names}
    return spellings, tuple(spellings), {_DIGITS.sub("0", name) for name in spellings}


@lru_cache(8)
def _named(domain: Domain) -> list[_Names]:
    return [_indexed(names) for names in (domain.constants, domain.compared) if names]


@lru_cache(8)
def _known(domain: Domain, others: tuple[str, ...]) -> list[_Names]:
    return [*_named(domain), _indexed(others)] if others else _named(domain)


@lru_cache(4096)
def slip_for(name: str, domain: Domain, others: tuple[str, ...] = ()) -> str | None:
    """The constant, or other name of the case, that a new name holds, is the start of, or is nearly spelt as.

    One that differs from a constant only in its digits, as `b6` does from `b12`, is a name in its own right.
    """
    name = fold(name)[:200]
    groups, pattern = _known(domain, others), _DIGITS.sub("0", name)
    if any(pattern in patterns for _, _, patterns in groups):
        return None
    words = _SEPARATORS.split(name)
    parts = [joint.join(words[i : i + size]) for size in (3, 2, 1) for i in range(len(words)) for joint in " _-"]
    parts += [name[:end] for end in range(_SHORTEST_STEM, len(name))]
    for spellings, folded, _ in groups:
        held = (part for part in parts if part in spellings and not part.isdecimal())
        longer = (known for known in shortlist(name, folded) if known.startswith(name))
        if meant := next(chain(held, longer), None) or nearest(name, folded, _LIKENESS):
            return spellings[meant]
    return None
