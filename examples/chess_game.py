"""Chess, with the rules from python-chess (pip install chess). White mates in 3 here:

outplay analyze examples/chess_game.py --position "r5rk/5p1p/5R2/4B3/8/8/7P/7K w" --player scout
"""

import chess

import outplay

WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
COLOURS = (chess.WHITE, chess.BLACK)


class Chess:
    def __init__(self, fen=chess.STARTING_FEN):
        self.board = chess.Board(fen)

    @classmethod
    def from_text(cls, text):
        return cls(text)

    @property
    def player(self):
        return COLOURS.index(self.board.turn)

    def legal_moves(self):
        return [move.uci() for move in self.board.legal_moves]

    def play(self, move):
        self.board.push(chess.Move.from_uci(move))
        self.board.clear_stack()  # copies stay small, at the price of the repetition rule

    def is_over(self):
        return self.board.is_game_over()

    def payoff(self, player):
        return int(self.board.is_checkmate() and player != self.player)

    def estimate(self, player):
        own, count = COLOURS[player], lambda kind, colour: len(self.board.pieces(kind, colour))
        return sum(worth * (count(k, own) - count(k, not own)) for k, worth in WORTH.items())

    def move_name(self, move):
        return self.board.san(chess.Move.from_uci(move))

    def __str__(self):
        return str(self.board)


if __name__ == "__main__":
    game = Chess("r5rk/5p1p/5R2/4B3/8/8/7P/7K w")
    analysis = outplay.Scout(depth=5).analyze(game)
    print(*outplay.line_names(game, analysis.pv))
