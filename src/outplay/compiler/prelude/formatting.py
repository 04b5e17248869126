"""Values as text: `str`, `repr`, `format`, `str.format` and `%`.

Templates and specifications are parsed while compiling. Only filling them in is left to run time.
"""

import _string  # type: ignore[import-not-found]
import math
import operator
import re
import string
from typing import Any

from outplay.compiler.prelude.library import is_listed
from outplay.compiler.prelude.primitives import (
    as_text,
    assume,
    each_class,
    is_known,
    item,
    unsupported,
)
from outplay.compiler.prelude.registry import pure, replaces

_DIGITS = "0123456789abcdef"
_FORTY_BITS = 2**40 - 1
_SPECIFICATION = re.compile(r"(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)(?:\.(\d+))?([bdfosxX]?)", re.S)
_PERCENT_FIELD = re.compile(r"%(?:\(([^()]*)\))?([-+ 0#]*)(\d*)(\.\d+)?(.?)", re.S)


def _digits(number: int, base: int) -> Any:
    letters, rest = [], abs(number)
    while True:
        letters.append(item(_DIGITS[:base], rest % base))
        rest //= base
        if not rest:
            break
    letters.reverse()
    return as_text(letters)


def _signed(number: int, base: int, prefix: str) -> Any:
    number = operator.index(number)
    return ("-" + prefix if number < 0 else prefix) + _digits(number, base)


replaces(bin)(lambda number: _signed(number, 2, "0b"))
replaces(oct)(lambda number: _signed(number, 8, "0o"))
replaces(hex)(lambda number: _signed(number, 16, "0x"))
replaces(int.__repr__)(lambda number: _signed(number, 10, ""))


def _is_negative(number: float) -> bool:
    return number < 0 or (number == 0 and math.copysign(1.0, number) < 0)


def _pointed(number: int, places: int) -> Any:
    digits = _digits(number, 10).rjust(places + 1, "0")
    return digits[:-places] + "." + digits[-places:] if places else digits


def _shortest(number: float) -> Any:
    """Without its sign. At most one decimal of up to 15 digits rounds to any one float."""
    size, scale = abs(number), 10
    if not size < math.inf:
        return "inf" if size == math.inf else "nan"
    for places in range(1, 20):
        assume((size == 0 or size >= 1e-4) and size * scale < 1e15, "a long float as text")
        digits = round(size * scale)
        if digits / float(scale) == size:
            return _pointed(digits, places)
        scale = min(scale * 10, 10**18)
    assume(False, "a long float as text")


def _fixed(number: float, places: int) -> Any:
    """Without its sign. The exact value is a whole number over 2**80, which ints can round."""
    size = abs(number)
    assume(size < 2**40 and places <= 9, "a huge or very precise float as text")
    whole = int(size)
    upper = int((size - whole) * 2**40)
    rest = ((size - whole) * 2**40 - upper) * 2**40
    assume(rest == int(rest) or size < 2**-35, "a tiny float as text")
    unit = 10**places & 0x3FFFFFFF
    scaled = (
        (whole & _FORTY_BITS) << 80 | (upper & _FORTY_BITS) << 40 | int(rest) & _FORTY_BITS
    ) * unit
    return _pointed(scaled + (2**79 - 1) + (scaled >> 80 & 1) >> 80, places)


@replaces(float.__repr__)
def _float_repr(number: float) -> Any:
    return ("-" if _is_negative(number) else "") + _shortest(number)


@replaces(str)
def _str(value: Any = "") -> Any:
    return each_class(_to_text, value)


def _to_text(value: Any) -> Any:
    if type(value) is str:
        return value
    cls: Any = type(value)
    return repr(value) if cls.__str__ is object.__str__ else value.__str__()


@replaces(repr)
def _repr(value: Any) -> Any:
    return each_class(lambda one: one.__repr__(), value)


@replaces(str.__repr__)
def _quoted(text: str) -> Any:
    assume(all(x.isprintable() and x not in "'\\" for x in text), "repr() of text with escapes")
    return "'" + text + "'"


@replaces(list.__repr__)
def _list_repr(values: Any) -> Any:
    return "[" + ", ".join(repr(value) for value in values) + "]"


@replaces(tuple.__repr__)
def _tuple_repr(values: Any) -> Any:
    return "(" + ", ".join(repr(value) for value in values) + (",)" if len(values) == 1 else ")")


@pure
def _specification(spec: str, cls: type) -> Any:
    """Fill, alignment, sign, prefix, width, precision, base and case; None for the rarer forms."""
    found = _SPECIFICATION.fullmatch(spec)
    format(cls(), spec)  # raises what the real call would
    is_text = cls is str
    if (
        not found
        or (cls is float and found[8] != "f" and found[7])
        or (found[4] and found[8] == "f")
    ):
        return None
    fill, align, sign, alternate, zero, width, precision, kind = found.groups()
    base = {"b": 2, "o": 8, "x": 16, "X": 16}.get(kind, 10)
    return (
        fill or zero or " ",
        align or ("<" if is_text else "=" if zero else ">"),
        sign.strip("-"),
        "0" + kind if alternate and base != 10 else "",
        int(width or 0),
        int(precision or 6) if kind == "f" else precision and int(precision),
        base,
        kind == "X",
    )


