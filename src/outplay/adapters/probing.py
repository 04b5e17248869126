"""Finding out whether a game needs a proxy, by reading its `play` and by trying it on copies."""

import dis
import enum
import itertools
import random
import time
import types
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from outplay.adapters.move_hashes import FieldSurvey
from outplay.adapters.move_objects import (
    Places,
    copied,
    is_instance,
    members,
    places_in,
    signatures,
)
from outplay.adapters.move_sources import Sources
from outplay.adapters.move_uses import Functions, functions_in, uses_of_move
from outplay.adapters.proxies import CodedMoves, Successors, Transparent, stand_in
from outplay.adapters.seeded import with_luck_if_needed
from outplay.adapters.simultaneous import chooses_at_once, with_joint_steps
from outplay.adapters.wrapping import trial
from outplay.game import AnyGame, Proxy, has_method, layer, unwrapped
from outplay.introspect.copying import copy_game
from outplay.introspect.libraries import is_library_class
from outplay.introspect.objects import SCALARS
from outplay.introspect.watching import survey_game
from outplay.rules import checked
from outplay.rules.sampling import table_digest
from outplay.rules.table import SuppliesRules

_GAMES, _PLIES, _SECONDS = 8, 200, 0.3
_PLIES_TO_LEARN, _PLIES_TO_RETURN = 40, 20
_REORDERING = {"set", "frozenset", "shuffle", "sample", "permutation"}
_PLAIN_ATTRIBUTES = {name for cls in (*SCALARS, list, dict, set, tuple) for name in dir(cls)}


@dataclass
class _Findings:
    """About one class, for as long as it has the same methods."""

    methods: tuple[Any, ...]
    returns_successor: bool | None = None
    is_sampled: bool = False
    may_have_objects: bool = True
    coding: dict[str, Any] | None = None
    """The members of its `CodedMoves`, if it needs one."""


_findings: "weakref.WeakKeyDictionary[type, _Findings]" = weakref.WeakKeyDictionary()


def with_proxy(game: AnyGame) -> AnyGame:
    """`game` inside the first proxy that it needs, if any."""
    if isinstance(game, Transparent):
        return game
    if layer(game, SuppliesRules):  # a bot may hand back the proxy that it was given
        return unwrapped(game)._around(game) if isinstance(game, Proxy) else game
    if isinstance(game, CodedMoves):
        return with_luck_if_needed(game)
    if chooses_at_once(game):
        return with_joint_steps(game)
    cls: Any = type(game)
    methods = getattr(cls, "play", None), getattr(cls, "legal_moves", None)
    if (found := _findings.get(cls)) is None or found.methods != methods:
        found = _findings[cls] = _Findings(methods)
    if found.returns_successor is None:
        found.returns_successor = _returns_successor(game)
    if found.returns_successor:
        return stand_in(Successors, game)
    if found.coding is None and found.may_have_objects and _has_move_objects(game, found):
        found.coding = _coding(game)
    return stand_in(CodedMoves, game, **found.coding) if found.coding else with_luck_if_needed(game)


def _positions(start: AnyGame) -> Iterator[tuple[AnyGame, list[Any]]]:
    """Along a few random games, each position with its moves. Don't change them."""
    chooser, left, deadline = random.Random(0), _PLIES, time.thread_time() + _SECONDS
    for _ in range(_GAMES):
        game = copy_game(start)
        while left and time.thread_time() < deadline and not game.is_over():
            left -= 1
            yield game, (moves := checked.legal_moves(game))
            game.play(chooser.choice(moves))


def _returns_successor(start: AnyGame) -> bool | None:
    """None if no move shows it. A `play` that changes `self` may return whatever it likes."""
    if not _may_return_something(start.play):
        return False
    with trial():
        game = copy_game(start)
        for ply in range(_PLIES_TO_RETURN):
            if game.is_over():
                return None
            moves = checked.legal_moves(game)
            player, before = game.player, _digests(game)
            result = game.play(moves[ply % len(moves)])
            if not has_method(result, "legal_moves"):
                return False
            after = _digests(game)
            if result is game:
                if after != before:
                    return False
            elif after == before:
                return True
            else:  # filling a cache is no change of position
                is_copy = _digests(result) == after
                kept = all(after.get(name) == old for name, old in before.items() if old != _NONE)
                return kept and not is_copy and not game.is_over() and game.player == player
    return None


_NONE = table_digest(None)


def _digests(game: AnyGame) -> dict[Any, bytes | None]:
    return {key: table_digest(value) for key, value in members(game)}


def _may_return_something(function: Any) -> bool:
    if (code := getattr(function, "__code__", None)) is None:
        return True
    steps = list(dis.get_instructions(code))
    for before, step in itertools.pairwise(steps):
        if step.opname == "RETURN_VALUE" and (step.is_jump_target or before.opname != "LOAD_CONST"):
            return True
    return False


