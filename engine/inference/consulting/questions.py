"""What a consultation asks: an input, a list, or the names of some subjects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError
from ...language.model import Domain, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import STRING, fold
from ...language.types.spellings import TRUTHS, UNKNOWN_WORDS, may_mean_unknown, shown
from ..atoms import GroundAtom, Quoted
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


def is_list(symbol: Symbol) -> bool:
    """Whether an input is like a list of drugs: a yes/no with one argument, that is no unless it is named."""
    return symbol.can_be_listed and symbol.default == 0


def read_names(answer: Any, known: Sequence[str], closed: bool) -> list[str] | None:
    """The names in `a, b and c`, or in a list. None if the answer is unknown.

    If the `known` names are `closed`, the start of one will do.
    """
    text = answer.strip().lower() if isinstance(answer, str) else None
    spellings = {fold(name): name for name in known}
    if answer is None or (text and text in UNKNOWN_WORDS and text not in spellings):
        return None
    if text is None:
        if not isinstance(answer, Iterable):
            raise InputError(f"give names separated by commas, not {type(answer).__name__}", code="bad-answer")
        return [_typed_name(name, spellings, False) for word in answer if (name := str(word).strip())]
    if fold(text) not in spellings and (text == "none" or text in TRUTHS):
        if TRUTHS.get(text):
            raise InputError("give the names, separated by commas", code="bad-answer")
        return []
    pieces = [piece.strip() for piece in re.findall(rf"\s*{STRING}|[^,;]+", answer)]
    split = ([p] if fold(p) in spellings or p[:1] == '"' else re.split(r"(?i)(?:^|\s)(?:and|&)\s", p) for p in pieces)
    return [_typed_name(name, spellings, closed) for words in split for word in words if (name := word.strip())]


def _typed_name(word: str, spellings: Mapping[str, str], closed: bool) -> str:
    if len(word) > 2 and word[0] == word[-1] == '"':
        return Quoted(word[1:-1].strip() or word)
    if fold(word) in spellings:
        return word
    if may_mean_unknown(word) or "=" in word:
        advice = "if it is one, put it in quotes; if you cannot name them all, answer just `unknown`"
        raise InputError(f"{shown(word)} does not look like a name", advice, code="ambiguous-answer")
    starting = [name for folded, name in spellings.items() if closed and folded.startswith(fold(word))]
    return starting[0] if len(starting) == 1 else word
