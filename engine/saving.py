"""Writing a file so that it is either whole or untouched, and is read by nobody who could not read it before."""

import codecs
import json
import os
import re
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from .errors import HedgerowError

StrPath = str | os.PathLike[str]

_ACCESS_LIST = "system.posix_acl_access"
_MOST_LINKS = 40


class CannotWrite(HedgerowError, OSError):
    """A file could not be written. Whatever was there before is unchanged."""


@contextmanager
def replacing(path: StrPath, never_over: Iterable[StrPath] = ()) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` only if the block ends without an error.

    A new file can be read by its owner alone, since it may hold patients' data. One that is replaced keeps its
    permissions. A pipe, a device and a name such as /dev/stdout are written to directly.
    """
    if os.path.isfile(path) and any(os.path.exists(kept) and os.path.samefile(path, kept) for kept in never_over):
        raise CannotWrite(f"{path} is an input of this command; give the output another name")
    try:
        descriptor = _descriptor_named(path)
        if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        if os.path.exists(target) and not os.access(target, os.W_OK):
            raise CannotWrite(f"cannot write {path}: it is read-only")
        with tempfile.TemporaryDirectory(prefix=".hedgerow-", dir=os.path.dirname(target)) as folder:
            draft = os.path.join(folder, "draft")
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if os.path.exists(target):
                _copy_permissions(target, draft)
            os.replace(draft, target)
    except OSError as error:
        if isinstance(error, HedgerowError | BrokenPipeError):
            raise
        raise CannotWrite(f"cannot write {path}: {error.strerror or error}") from None


def _descriptor_named(path: StrPath) -> int | None:
    """1 for /dev/stdout or /dev/fd/1. To open such a name anew would empty a log that the shell is appending to."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.exists(path) and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _copy_permissions(old: str, new: str) -> None:
    """Owner, group, access list and mode. Where the system refuses one, fewer people may read the file, never more."""
    status = os.stat(old)
    mode = stat.S_IMODE(status.st_mode)
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(new, owner, group)
    same_group = os.stat(new).st_gid == status.st_gid
    attributes = _extended_attributes(old)
    if _ACCESS_LIST in _extended_attributes(new):  # inherited from the folder
        os.removexattr(new, _ACCESS_LIST)
    for name in attributes:
        if same_group or name != _ACCESS_LIST:
            with suppress(OSError):
                os.setxattr(new, name, os.getxattr(old, name))
    if _ACCESS_LIST in attributes and _ACCESS_LIST not in _extended_attributes(new):
        mode &= stat.S_IRWXU
    elif not same_group:
        everyone = (mode >> 3) & mode & stat.S_IRWXO  # what both the old group and all others could do
        mode = (mode & stat.S_IRWXU) | (everyone << 3) | everyone
    os.chmod(new, mode)


def _extended_attributes(path: str) -> list[str]:
    if hasattr(os, "listxattr"):
        with suppress(OSError):  # not every file system has them
            return os.listxattr(path)
    return []


def save_text(path: StrPath, text: str, never_over: Iterable[StrPath] = ()) -> None:
    with replacing(path, never_over) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def as_saved_in(path: StrPath, text: str) -> bytes:
    """Text in the encoding, and with the kind of line break, that a rule file has."""
    with open(path, "rb") as old:
        data = old.read()
    encoding = json.detect_encoding(data)
    breaks = set(re.findall("\r\n?|\n", data.decode(encoding)))
    line_break = "\r\n" if "\r\n" in breaks else min(breaks, default="\n")
    if data.startswith(codecs.BOM_UTF16_BE):  # Python would write its own byte order
        text, encoding = "\ufeff" + text, "utf-16-be"
    return text.replace("\n", line_break).encode(encoding, "backslashreplace")


def rewrite_text(path: StrPath, text: str) -> None:
    """Give a rule file new text, and keep the way that it is saved."""
    with replacing(path) as stream:
        stream.write(as_saved_in(path, text))
