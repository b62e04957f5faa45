"""Which goal a column of outcomes is about, and what each of its cells says that the goal should be."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, bad_option, suggestion
from ...inference.atoms import GroundAtom
from ...inference.columns.cells import encode
from ...inference.columns.headers import loose
from ...inference.columns.rows import reported_goals
from ...inference.columns.units import column_unit
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.number import Numeric
from ..assessment import class_indexes
from ..features import Floats, categories_of, cell_text


def goal_named(model: Model, name: str | None, column: str | None) -> GroundAtom:
    """Without a name, it is the only goal, or the one that the column is named after."""
    goals = {str(x): x for x in reported_goals(model) if len(x.arguments) == model.symbols[x.name].arity}
    if not goals:
        advice = "declare one for a subject, as in `goal avoid(aspirin)`" if model.with_role("goal") else ""
        raise bad_option("the rules have no goal that one column could hold", advice)
    for text, goal in goals.items():
        if loose(text) == loose(name or column or "") or (name is None and len(goals) == 1):
            return goal
    if name is None:
        raise bad_option("the rules have several goals", f"name one as the goal: {', '.join(list(goals)[:8])}")
    raise bad_option(f"the rules have no goal `{name}`", suggestion(name, goals, "they have"))


def refuse_an_input(target: str, inputs: Iterable[str]) -> None:
    """Rules that can read their own target would be scored on an answer that they were given."""
    if loose(target) in map(loose, inputs):
        raise bad_option(f"`{target}` is an input of the rulebase, so it cannot be the target")


def outcomes_of(
    symbol: Symbol, cells: NDArray[Any], column: str, positive: str | None, meanings: Mapping[Any, str]
) -> Floats:
    """For each row its number, or the index of its class, or NaN if it has none.

    `positive` is the label that means yes, and `meanings` gives the goal's value for labels that are spelt otherwise.
    """
    if positive is not None and not symbol.type.is_condition:
        raise bad_option(f"only a yes/no has a positive label, and `{symbol.name}` is not one")
    coded, meant = encode(cells), {fold(cell_text(label) or ""): value for label, value in meanings.items()}
    texts = [meant.get(fold(text), text) if (text := cell_text(label)) else None for label in coded.labels]
    if categories_of(symbol.type):
        indexes = class_indexes(symbol, coded._replace(labels=texts).decode(), column, positive)
        return np.where(indexes < 0, np.nan, indexes)
    unit, numbers = column_unit(symbol, column), []
    unbounded = replace(symbol, range=None, kind=Numeric.kind)  # what happened need not be what the rules can say
    for code, text in enumerate(texts):
        try:
            numbers.append(unbounded.type.spread(unbounded.read(unit.added_to(text) if unit and text else text))[0])
        except InputError as error:
            raise error.at(f"row {np.argmax(coded.codes == code) + 1}, column `{column}`") from None
    return np.array(numbers).take(coded.codes)
