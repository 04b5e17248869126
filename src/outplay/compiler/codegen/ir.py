"""LLVM IR as text. It is written many times over during inference, so it must be cheap."""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from outplay.compiler.analysis.types import NEVER, Type
from outplay.compiler.codegen.escapes import move_to_stack
from outplay.rules.context import Exit

if TYPE_CHECKING:
    from outplay.compiler.codegen.journal import Entry, Operands

_TERMINATORS = ("br ", "ret ", "unreachable")
# A path that was under way when its construct turned out not to compile.
_ABANDONED = (f"call void @leave(ptr %context, i64 {Exit.FIRST_FAULT})", "unreachable")


@dataclass(eq=False)
class Block:
    label: str
    phis: list[Phi] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Edge:
    """A jump that is written last, so that conversions can still be added before it."""

    tail: Block
    target: Block


@dataclass(eq=False)
class Phi:
    name: str
    type: str
    incoming: list[tuple[str, Edge]] = field(default_factory=list)

    def __str__(self) -> str:
        sources = ", ".join(f"[{value}, %{edge.tail.label}]" for value, edge in self.incoming)
        return f"{self.name} = phi {self.type} {sources}"


class Function:
    def __init__(self, name: str) -> None:
        self.name = name
        self.header = ""
        self.blocks: list[Block] = []
        self.edges: list[Edge] = []
        self.stack: list[str] = []
        self.traps: dict[int, Block] = {}
        self.effects: set[Hashable] = set()
        self.callees: list[Function] = []
        self.calls: list[object] = []
        """What it takes to repeat each of its calls to a function that is compiled apart."""
        self.journal: list[Entry] = []
        self.new_objects: set[str] = set()
        self.paths: dict[Operands, Operands] = {}
        self.parameters: Type = NEVER
        """These four are for `constructs/set_order/`."""
        self.allocations: dict[str, tuple[str, int, Block, int]] = {}
        """For each, the address that it lives as long as, its size, and its block and line."""
        self.unpredictable: set[str] = set()
        """Conditions whose parts LLVM mustn't branch on one by one."""
        self.size = 0
        self.is_entry = False
        self.new_block()

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def new_name(self) -> str:
        self.size += 1
        return f"%v{self.size}"

    def all_effects(self) -> set[Hashable]:
        reached = [self]
        for function in reached:
            reached += [
                callee for callee in dict.fromkeys(function.callees) if callee not in reached
            ]
        return {effect for function in reached for effect in function.effects}

    def __str__(self) -> str:
        move_to_stack(self)
        jumps = {edge.tail: f"br label %{edge.target.label}" for edge in self.edges}
        lines = [f"{self.header} {{"]
        for block in self.blocks:
            lines.append(f"{block.label}:")
            lines += self.stack if block is self.blocks[0] else map(str, block.phis)
            lines += block.lines
            if block in jumps:
                lines.append(jumps[block])
            elif not (block.lines and block.lines[-1].startswith(_TERMINATORS)):
                lines += _ABANDONED
        return "\n".join(lines) + "\n}"


class Module:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self.declarations: dict[str, None] = {}
        self._alias_classes: dict[Hashable, int] = {}

    @property
    def size(self) -> int:
        return sum(function.size for function in self.functions)

    def alias_tag(self, key: Hashable) -> str:
        """Accesses with different keys never touch the same bytes; None may touch any."""
        if key is None:
            return ""
        return f", !tbaa !{2 * self._alias_classes.setdefault(key, len(self._alias_classes)) + 3}"

    def __str__(self) -> str:
        metadata = ['!0 = !{!"rules"}']
        for number in range(2, 2 * len(self._alias_classes) + 2, 2):
            metadata.append(f'!{number} = !{{!"class {number}", !0, i64 0}}')
            metadata.append(f"!{number + 1} = !{{!{number}, !{number}, i64 0}}")
        return "\n".join([*self.declarations, *map(str, self.functions), *metadata])


def float_literal(number: float) -> str:
    return f"0x{struct.unpack('<Q', struct.pack('<d', number))[0]:016X}"


def int_literal(number: int, bits: int = 64) -> str:
    """The low `bits` bits, signed as LLVM wants them."""
    return str((number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))


def callback_name(hook: str) -> str:
    """Of the global variable that holds the address of a function outside the module."""
    return f"{hook}.callback"
