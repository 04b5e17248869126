"""Moves as 64-bit codes.

A move that packs into eight bytes is its own code. A larger one has a hash of its bytes as its
code, and the bytes are kept in a table that all threads share and that only ever gains entries.
"""

from __future__ import annotations

from outplay.compiler.analysis.types import ADDRESS
from outplay.compiler.codegen import flow, keys, memory, packing
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value
from outplay.compiler.problems import Trap

TABLE = "large_moves"
SLOTS = 1 << 20
_LONGEST_PROBE = 256
_TABLE_FULL = "a game with hundreds of thousands of different long moves"


def packed_size(c: Emitter) -> int:
    return max(c.layout.size(c.state.move.type, True) + 7 & -8, 8)


def encode(c: Emitter, move: Value) -> str:
    move = memory.fitted(c, c.state.move, move)
    size = packed_size(c)
    scratch = c.stack_bytes(size)
    memory.clear(c, scratch, size)
    packing.pack(c, move, scratch, None)
    return code_of_bytes(c, scratch)


def code_of_bytes(c: Emitter, packed: str) -> str:
    size = packed_size(c)
    if size == 8:
        return c.load("i64", packed)
    code = c.op(f"or i64 {keys.of_bytes(c, packed, size)}, 1")
    entry = _entry(c, code, claim=True)
    # Whoever comes before the flag is set writes the same bytes, so nobody has to wait.
    is_new = c.op(
        f"icmp eq i64 {c.op(f'load atomic i64, ptr {c.at(entry, 8)} acquire, align 8')}, 0"
    )

    def fill() -> None:
        memory.copy(c, packed, c.at(entry, 16), size)
        c.do(f"store atomic i64 1, ptr {c.at(entry, 8)} release, align 8")

    flow.when(c, is_new, fill)
    return code


def bytes_of_code(c: Emitter, code: str) -> str:
    if packed_size(c) > 8:
        return c.at(_entry(c, code, claim=False), 16)
    scratch = c.stack_bytes(8)
    c.store("i64", code, scratch)
    return scratch


def decode(c: Emitter, code: str) -> Value:
    return packing.unpack(c, c.state.move.type, bytes_of_code(c, code), None)


def _entry(c: Emitter, code: str, *, claim: bool) -> str:
    """An entry is the code, a flag that says it is filled, and the bytes."""
    c.module.declarations[f"@{TABLE} = global ptr null"] = None
    table, found = c.load("ptr", f"@{TABLE}", "move table"), flow.Junction(c)
    home = c.op(f"lshr i64 {code}, 32")

    def probe(distance: str) -> None:
        slot = c.op(f"and i64 {c.op(f'add i64 {home}, {distance}')}, {SLOTS - 1}")
        entry = c.op(f"getelementptr [{16 + packed_size(c)} x i8], ptr {table}, i64 {slot}")
        here = Value(ADDRESS, (entry,))
        owner = c.op(f"load atomic i64, ptr {entry} monotonic, align 8")
        flow.leave_unless(c, c.op(f"icmp ne i64 {owner}, {code}"), found, here)
        if claim:
            swapped = c.op(f"cmpxchg ptr {entry}, i64 0, i64 {code} monotonic monotonic")
            owner = c.op(f"extractvalue {{i64, i1}} {swapped}, 0")
            taken = c.op(
                f"and i1 {c.op(f'icmp ne i64 {owner}, 0')}, {c.op(f'icmp ne i64 {owner}, {code}')}"
            )
            flow.leave_unless(c, taken, found, here)

    def search() -> None:
        flow.count_to(c, str(_LONGEST_PROBE), probe)
        c.assume("false", Trap.FINAL, _TABLE_FULL)

    found.add_path(search)
    return found.enter().ir
