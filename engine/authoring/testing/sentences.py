"""Which advice an expectation is about. Its text is a rule's sentence, with each `{name}` filled in or left."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...inference.atoms import GroundAtom
from ...language.model import Model
from ...language.syntax import tree as s
from ...language.syntax.words import fold

_LEFT = "\0"
"""It marks the name of a `{name}` that an expectation leaves."""


class Wording(NamedTuple):
    """One piece of advice that an expectation could be about."""

    name: str
    constants: tuple[str | s.Variable, ...]
    """For each of its arguments, the constant that is filled in, or the name in the braces that are left."""
    values: tuple[s.Ref, ...]
    """The names whose values are filled in."""

    def fixed(self, binding: Mapping[str, str]) -> dict[int, str]:
        """The arguments that must be one constant, folded. A `{name}` stands for any, unless it is bound."""
        wanted = (x if isinstance(x, str) else binding.get(x.name) for x in self.constants)
        return {place: fold(word) for place, word in enumerate(wanted) if word is not None}

    def fits(self, atom: GroundAtom) -> bool:
        return atom.name == self.name and all(fold(atom.arguments[at]) == word for at, word in self.fixed({}).items())


def sentence_of(pieces: Sequence[str | s.Ref | s.Variable], urgent: bool) -> s.Sentence:
    texts = (x.replace("{", "{{").replace("}", "}}") if isinstance(x, str) else f"{{{x.name}}}" for x in pieces)
    return s.Sentence("".join(texts), urgent, tuple(pieces))


def pattern_of(sentence: s.Sentence) -> re.Pattern[str]:
    """It matches the sentence with anything in the place of each `{name}`."""
    return re.compile("".join(re.escape(x) if isinstance(x, str) else "(.+?)" for x in sentence.pieces), re.DOTALL)


def wordings(model: Model, expected: s.Sentence) -> Iterator[Wording]:
    text = "".join(x if isinstance(x, str) else _LEFT + fold(x.name) for x in expected.pieces)
    for name, sentence in model.advice.items():
        if match := pattern_of(sentence).fullmatch(text):
            fills = list(zip((x for x in sentence.pieces if not isinstance(x, str)), match.groups(), strict=True))
            own = {gap.name: fill for gap, fill in fills if isinstance(gap, s.Variable)}
            variables = (x.name for x in model.symbols[name].patterns[0] if isinstance(x, s.Variable))
            words = (own.get(variable, _LEFT) for variable in variables)
            constants = tuple(s.Variable(word.removeprefix(_LEFT)) if _LEFT in word else word for word in words)
            yield Wording(name, constants, tuple(x for x, fill in fills if isinstance(x, s.Ref) and _LEFT not in fill))


def is_urgent_enough(model: Model, wording: Wording, expected: s.Sentence) -> bool:
    """`advise urgent` is about urgent advice alone, and `advise` about any."""
    return model.advice[wording.name].urgent or not expected.urgent
