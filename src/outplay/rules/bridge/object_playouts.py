"""Playouts in CPython of a game whose moves are objects, behind the proxy that numbers them.

The proxy lists and hashes every move to offer it, and again to play it. A playout stays in one
copy of the position, so it can keep the objects that it has listed.
"""

from typing import Any

from outplay.game import AnyGame, Proxy
from outplay.rules import checked


def numbers_its_moves(game: AnyGame) -> bool:
    return isinstance(game, Proxy) and hasattr(game, "_by_code")


class ByCode:
    """Offers the proxy's own moves, and lists them once a ply."""

    def __init__(self, proxy: AnyGame) -> None:
        self._proxy, self._game = proxy, proxy.game
        self._objects: Any = None
        self.players, self.is_over = proxy.players, proxy.game.is_over

    @property
    def player(self) -> Any:
        return self._game.player

    def legal_moves(self) -> list[int]:
        self._objects = self._proxy._by_code()
        return list(self._objects)

    def chance_weight(self, move: int) -> Any:
        return self._game.chance_weight(self._objects[move])

    def play(self, move: int) -> None:
        self._game.play(self._objects[move])


class ByIndex(ByCode):
    """Offers indices, and hashes at most the move played. `retrace` finds codes after a fault."""

    def __init__(self, proxy: AnyGame) -> None:
        super().__init__(proxy)
        self._steps: list[tuple[int, int | None]] = []

    def legal_moves(self) -> list[int]:
        self._objects = checked.legal_moves(self._game)
        return list(range(len(self._objects)))

    def play(self, move: int) -> None:
        chosen, proxy = self._objects[move], self._proxy
        self._steps.append((move, None if proxy.ranks_as_listed else proxy.hash_of(chosen)))
        self._game.play(chosen)

    def retrace(self, start: AnyGame) -> list[int]:
        """The proxy's moves so far. `start` is a copy of it as it was, and is played on."""
        line: list[int] = []
        for index, wanted in self._steps:
            if line:
                start.play(line[-1])
            # A copy may list its moves in another order, so the index only settles a tie.
            alike = [code for code, m in start._by_code().items() if start.hash_of(m) == wanted]
            listed = start.legal_moves()[index]
            line.append(listed if wanted is None or listed in alike else alike[0])
        return line
