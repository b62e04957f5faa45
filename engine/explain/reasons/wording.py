"""How names, answers and certainties are put for a reader, outside the arithmetic."""

from ...calculus.program.primitives import TOLERANCE
from ...inference.atoms import GroundAtom
from ...language.model import Model
from ...language.types.value_type import Answer


def title(model: Model, atom: GroundAtom) -> str:
    """An atom under the label of its declaration, if that has one."""
    return str(atom)


def stated(model: Model, atom: GroundAtom, answer: Answer) -> str:
    """An answer with its input: `ascites`, `fever: no`, `bilirubin 3.1 mg/dL`."""
    declared, name = model.symbols[atom.name].type, title(model, atom)
    if declared.is_condition and answer == 1:
        return name
    return f"{name}{' ' if declared.is_quantity and not atom.arguments else ': '}{declared.text(answer)}"


def two_digits(certainty: float) -> str:
    """One that is not quite 0 or 1 never passes for it."""
    size, sign = abs(certainty), "−" if certainty < 0 else ""
    if 0 < size < 0.005:
        return "just below 0" if sign else "under 0.01"
    if 0.995 <= size < 1 - TOLERANCE:
        return "below −0.99" if sign else "over 0.99"
    return f"{sign}{size:.2f}"


def signed(effect: float) -> str:
    """Three digits only where two would be 0."""
    size = abs(effect)
    return f"{'−' if effect < 0 else '+'}{size:.{'2f' if size >= 0.005 else '1g'}}"
