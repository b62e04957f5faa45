"""Consoles on which users' text stays text: nothing in it is markup."""

from rich.console import Console


def console(stderr: bool = False) -> Console:
    """Results go to standard output; messages and progress go to standard error."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
