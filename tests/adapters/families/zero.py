"""The same pile, for alpha-zero-general. A board is the pile, and who took last."""

import numpy as np


class Pile:
    def __init__(self, pile):
        self.pile = pile

    def getInitBoard(self):
        return np.array([self.pile, 0])

    def getValidMoves(self, board, player):
        return np.array([0, board[0] >= 1, board[0] >= 2])

    def getNextState(self, board, player, action):
        return np.array([board[0] - action, player]), -player

    def getCanonicalForm(self, board, player):
        return np.array([board[0], board[1] * player])

    def getGameEnded(self, board, player):
        return 0 if board[0] else board[1] * player


class OnlyCanonical(Pile):
    def getGameEnded(self, board, player):
        return 0 if board[0] else board[1]


class NeverFlipped(Pile):
    def getCanonicalForm(self, board, player):
        return board


class Drawn(Pile):
    def getGameEnded(self, board, player):
        return 0 if board[0] else 1e-4


class Scored(Pile):
    def getGameEnded(self, board, player):
        return 0 if board[0] else 5


class Again(Pile):
    """Taking 2 earns another turn."""

    def getNextState(self, board, player, action):
        return np.array([board[0] - action, player]), player if action == 2 else -player


class SnakeCase:
    __init__, get_init_board, get_valid_moves = Pile.__init__, Pile.getInitBoard, Pile.getValidMoves
    get_next_state, get_game_ended = Pile.getNextState, Pile.getGameEnded
