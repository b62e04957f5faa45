"""How names, answers and certainties are put for a reader, outside the arithmetic."""

from ...inference.atoms import GroundAtom
from ...language.model import Model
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
    """An answer with its input: `ascites`, `fever: no`, `bilirubin 3.1 mg/dL`."""
    declared, name = model.symbols[atom.name].type, title(model, atom)
    if declared.is_condition and answer == 1:
        return name
    text = declared.conversion(answer) or declared.text(answer)
    return f"{name}{' ' if declared.is_quantity and not name[-1:].isdigit() else ': '}{text}"


def sentence(text: str) -> str:
    """With a full stop, unless it has one."""
    return text if text.rstrip("”\"')").endswith((".", "!", "?")) else f"{text}."
