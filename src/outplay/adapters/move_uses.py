"""What the source of `play` does with a move, which shows kinds of move that no sample has."""

import ast
import contextlib
import inspect
import textwrap
import types
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Uses:
    """Of a move, or of anything that is unpacked from it."""

    attributes: set[str] = field(default_factory=set)
    classes: set[str] = field(default_factory=set)
    """The names that it is tested against, by `isinstance` or `match`."""
    changes_part: bool = False
    """Whether an attribute, or an item of something inside it, is assigned to."""
    compares_identity: bool = False
    """Whether `is` compares it with anything but a constant."""


Functions = defaultdict[str, list[tuple[Any, int]]]
"""By name: each function that a call may mean, and how many parameters the call leaves out."""


def functions_in(code_reached: Iterable[Any]) -> Functions:
    functions: Functions = defaultdict(list)
    for item in code_reached:
        named = vars(item).items() if isinstance(item, type) else [(item.__name__, item)]
        for name, member in named:
            if isinstance(function := getattr(member, "__func__", member), types.FunctionType):
                is_bound = isinstance(item, type) and not isinstance(member, staticmethod)
                if isinstance(item, type) or "." not in function.__qualname__:
                    functions[name].append((function, int(is_bound)))
    return functions


def uses_of_move(play: Any, functions: Functions) -> Uses:
    """Follows the move into every function that has the name of one that it is passed to."""
    uses, done = Uses(), set()
    waiting: list[tuple[Any, int | str]] = [(play, 1)]
    while waiting:
        if (task := waiting.pop()) not in done and (tree := syntax(task[0])):
            done.add(task)
            for name, argument in _Reader(tree, task[1], uses).calls():
                for function, skipped in functions[name]:
                    place = argument if isinstance(argument, str) else argument + skipped
                    waiting.append((function, place))
    return uses


def syntax(function: Any) -> ast.FunctionDef | None:
    with contextlib.suppress(OSError, TypeError, SyntaxError, IndexError):
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        return node if isinstance(node, ast.FunctionDef) else None
    return None


class _Reader:
    """One function, of which one parameter is the move or a part of it."""

    def __init__(self, function: ast.FunctionDef, parameter: int | str, uses: Uses) -> None:
        names = [arg.arg for arg in (*function.args.posonlyargs, *function.args.args)]
        self._given = {parameter} if isinstance(parameter, str) else set(names[parameter:][:1])
        self._holders = set(self._given)
        self._nodes = list(ast.walk(function))
        self._locals = {*names} | {name for node in self._nodes for name in _stored(node)}
        self._rebound: set[ast.AST] = set()
        self._follow_assignments()
        self._rebound = set(self._after_rebinding())
        self._holders = set(self._given)
        self._follow_assignments()
        for node in self._nodes:
            self._note(node, uses)

    def _is_part(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._holders and node not in self._rebound

    def _follow_assignments(self) -> None:
        count = 0
        while count < (count := len(self._holders)):
            for node in self._nodes:
                if isinstance(node, ast.Assign):
                    for target in node.targets:
                        self._assign(target, node.value)
                elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
                    self._assign(node.target, node.value)
                elif isinstance(node, ast.For | ast.comprehension):
                    self._assign(node.target, node.iter)
                elif isinstance(node, ast.Match):
                    for case in node.cases:
                        self._assign(case.pattern, node.subject)

    def _after_rebinding(self) -> Iterator[ast.AST]:
        """The uses of a name in the rest of a block, once it is set to something else there."""
        blocks = [getattr(node, part, None) for node in self._nodes for part in ("body", "orelse")]
        for block in (block for block in blocks if isinstance(block, list)):
            others: set[str] = set()
            for statement in block:
                yield from (n for n in ast.walk(statement) if getattr(n, "id", None) in others)
                if isinstance(statement, ast.Assign):
                    names = {name for target in statement.targets for name in _stored(target)}
                    others = others - names if self._is_part(statement.value) else others | names

    def _assign(self, target: ast.AST, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._assign(*pair)
        elif self._is_part(value):
            self._holders.update(name for node in ast.walk(target) for name in _stored(node))

    def _note(self, node: ast.AST, uses: Uses) -> None:
        match node:
            case ast.Attribute(value=owner) if self._is_part(owner):
                uses.attributes.add(node.attr)
                uses.changes_part |= not isinstance(node.ctx, ast.Load)
            case ast.Subscript(value=owner, ctx=ast.Store() | ast.Del()) if self._is_part(owner):
                uses.changes_part |= getattr(owner, "id", None) not in self._given
            case ast.Call(func=ast.Name(id="isinstance"), args=[tested, classes]):
                if self._is_part(tested):
                    uses.classes.update(last_name(inner) for inner in ast.walk(classes))
            case ast.Match(subject=subject) if self._is_part(subject):
                patterns = [p for case in node.cases for p in ast.walk(case.pattern)]
                uses.classes |= {
                    last_name(p.cls) for p in patterns if isinstance(p, ast.MatchClass)
                }
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
                for one, other in (left, right), (right, left):
                    uses.compares_identity |= self._is_part(one) and self._is_local(other)

    def _is_local(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Attribute) and node.attr.isupper():
                return False
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._locals

    def calls(self) -> Iterator[tuple[str, int | str]]:
        """The name of each function that is given a part, and as which argument."""
        for node in self._nodes:
            if isinstance(node, ast.Call):
                arguments = [*enumerate(node.args), *((k.arg, k.value) for k in node.keywords)]
                for place, value in arguments:
                    if place is not None and self._is_part(value):
                        yield last_name(node.func), place


def _stored(node: ast.AST) -> list[str]:
    if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
        return [node.name]
    return [node.id] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else []


def last_name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")
