"""IR that compares many places of a state at once, and gathers the answers into words."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from outplay.compiler.codegen.ir import int_literal

_WIDEST_WINDOW = 128
_WORD = (1 << 64) - 1


def vector(type_: str, items: Sequence[object]) -> str:
    return f"<{', '.join(f'{type_} {item}' for item in items)}>"


class Writer:
    """The function `facts`. Bits at known indexes stay in registers until its end."""

    def __init__(self, words: int) -> None:
        self._words = words
        self._lines: list[str] = []
        self._tables: list[str] = []
        self._pieces: dict[int, list[str]] = defaultdict(list)
        self._known: dict[str, str] = {}
        self._block = "entry"

    def op(self, instruction: str) -> str:
        """An instruction with no effect, on memory that doesn't change."""
        if instruction not in self._known:
            self._known[instruction] = self._fresh(instruction)
        return self._known[instruction]

    def _fresh(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def at(self, pointer: str, offset: int | str) -> str:
        return self.op(f"getelementptr i8, ptr {pointer}, i64 {offset}")

    def load(self, type_: str, pointer: str, offset: int | str) -> str:
        return self.op(f"load {type_}, ptr {self.at(pointer, offset)}, align 1")

    def word(self, operand: str, bits: int) -> str:
        if bits == 64:
            return operand
        return self.op(f"{'zext' if bits < 64 else 'trunc'} i{bits} {operand} to i64")

    def gather(
        self, pointer: str, size: int, offsets: Sequence[int], width: int, lanes: int
    ) -> str:
        """A vector of the integers at these offsets, of `size` bytes. Spare lanes hold anything."""
        type_, first = f"<{lanes} x i{8 * width}>", min(offsets)
        span = max(max(offsets) + width - first, lanes * width)
        if len(offsets) <= 2 or span > _WIDEST_WINDOW:
            made = "zeroinitializer"
            for lane, offset in enumerate(offsets):
                item = f"i{8 * width} {self.load(f'i{8 * width}', pointer, offset)}"
                made = self.op(f"insertelement {type_} {made}, {item}, i32 {lane}")
            return made
        span = min(1 << (span - 1).bit_length(), size)
        first = min(first, size - span)
        picks = [offset - first + byte for offset in offsets for byte in range(width)]
        picks += [(picks[0] + lane) % span for lane in range(len(picks), lanes * width)]
        window = f"<{span} x i8>"
        picked = self.op(
            f"shufflevector {window} {self.load(window, pointer, first)}, {window} poison, "
            f"<{len(picks)} x i32> {vector('i32', picks)}"
        )
        return self.op(f"bitcast <{len(picks)} x i8> {picked} to {type_}")

    def put(self, bits: str, count: int, index: int) -> None:
        """Set the predicates from `index` on, by the low `count` bits of a word."""
        word, shift = divmod(index, 64)
        self._pieces[word].append(self.op(f"shl i64 {bits}, {shift}"))
        if shift + count > 64:
            self._pieces[word + 1].append(self.op(f"lshr i64 {bits}, {64 - shift}"))

    def put_at(self, bits: str, count: int, index: str) -> None:
        """Like `put`, for an index that is computed."""
        word, shift = self.op(f"lshr i64 {index}, 6"), self.op(f"and i64 {index}, 63")
        self._merge(word, self.op(f"shl i64 {bits}, {shift}"))
        if count > 1:
            half, rest = self.op(f"lshr i64 {bits}, 1"), self.op(f"xor i64 {shift}, 63")
            last = self.op(f"lshr i64 {self.op(f'add i64 {index}, {count - 1}')}, 6")
            self._merge(last, self.op(f"lshr i64 {half}, {rest}"))

    def _merge(self, word: int | str, bits: str) -> None:
        place = self.op(f"getelementptr i64, ptr %out, i64 {word}")
        merged = self._fresh(f"or i64 {self._fresh(f'load i64, ptr {place}')}, {bits}")
        self._lines.append(f"store i64 {merged}, ptr {place}")

    @contextmanager
    def loop(self, count: str) -> Iterator[str]:
        name, known = f"loop{len(self._lines)}", dict(self._known)
        self._lines += [
            f"br label %{name}\n{name}:",
            f"%{name}.index = phi i64 [0, %{self._block}], [%{name}.next, %{name}.again]",
            f"%{name}.more = icmp ult i64 %{name}.index, {count}",
            f"br i1 %{name}.more, label %{name}.body, label %{name}.end\n{name}.body:",
        ]
        self._block = f"{name}.body"
        yield f"%{name}.index"
        self._lines += [
            f"br label %{name}.again\n{name}.again:",
            f"%{name}.next = add i64 %{name}.index, 1",
            f"br label %{name}\n{name}.end:",
        ]
        self._block, self._known = f"{name}.end", known

    def look_up(self, pointer: str, size: int, keys: dict[bytes, int]) -> tuple[str, str]:
        """The number that goes with the bytes at `pointer`, and whether they are a key at all."""
        folded, codes = "0", [0] * len(keys)
        for start in range(0, size, 8):
            bits, factor = 8 * min(size - start, 8), pow(0x9E3779B97F4A7C15, start // 8, 1 << 64)
            part = self.word(self.load(f"i{bits}", pointer, start), bits)
            folded = self.op(
                f"add i64 {folded}, {self.op(f'mul i64 {part}, {int_literal(factor)}')}"
            )
            for n, key in enumerate(keys):
                codes[n] += int.from_bytes(key[start : start + 8], "little") * factor
        numbers = {code & _WORD: number for code, number in zip(codes, keys.values(), strict=True)}
        multiplier, bits = _perfect_hash(list(numbers))
        slots, by_number = [min(numbers.values())] * (1 << bits), [0] * (max(numbers.values()) + 1)
        for code, number in numbers.items():
            slots[(code * multiplier & _WORD) >> 64 - bits], by_number[number] = number, code
        hashed = self.op(f"mul i64 {folded}, {int_literal(multiplier)}")
        found = self.word(self._item(16, slots, self.op(f"lshr i64 {hashed}, {64 - bits}")), 16)
        return found, self.op(f"icmp eq i64 {self._item(64, by_number, found)}, {folded}")

    def _item(self, bits: int, items: list[int], index: str) -> str:
        values = ", ".join(f"i{bits} {int_literal(item, bits)}" for item in items)
        table = f"private constant [{len(items)} x i{bits}] [{values}]"
        if table not in self._tables:
            self._tables.append(table)
        place = self.op(f"getelementptr i{bits}, ptr @t{self._tables.index(table)}, i64 {index}")
        return self.op(f"load i{bits}, ptr {place}")

    def finish(self) -> str:
        for word, pieces in sorted(self._pieces.items()):
            total = pieces[0]
            for piece in pieces[1:]:
                total = self.op(f"or i64 {total}, {piece}")
            self._merge(word, total)
        return "\n".join(
            [
                *(f"@t{number} = {table}" for number, table in enumerate(self._tables)),
                "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
                "define i64 @facts(ptr %context, ptr noalias %state, ptr noalias %out) nounwind {",
                "entry:",
                f"call void @llvm.memset.p0.i64(ptr %out, i8 0, i64 {8 * self._words}, i1 false)",
                *self._lines,
                "ret i64 0\n}",
            ]
        )


def _perfect_hash(codes: list[int]) -> tuple[int, int]:
    """A multiplier, and how many top bits of the product tell the codes apart."""
    chooser, bits = random.Random(0), len(codes).bit_length()
    while True:
        for _ in range(100):
            multiplier = chooser.getrandbits(64) | 1
            if len({(code * multiplier & _WORD) >> 64 - bits for code in codes}) == len(codes):
                return multiplier, bits
        bits += 1
