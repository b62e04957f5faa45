"""Listening on a port, and running the application under uvicorn."""

import errno
import gc
import multiprocessing
import signal
import socket
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from ..errors import HedgerowError
from .guard import MAKE_A_TOKEN, TOKEN_VARIABLE, is_loopback, token_from_environment
from .messages import ASGIApp

_BACKLOG = 2048
_GRACE_SECONDS = 3
SETTINGS: dict[str, Any] = {
    "access_log": False,
    "log_level": "warning",
    "server_header": False,
    "proxy_headers": False,
    "ws": "none",
    "lifespan": "on",
    "timeout_graceful_shutdown": _GRACE_SECONDS,
}


def listen(host: str, port: int) -> socket.socket:
    if not is_loopback(host) and token_from_environment() is None:
        message = f"to listen on {host}, set {TOKEN_VARIABLE} to a secret that every user must give; {MAKE_A_TOKEN}"
        raise HedgerowError(message)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise HedgerowError(f"port {port} is in use on {host}; choose another with --port") from None
        raise HedgerowError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a reply's body waits 40 ms behind its head
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    gc.freeze()  # the rulebases last, so no search for garbage need go through them
    uvicorn.Server(uvicorn.Config(app, interface="asgi3", **SETTINGS)).run([listener])


def _stop_with_parent() -> None:
    """A parent that is killed cannot stop its children, which would go on holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _in_child(make_app: Callable[[], ASGIApp]) -> ASGIApp:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    app = make_app()
    gc.freeze()
    return app


def serve_in_processes(make_app: Callable[[], ASGIApp], listener: socket.socket, count: int) -> None:
    config = uvicorn.Config(partial(_in_child, make_app), factory=True, interface="asgi3", workers=count, **SETTINGS)
    Multiprocess(config, sockets=[listener]).run()
