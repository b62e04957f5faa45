"""Setting up the process for a command: its standard streams, and the signals that end it."""

import atexit
import codecs
import gc
import io
import os
import signal
import sys
from typing import Any

from ..errors import HedgerowError

_PLAINER = str.maketrans("−×│├└─█░·▲“”▁▂▃▄▅▆▇", '-*||`-#~.^""__--==#') | str.maketrans(
    {"←": "<-", "→": "->", "…": "...", "²": "^2", "³": "^3", "√": "sqrt "}
)
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]


def own_the_process() -> None:
    _stand_in_for_closed_streams()
    _set_encodings()
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(number, _unwind)
    gc.set_threshold(50_000)  # imports and plans make many objects that last, and little garbage
    atexit.register(gc.freeze)  # nor is there any use in a last search for it


def discard_output() -> None:
    """Send what is still buffered nowhere, so that Python does not fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _unwind(number: int, _: object) -> None:
    """Leave by an exception, which removes half-written files. A closing terminal signals twice."""
    for each in _ENDING_SIGNALS:
        signal.signal(each, lambda *_: None)
    sys.exit(128 + number)


def _stand_in_for_closed_streams() -> None:
    """A closed input is empty, and messages to a closed standard error are dropped. Writing results fails."""
    for name, access, mode in ("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, closefd=False))


class _RedirectedOutput(io.FileIO):
    """Standard output as a file or a pipe, where a full disk is an error like any other."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            discard_output()
            raise HedgerowError(f"cannot write to standard output: {error.strerror}") from None


def _set_encodings() -> None:
    """A terminal keeps its own encoding. Redirected output is UTF-8, as every file that Hedgerow writes is."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        output = io.BufferedWriter(_RedirectedOutput(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(output, "utf-8", line_buffering=sys.stdout.write_through)
    codecs.register_error("plainer", _plainer)
    for stream, errors in (sys.stdin, "replace"), (sys.stdout, "plainer"), (sys.stderr, "plainer"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def _plainer(error: UnicodeError) -> tuple[str, int]:
    """What a terminal in a narrow encoding gets for our signs. A minus must never turn into a question mark."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAINER)
    return text.encode("ascii", "backslashreplace").decode(), error.end
