"""Rows whose list is unknown, where the rulebase knows a great many names.

To say just what such a list could change takes a plan over every name, which costs seconds for each row. So the row is
run with no list, and all that depends on the list is reported as unsettled and with no value.
"""

from typing import NamedTuple

from ...language.model import Model, Symbol
from ..cases.subjects import needed_names

MOST_NAMES = 200


class Reach(NamedTuple):
    """What a list has a bearing on."""

    inputs: frozenset[str]
    """Those that are about its subjects."""
    results: frozenset[str]
    """The goals and pieces of advice that depend on any statement about its subjects."""


def reach_of(model: Model, symbol: Symbol) -> Reach | None:
    """None if a row in which this list is unknown can be run as it stands."""
    domains = {model.domains[symbol.name, index] for index in range(symbol.arity)}
    if not symbol.type.is_condition or all(len(domain.constants) <= MOST_NAMES for domain in domains):
        return None
    about = {name for (name, _), domain in model.domains.items() if domain in domains}
    results = [*(goal.name for goal in model.with_role("goal")), *model.advice]
    return Reach(
        frozenset(x.name for x in model.with_role("input") if x.name in about and x.arity),
        frozenset(name for name in results if not about.isdisjoint(needed_names(model, [name]))),
    )
