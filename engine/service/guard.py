"""Who may make a request, and the headers that every reply has."""

import base64
import hmac
import ipaddress
import os
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from ..errors import HedgerowError
from .messages import Reply, Scope, Send, refusal

TOKEN_VARIABLE = "HEDGEROW_TOKEN"
SHORTEST_TOKEN = 16
MAKE_A_TOKEN = "python3 -c 'import secrets; print(secrets.token_urlsafe())' makes one"

_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    *_HEADERS,
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]
_DATA_HEADERS = [*_HEADERS, (b"content-security-policy", b"default-src 'none'; frame-ancestors 'none'")]
_PROXY_HEADERS = frozenset([b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"])
_CHALLENGE = b"www-authenticate", b'Basic realm="Hedgerow", charset="UTF-8"'


async def send_reply(send: Send, reply: Reply, *more: tuple[bytes, bytes], keep_open: bool = False) -> None:
    body, media_type, status = reply
    common = _PAGE_HEADERS if media_type.startswith("text/html") else _DATA_HEADERS
    headers = [(b"content-type", media_type.encode()), (b"content-length", b"%d" % len(body)), *common, *more]
    if status == 401:
        headers.append(_CHALLENGE)
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": keep_open})


def token_from_environment() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE)
    if token is not None and len(token.strip()) < SHORTEST_TOKEN:
        raise HedgerowError(f"{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} characters; {MAKE_A_TOKEN}")
    return token and token.strip()


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@lru_cache(64)
def _names_loopback(header: bytes) -> bool:
    with suppress(ValueError):
        return b"@" not in header and is_loopback(urlsplit(f"//{header.decode()}").hostname or "")
    return False


def _offered_token(header: bytes) -> bytes:
    """A program sends a bearer token. A browser asks its user, and sends the token as a password under any name."""
    scheme, _, value = header.partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip() if scheme.lower() == b"bearer" else b""


def objection(scope: Scope, headers: dict[bytes, bytes], token: str | None) -> Reply | None:
    """With no token, only this machine is served, and only under its own names, which defeats DNS rebinding."""
    host, origin, client = headers.get(b"host", b"").lower(), headers.get(b"origin"), scope.get("client")
    if token is None and not (_names_loopback(host) and (client is None or is_loopback(client[0]))):
        return refusal(403, "foreign-host", f"this server answers only on localhost, since {TOKEN_VARIABLE} is not set")
    if token is None and not _PROXY_HEADERS.isdisjoint(headers):  # a proxy on this machine may speak for any other
        return refusal(403, "foreign-host", f"this server answers through a proxy only if {TOKEN_VARIABLE} is set")
    if origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host):
        return refusal(403, "foreign-origin", "this server does not answer the pages of other sites")
    if token and not hmac.compare_digest(_offered_token(headers.get(b"authorization", b"")), os.fsencode(token)):
        return refusal(401, "no-token", "give the token as `Authorization: Bearer TOKEN`, or as the password")
    return None
