"""The same pile, in the style of UCT.py."""

import copy


class GameState:
    def Clone(self):
        return copy.copy(self)

    def GetMoves(self):
        """For subclasses."""

    def DoMove(self, move):
        self.playerJustMoved = 3 - self.playerJustMoved

    def GetResult(self, playerjm):
        pass


class Pile(GameState):
    def __init__(self, pile=7):
        self.pile, self.playerJustMoved = pile, 2

    def GetMoves(self):
        return range(1, min(3, self.pile + 1))

    def DoMove(self, move):
        self.pile -= move
        self.playerJustMoved = 3 - self.playerJustMoved

    def GetResult(self, playerjm):
        return 1.0 if playerjm == self.playerJustMoved else 0.0


class Again(Pile):
    """Taking 2 earns another turn, and playerJustMoved is always who really moved."""

    def __init__(self, pile=7):
        super().__init__(pile)
        self.next = 1

    def DoMove(self, move):
        self.pile -= move
        self.playerJustMoved = self.next
        self.next = self.next if move == 2 else 3 - self.next


class AgainByNotSaying(Pile):
    """The same game, in which playerJustMoved stays as it was when the turn doesn't pass."""

    def DoMove(self, move):
        self.pile -= move
        if move != 2 or not self.pile:
            self.playerJustMoved = 3 - self.playerJustMoved


class AgainByNext(Again):
    @property
    def playerToMove(self):
        return self.next
