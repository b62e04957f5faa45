"""How names, answers and certainties are put for a reader, outside the arithmetic."""

from ...inference.atoms import GroundAtom
from ...inference.cases.lists import is_list
from ...language.model import Model
from ...language.types.number import Converted
from ...language.types.value_type import Answer
from ..figures import signed, two_digits

__all__ = ["sentence", "signed", "stated", "title", "two_digits"]


def title(model: Model, atom: GroundAtom) -> str:
    """An atom under the label of its declaration, if that has one."""
    if (symbol := model.symbols.get(atom.name)) is None or symbol.label is None or symbol.is_implied:
        return str(atom)
    text = f"{symbol.label} ({', '.join(atom.arguments)})" if atom.arguments else symbol.label
    return text if atom.value is None else f"{text} is {atom.value}"


def stated(model: Model, atom: GroundAtom, answer: Answer) -> str:
    """An answer with its input: `ascites`, `fever: no`, `bilirubin 3.1 mg/dL`, `takes: warfarin`.

    A number is in the unit that it was given in.
    """
    symbol, subjects = model.symbols[atom.name], ", ".join(atom.arguments)
    declared, name = symbol.type, symbol.label or symbol.name
    if is_list(symbol) and answer == 1:
        return f"{name}: {subjects}"
    if subjects:
        name = f"{name} ({subjects})"
    if declared.is_condition and answer == 1:
        return name
    text = answer.written if isinstance(answer, Converted) else declared.text(answer)
    return f"{name}{' ' if declared.is_quantity and not name[-1:].isdigit() else ': '}{text}"


def sentence(text: str) -> str:
    """With a full stop, unless it has one."""
    return text if text.rstrip("”\"')").endswith((".", "!", "?")) else f"{text}."