def _has_move_objects(game: AnyGame, found: _Findings) -> bool:
    """The whole class is examined once. After that, each position that a user gives is."""
    holds_more_than_values = False
    with trial():
        here = copy_game(game)
        moves = [] if here.is_over() else checked.legal_moves(here)
        if _are_objects(here, moves):
            return True
        holds_more_than_values = not all(map(_is_value, moves))
    if found.is_sampled:
        return False
    survey = survey_game(game, None, ())
    code = [item for item in survey.landmarks if isinstance(item, type | types.FunctionType)]
    classes = [cls for cls in code if isinstance(cls, type) and not is_library_class(cls)]
    suspects = [cls for cls in classes if _could_be_in_a_move(cls, game)]
    uses = uses_of_move(getattr(type(game), "play", None), functions := functions_in(code))
    found.is_sampled = not game.is_over()
    found.may_have_objects = bool(suspects or holds_more_than_values or uses.changes_part)
    if not found.may_have_objects:
        return False
    explained = set(_PLAIN_ATTRIBUTES).union(*(_names(c) for c in classes if _is_value_class(c)))
    met: set[type] = set()
    with trial():
        for position, moves in _positions(game):
            if _are_objects(position, moves):
                return True
            for part in (part for move in moves[:8] for part in _parts(move)):
                if type(part) not in met:
                    met.add(type(part))
                    explained.update(dir(part))
    # No sample shows one, but the source may have a kind of move that comes later.
    unmet = [cls for cls in suspects if cls not in met]
    return uses.changes_part or (
        bool(unmet)
        and (
            bool(uses.attributes - explained)
            or any(cls.__name__ in uses.classes for cls in unmet)
            or _may_offer(unmet, game, functions)
            or (uses.compares_identity and not any(issubclass(c, enum.Enum) for c in met))
        )
    )


def _may_offer(classes: list[type], game: AnyGame, functions: Functions) -> bool:
    def holds_one(value: Any) -> bool:
        is_sequence = isinstance(value, list | tuple | set | frozenset | deque)
        return any(map(holds_one, value)) if is_sequence else type(value) in classes

    fields = [pair for part in _parts(game) if is_instance(part) for pair in members(part)]
    holders = {name for name, value in fields if holds_one(value)}
    dicts = {
        name for name, item in fields if isinstance(item, dict) and holds_one([*item.values()])
    }
    sources = Sources(functions, {cls.__name__ for cls in classes}, holders, dicts)
    return sources.reach_result_of(getattr(type(game), "legal_moves", None))


def _could_be_in_a_move(cls: type, game: AnyGame) -> bool:
    own: Any = type(game)
    while own is not None:
        if cls in own.__mro__:  # not issubclass, which a Protocol refuses
            return False
        own = getattr(own, "original_class", None)
    return not issubclass(cls, BaseException) and not _is_value_class(cls)


def _is_value_class(cls: type) -> bool:
    is_frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", False)
    compares = cls.__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
    return issubclass(cls, tuple | enum.Enum | int | str) or (is_frozen and compares)


def _names(cls: type) -> set[str]:
    own = {*dir(cls), *getattr(cls, "__dataclass_fields__", ())}
    return own | {"name", "value"} if issubclass(cls, enum.Enum) else own


def _parts(move: Any) -> Iterator[Any]:
    waiting, seen = [move], set()
    while waiting:
        if id(part := waiting.pop()) not in seen:
            seen.add(id(part))
            yield part
            waiting += [item for _, item in members(part)]


def _is_value(move: Any) -> bool:
    if type(move) is tuple:
        return all(map(_is_value, move))
    return type(move) in SCALARS or isinstance(move, enum.Enum)


def _are_objects(game: AnyGame, moves: list[Any]) -> bool:
    """Whether a copy of some move would be unequal to it, or would mean something else."""
    if not (moves := [move for move in moves if not _is_value(move)]):
        return False
    places = places_in(game)
    holding = None
    for move, twin in zip(moves, copied(game, moves), strict=True):
        if twin is move:
            continue
        try:
            if twin != move:
                return True
        except (ValueError, RecursionError):  # an array, or a dataclass that leads back to itself
            return True
        pieces = _pieces(move, twin, places)
        if any(is_instance(piece) and not _is_value_class(type(piece)) for piece in pieces):
            return True
        holding = move if pieces else holding
    return holding is not None and _needs_its_pieces(game, holding)


def _pieces(move: Any, twin: Any, places: Places) -> list[Any]:
    """The parts of the position in a move, except those that every copy shares."""
    shared = set(map(id, _parts(twin)))
    return [part for part in _parts(move) if id(part) in places and id(part) not in shared]


def _needs_its_pieces(game: AnyGame, move: Any) -> bool:
    joined, own = copied(game, [game, move])
    apart, (loose,) = copy_game(game), copied(game, [move])
    joined.play(own)
    with trial():
        apart.play(loose)
        return table_digest(joined) != table_digest(apart)
    return True


def _coding(game: AnyGame) -> dict[str, Any]:
    survey, listings, shapes, keeps_order = FieldSurvey(), list[Any](), set[Any](), True
    with trial():
        for position, moves in _positions(game):
            new_shapes = {(type(move), len(members(move))) for move in moves} - shapes
            if new_shapes or len(listings) < _PLIES_TO_LEARN:
                shapes |= new_shapes
                twin = copy_game(position)
                listings.append(again := checked.legal_moves(twin))
                survey.add(moves, again)
                keeps_order &= signatures(position, moves) == signatures(twin, again)
    hash_of = survey.hash_function()
    has_ties = any(len(set(map(hash_of, moves))) < len(moves) for moves in listings)
    # Ranking by place doesn't compile, which is free only while no moves need ranks.
    as_listed = keeps_order and (has_ties or not _may_reorder(game))
    return {"hash_of": staticmethod(hash_of), "ranks_as_listed": as_listed}


def _may_reorder(game: AnyGame) -> bool:
    """Whether the game's code has a set or a shuffle anywhere."""
    reached = survey_game(game, None, ()).landmarks
    codes = [item.__code__ for item in reached if isinstance(item, types.FunctionType)]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
    return any(
        _REORDERING & set(code.co_names)
        or any(step.opname == "BUILD_SET" for step in dis.get_instructions(code))
        for code in codes
    ) or any(isinstance(part, set | frozenset) for part in _parts(game))
