"""JSON text, and the data that reading it back would give."""

from typing import Any

from outplay.compiler.prelude.primitives import assume, each_class


def _check(value: Any) -> None:
    if value is not None and type(value) not in (bool, int, float, str):
        assume(False, "JSON of anything but numbers, strings, lists, tuples and dicts")


def _key(key: Any) -> Any:
    _check(key)
    return key if type(key) is str else json_text(key, False)


def json_text(value: Any, sort_keys: bool) -> Any:
    return each_class(_text_of_one, value, sort_keys)


def _text_of_one(value: Any, sort_keys: bool) -> Any:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(json_text(part, sort_keys) for part in value) + "]"
    if isinstance(value, dict):
        keys = sorted(value) if sort_keys else list(value)
        pairs = (
            json_text(each_class(_key, key), False) + ": " + json_text(value[key], sort_keys)
            for key in keys
        )
        return "{" + ", ".join(pairs) + "}"
    _check(value)
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, str):
        assume(all(" " <= x <= "~" and x not in '"\\' for x in value), "JSON with escapes")
        return '"' + value + '"'
    assume(value - value == 0, "JSON of a float that isn't finite")
    return repr(value)


def json_copy(value: Any) -> Any:
    return each_class(_copy_of_one, value)


def _copy_of_one(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [json_copy(part) for part in value]
    if isinstance(value, dict):
        return {each_class(_key, key): json_copy(part) for key, part in value.items()}
    _check(value)
    return value
