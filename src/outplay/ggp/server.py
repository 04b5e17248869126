"""The HTTP side: one short request on each connection, each on its own thread."""

import re
import socket
import socketserver
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from outplay.errors import OptionError, OutplayError
from outplay.gdl.kif import MAX_CHARACTERS
from outplay.ggp.framing import Framing, read_body
from outplay.ggp.match import log
from outplay.ggp.protocol import GgpPlayer
from outplay.loading.files import decode

MAX_REQUEST_BYTES = MAX_CHARACTERS
STALL_SECONDS = 10.0

_START = re.compile(r"\s*\(\s*start\s", re.IGNORECASE)

# Managers that run in a browser need these.
_OPEN_TO_PAGES = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST, OPTIONS",
    "Access-Control-Allow-Headers": "*",
}


class GgpServer(socketserver.ThreadingTCPServer):
    """Listens from the moment it is made. Call `serve_forever`."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, player: GgpPlayer, host: str = "127.0.0.1", port: int = 9147) -> None:
        self.player = player
        self.framing = Framing()
        """That of the match's START, as a PLAY may be all ASCII when our move isn't."""
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", None) or error
            raise OptionError(f"can't listen on {host}, port {port}: {cause}") from None

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("A request from %s failed", client_address[0])


class _Handler(BaseHTTPRequestHandler):
    server: GgpServer
    timeout = STALL_SECONDS

    def handle(self) -> None:
        self._received = time.monotonic()
        try:
            super().handle()
        except ConnectionError:
            log.warning("%s hung up", self.client_address[0])

    def do_OPTIONS(self) -> None:
        self._reply(HTTPStatus.OK, b"", 0)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "").strip()
        if not (length.isascii() and length.isdigit()):
            return self._refuse(HTTPStatus.LENGTH_REQUIRED, "a request needs a Content-Length")
        if len(length) > 12 or int(length) > MAX_REQUEST_BYTES:
            limit = f"a request may have at most {MAX_REQUEST_BYTES:,} bytes"
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
        body, framing = read_body(self.rfile, int(length))
        try:
            reply = self.server.player.answer(request := decode(body), self._received)
        except OutplayError as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        if reply == "ready" and _START.match(request):
            self.server.framing = framing
        return self._reply(HTTPStatus.OK, *self.server.framing.encode(reply))

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        log.warning("Refused a request: %s", cause)
        self._reply(status, *Framing().encode(cause), "text/plain; charset=utf-8")

    def _reply(self, status: HTTPStatus, body: bytes, length: int, kind: str = "text/acl") -> None:
        self.send_response(status)
        own = {"Content-Type": kind, "Content-Length": str(length), "Connection": "close"}
        for name, value in (own | _OPEN_TO_PAGES | {"X-Content-Type-Options": "nosniff"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format, *args)
