"""What a consultation asks: an input, a list, a series, or the names of some subjects."""

import re
from dataclasses import dataclass, field

from ...language.model import Domain, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ..atoms import GroundAtom
from ..cases.lists import is_list
from ..cases.series import series_of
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
    """None in a request for names."""
    atom: GroundAtom | None = field(default=None, repr=False)
    """None where names, a whole list or a series are asked for."""
    domain: Domain | None = field(default=None, repr=False)
    """Set in a request for names, and where `Consultation.answer_list` can answer for every constant at once."""
    path: tuple[Step, ...] = field(default=(), repr=False)
    """The steps from a goal down to this input."""
    asks_names: bool = field(default=False, repr=False)
    """Whether it is a request for the names of subjects."""


def input_question(model: Model, atom: GroundAtom, path: tuple[Step, ...] = ()) -> Question:
    symbol = model.symbols[atom.name]
    domain = model.domains[symbol.name, 0] if path and is_list(symbol) else None
    return Question(str(atom), question_text(symbol, atom), symbol.default, symbol, atom, domain, path)


def list_question(model: Model, symbol: Symbol, path: tuple[Step, ...] = ()) -> Question:
    """For the whole of a list or a series."""
    domain = series_of(model).get(symbol.name) or model.domains[symbol.name, 0]
    default = None if symbol.default is None else "none"
    return Question(symbol.name, whole_text(symbol, domain), default, symbol, domain=domain, path=path)


def names_question(key: str, domain: Domain, has_some: bool) -> Question:
    text = f"Name each {'other ' if has_some else ''}{domain.noun.replace('_', ' ')} to consider."
    return Question(key, text, domain=domain, asks_names=True)


def whole_text(symbol: Symbol, domain: Domain) -> str:
    """An `ask` that was written about one subject is put about any."""
    if symbol.ask is None:
        if symbol.label or not is_list(symbol):
            return f"{symbol.caption}?"
        return f"For which {domain.noun.replace('_', ' ')} does {symbol.name} hold?"
    article = "any" if symbol.type.is_condition else "each"
    text, count = PLACEHOLDER.subn(lambda match: f"{article} {match[1].replace('_', ' ')}", symbol.ask)
    return f"{text} Name each." if count and symbol.type.is_condition else text


def question_text(symbol: Symbol, atom: GroundAtom) -> str:
    if symbol.ask is None:
        about = f" ({', '.join(atom.arguments)})" if atom.arguments else ""
        return f"{symbol.label}{about}?" if symbol.label else f"{atom}?"
    pairs = zip(symbol.patterns[0], atom.arguments, strict=True)
    subjects = {fold(word.name): constant for word, constant in pairs if isinstance(word, s.Variable)}
    text, count = PLACEHOLDER.subn(lambda match: subjects.get(fold(match[1]), match[0]), symbol.ask)
    return text if count or not atom.arguments else f"{text} ({', '.join(atom.arguments)})"
