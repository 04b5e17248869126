"""The state of one pass over the rules, and the primitive ways to add to it."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NoReturn

from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.layout import Layout
from outplay.compiler.analysis.state import GameState
from outplay.compiler.analysis.types import Atom, Box
from outplay.compiler.budget import Budget
from outplay.compiler.codegen import journal
from outplay.compiler.codegen.ir import Block, Function, Module
from outplay.compiler.codegen.values import Value
from outplay.compiler.problems import RAISED, Place, Trap, TrapSite, Unsupported
from outplay.rules.context import Exit, Fields

if TYPE_CHECKING:
    from outplay.compiler.codegen.flow import Binding, GuardedLoop, Junction


class Dead(Exception):
    """Control can't get here: the current block has ended."""


@dataclass(eq=False)
class Frame:
    """The variables of one call, or of one comprehension."""

    path: int
    variables: Sequence[str]
    file: str
    globals: dict[str, Any]
    cells: dict[str, Any] = field(default_factory=dict)
    parent: Frame | None = None
    owner: str = ""
    """The class in whose body the code stands, for private names."""
    is_prelude: bool = False
    node: ast.AST | None = None
    returns: Junction | None = None
    consumer: Callable[[Value], None] | None = None
    """Generates the code that uses each yielded value."""
    streams: bool = False
    """Whether what the function returns goes to `consumer` too, item by item."""
    loops: list[tuple[Junction, Junction, int]] = field(default_factory=list)
    """Where `break` and `continue` go, and how many cleanups were open outside the loop."""
    cleanups: list[tuple[list[ast.stmt], Scope]] = field(default_factory=list)
    """The open `finally` blocks, each with the scope outside its `try`."""
    iterators: int = 0


Variable = tuple[Frame, str]


@dataclass(frozen=True)
class Scope:
    """What depends on where in the source we are, rather than on where in the output."""

    frame: Frame
    calls: tuple[Hashable, ...] = ()
    handlers: tuple[tuple[tuple[type, ...], Junction], ...] = ()
    """What each open `except` catches. Its junction is given the class of the exception."""
    handling: Value | None = None
    """That class, inside the `except`."""
    constructing: tuple[tuple[Value, Frame], ...] = ()
    """Objects in their __init__, each with a frame that tracks the attributes set so far."""
    any_order: tuple[Box, ...] = ()
    """Scrambled containers whose positions this code may use all the same."""


_MOST_FAILURES = 3
_LARGE = "large rules"
_MOST_LINES_EXPANDED = 5_000


