"""The constants that a case brings: which domains take them, what stands in for those not named, and slips."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from ...errors import nearest
from ...language.model import Domain, Model
from ...language.syntax import tree as s
from ...language.syntax.words import fold

Subjects: TypeAlias = tuple[tuple[Domain, str], ...]
"""Constants that the rulebase does not name, and `NO_OTHERS` for each domain whose list was given whole."""
NO_OTHERS = ""

_LIKENESS = 0.75
_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[\s/+.:,;()_-]+")


def domains_to_name(model: Model) -> dict[Domain, bool]:
    """The domains whose constants a case brings, through an input that some goal depends on.

    With each is whether a case must name them: whether there are no others, and one of those inputs has no default.
    """
    inputs = model.with_role("input")
    positions = [(symbol, model.domains[symbol.name, index]) for symbol in inputs for index in range(symbol.arity)]
    if not any(symbol.open or not domain.constants for symbol, domain in positions):
        return {}
    needed, found = _needed_names(model), dict[Domain, bool]()
    for symbol, domain in positions:
        if symbol.name in needed and (symbol.open or not domain.constants):
            found[domain] = found.get(domain, False) or (symbol.default is None and not domain.constants)
    return found


def _needed_names(model: Model) -> set[str]:
    bodies: dict[str, list[s.Expression | None]] = defaultdict(list)
    for name, formula in model.formulas.items():
        bodies[name].append(formula.expression)
    for clause in model.clauses:
        for conclusion in clause.conclusions:
            bodies[conclusion.subject.name] += [clause.premise, conclusion.formula]
    for rules in model.lists:
        for name in {conclusion.subject.name for clause in rules.clauses for conclusion in clause.conclusions}:
            bodies[name] += [clause.premise for clause in rules.clauses]
    pending = [goal.name for goal in model.with_role("goal")]
    needed = set(pending)
    while pending:
        refs = (node for body in bodies.pop(pending.pop(), ()) if body for node in s.walk(body))
        names = {ref.name for ref in refs if isinstance(ref, s.Ref)} - needed
        needed |= names
        pending += names
    return needed


def unrecognised(subjects: Subjects) -> list[str]:
    """The names that a case adds to those of the rulebase. No rule or fact is about any of them."""
    names = (name for domain, name in subjects if domain.constants and name not in (NO_OTHERS, domain.unnamed))
    return list(dict.fromkeys(names))


@lru_cache(4)
def _by_pattern(domain: Domain) -> dict[str, str]:
    return {_DIGITS.sub("0", fold(constant)): constant for constant in reversed(domain.constants)}


@lru_cache(4)
def _by_spelling(domain: Domain) -> dict[str, str]:
    return {fold(constant): constant for constant in domain.constants}


def slip_for(name: str, domain: Domain) -> str | None:
    """The constant that a new name holds as a word, is the start of, or is nearly spelt as.

    One that differs from a constant only in its digits, as `b6` does from `b12`, is a name in its own right.
    """
    name, known = fold(name), _by_spelling(domain)
    if not known or _DIGITS.sub("0", name) in _by_pattern(domain):
        return None
    words = _SEPARATORS.split(name[:200])
    phrases = (joint.join(words[i : i + size]) for size in (3, 2, 1) for i in range(len(words)) for joint in " _-")
    inside = next((phrase for phrase in phrases if phrase in known and not phrase.isdecimal()), None)
    meant = inside or next((word for word in known if word.startswith(name)), None) or nearest(name, known, _LIKENESS)
    return known[meant] if meant else None
