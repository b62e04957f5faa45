"""Keeping right-to-left names from reordering the figures and signs around them."""

import re
from collections.abc import Iterator

_LETTER = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_WORD = rf"[{_LETTER}][\w\u200c\u200d{_LETTER}]*"
_QUOTED = rf"(?<=“)[^“”{_LETTER}]*[{_LETTER}][^“”]*"
_SENTENCE = rf"[{_LETTER}][{_LETTER}\d\u200c ,.:%-]{{0,400}}[.!?؟](?!\S)"
_RIGHT_TO_LEFT = rf"({_QUOTED}|{_SENTENCE}|{_WORD}(?:[ -]{_WORD})*)"
"""A pattern, which `re` compiles on first use."""


def runs(text: str) -> Iterator[tuple[str, bool]]:
    """Each piece of some text, and whether it is a name, a sentence or a quotation in a right-to-left script."""
    pieces = [text] if text.isascii() else re.split(_RIGHT_TO_LEFT, text)
    return ((piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece)


def left_to_right(text: str) -> str:
    """For plain text: an invisible left-to-right mark after each such piece ends its hold on what follows."""
    return "".join(f"{piece}\u200e" if is_reversed else piece for piece, is_reversed in runs(text))