class Emitter:
    def __init__(
        self, inference: Inference, state: GameState, budget: Budget, is_draft: bool
    ) -> None:
        self.is_draft = is_draft
        """Whether this pass may skip the functions that had settled in an earlier one."""
        self.has_skipped = False
        self.changes_in_subroutines = 0
        self.budget = budget
        self.inference = inference
        self.state = state
        self.layout = Layout(state, inference.assumptions)
        self.module = Module()
        self.function = Function("")
        self.block = self.function.blocks[0]
        self.variables: dict[Variable, Binding] = {}
        self.scope = Scope(Frame(0, (), "", {}, is_prelude=True))
        self.node: ast.AST | None = None
        self.place: Place | None = None
        """The user's code being compiled, even while inside the prelude."""
        self.trap_sites: dict[TrapSite, int] = {RAISED: Exit.FIRST_FAULT}
        self.hook = ""
        """The optional member of the game that is being compiled, if any."""
        self.deferred_checks: list[Callable[[], None]] = []
        """Run at the end of the pass, when every function's effects are known."""
        self.move_writers: list[Callable[[Value], None]] = []
        self.pending_move: object = None
        self.deferred_trap = ""
        """These three are for `constructs/offering.py`."""
        self.speculation: TrapSite | None = None
        """In code that Python might skip, what any failure counts as."""
        self._round: Hashable = None
        self.variables_read: list[tuple[Variable, Value]] | None = None
        self.keeps_journal = inference.knows(journal.WANTED)
        self.unordered_loops: list[GuardedLoop] = []
        """Those whose rounds the current code is in."""
        self.loop_depth = 0
        self.copies = 1
        """How many times unrolling is repeating the current code."""
        self.specialisations: dict[Hashable, Any] = {}
        self.constants: dict[Hashable, tuple[str, Any]] = {}

    @property
    def is_complete(self) -> bool:
        """Whether this can be the last pass, so that it is worth writing all of the code."""
        return not (self.inference.changed or self.has_skipped)

    @property
    def is_large(self) -> bool:
        """Large rules share code between calls, where small ones expand it for speed."""
        if not self.inference.knows(_LARGE) and self.module.size > _MOST_LINES_EXPANDED:
            self.inference.learn(_LARGE)
        return self.inference.knows(_LARGE)

    @property
    def frame(self) -> Frame:
        return self.scope.frame

    @property
    def site(self) -> tuple[Hashable, ...]:
        """Names this expression in this chain of calls, the same way in every pass."""
        return self.frame.path, self.node, self._round

    @contextlib.contextmanager
    def apart_from_other_rounds(self, label: Hashable) -> Iterator[None]:
        """For a repeated body whose rounds work on unrelated types, and must share no boxes."""
        outer, self._round = self._round, (self._round, label)
        try:
            yield
        finally:
            self._round = outer

    def path_to(self, *key: Hashable) -> int:
        paths: dict[Hashable, int] = self.inference.remember("paths", dict)
        return paths.setdefault(key, len(paths) + 1)

    @contextlib.contextmanager
    def within(self, scope: Scope | None = None, **changes: Any) -> Iterator[None]:
        outer = self.scope, self.node, self.place
        self.scope = replace(scope or self.scope, **changes)
        try:
            yield
        finally:
            self.scope, self.node, self.place = outer

    @contextlib.contextmanager
    def in_function(self, function: Function) -> Iterator[None]:
        outer = self.function, self.block, self.variables, self.loop_depth, self.copies
        round_, self._round = self._round, None
        loops, self.unordered_loops = self.unordered_loops, []
        speculation, self.speculation = self.speculation, None
        self.module.functions.append(function)
        self.function, self.block, self.variables = function, function.blocks[0], {}
        self.loop_depth, self.copies = 0, 1
        try:
            yield
        finally:
            self.function, self.block, self.variables, self.loop_depth, self.copies = outer
            self._round, self.unordered_loops, self.speculation = round_, loops, speculation

    def op(self, instruction: str) -> str:
        name = self.function.new_name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def call_native(self, result: str, name: str, *arguments: tuple[str, str]) -> str:
        """Call an LLVM intrinsic or a C function. Each argument is a type and an operand."""
        parameters = ", ".join(type_ for type_, _ in arguments)
        self.module.declarations[f"declare {result} @{name}({parameters}) nounwind"] = None
        call = f"call {result} @{name}({', '.join(map(' '.join, arguments))})"
        if not name.startswith("llvm."):
            call += " nobuiltin"  # the result must be the C library's, as in CPython
        if result == "void":
            self.do(call)
            return ""
        return self.op(call)

    def at(self, pointer: str, offset: int | str) -> str:
        return self.op(f"getelementptr i8, ptr {pointer}, i64 {offset}") if offset else pointer

    def load(self, type_: str, pointer: str, alias: Hashable = None) -> str:
        return self.op(f"load {type_}, ptr {pointer}, align 1{self.module.alias_tag(alias)}")

    def store(self, type_: str, operand: str, pointer: str, alias: Hashable = None) -> None:
        self.do(f"store {type_} {operand}, ptr {pointer}, align 1{self.module.alias_tag(alias)}")

    def stack_bytes(self, size: int) -> str:
        name = self.function.new_name()
        self.function.stack.append(f"{name} = alloca [{size} x i8], align 8")
        return name

    def fork(self, condition: str) -> tuple[Block, Block]:
        yes, no = self.function.new_block(), self.function.new_block()
        hint = ", !unpredictable !{}" if condition in self.function.unpredictable else ""
        self.do(f"br i1 {condition}, label %{yes.label}, label %{no.label}{hint}")
        return yes, no

    def trap_code(self, site: TrapSite) -> int:
        return self.trap_sites.setdefault(site, Exit.FIRST_FAULT + len(self.trap_sites))

    def _leave_unless(self, condition: str, code: int) -> None:
        if condition == "true":
            return
        if self.speculation and code != Exit.INTERRUPTED:
            code = self.trap_code(self.speculation)
            self.function.effects.update(["fails"] if condition == "false" else [])
        if code not in self.function.traps:
            trap = self.function.traps[code] = self.function.new_block()
            trap.lines += [f"call void @leave(ptr %context, i64 {code})", "unreachable"]
        trap = self.function.traps[code]
        if self.deferred_trap and condition != "false":
            earlier = self.load("i64", self.deferred_trap)
            chosen = self.op(f"select i1 {condition}, i64 {earlier}, i64 {code}")
            self.store("i64", chosen, self.deferred_trap)
            return
        if condition == "false":
            self.do(f"br label %{trap.label}")
            raise Dead
        onward = self.function.new_block()
        self.do(f"br i1 {condition}, label %{onward.label}, label %{trap.label}")
        self.block = onward

    def assume(self, condition: str, trap: Trap, construct: str, advice: str = "") -> None:
        """Stop, for a replay in CPython, if a guess of the compiler's turns out wrong."""
        site = TrapSite(trap, self.place, construct, advice, self.hook)
        self._leave_unless(condition, self.trap_code(site))

    def is_relaxed(self, construct: str) -> bool:
        """Whether an assumption of a small range has already failed here."""
        relaxed = self.inference.assumptions.relaxed
        # Each failure costs a compilation, so after a few the guess is dropped everywhere.
        failures = sum(site.construct == construct for site in relaxed)
        return failures >= _MOST_FAILURES or TrapSite(Trap.RANGE, self.place, construct) in relaxed

    def require(self, condition: str, exception: type[BaseException]) -> None:
        """Do what raising `exception` would, unless the condition holds."""
        handlers = reversed(self.scope.handlers)
        handler = next((to for caught, to in handlers if issubclass(exception, caught)), None)
        if handler is None and condition == "false":
            self.assume(condition, Trap.FINAL, RAISED.construct, RAISED.advice)
        if handler is None:
            self._leave_unless(condition, self.trap_code(RAISED))
            return
        symbol = self.inference.symbol(exception)
        raised = Value(Atom(frozenset([symbol])), (str(symbol.number),))
        if condition == "false":
            handler.jump(raised)
        elif condition != "true":
            onward, self.block = self.fork(condition)
            handler.add(raised)
            self.block = onward

    def fail(self, exception: type[BaseException]) -> NoReturn:
        self.require("false", exception)
        raise AssertionError

    def give_up(self, problem: Unsupported) -> NoReturn:
        """The path ends in a trap, which costs nothing unless a game gets there."""
        problem.place = problem.place or self.place
        site = TrapSite(Trap.FINAL, problem.place, problem.construct, problem.advice, self.hook)
        self._leave_unless("false", self.trap_code(site))
        raise AssertionError

    def poll_interrupt(self) -> None:
        flag = self.op(f"load volatile i64, ptr {self.at('%context', Fields.interrupt.offset)}")
        self._leave_unless(self.op(f"icmp eq i64 {flag}, 0"), Exit.INTERRUPTED)
