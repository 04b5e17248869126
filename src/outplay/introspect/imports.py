"""The user's own modules that a function imports in its body, as to break a cycle of imports."""

import dis
import functools
import importlib.util
import sys
import types
from typing import Any

from outplay.support.tracebacks import is_users_file


@functools.lru_cache(maxsize=8192)
def _written(code: types.CodeType) -> tuple[tuple[str, int], ...]:
    steps = list(dis.get_instructions(code)) if dis.opmap["IMPORT_NAME"] in code.co_code else []
    steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
    own = [
        (s.argval, steps[n - 2].argval) for n, s in enumerate(steps) if s.opname == "IMPORT_NAME"
    ]
    inner = [_written(const) for const in code.co_consts if isinstance(const, types.CodeType)]
    return tuple(dict.fromkeys([*own, *(pair for pairs in inner for pair in pairs)]))


def users_module(name: str, level: int, scope: dict[str, Any]) -> types.ModuleType | None:
    """None if it is a library's, or hasn't been imported yet."""
    try:
        full_name = importlib.util.resolve_name("." * level + name, scope.get("__package__"))
    except ImportError:
        return None
    module = sys.modules.get(full_name)
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return module if any(place and is_users_file(place) for place in places) else None


def imported_by(function: types.FunctionType) -> list[types.ModuleType]:
    """With the top of each one's package, which `import a.b` binds."""
    written = _written(function.__code__)
    tops = [(name.partition(".")[0], 0) for name, level in written if not level]
    found = (users_module(name, level, function.__globals__) for name, level in (*written, *tops))
    return [module for module in found if module]
