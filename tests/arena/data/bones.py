from easyAI import TwoPlayerGame


class Bones(TwoPlayerGame):
    def __init__(self, players, pile=9):
        self.players, self.pile, self.current_player = players, pile, 1

    def possible_moves(self):
        return ["1", "2"]

    def make_move(self, move):
        self.pile -= int(move)

    def is_over(self):
        return self.pile <= 0

    def scoring(self):
        return 100 if self.is_over() else 0


class OldBones(Bones):
    def __init__(self, players):
        self.players, self.pile, self.nplayer = players, 5, 1
