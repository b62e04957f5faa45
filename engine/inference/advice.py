"""Advice: the sentences that a case is given, with their values filled in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..calculus.program.primitives import TOLERANCE
from ..language.model import Model, Symbol
from ..language.syntax import tree as s
from .atoms import Binding, GroundAtom, arguments_of

_EXACT_PLACES, _DIGITS = 4, 4


@dataclass(frozen=True)
class Recommendation:
    """One sentence of advice."""

    text: str
    urgent: bool
    certainty: float
    settled: bool
    """Whether no unknown input can change its certainty or its words."""
    rule: str
    """The name of the strongest rule that gives it."""
    statement: str
    """What to ask `how` or `why_not` about: `advice 1`."""

    def __str__(self) -> str:
        return self.text


def _binding(model: Model, atom: GroundAtom) -> Binding:
    variables: tuple[Any, ...] = model.symbols[atom.name].patterns[0]
    return {variable.name: constant for variable, constant in zip(variables, atom.arguments, strict=True)}


def named_by(model: Model, atom: GroundAtom) -> list[GroundAtom]:
    """The statements whose values a piece of advice shows."""
    binding, pieces = _binding(model, atom), model.advice[atom.name].pieces
    return [GroundAtom(x.name, arguments_of(x, binding)) for x in pieces if isinstance(x, s.Ref)]


def _value_text(symbol: Symbol, value: float | str) -> str:
    """A number with few decimals is shown whole. Any other has four digits, and all those before its point."""
    if isinstance(value, str):
        return value
    if symbol.type.is_condition:
        return symbol.type.text(round(max(0.0, value), 2))
    short = round(value, _EXACT_PLACES)
    if not short or abs(short - value) > TOLERANCE * max(1.0, abs(value)):
        short = round(value, 1) if abs(value) >= 10 ** (_DIGITS - 1) else float(f"{value:.{_DIGITS}g}")
    return symbol.type.text(short)


def sentence_text(model: Model, atom: GroundAtom, value_of: Callable[[GroundAtom], float | str | None]) -> str:
    """`value_of` gives None for a statement that has no value, or none that is settled. The sentence then names it."""
    binding, words = _binding(model, atom), []
    for piece in model.advice[atom.name].pieces:
        if isinstance(piece, s.Ref):
            symbol, named = model.symbols[piece.name], GroundAtom(piece.name, arguments_of(piece, binding))
            value, absent = value_of(named), f"[{named._replace(name=symbol.caption)}: no value]"
            words.append(absent if value is None else _value_text(symbol, value))
        else:
            words.append(piece if isinstance(piece, str) else binding[piece.name])
    return "".join(words)
