"""Listening on a port."""

import errno
import socket
import threading

import uvicorn
from fastapi import FastAPI

from outplay.errors import OptionError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise OptionError(
                f"port {port} is in use; choose another with --port, or any free one with --port 0"
            ) from None
        raise OptionError(f"can't listen on {host!r}, port {port}: {error}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until KeyboardInterrupt."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    # On the main thread, uvicorn would take Ctrl-C for itself and wait for every search.
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)  # Ctrl-C may land on another thread, and then doesn't end a wait
