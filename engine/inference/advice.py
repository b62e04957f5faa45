"""Advice: the sentences that a case is given, with their values filled in."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

from ..calculus.program.primitives import TOLERANCE
from ..language.model import Model, Symbol
from ..language.syntax import tree as s
from .atoms import Binding, GroundAtom, arguments_of

_EXACT_PLACES, _DIGITS = 4, 4


class Lack(Enum):
    """Why a sentence has no value to show, in the words that it shows instead."""

    NO_VALUE = "no value"
    TIE = "a tie"


Shown: TypeAlias = float | str | Lack


def shown_value(value: float | str | None, is_settled: bool, is_tied: bool) -> Shown:
    """A sentence never gives a value that could change, or that leads only because it was declared first."""
    if value is None or not is_settled:
        return Lack.NO_VALUE
    return Lack.TIE if is_tied else value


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


def sentence_text(model: Model, atom: GroundAtom, values: Mapping[GroundAtom, Shown]) -> str:
    """`values` holds each statement that the sentence shows. Where one lacks a value, the sentence names it."""
    binding, words = _binding(model, atom), []
    for piece in model.advice[atom.name].pieces:
        if isinstance(piece, s.Ref):
            symbol, named = model.symbols[piece.name], GroundAtom(piece.name, arguments_of(piece, binding))
            if isinstance(value := values[named], Lack):
                words.append(f"[{named._replace(name=symbol.caption)}: {value.value}]")
            else:
                words.append(_value_text(symbol, value))
        else:
            words.append(piece if isinstance(piece, str) else binding[piece.name])
    return "".join(words)
