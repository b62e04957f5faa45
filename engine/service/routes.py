"""The ASGI application: which reply each path has."""

import asyncio
import os
import time
from collections.abc import Iterable
from contextlib import suppress

from ..errors import HedgerowError, suggestion
from .actions import API_ACTIONS, PAGE_ACTIONS, perform
from .guard import objection, send_reply, token_from_environment
from .messages import ASGIApp, Receive, Reply, Scope, Send, html_reply, json_reply, refusal
from .openapi import document
from .pages import layout
from .rulebases import Served, by_name
from .workers import Workers

MOST_BYTES = 1_000_000
MOST_TRACE_BYTES = 32_000_000
"""A trace holds its rules and their tables."""
TIME_LIMIT = 10.0
_MOST_QUICK_BYTES = 32_000
_LINGER_SECONDS = 2

Origin = str | os.PathLike[str]


def application(rules: Origin | Iterable[Origin], watch: bool = False, time_limit: float = TIME_LIMIT) -> ASGIApp:
    """What `hedgerow serve` runs, for any ASGI server. `rules` are rule files, or the names of shipped rulebases.

    It answers only on loopback, unless the environment has `HEDGEROW_TOKEN`. The `time_limit` is in seconds.
    """
    if not 0 < time_limit <= 86_400:
        raise HedgerowError(f"a time limit is above 0 seconds and at most a day, not {time_limit}")
    token = token_from_environment()
    return Service(by_name([rules] if isinstance(rules, str | os.PathLike) else rules), token, watch, time_limit)


class _Body:
    """That of one request, as it arrives."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._has_more, self.is_cut_short = receive, True, False

    async def _chunk(self) -> bytes:
        message = await self._receive()
        self._has_more, self.is_cut_short = message.get("more_body", False), message["type"] == "http.disconnect"
        chunk: bytes = message.get("body", b"")
        return chunk

    async def read(self, declared: bytes, most: int) -> bytes | None:
        """None if it is, or is declared to be, longer than `most`."""
        chunks, size = [], int(declared) if declared.isdigit() and int(declared) > most else 0
        while self._has_more and size <= most:
            chunks.append(await self._chunk())
            size += len(chunks[-1])
        return b"".join(chunks) if size <= most else None

    async def discard_rest(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while self._has_more:
                    await self._chunk()


class Service:
    def __init__(self, rulebases: dict[str, Served], token: str | None, watch: bool, time_limit: float) -> None:
        self._rulebases, self._token, self._watch = rulebases, token, watch
        self._workers = Workers(rulebases.values(), time_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        headers = dict(scope["headers"])
        if refused := objection(scope, headers, self._token):
            return await send_reply(send, refused)
        if self._watch:
            for served in self._rulebases.values():
                served.refresh()
        root = scope.get("root_path", "")
        parts = scope["path"].removeprefix(root).split("/")[1:]
        is_action = len(parts) == 3 and parts[2] in {"api": API_ACTIONS, "-": PAGE_ACTIONS}.get(parts[0], ())
        if scope["method"] not in (methods := ("POST",) if is_action else ("GET", "HEAD")):
            if len(parts) > 2 and not is_action:
                return await send_reply(send, self._not_found(""))
            reply = refusal(405, "wrong-method", f"this address takes {methods[0]}")
            return await send_reply(send, reply, (b"allow", ", ".join(methods).encode()))
        if not is_action:
            return await send_reply(send, await self._page(parts, root))
        most = MOST_TRACE_BYTES if parts[2] == "open" else MOST_BYTES
        body = _Body(receive)
        if (content := await body.read(headers.get(b"content-length", b""), most)) is None:
            reply = refusal(413, "too-large", f"the body is larger than the limit of {most // 1_000_000} MB")
            await send_reply(send, reply, keep_open=True)
            await body.discard_rest()  # a connection closed while the client still sends is reset, and the reply lost
            return await send({"type": "http.response.body"})
        if body.is_cut_short:
            return await send_reply(send, refusal(400, "bad-request", "the body was cut short"))
        return await send_reply(send, await self._act(parts[1], parts[2], content))

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        self._workers.open()
        try:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        finally:
            self._workers.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _act(self, name: str, action: str, body: bytes) -> Reply:
        if (served := self._rulebases.get(name)) is None:
            return self._not_found(name)
        if action in served.quick_actions and len(body) <= _MOST_QUICK_BYTES:
            start = time.thread_time()
            reply = perform(action, served.book, body)
            served.note_time(action, time.thread_time() - start)
            return reply
        return await self._workers.perform(action, served, body)

    async def _page(self, parts: list[str], root: str) -> Reply:
        rulebases = self._rulebases
        match parts:
            case [] | [""]:
                return html_reply(layout.index({name: served.book for name, served in rulebases.items()}))
            case ["openapi.json"]:
                books = {name: served.book for name, served in rulebases.items()}
                return json_reply(document(books, self._token is not None, root))
            case ["-", file] if file in layout.FILES:
                return layout.file(file)
            case ["-", name, "edition"] if self._watch and name in rulebases:
                return json_reply(rulebases[name].edition)
            case [name] if name in rulebases:
                return html_reply(layout.consultation(self._frame(name)))
            case [name, "rules"] if name in rulebases:
                reply = await self._act(name, "rules", b"")
                if reply.status != 200:
                    return reply
                return html_reply(layout.rulebase(self._frame(name), reply.body.decode()))
        return self._not_found(parts[0])

    def _frame(self, name: str) -> layout.Frame:
        served = self._rulebases[name]
        return layout.Frame(name, served.title, served.faults, served.edition if self._watch else "")

    def _not_found(self, name: str) -> Reply:
        advice = suggestion("" if name in self._rulebases else name, self._rulebases, "the rulebases are")
        return refusal(404, "not-found", f"there is nothing at this address; {advice}")
