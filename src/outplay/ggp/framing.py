"""Reading and writing a message's body, whose length ggp-base counts in characters."""

import contextlib
import io
import re
from typing import NamedTuple

_COMMENT = re.compile(rb";[^\r\n]*")
_CHUNK_BYTES = 1 << 16


class Framing(NamedTuple):
    """How a manager writes text that isn't ASCII, and so expects it back."""

    encoding: str = "utf-8"
    counts_characters: bool = False

    def encode(self, text: str) -> tuple[bytes, int]:
        """The body, and its Content-Length."""
        body = text.encode(self.encoding, errors="replace")
        return body, _java_length(text) if self.counts_characters else len(body)


def read_body(stream: io.BufferedIOBase, length: int) -> tuple[bytes, Framing]:
    """`length` bytes, or as many characters if those bytes leave a bracket open."""
    body = stream.read(length)
    with contextlib.suppress(TimeoutError):  # then the request was simply malformed
        while _is_cut_short(body, length) and (more := stream.read1(_CHUNK_BYTES)):
            body += more
    try:
        body.decode()
    except UnicodeDecodeError:
        return body, Framing("cp1252")  # Java's default on Windows
    return body, Framing(counts_characters=len(body) > length)


def _is_cut_short(body: bytes, length: int) -> bool:
    if _java_length(body.decode(errors="replace")) >= length:
        return False
    code = _COMMENT.sub(b"", body)
    return code.count(b"(") > code.count(b")")


def _java_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
