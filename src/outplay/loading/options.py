"""Options written as `name=value,name=value`, typed by the constructor that takes them."""

import ast
import enum
import inspect
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from outplay.errors import OptionError, suggestion
from outplay.support import signatures

Converter = Callable[[str], Any]

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_NEXT_OPTION = re.compile(r"[,:]\s*(?=[^\W\d][\w-]*\s*=)")
AFTER_A_COMMAND = re.compile(r',\s*(?=[^\W\d][\w-]*\s*=(?:[^"]*"[^"]*")*[^"]*$)')
"""Only at a comma, and not within double quotes."""


def split_options(text: str, separator: re.Pattern[str] = _NEXT_OPTION) -> dict[str, str]:
    """A comma ends a value only where another `name=` follows, so a value can be a list."""
    options: dict[str, str] = {}
    for item in separator.split(text.strip(" ,")) if text.strip(" ,") else ():
        name, equals, value = (part.strip() for part in item.partition("="))
        name = name.replace("-", "_")
        if not (name.isidentifier() and equals and value):
            raise OptionError(f"expected an option as name=value, but got {item!r}")
        if name in options:
            raise OptionError(f"the option {name} is given twice")
        options[name] = value
    return options


def arguments_for(
    make: Callable[..., Any],
    owner: str,
    written: Mapping[str, str],
    given: Mapping[str, Any] | None = None,
    converters: Mapping[str, Converter] | None = None,
) -> dict[str, Any]:
    """Keyword arguments for `make`, from options `written` as text and `given` as values."""
    parameters = signatures.signature(make).parameters.values()
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    given = given or {}
    if not any(p.kind is p.VAR_KEYWORD for p in parameters):
        for name in (*written, *given):
            if name not in named:
                known = f"Its options are {', '.join(named)}" if named else "It takes none"
                hint = suggestion(name, named)
                raise OptionError(f"{owner} has no option {name!r}{hint} {known}")

    arguments = {}
    for name, text in written.items():
        convert = (converters or {}).get(name) or _converter(named.get(name))
        try:
            arguments[name] = convert(text)
        except _Expected as wanted:
            raise OptionError(f"{owner}: {name} must be {wanted}, not {text!r}") from None
    arguments |= given
    missing = [name for name, p in named.items() if p.default is p.empty and name not in arguments]
    if missing:
        what, it = ("option", "it") if len(missing) == 1 else ("options", "them")
        example = ",".join(f"{name}=VALUE" for name in missing)
        raise OptionError(
            f"{owner} needs the {what} {', '.join(missing)}; add {it} as "
            f"{',' if written else ':'}{example}"
        )
    return arguments


class _Expected(Exception):
    """Says what kind of value was wanted."""


def _converter(parameter: inspect.Parameter | None) -> Converter:
    if parameter is None:
        return _literal
    default, annotation = parameter.default, parameter.annotation
    if isinstance(default, enum.Enum):
        return lambda text: _member(type(default), text)
    if annotation is parameter.empty:
        # A default of 0 or 1 doesn't say that a fraction would be wrong.
        kind = "number" if type(default) is int else type(default).__name__
    else:
        kind = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    convert = _CONVERTERS.get(re.split(r"\[| \| None$", kind)[0], _literal)
    if default is None or kind.endswith("| None"):
        return lambda text: None if text.lower() == "none" else convert(text)
    return convert


def _whole(text: str) -> int:
    try:
        number = Decimal(text)
        if number.adjusted() < 100 and number == int(number):  # allows 1e6
            return int(number)
    except (ArithmeticError, ValueError):
        pass
    raise _Expected("a whole number")


def _fraction(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise _Expected("a number") from None


def _number(text: str) -> float:
    try:
        return _whole(text)
    except _Expected:
        return _fraction(text)


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise _Expected("true or false")
    return _TRUTH[text.lower()]


def _member(kind: type[enum.Enum], text: str) -> enum.Enum:
    for name, member in kind.__members__.items():
        if name.lower() == text.lower():
            return member
    raise _Expected(f"one of {', '.join(kind.__members__)}")


def _literal(text: str) -> Any:
    if text.lower() in ("true", "false", "none"):
        text = text.capitalize()
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _items(text: str) -> list[Any]:
    value = _literal(text)
    if isinstance(value, str):
        return [_literal(item.strip()) for item in value.strip("()[]").split(",")]
    return list(value) if isinstance(value, tuple | list) else [value]


_CONVERTERS: dict[str, Converter] = {
    "int": _whole,
    "float": _fraction,
    "number": _number,
    "bool": _truth,
    "str": str,
    "list": _items,
    "tuple": lambda text: tuple(_items(text)),
}
