"""Finding the `{name}`, `{?variable}` and `{name(?variable)}` in a sentence of advice."""

import re

from . import tree as s
from .words import unquote

_MARK = re.compile(r"\{\{|\}\}|\{\s*(?P<name>`[^`]+`|[^{}()]*[^{}()\s])\s*(?:\((?P<arguments>[^{}()]*)\)\s*)?\}")
_ARGUMENT = re.compile(r"[^,\s](?:[^,]*[^,\s])?")


def _argument(text: str, at: int) -> s.Argument:
    return s.Variable(text[1:], at=at) if text[0] == "?" else s.Word(text.strip('\\"'), at=at)


def stray_brace(text: str) -> str | None:
    """The first brace of a sentence that is neither doubled nor around a name."""
    return next((letter for letter in _MARK.sub("", text) if letter in "{}"), None)


def pieces_of(token: str, at: int) -> tuple[str | s.Ref | s.Variable, ...]:
    """The pieces of a quoted text that begins at an offset of its file. A doubled brace stands for one."""
    pieces: list[str | s.Ref | s.Variable] = []
    end = 1
    for mark in _MARK.finditer(token):
        pieces.append(unquote(f'"{token[end : mark.start()]}"'))
        name, start, end = mark["name"], at + mark.start("name"), mark.end()
        if name is None:
            pieces.append(mark[0][0])
        elif name[0] == "?" and not mark["arguments"]:
            pieces.append(s.Variable(name[1:], at=start))
        else:
            words = _ARGUMENT.finditer(token, *mark.span("arguments")) if mark["arguments"] else ()
            pieces.append(s.Ref(name.strip("`"), tuple(_argument(w[0], at + w.start()) for w in words), at=start))
    return tuple(filter(None, [*pieces, unquote(f'"{token[end:]}')]))
