"""A box as the condition that a rule would need in order to cover it."""

import math

from ...inference.atoms import GroundAtom
from ...language.model import Model
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from ...language.syntax.words import value_text
from ...language.types.date import date_text
from .. import spans as sp
from ..testing.recording import ref_of
from .boxes import Axis, Box
from .extents import is_numeral
from .regions import Regions

_MOST_AXES = 8


def _has_date(model: Model, node: s.Expression) -> bool:
    """Whether a formula's axis holds seconds: it is a date that is worked out, or the difference of two."""
    match node:
        case s.Ref():
            return model.symbols[node.name].type.is_date
        case s.Arithmetic() | s.Call("min" | "max") | s.Aggregate("min" | "max" | "latest"):
            return _has_date(model, s.parts(node)[0])
        case _:
            return isinstance(node, s.Date | s.Variable)


def can_be_worded(regions: Regions, box: Box) -> bool:
    """Whether it has few axes, and each is in terms that a rule would use."""

    def is_plain(axis: Axis) -> bool:
        if not isinstance(axis, GroundAtom):
            return axis in regions.formulas and not _has_date(regions.model, regions.formulas[axis][0])
        symbol = regions.model.symbols[axis.name]
        return not symbol.type.is_quantity or symbol.type.is_date or is_numeral(symbol)

    return 0 < len(box) <= _MOST_AXES and all(map(is_plain, box))


def bounds_text(regions: Regions, axis: Axis, spans: sp.Spans) -> str:
    name = (
        format_expression(ref_of(axis)) if isinstance(axis, GroundAtom) else format_expression(*regions.formulas[axis])
    )
    symbol = regions.model.symbols[axis.name] if isinstance(axis, GroundAtom) else None
    if symbol and symbol.values:
        values = [value_text(value) for index, value in enumerate(symbol.values) if sp.has(spans, index)]
        shown = [*values[:8], f"{len(values) - 8:,} more"] if len(values) > 8 else values
        return f"{name} is {values[0]}" if len(values) == 1 else f"{name} in ({', '.join(shown)})"
    if symbol and symbol.type.is_condition and not regions.is_graded(symbol):
        return name if sp.has(spans, 1) else f"not {name}"
    domain, texts = regions.domains[axis], []
    marks = regions.survey.marks.get(symbol.name, ()) if symbol and symbol.terms else ()
    end_text = (lambda end: date_text(round(end))) if symbol and symbol.type.is_date else sp.end_text
    for low, high in spans[:4]:
        # Just past the foot of a hedged term, its degree is still too small to count.
        slack = (high - low) / 1000 if math.isfinite(high - low) else 1e-3
        low, high = (next((x for x in marks if low <= x <= high and abs(x - end) < slack), end) for end in (low, high))
        from_equal, to_equal = ("=" if low <= sp.tidy(low) else ""), ("=" if high >= sp.tidy(high) else "")
        lower = "" if low == domain[0][0] else f"{end_text(low)} <{from_equal} "
        if sp.is_narrow((low, high)):
            texts.append(f"{name} = {end_text(low)}")
        elif high == domain[-1][1]:
            texts.append(f"{name} >{from_equal} {end_text(low)}")
        else:
            texts.append(f"{lower}{name} <{to_equal} {end_text(high)}")
    return texts[0] if len(texts) == 1 else f"({' or '.join(texts)})"
