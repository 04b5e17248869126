"""Text in pictures: made safe to show, and measured without a font at hand."""

import functools
import re
import textwrap
import unicodedata

FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
LONGEST_LABEL = 28

# XML can't hold most of these, and the direction overrides would scramble the text around them.
_UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.expandtabs())


@functools.lru_cache(maxsize=4096)
def label(text: str) -> str:
    """One short line."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= LONGEST_LABEL else line[: LONGEST_LABEL - 1] + "…"


@functools.lru_cache(maxsize=4096)
def width(text: str, size: int) -> int:
    """In pixels, erring on the wide side."""
    return round(size * sum(map(_ems, text)))


def _ems(character: str) -> float:
    if character in " ,.()-:;/il'":
        return 0.36
    if character in "MWmw@%…↻" or unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.8 if character.isupper() or character in "∞&\ufffd" else 0.6


def wrapped(text: str, size: int, room: int) -> list[str]:
    """In lines no wider than `room` pixels, by a letter's usual width."""
    return textwrap.wrap(text, int(room / (0.55 * size)))
