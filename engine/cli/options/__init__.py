"""The options that several commands share."""

from typing import Any, Protocol


class OptionGroup(Protocol):
    """A parser or one of its groups, for which argparse has no public class."""

    def add_argument(self, *flags: str, **settings: Any) -> object: ...
