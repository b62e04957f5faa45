"""What a consultation asks: an input, a list, or the names of some subjects."""

import re
from dataclasses import dataclass, field

from ...language.model import Domain, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..planning.steps import Step

PLACEHOLDER = re.compile(r"\{\??(\w+)\}")
"""Where an `ask` names its subject: `{organism}`."""


@dataclass(frozen=True)
class Question:
    name: str
    """The input, as a key of a case: `gram(o1)`. A request for the names of subjects is `?organism`."""
    text: str
    default: float | str | None = None
    declaration: Symbol | None = field(default=None, repr=False)
    """In a request for names, the list that they will be put on, if there is one."""
    atom: GroundAtom | None = field(default=None, repr=False)
    """None in a request for names."""
    domain: Domain | None = field(default=None, repr=False)
    """Set in a request for names, and where `Consultation.answer_list` can answer for every constant at once."""
    path: tuple[Step, ...] = field(default=(), repr=False)
    """The steps from a goal down to this input."""
    asks_names: bool = field(default=False, repr=False)
    """Whether it is a request for the names of subjects."""


def question_text(symbol: Symbol, atom: GroundAtom) -> str:
    if symbol.ask is None:
        return f"{atom}?"
    pairs = zip(symbol.patterns[0], atom.arguments, strict=True)
    subjects = {fold(word.name): constant for word, constant in pairs if isinstance(word, s.Variable)}
    text, count = PLACEHOLDER.subn(lambda match: subjects.get(fold(match[1]), match[0]), symbol.ask)
    return text if count or not atom.arguments else f"{text} ({', '.join(atom.arguments)})"
