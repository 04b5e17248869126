"""Moving temporaries from the arena to the stack, where LLVM can keep them in registers.

An address that is only used to reach its own fields can't outlive the code that made it. So even
in a loop, one stack slot serves all the objects made there.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outplay.compiler.codegen.ir import Function

_MOST_STACK_BYTES = 1 << 13
_OPERAND = re.compile(r"%v\d+")
_ADDRESS = re.compile(r"(?:= getelementptr i8, ptr|, ptr) %v\d+(?=, (?:align|i64 \d+$))")


def move_to_stack(function: Function) -> None:
    if not function.allocations:
        return
    escaping: set[str] = set()
    for block in function.blocks:
        escaping.update(operand for phi in block.phis for operand, _ in phi.incoming)
        for line in block.lines:
            uses = (
                line if " = call " in line or line.startswith("call") else _ADDRESS.sub("=", line)
            )
            escaping.update(_OPERAND.findall(uses.partition(" ")[2]))
    room = _MOST_STACK_BYTES
    for name, (owner, size, block, place) in function.allocations.items():
        if owner not in escaping and size <= room:
            room -= size
            function.stack.append(f"{name} = alloca [{size} x i8], align 8")
            block.lines[place] = ""
    function.allocations.clear()
