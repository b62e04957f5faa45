"""Consoles on which users' text stays text: nothing in it is markup, and control characters are replaced."""

from rich.console import Console
from rich.text import Text

from ...errors import printable


def console(stderr: bool = False) -> Console:
    """Results go to standard output; messages and progress go to standard error."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
