"""Writing a file so that it is either whole or untouched."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from .errors import HedgerowError

StrPath = str | os.PathLike[str]


class CannotWrite(HedgerowError, OSError):
    """A file could not be written. Whatever was there before is unchanged."""


@contextmanager
def replacing(path: StrPath, never_over: Iterable[StrPath] = ()) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` only if the block ends without an error.

    A new file can be read by its owner alone, since it may hold patients' data. One that is replaced keeps its mode.
    """
    if os.path.exists(path) and any(os.path.exists(kept) and os.path.samefile(path, kept) for kept in never_over):
        raise CannotWrite(f"{path} is an input of this command; give the output another name")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device cannot be replaced
            with open(path, "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        with tempfile.TemporaryDirectory(prefix=".hedgerow-", dir=os.path.dirname(target)) as folder:
            draft = os.path.join(folder, "draft")
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        if isinstance(error, HedgerowError | BrokenPipeError):
            raise
        raise CannotWrite(f"cannot write {path}: {error.strerror or error}") from None


def save_text(path: StrPath, text: str, never_over: Iterable[StrPath] = ()) -> None:
    with replacing(path, never_over) as stream:
        stream.write(text.encode(errors="backslashreplace"))
