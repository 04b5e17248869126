"""What all proxies share, and those for a `play` that returns a new game and for move objects.

They are ordinary games, so the compiler, the bridge and the replay need know nothing of either.
"""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from outplay.adapters import move_objects
from outplay.adapters.wrapping import drawn, subclass_for
from outplay.errors import RulesError
from outplay.game import AnyGame, Proxy, has_method
from outplay.limits import MAX_MOVES

_ROOM = MAX_MOVES + 1  # for the ranks of moves that share a hash


class Forwarding(Proxy):
    """Passes every question on. `stand_in` switches off the hooks that the game lacks."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self.players = getattr(game, "players", 2)

    def _theirs(self, move: Any) -> Any:
        return move

    def _ours(self, moves: Any) -> Any:
        return moves

    @property
    def player(self) -> Any:
        return self.game.player

    def legal_moves(self) -> Any:
        return self.game.legal_moves()

    def is_over(self) -> Any:
        return self.game.is_over()

    def payoff(self, player: int) -> Any:
        return self.game.payoff(player)

    def estimate(self, player: int) -> Any:
        return self.game.estimate(player)

    def chance_weight(self, move: Any) -> Any:
        return self.game.chance_weight(self._theirs(move))

    def position_key(self) -> Any:
        return self.game.position_key()

    def move_priority(self, move: Any) -> Any:
        return self.game.move_priority(self._theirs(move))

    def moves_worth_searching(self) -> Any:
        return self._ours(self.game.moves_worth_searching())

    def tactical_moves(self) -> Any:
        return self._ours(self.game.tactical_moves())

    def margin_bounds(self) -> Any:
        return self.game.margin_bounds()

    def soonest_result(self) -> Any:
        return self.game.soonest_result()

    def banked_margin(self) -> Any:
        return self.game.banked_margin()

    def observation(self, player: int) -> Any:
        return self.game.observation(player)

    def redeal(self, player: int) -> Any:
        return self.game.redeal(player)

    def predicates(self) -> Any:
        return self.game.predicates()

    def bit_name(self, bit: int) -> Any:
        return self.game.bit_name(bit)

    def move_name(self, move: Any) -> Any:
        return self.game.move_name(move)

    def board_rows(self) -> Any:
        return self.game.board_rows()

    def move_cells(self, move: Any) -> Any:
        return self.game.move_cells(self._theirs(move))

    @property
    def board_style(self) -> Any:
        return self.game.board_style

    def __str__(self) -> str:
        return drawn(self.game)


class Successors(Forwarding):
    """For a game whose `play` leaves it alone, and returns the next position."""

    def play(self, move: Any) -> None:
        following = self.game.play(move)
        if following is None:
            raise RulesError("play() returned a new game for other moves, but None for this one")
        self.game = following

    def redeal(self, player: int) -> None:
        following = self.game.redeal(player)
        if following is not None:
            self.game = following


class Transparent(Forwarding):
    """Its moves are those of the game inside, which may be another proxy."""

    _changed_in_place = "game"

    def play(self, move: Any) -> None:
        self.game.play(move)

    def _move_names(self) -> Any:
        return self.game._move_names()

    def _own_moves(self, line: list[Any]) -> list[Any]:
        return self.game._own_moves(line) if isinstance(self.game, Proxy) else line

    def _coded_line(self, line: Iterable[Any]) -> Iterable[Any]:
        return self.game._coded_line(line) if isinstance(self.game, Proxy) else line

    def _reader(self) -> Callable[[Any], Any]:
        return self.game._reader() if isinstance(self.game, Proxy) else super()._reader()


class CodedMoves(Forwarding):
    """For moves that mean nothing in a copy of the position. Each becomes a number.

    The number is a hash of the move's plain fields, so it doesn't depend on the order of the
    moves. Those that share a hash in one position are told apart by a rank, from 1.
    """

    _changed_in_place = "game"

    hash_of: ClassVar[Any]
    ranks_as_listed: ClassVar[bool]
    """Whether ranks can follow `legal_moves`. If not, they follow the pieces' places."""

    def legal_moves(self) -> list[int]:
        hashes = [self.hash_of(move) for move in self.game.legal_moves()]
        return [
            code * _ROOM + (hashes[: index + 1].count(code) if hashes.count(code) > 1 else 0)
            for index, code in enumerate(hashes)
        ]

    def play(self, move: int) -> None:
        self.game.play(self._theirs(move))

    def _theirs(self, move: int) -> Any:
        code, rank = divmod(move, _ROOM)
        alike = [theirs for theirs in self.game.legal_moves() if self.hash_of(theirs) == code]
        if len(alike) < max(rank, 1):
            raise RulesError("legal_moves() no longer offers a move that it offered here before")
        if rank and not self.ranks_as_listed:
            return alike[move_objects.ranking(self.game, alike)[rank - 1]]
        return alike[max(rank - 1, 0)]

    def _ours(self, moves: Any) -> list[int]:
        hashes = [self.hash_of(move) for move in moves]
        return [move for move in self.legal_moves() if move // _ROOM in hashes]

    def _by_code(self) -> dict[int, Any]:
        """Every legal move, from one call of `legal_moves`."""
        groups: dict[int, list[Any]] = {}
        for move in self.game.legal_moves():
            groups.setdefault(self.hash_of(move), []).append(move)
        found: dict[int, Any] = {}
        for code, alike in groups.items():
            if len(alike) > 1 and not self.ranks_as_listed:
                alike = [alike[index] for index in move_objects.ranking(self.game, alike)]
            found.update(enumerate(alike, code * _ROOM + (len(alike) > 1)))
        return found

    def move_name(self, move: int) -> str:
        return self._move_names()[move]

    def _move_names(self) -> dict[int, str]:
        return move_objects.names(self.game, self._by_code())

    def _own_moves(self, line: list[Any]) -> list[Any]:
        return move_objects.own_line(self, line)

    def _coded_line(self, line: Iterable[Any]) -> Iterable[Any]:
        return move_objects.coded_line(self, line)

    def _reader(self) -> Callable[[Any], Any]:
        return move_objects.reader(self)


_OPTIONAL = [
    name
    for name, member in vars(Forwarding).items()
    if callable(member) and not name.startswith("_")
]


def stand_in(proxy: type, game: AnyGame, **members: Any) -> AnyGame:
    optional = [*_OPTIONAL, *(["_move_names"] if issubclass(proxy, Transparent) else [])]
    supplied = {"legal_moves", "move_name"} & vars(proxy).keys()
    lacking = [name for name in optional if name not in supplied and not has_method(game, name)]
    return subclass_for(proxy, type(game), **dict.fromkeys(lacking) | members)(game)
