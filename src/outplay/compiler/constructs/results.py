"""The primitives with which `prelude/table.py` passes moves and numbers to the searches."""

from __future__ import annotations

from outplay.compiler.analysis.types import FLOAT, INT64, UINT64, Atom, Float, Int, int_of_width
from outplay.compiler.codegen import integers, keys, moves
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, python_class
from outplay.compiler.constructs import functions, iteration, names
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import table
from outplay.compiler.problems import Unsupported

_SMALL = int_of_width(16, True)
_ATOM_SALT = 0x5BD1E9955BD1E995


def _word(c: Emitter, array: Value, index: Value) -> str:
    return c.op(f"getelementptr inbounds i64, ptr {array.ir}, i64 {index.ir}")


@intrinsic(table.entries_from)
def _entries_from(c: Emitter, method: Value) -> Value:
    return iteration.iterator(c, lambda body: functions.stream_entries(c, method, body))


@intrinsic(table.write_word)
def _write_word(c: Emitter, array: Value, index: Value, word: Value) -> Value:
    c.store("i64", integers.resize(c, word, 64), _word(c, array, index), "results")
    return names.none(c)


@intrinsic(table.read_code)
def _read_code(c: Emitter, array: Value, index: Value) -> Value:
    return Value(INT64, (c.load("i64", _word(c, array, index), "results"),))


@intrinsic(table.read_move)
def _read_move(c: Emitter, code: Value) -> Value:
    return moves.decode(c, code.ir)


@intrinsic(table.read_float)
def _read_float(c: Emitter, array: Value, index: Value) -> Value:
    return Value(FLOAT, (c.load("double", _word(c, array, index), "results"),))


@intrinsic(table.write_float)
def _write_float(c: Emitter, array: Value, index: Value, number: Value) -> Value:
    c.store("double", number.ir, _word(c, array, index), "results")
    return names.none(c)


@intrinsic(table.mix)
def _mix(c: Emitter, key: Value, scalar: Value) -> Value:
    scalar, mixed = integers.from_bool(c, scalar), key.ir
    if isinstance(scalar.type, Int):
        bits = scalar.range.bits
        for shift in range(0, bits, 64):
            word = c.op(f"lshr i{bits} {scalar.ir}, {shift}")
            word = c.op(f"trunc i{bits} {word} to i64") if bits > 64 else word
            mixed = keys.absorb(c, mixed, word, is_small=scalar.range.within(_SMALL))
    elif isinstance(scalar.type, Float):
        mixed = keys.absorb(c, keys.scramble(c, mixed), c.op(f"bitcast double {scalar.ir} to i64"))
    elif isinstance(scalar.type, Atom):
        mixed = keys.absorb(c, mixed, c.op(f"xor i64 {scalar.ir}, {_ATOM_SALT}"))
    else:
        name = python_class(scalar.type).__name__
        raise Unsupported(f"a {name} in position_key()", "return an int or a tuple")
    return Value(UINT64, (mixed,))
