import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from compiler.harness import agree

# Huge numbers keep the compiler from making a table of the results.
NUMBERS = [(0,), (7,), (-7,), (255,), (-4096,), (10**12,)]
TEXTS = [("", 0), ("ab", 1), ("a b-c d", 2), ("x\ny\n", -1), ("aaa", 5), ("o'X 12", -9)]
SWAP = str.maketrans("ab", "ba", " ")


class Colour(enum.Enum):
    RED = 0
    BLUE = 1


class Square(NamedTuple):
    row: int
    name: str


@dataclass
class Token:
    size: int
    secret: int = field(default=0, repr=False)

    def __format__(self, spec):
        return f"<{self.size:{spec}}>"


def built(text):
    """The same text, as letters in memory rather than one of a few constants."""
    return "".join([letter for letter in text])


def test_format_specifications():
    agree(lambda n: f"{n:3}|{n:<5d}|{n:*^8}|{n:+04d}|{n:#06x}|{n:X}|{n:0{2 * 4}b}", NUMBERS)
    agree(lambda s, n: f"{built(s):>4}|{built(s):.^6.3}|{n > 0:d}|{n > 0}", TEXTS)


def test_templates():
    agree(lambda n: "%d,%-4d|%03x %s%% %5s" % (n, n, n, n, "a") + "%i" % (n / 2), NUMBERS)  # noqa: UP031
    agree(lambda n: ("%(a)s" % {"a": n}, "%s" % n if n else "%d %d" % (n,)), NUMBERS)  # noqa: F507, UP031
    agree(lambda n: "{{{}}}{:>3}{x!r}".format(n, -n, x=n) + "{1}{0}".format(n, "a"), NUMBERS)  # noqa: UP030, UP032


def test_values_as_text():
    def shown(n):
        plain = str((n,)), str([[n, None], ["x", True]]), oct(n), f"{Colour(n & 1)}"
        return plain, str(Square(n, "a")), repr(Token(n)), f"{Token(n):3}"

    agree(shown, NUMBERS)


def test_splitting_and_searching():
    def split(s, n):
        s = built(s)
        return s.splitlines(), s.rsplit("a", n), s.rpartition(" "), s.translate(SWAP)

    def search(s, n):
        s = built(s)
        return s.rfind("a", n), s.rfind("", 0, n), s.count("a", n), s.startswith("a", n)

    agree(split, TEXTS)
    agree(search, TEXTS)


def test_case_and_padding():
    def changed(s, n):
        s = built(s)
        return s.center(n + 4, "*"), s.title(), s.capitalize(), s.isalnum(), s[-2:].isnumeric()

    agree(changed, TEXTS)


def test_letters_from_numbers():
    agree(lambda n: chr(97 + n % 26) + chr(abs(n) if abs(n) < 128 else 33), NUMBERS)
