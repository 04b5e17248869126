"""Six men's morris on immutable values. A mill takes a man; two men or no move loses."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

MILLS = tuple(
    frozenset(ring + (corner + i) % 8 for i in range(3))
    for ring in (0, 8)
    for corner in range(0, 8, 2)
)
ADJACENT = {
    p: frozenset({p & 8 | (p + 1) % 8, p & 8 | (p - 1) % 8} | ({p ^ 8} if p % 2 else set()))
    for p in range(16)
}


@dataclass(frozen=True)
class Side:
    men: frozenset[int] = frozenset()
    in_hand: int = 6

    @cached_property
    def milled(self) -> frozenset[int]:
        return frozenset().union(*(mill for mill in MILLS if mill <= self.men))

    def __len__(self) -> int:
        return len(self.men) + self.in_hand

    def __contains__(self, point: int) -> bool:
        return point in self.men

    def after(self, move: Move) -> Side:
        if move.source is None:
            return replace(self, men=self.men | {move.target}, in_hand=self.in_hand - 1)
        return replace(self, men=self.men - {move.source} | {move.target})


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    target: int
    source: int | None = None
    takes: int | None = None


@dataclass
class Morris:
    LIMIT: ClassVar[int] = 60
    sides: tuple[Side, Side] = field(default_factory=lambda: (Side(), Side()))
    turn: int = 0

    @property
    def player(self) -> int:
        return self.turn % 2

    def legal_moves(self) -> tuple[Move, ...]:
        me, you = self.sides[self.player], self.sides[1 - self.player]
        free = [p for p in ADJACENT if p not in me and p not in you]
        if me.in_hand:
            plain = [Move(target=p) for p in free]
        else:
            plain = [Move(source=s, target=p) for p in free for s in sorted(ADJACENT[p] & me.men)]
        moves: tuple[Move, ...] = ()
        for move in plain:
            if move.target in me.after(move).milled and you.men:
                victims = you.men - you.milled or you.men
                moves += tuple(replace(move, takes=v) for v in sorted(victims))
            else:
                moves += (move,)
        return moves

    def play(self, move: Move) -> None:
        me, you = self.sides if self.player == 0 else reversed(self.sides)
        me = me.after(move)
        you = replace(you, men=you.men.difference([move.takes]))
        self.sides = (you, me) if self.player else (me, you)
        self.turn += 1

    def is_over(self) -> bool:
        return self.turn >= self.LIMIT or min(map(len, self.sides)) < 3 or not self.legal_moves()

    def payoff(self, player: int) -> int:
        if self.turn >= type(self).LIMIT:
            return 0
        return -1 if player == self.player else 1