@replaces(format)
def _format(value: Any, spec: str = "") -> Any:
    return each_class(_format_one, value, spec)


def _format_one(value: Any, spec: str) -> Any:
    if type(value) not in (str, int, bool, float):
        return value.__format__(spec)
    if spec == "":
        return str(value)
    if not is_listed(spec):
        unsupported("a format specification built at run time", "use str(n).rjust(width)")
    parts = _specification(spec, type(value))
    if parts is None:
        unsupported("this format specification", "keep to fill, alignment, sign, width and base")
    fill, align, sign, prefix, width, precision, base, is_upper = parts
    if isinstance(value, str):
        return _padded("", value[:precision], fill, align, width)
    if isinstance(value, float) or precision is not None:
        body = _shortest(float(value)) if precision is None else _fixed(float(value), precision)
        return _padded("-" if _is_negative(value) else sign, body, fill, align, width)
    digits = _digits(value, base)
    lead = ("-" if value < 0 else sign) + prefix
    return _padded(lead, digits.upper() if is_upper else digits, fill, align, width)


def _padded(lead: str, body: str, fill: str, align: str, width: int) -> Any:
    gap = max(width - len(lead) - len(body), 0)
    if align == "=":
        return lead + fill * gap + body
    before = gap if align == ">" else gap >> 1 if align == "^" else 0
    return fill * before + lead + body + fill * (gap - before)


@replaces(object.__format__)
def _format_object(value: Any, spec: str) -> Any:
    if spec:
        raise TypeError
    return str(value)


def _linked(pieces: list[Any]) -> Any:
    """Nested pairs, as each part of a short tuple stays known while compiling."""
    return (pieces[0], _linked(pieces[1:])) if pieces else None


@pure
def _brace_template(text: str) -> Any:
    """Each piece is a literal, then which argument, its conversion and its specification."""
    pieces: list[Any] = []
    count = 0
    for literal, name, spec, conversion in string.Formatter().parse(text):
        if "{" in (spec or ""):
            return False
        key = None
        if name is not None:
            first, path = _string.formatter_field_name_split(name)
            key = (count if first == "" else first), _linked(list(path))
            count += first == ""
        pieces.append((literal, key, conversion, spec))
    return _linked(pieces)


@pure
def _percent_template(text: str) -> Any:
    """The same pieces, and how many of them take an argument by position."""
    pieces: list[Any] = []
    count = done = 0
    for found in _PERCENT_FIELD.finditer(text):
        name, flags, width, precision, kind = found.groups()
        literal, done = text[done : found.start()], found.end()
        if found[0] == "%%":
            pieces.append((literal + "%", None, None, ""))
            continue
        if kind in ("s", "r"):
            spec = ("<" if "-" in flags else ">") + width + (precision or "")
        elif kind == "f" or (kind in ("d", "i", "o", "x", "X") and not precision):
            sign = "+" if "+" in flags else " " if " " in flags else ""
            zero = "0" if "0" in flags and "-" not in flags else ""
            spec = "<" * ("-" in flags) + sign + "#" * ("#" in flags) + zero + width
            kind = kind.replace("i", "d")
            spec += (precision or "") + kind
        else:
            return False, 0
        pieces.append((literal, (count if name is None else name, None), kind, spec))
        count += name is None
    return _linked([*pieces, (text[done:], None, None, "")]), count


def _converted(value: Any, conversion: Any) -> Any:
    if conversion is None:
        return value
    if conversion in "sra":
        return str(value) if conversion == "s" else repr(value)
    if not hasattr(value, "__float__" if conversion in "df" else "__index__"):
        raise TypeError
    return float(value) if conversion == "f" else int(value)


def _followed(value: Any, path: Any) -> Any:
    if path is None:
        return value
    (is_attribute, step), rest = path
    return _followed(getattr(value, step) if is_attribute else value[step], rest)


def _fields(pieces: Any, values: Any, named: Any) -> Any:
    if pieces is False:
        unsupported("this kind of field in a template", "use an f-string")
    if pieces is None:
        return ()
    (literal, key, conversion, spec), rest = pieces
    if key is None:
        return literal, *_fields(rest, values, named)
    value = _followed(named[key[0]] if isinstance(key[0], str) else values[key[0]], key[1])
    return literal, format(_converted(value, conversion), spec), *_fields(rest, values, named)


def _require_constant(template: str) -> None:
    if not is_known(template):
        unsupported("a template that isn't a constant", "use an f-string")


@replaces(str.format)
def _fill_braces(template: str, /, *values: Any, **named: Any) -> Any:
    _require_constant(template)
    return "".join(_fields(_brace_template(template), values, named))


@replaces(str.format_map)
def _fill_braces_from(template: str, mapping: Any) -> Any:
    _require_constant(template)
    return "".join(_fields(_brace_template(template), (), mapping))


@replaces(str.__mod__)
def _fill_percents(template: str, given: Any) -> Any:
    _require_constant(template)
    pieces, count = _percent_template(template)
    values = given if isinstance(given, tuple) else (given,)
    if pieces and len(values) != count and (count or not isinstance(given, dict | list)):
        raise TypeError
    return "".join(_fields(pieces, values, given))


replaces(int.__format__)(
    lambda number, spec: format(operator.index(number), spec) if spec else str(number)
)
replaces(str.__format__)(lambda text, spec: format(text, spec))
