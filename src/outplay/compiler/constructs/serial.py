"""Data as text and back: JSON, literals, and `loads(dumps(data))` as a way to copy."""

from __future__ import annotations

import ast
import copy
import json
import pickle
from typing import Any

from outplay.compiler.analysis.types import boxes_in, parts_of
from outplay.compiler.codegen import tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, UNKNOWN, Value, known, python_class
from outplay.compiler.constructs import calls
from outplay.compiler.constructs.dispatch import evaluate, intrinsic
from outplay.compiler.prelude import serial
from outplay.compiler.prelude.registry import PURE
from outplay.compiler.problems import Unsupported
from outplay.introspect.libraries import is_library_class

_HOOKS = ("__deepcopy__", "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")


@intrinsic(json.dumps)
def _json_text(c: Emitter, value: Value, *, sort_keys: Value = FALSE) -> Value:
    return calls.call_builtin(c, serial.json_text, value, sort_keys)


def _literal(text: Any) -> Any:
    try:
        return ast.literal_eval(text) if isinstance(text, str) else UNKNOWN
    except (ValueError, SyntaxError):
        return UNKNOWN


@intrinsic(eval)
def _eval(c: Emitter, text: Value) -> Value | None:
    """Of one of a few literals, such as moves that are kept as text."""
    return tables.tabulate(c, _literal, eval, [text])


PURE.update([ast.literal_eval, json.loads])


def _is_name(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_name(node.value))


def _pickles_as_it_copies(c: Emitter, value: Value) -> bool:
    type_ = c.inference.at_run_time(value.type)
    types = [type_, *(slot.type for box in boxes_in(type_) for slot in box.slots.values())]
    classes = {python_class(part) for whole in types for part in parts_of(whole)}
    bases = [base for cls in classes for base in cls.__mro__ if not is_library_class(base)]
    return not any(hook in vars(base) for base in bases for hook in _HOOKS)


def round_trip(c: Emitter, callee: Value, node: ast.Call) -> Value | None:
    """The copy, if this call is `loads(dumps(...))`."""
    module: Any = next((m for m in (json, pickle) if known(callee) is m.loads), None)
    if module is None or len(node.args) != 1 or node.keywords:
        return None
    inner = node.args[0]
    if not isinstance(inner, ast.Call) or not inner.args or not _is_name(inner.func):
        return None
    has_options = len(inner.args) > 1 or inner.keywords
    if known(evaluate(c, inner.func)) is not module.dumps or (has_options and module is json):
        return None
    value, *_ = (evaluate(c, part) for part in (*inner.args, *(k.value for k in inner.keywords)))
    if module is json:
        return calls.call_builtin(c, serial.json_copy, value)
    if not _pickles_as_it_copies(c, value):
        raise Unsupported("pickling a class with its own way to copy", "use copy.deepcopy()")
    return calls.call_builtin(c, copy.deepcopy, value)
