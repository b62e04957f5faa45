"""`hedgerow serve`: the consultation in a browser, and a JSON API."""

import argparse
import signal
import sys
from functools import partial

from ...service import server
from ...service.routes import TIME_LIMIT, application
from ..main import WrongCall


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", metavar="RULES", nargs="+", help="rule files, or the names of shipped rulebases")
    add("--port", metavar="N", type=int, default=8000, help="8000 unless given; 0 takes any that is free")
    add("--host", metavar="H", default="127.0.0.1", help="any but loopback needs HEDGEROW_TOKEN in the environment")
    add("--workers", metavar="N", type=int, default=1, help="how many processes take requests")
    add("--watch", action="store_true", help="read the rules again when they are saved")
    add("--time-limit", metavar="SECONDS", type=float, default=TIME_LIMIT, help=f"for one request; {TIME_LIMIT:g} s")


def main(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.port <= 65_535:
        raise WrongCall("--port is from 0 to 65535")
    if arguments.workers < 1:
        raise WrongCall("--workers is at least 1")
    make_app = partial(application, arguments.rules, arguments.watch, arguments.time_limit)
    with server.listen(arguments.host, arguments.port) as listener:
        app = make_app()  # with several workers too, so that a faulty file is reported once
        # uvicorn finishes the requests in hand, and then passes the signal on.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        print(f"Serving on {server.address(listener)} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if arguments.workers == 1:
            server.serve(app, listener)
        else:
            server.serve_in_processes(make_app, listener, arguments.workers)
    return 0
