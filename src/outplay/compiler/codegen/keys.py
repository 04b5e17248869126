"""Hashing to 64 bits."""

from __future__ import annotations

import random

from outplay.compiler.analysis.types import UINT64
from outplay.compiler.codegen import constants, flow
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import int_literal

_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # those of SplitMix64
_OFFSET = 0x9E3779B97F4A7C15


def _round(c: Emitter, word: str, shift: int, multiplier: int) -> str:
    word = c.op(f"xor i64 {word}, {c.op(f'lshr i64 {word}, {shift}')}")
    return c.op(f"mul i64 {word}, {int_literal(multiplier)}")


def scramble(c: Emitter, word: str) -> str:
    """One-to-one, and every bit of the result depends on every bit of `word`."""
    word = c.op(f"add i64 {word}, {int_literal(_OFFSET)}")
    word = _round(c, _round(c, word, 30, _MULTIPLIERS[0]), 27, _MULTIPLIERS[1])
    return c.op(f"xor i64 {word}, {c.op(f'lshr i64 {word}, 31')}")


def absorb(c: Emitter, key: str, word: str, *, is_small: bool = False) -> str:
    """A small word can't cancel a difference in the key's high bits, so it needs less mixing."""
    word = c.op(f"xor i64 {key}, {word}")
    if is_small:
        return _round(c, c.op(f"add i64 {word}, {int_literal(_OFFSET)}"), 32, _MULTIPLIERS[0])
    return scramble(c, word)


def of_stream(c: Emitter, pointer: str, size: str) -> str:
    """Like `of_bytes`, for a size that varies."""
    key = c.stack_bytes(8)
    c.store("i64", "0", key)

    def add_word(index: str) -> None:
        word = c.load("i64", c.op(f"getelementptr i64, ptr {pointer}, i64 {index}"))
        salted = c.op(f"add i64 {word}, {scramble(c, index)}")
        c.store("i64", c.op(f"add i64 {c.load('i64', key)}, {scramble(c, salted)}"), key)

    flow.count_to(c, c.op(f"lshr i64 {size}, 3"), add_word)
    return scramble(c, c.load("i64", key))


def of_bytes(c: Emitter, pointer: str, size: int) -> str:
    """`size` is a multiple of 8. Pairs of words are multiplied independently, then summed."""
    words = size // 8
    if words == 1:
        return scramble(c, c.load("i64", pointer))
    generator = random.Random(0)
    salts = [generator.getrandbits(64) for _ in range(words)]
    table, total = constants.address_of(c, salts, constants.Rows(UINT64)), c.stack_bytes(8)

    def salted(offset: str) -> str:
        word = c.op(
            f"xor i64 {c.load('i64', c.at(pointer, offset))}, {c.load('i64', c.at(table, offset))}"
        )
        return c.op(f"zext i64 {word} to i128")

    def add_pair(index: str) -> None:
        offset = c.op(f"shl i64 {index}, 4")
        product = c.op(f"mul i128 {salted(offset)}, {salted(c.op(f'add i64 {offset}, 8'))}")
        folded = c.op(f"xor i128 {product}, {c.op(f'lshr i128 {product}, 64')}")
        c.store(
            "i64",
            c.op(f"add i64 {c.load('i64', total)}, {c.op(f'trunc i128 {folded} to i64')}"),
            total,
        )

    c.store("i64", scramble(c, c.load("i64", c.at(pointer, size - 8))) if words % 2 else "0", total)
    flow.count_to(c, str(words // 2), add_pair)
    return scramble(c, c.load("i64", total))
