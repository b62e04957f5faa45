"""Reading the body of a request, and writing a reply."""

import json
import traceback
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from typing import Any, NamedTuple, NoReturn

import orjson

from ..errors import InputError
from ..inference.columns.objects import unique_keys

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]
ASGIApp = Callable[[Scope, Receive, Send], Awaitable[None]]

JSON = "application/json"
HTML = "text/html; charset=utf-8"


class Reply(NamedTuple):
    body: bytes
    media_type: str = JSON
    status: int = 200


def _not_json(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


_decode = json.JSONDecoder(object_pairs_hook=unique_keys, parse_constant=_not_json).decode


def json_reply(document: Any, status: int = 200) -> Reply:
    try:
        return Reply(orjson.dumps(document), JSON, status)
    except TypeError:  # `json` is ten times slower, but can quote half a surrogate pair, or a huge whole number
        return Reply(json.dumps(document).encode(), JSON, status)


def html_reply(page: str, status: int = 200) -> Reply:
    return Reply(page.encode(errors="replace"), HTML, status)


def refusal(status: int, code: str, text: str, input: str | None = None, meant: str | None = None) -> Reply:
    return json_reply({"error": text, "code": code, "input": input, "meant": meant}, status)


def read_request(body: bytes, fields: Mapping[str, type]) -> dict[str, Any]:
    """A JSON object that has `answers`, and perhaps some other `fields`, each of its type."""
    try:
        request = _decode(body.decode("utf-8-sig"))
    except InputError as error:
        raise InputError(f"the request {error}", code=error.code) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not JSON in UTF-8: {error}", code="not-json") from None
    if not isinstance(request, dict) or not isinstance(request.get("answers"), dict):
        raise InputError(
            "the body has no `answers`", 'send an object such as {"answers": {"age": 24}}', code="bad-request"
        )
    for name, value in request.items():
        if name != "answers" and not isinstance(value, fields.get(name, ())):
            advice = f"it takes {', '.join(['answers', *fields])}"
            raise InputError(f"the request cannot have this `{name[:60]}`", advice, code="bad-request")
    return request


def without_message(error: BaseException) -> str:
    """Where an error arose, for the log. Its message is left out, since that could quote an answer."""
    return f"a request failed with {type(error).__name__}, at:\n{''.join(traceback.format_tb(error.__traceback__))}"
