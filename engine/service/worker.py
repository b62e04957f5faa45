"""A worker's process. It takes pickled requests from its server on stdin, and ends when that is closed."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress

from ..rulebase import Rulebase
from .actions import perform


def main(time_limit: float) -> None:
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    books: dict[str, Rulebase] = {}
    gc.set_threshold(50_000)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(os.devnull, "w") as nowhere:
        while True:
            action, name, content = pickle.load(requests)
            if action == "load":
                books[name], reply = content, None
                perform("run", content, b'{"answers": {}}')  # the first plan is not charged to a case
            else:
                # This watchdog is a thread in C, so it ends the process even in the midst of machine code.
                faulthandler.dump_traceback_later(time_limit, exit=True, file=nowhere)
                reply = perform(action, books[name], content)
                faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main(float(sys.argv[1]))
