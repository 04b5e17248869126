"""What every request must pass before a page sees it."""

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 4 << 20

# A response that sets one of these itself keeps its own, as a page with inline scripts must.
_DEFAULT_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ipaddress.ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Guards:
    """Refuses other sites' requests, and bodies past the limit. `host` is what we listen on."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._public = not is_loopback(host.lower())
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"} if self._public else set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        async def refuse(status: int, reason: str) -> None:
            await JSONResponse({"error": reason}, status)(scope, receive, send_with_headers)

        headers = Headers(scope=scope)
        if reason := self._objection(headers):
            return await refuse(403, reason)
        body = await _whole_body(headers, receive)
        if body is None:
            return await refuse(413, f"a request may hold at most {MAX_REQUEST_BYTES >> 20} MB")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return f"this server doesn't answer to the name {host!r}; use the address it printed"
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # Images and frames carry no Origin. Only following a link is allowed from elsewhere.
        embedded = headers.get("sec-fetch-dest", "document") != "document"
        if foreign or (embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return "this server answers only its own pages"
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        # Another site can point its name at us, but it can't be served from our bare address.
        return is_loopback(name) or name in self._names or (self._public and _is_address(name))


async def _whole_body(headers: Headers, receive: Receive) -> bytes | None:
    """None if it is too large, whether or not it declared its length."""
    declared = headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_REQUEST_BYTES:
        return None
    body = bytearray()
    while len(body) <= MAX_REQUEST_BYTES:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= MAX_REQUEST_BYTES:
            return bytes(body)
    return None
