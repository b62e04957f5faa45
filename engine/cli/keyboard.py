"""Reading what the user types: with editing and completion at a terminal, and line by line from a pipe."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..explain.lines import one_line
from .views import Screen

_PROMPT = "> "


def line_reader(screen: Screen, complete: Callable[[str], Iterable[tuple[str, int]]]) -> Callable[[], str | None]:
    """A function that gives the next line, or None at the end.

    `complete` gives the words that could follow some text, each with how many of its characters are typed already.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return lambda: _piped_line(screen)
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import Completer, Completion
    from prompt_toolkit.history import InMemoryHistory

    class Words(Completer):
        def get_completions(self, document: Any, complete_event: Any) -> Iterator[Completion]:
            return (Completion(one_line(word), -typed) for word, typed in complete(document.text_before_cursor))

    session: PromptSession[str] = PromptSession(
        _PROMPT, history=InMemoryHistory(), completer=Words(), complete_while_typing=False, reserve_space_for_menu=4
    )

    def typed_line() -> str | None:
        try:
            return session.prompt()
        except EOFError:
            return None

    return typed_line


def _piped_line(screen: Screen) -> str | None:
    """The line is echoed, so that the output reads as a transcript."""
    if not (line := sys.stdin.readline()):
        return None
    line = line.removeprefix("\ufeff").strip()
    screen.say(_PROMPT + line[:1000])
    return line
