"""Counters and logs that nothing reads, such as `self.turns += 1`.

Adding to one reads it, which would put it in the state and hide every transposition. So while no
other code has read the attribute, an addition that can't fail only evaluates what is added.
"""

from __future__ import annotations

import ast

from outplay.compiler.analysis.types import CREATED, UNSET, Atom, Box, Ref, Type, members_of
from outplay.compiler.codegen import memory
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import python_class
from outplay.compiler.constructs import attributes, names
from outplay.compiler.constructs.dispatch import evaluate
from outplay.compiler.prelude.registry import MODELLED
from outplay.introspect.objects import has_plain_access

_NUMBERS = {int, bool, float}


def skips(c: Emitter, node: ast.AugAssign | ast.Assign) -> bool:
    """Compile the statement if it is such an addition."""
    match node:
        case ast.AugAssign(ast.Attribute(ast.Name() as holder, name), sign, amount):
            is_in_place = True
        case ast.Assign(
            [ast.Attribute(ast.Name() as holder, name)],
            ast.BinOp(ast.Attribute(ast.Name(same), also), sign, amount),
        ) if (same, also) == (holder.id, name):
            is_in_place = False
        case _:
            return False
    if c.frame.is_prelude or c.scope.constructing or not isinstance(sign, ast.Add | ast.Sub):
        return False
    if not names.variable(c.frame, holder.id):
        return False
    owner, name = evaluate(c, holder), attributes.mangled(c, name)
    if not isinstance(owner.type, Ref) or not _is_unread(box := owner.type.box, name):
        return False
    held = c.state.sampled_classes(box, name)
    kinds: list[set[type]] = [_NUMBERS]
    if isinstance(sign, ast.Add):  # a list that grows in place may have another name
        kinds += [{str}, {tuple}] if is_in_place else [{str}, {tuple}, {list}]
    if (kind := next((kind for kind in kinds if held and held <= kind), None)) is None:
        return False
    added = evaluate(c, amount)
    memory.about_to_change(c, owner)
    c.state.assign(box, name, added.type, UNSET)

    def check() -> None:
        assigned = box.find().unread.get(name, ())
        is_safe = all(_classes(type_) <= kind for type_ in assigned)
        if (
            not is_safe
            or CREATED in box.find().facts
            or not c.state.sampled_classes(box, name) <= kind
        ):
            c.state.read(box, name)

    c.deferred_checks.append(check)
    return True


def _is_unread(box: Box, name: str) -> bool:
    cls = box.cls
    is_plain = has_plain_access(cls)
    is_known = name in box.slots or name in box.constants or cls in MODELLED
    return is_plain and not is_known and not hasattr(type(getattr(cls, name, None)), "__set__")


def _classes(type_: Type) -> set[type]:
    found: set[type] = set()
    for member in members_of(type_):
        if isinstance(member, Atom):
            found.update(type(symbol.value) for symbol in member.symbols)
        else:
            found.add(python_class(member))
    return found
