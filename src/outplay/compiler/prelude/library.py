"""The primitives that the library's replacements need. `constructs/library.py` compiles them."""

import struct
from typing import Any


def is_listed(value: Any) -> bool:
    """Whether it is one of a few constants, so that a `@pure` function of it makes a table."""
    return True


def usually(condition: bool, construct: str) -> bool:
    """Compiled as True, with a check. The other case gets code only once it has happened."""
    return condition


def guessed(condition: bool, construct: str) -> bool:
    """Like `usually`, but compiled as False once it has failed. Code must be right either way."""
    return condition


def seldom(construct: str) -> None:
    """What follows gets code only once it has been reached."""


def is_inside(name: str) -> bool:
    """Whether the code is being expanded within a function of this name."""
    return False


def to_single(number: float) -> float:
    """Rounded to 32 bits."""
    rounded: float = struct.unpack("f", struct.pack("f", number))[0]
    return rounded


def bits_of(number: float, is_double: bool) -> int:
    """A float's 64 bits, or its 32."""
    return int.from_bytes(struct.pack(">d" if is_double else ">f", number))


def library_hypot(x: float, y: float) -> float:
    """The C library's, which may round otherwise than `math.hypot`."""
    return abs(complex(x, y))
