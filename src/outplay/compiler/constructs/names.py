"""Variables, globals and imports."""

from __future__ import annotations

import ast
import builtins
import contextlib
import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from outplay.compiler.analysis.types import UNSET, Atom, Missing, Origin, Union, members_of
from outplay.compiler.codegen import conversion, flow, instances, integers, journal
from outplay.compiler.codegen.emitter import Emitter, Frame, Variable
from outplay.compiler.codegen.values import FALSE, TRUE, Value
from outplay.compiler.constructs.dispatch import syntax
from outplay.compiler.problems import Trap, Unsupported
from outplay.introspect.imports import users_module
from outplay.introspect.libraries import is_library
from outplay.introspect.references import is_code

_PINNED = "pinned "
_MISSING = {
    Missing.FORGOTTEN: (Trap.HISTORY, "keep only what the rules need of them, in a set or a list"),
    Missing.UNPREDICTABLE: (Trap.FINAL, "make a roll a move of outplay.CHANCE"),
    Missing.EXCEPTION: (Trap.FINAL, "catch each class of exception in its own `except`"),
}


def outside(c: Emitter, value: Any, name: str) -> Value:
    """A value that lives in a module or a class."""
    if name.rpartition(" ")[2].rpartition(".")[2] in c.inference.volatile and not (
        c.frame.is_prelude or is_code(value)
    ):
        raise Unsupported(
            f"{name}, which changes and is outside the game object,",
            "keep it in an attribute of self, or use functools.cache for a cache",
        )
    return conversion.constant(c, value, frozenset([Origin(outside=name)]))


def none(c: Emitter) -> Value:
    return conversion.constant(c, None)


def open_frame(c: Emitter, frame: Frame, bound: Mapping[str, Value]) -> None:
    unset = conversion.constant(c, UNSET)
    for name in frame.variables:
        c.variables[frame, name] = bound.get(name, unset)
    if not frame.is_prelude:
        for name in frame.variables:
            if c.inference.knows(("pinned", frame.path, name)):
                c.variables[frame, f"{_PINNED}{name}"] = FALSE


def pin(c: Emitter, key: Variable) -> None:
    """The variable's value has been copied, so from now on assigning to it is a fault."""
    frame, name = key
    if not frame.is_prelude and name in frame.variables:
        c.inference.learn(("pinned", frame.path, name))
        c.variables[frame, f"{_PINNED}{name}"] = TRUE


@contextlib.contextmanager
def reading(c: Emitter) -> Iterator[list[tuple[Variable, Value]]]:
    """Afterwards, the list has each variable that exists now and was read meanwhile."""
    existing, outer, c.variables_read = set(c.variables), c.variables_read, []
    found: list[tuple[Variable, Value]] = []
    try:
        yield found
    finally:
        found += [(key, value) for key, value in c.variables_read if key in existing]
        c.variables_read = None if outer is None else outer + c.variables_read


@contextlib.contextmanager
def pinning(c: Emitter) -> Iterator[list[Value]]:
    """Pin each variable that exists now and is read meanwhile. Their values go in the list."""
    values: list[Value] = []
    with reading(c) as found:
        yield values
    for key, value in found:
        pin(c, key)
        values.append(value)


def close_frame(c: Emitter, frame: Frame) -> None:
    c.variables = {key: value for key, value in c.variables.items() if key[0] is not frame}


def variable(frame: Frame | None, name: str) -> Variable | None:
    while frame is not None:
        if name in frame.variables:
            return frame, name
        frame = frame.parent
    return None


def read(c: Emitter, key: Variable) -> Value:
    if key not in c.variables:
        raise Unsupported(f"using `{key[1]}` after the call that made it", "pass it as an argument")
    value = flow.resolve(c.variables[key])
    if c.keeps_journal:
        journal.record(c, journal.Read(key, c.variables[key], value, c.node))
    if c.variables_read is not None:
        c.variables_read.append((key, value))
    return value


