"""What a function's bytecode says, with that of the functions nested in it."""

import dis
import functools
import hashlib
import marshal
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_EXTENDED_ARG, _LOAD_GLOBAL = dis.opmap["EXTENDED_ARG"], dis.opmap["LOAD_GLOBAL"]
_OTHER_GLOBAL_USES = {
    dis.opmap[name]
    for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
    if name in dis.opmap
}
_STORES = frozenset({"STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR", "DELETE_SUBSCR", "DELETE_ATTR"})
CHANGING_METHODS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "extendleft", "fill", "insert"}
    | {"pop", "popitem", "popleft", "remove", "reverse", "rotate", "setdefault", "sort", "update"}
)


@dataclass(frozen=True)
class Reading:
    digest: bytes
    """Of what the code does, and where it was written."""
    globals: tuple[str, ...]
    """The global variables and builtins that it uses."""
    names: tuple[str, ...]
    """Those, and every attribute that it names."""
    operations: frozenset[str]

    @property
    def rebinds_cells(self) -> bool:
        return "STORE_DEREF" in self.operations

    @property
    def may_change_data(self) -> bool:
        return not (_STORES.isdisjoint(self.operations) and CHANGING_METHODS.isdisjoint(self.names))


def read(code: types.CodeType) -> Reading:
    return _read(code, code.co_filename)  # code from two files can be equal


@functools.lru_cache(maxsize=8192)
def _read(code: types.CodeType, filename: str) -> Reading:
    used, names = list(_globals_used(code)), list(code.co_names)
    operations = {dis.opname[operation] for operation in set(code.co_code[::2])}
    if "globals" in used:
        used += [text for text in code.co_consts if type(text) is str and text.isidentifier()]
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            used += read(inner).globals
            names += read(inner).names
            operations |= read(inner).operations
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    variables = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    place = filename, code.co_firstlineno, code.co_linetable
    body = code.co_code, code.co_exceptiontable, _constant(code.co_consts)
    data = marshal.dumps((counts, variables, place, body), 2)
    written = [name for name in used if name.isidentifier()]  # not an import hook's
    digest = hashlib.blake2b(data, digest_size=16).digest()
    unique = tuple(dict.fromkeys(written)), tuple(dict.fromkeys(names))
    return Reading(digest, *unique, frozenset(operations))


def _globals_used(code: types.CodeType) -> Iterator[str]:
    """`dis` would take longer than all the rest of a survey."""
    argument = 0
    for operation, low_bits in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        argument |= low_bits
        if operation == _LOAD_GLOBAL:
            yield code.co_names[argument >> 1]
        elif operation in _OTHER_GLOBAL_USES:
            yield code.co_names[argument]
        argument = argument << 8 if operation == _EXTENDED_ARG else 0


def _constant(value: Any) -> Any:
    """In a form that `marshal` takes. No constant is a list, so lists can stand for the rest."""
    if isinstance(value, types.CodeType):
        return [read(value).digest]
    if isinstance(value, slice):
        return [_constant((value.start, value.stop, value.step))]
    return tuple(map(_constant, value)) if type(value) is tuple else value


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)
