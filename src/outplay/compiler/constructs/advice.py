"""What to say about a library function that has no compiled version."""

from typing import Any

from outplay.compiler.problems import Unsupported

DICE = "call `random` in play() itself, or make the draw a move of outplay.CHANCE"
_BY_NAME = {
    "print": "print to the console, which compiles to nothing",
    "open": "read the file once, at the top of the module or in __init__",
    "eval": "write the expression out, or look a function up in a dict",
    "exec": "write the statements out",
    "object.__repr__": "give the class a __repr__ or a __str__",
    "itertools.tee": "make a list, and loop over it twice",
}
_BY_MODULE = {
    "re": "choose among fewer constant patterns",
    "json": "read it once, at the top of the module or in __init__",
    "pickle": "use copy.deepcopy() for a copy, or a tuple for a key",
    "time": "count moves instead: rules must not depend on the clock",
    "random": DICE,
    "decimal": "use integers or floats",
    "statistics": "use sum(), len() and sorted()",
}


def no_version_of(function: Any, has_other_forms: bool) -> Unsupported:
    name = getattr(function, "__qualname__", function.__name__)
    owner = getattr(function, "__objclass__", function)
    module = (getattr(owner, "__module__", None) or "builtins").lstrip("_")
    shown = name if module == "builtins" else f"{module}.{name}"
    module = module.removeprefix("numpy.")
    advice = _BY_NAME.get(shown) or _BY_MODULE.get(module.partition(".")[0])
    return Unsupported(
        f"{shown}(), called this way," if has_other_forms else f"{shown}()",
        advice or "write it as a plain loop or helper function",
    )