def store(c: Emitter, name: str, value: Value) -> None:
    key = variable(c.frame, name)
    if key is None:
        raise Unsupported(
            f"assigning to `{name}`, which is outside the game object,",
            "keep it in an attribute of self",
        )
    if (flag := (key[0], f"{_PINNED}{name}")) in c.variables:
        construct = f"changing `{name}` after a stored closure or iterator has captured it"
        c.assume(integers.negate(c, read(c, flag).ir), Trap.FINAL, construct, "use another name")
    journal.record(c, journal.Store(key, value, c.node))
    c.variables[key] = value


def is_unset(c: Emitter, value: Value, marker: object = UNSET) -> str:
    """The test for the marker, in a value that may be it."""
    number = c.inference.symbol(marker).number
    if isinstance(value.type, Atom):
        return "true" if len(value.type.symbols) == 1 else c.op(f"icmp eq i64 {value.ir}, {number}")
    tag, atom = next((n, m) for n, m in enumerate(value.items) if isinstance(m.type, Atom))
    is_atom = c.op(f"icmp eq i8 {value.ir}, {tag}")
    return c.op(f"and i1 {is_atom}, {is_unset(c, atom, marker)}")


def without_unset(c: Emitter, value: Value, marker: object = UNSET) -> Value:
    """The same value, once it is known not to be the marker."""

    def narrowed(member: Value) -> Value:
        if not isinstance(member.type, Atom):
            return member
        if symbols := member.type.symbols - {c.inference.symbol(marker)}:
            return Value(Atom(symbols), member.parts)
        c.fail(SystemError)

    return flow.split(c, value, narrowed) if isinstance(value.type, Union) else narrowed(value)


def unless_missing(c: Emitter, value: Value) -> Value:
    """Stop if this is a value that compiled code doesn't have."""
    for marker, (trap, advice) in _MISSING.items():
        if instances.may_be_unset(c, value.type, marker):
            c.assume(integers.negate(c, is_unset(c, value, marker)), trap, marker.value, advice)
            value = without_unset(c, value, marker)
    return value


@syntax(ast.Name)
def _name(c: Emitter, node: ast.Name) -> Value:
    if key := variable(c.frame, node.id):
        value = read(c, key)
        if not c.frame.is_prelude:
            value = unless_missing(c, value)
        if members_of(value.type) and instances.may_be_unset(c, value.type):
            unset = is_unset(c, value)
            c.require("false" if unset == "true" else c.op(f"xor i1 {unset}, true"), NameError)
            return without_unset(c, value)
        return value
    for scope in (c.frame.cells, c.frame.globals, vars(builtins)):
        if node.id in scope:
            return outside(c, scope[node.id], node.id)
    c.fail(NameError)


def _module(c: Emitter, name: str, level: int = 0) -> Any:
    """The survey covers the user's own modules, once they have been imported."""
    if own := users_module(name, level, c.frame.globals):
        return own
    if level or not is_library(name):
        raise Unsupported(f"importing {name} inside a function", "import it at the top of the file")
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Unsupported(f"importing {name}, which is missing,") from None


@syntax(ast.Import)
def _import(c: Emitter, node: ast.Import) -> None:
    for alias in node.names:
        _module(c, alias.name)
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        store(c, alias.asname or name, outside(c, _module(c, name), name))


@syntax(ast.ImportFrom)
def _import_from(c: Emitter, node: ast.ImportFrom) -> None:
    module = _module(c, node.module or "", node.level)
    for alias in node.names:
        c.inference.readings.note_attribute(module, alias.name)
        if not hasattr(module, alias.name):
            c.fail(ImportError)
        store(c, alias.asname or alias.name, outside(c, getattr(module, alias.name), alias.name))


@syntax(ast.Global)
def _global(c: Emitter, node: ast.Global) -> None:
    """Reading a global needs nothing more, and `store` refuses to change one."""
    if any(variable(c.frame, name) or name in c.frame.cells for name in node.names):
        raise Unsupported("`global` on a name that an outer function also has", "rename one")


@syntax(ast.Nonlocal, ast.Pass)
def _nothing(c: Emitter, node: ast.stmt) -> None:
    pass
