"""Reading what the user types: with editing and completion at a terminal, and line by line from a pipe."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeAlias

from ...explain.lines import one_line
from .views import Screen

Completions: TypeAlias = Callable[[str], Iterable[tuple[str, int]]]
"""The words that could follow some text, each with how many of its characters are typed already."""
_PROMPT = "> "


def line_reader(screen: Screen, complete: Completions) -> Callable[[], str | None]:
    """A function that gives the next line, or None at the end."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return lambda: _piped_line(screen)
    editor = cache(lambda: _line_editor(complete))  # made on first use, so that the first question need not wait

    def typed_line() -> str | None:
        try:
            return editor()()
        except EOFError:
            return None

    return typed_line


def _line_editor(complete: Completions) -> Callable[[], str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import Completer, Completion

    class Words(Completer):
        def get_completions(self, document: Any, complete_event: Any) -> Iterator[Completion]:
            return (Completion(one_line(word), -typed) for word, typed in complete(document.text_before_cursor))

    session: PromptSession[str] = PromptSession(
        _PROMPT, completer=Words(), complete_while_typing=False, reserve_space_for_menu=4
    )
    return session.prompt


def _piped_line(screen: Screen) -> str | None:
    """The line is echoed, so that the output reads as a transcript."""
    if not (line := sys.stdin.readline()):
        return None
    line = line.removeprefix("\ufeff").strip()
    screen.say(_PROMPT + line[:1000])
    return line
