# ruff: noqa: B905, UP031, UP032
"""Clobber on 4x5, kept as the text that is printed. Take a neighbouring enemy stone, or lose."""

import string
from contextlib import suppress

START = """
xoxox
oxoxo
xoxox
oxoxo
""".strip()
STRIDE = START.index("\n") + 1


class Clobber:
    def __init__(self):
        self.text = START
        self.stone = "x"

    @property
    def player(self):
        return "xo".find(self.stone)

    @staticmethod
    def name(index):
        row, col = divmod(index, STRIDE)
        return "{}{:02d}".format(string.ascii_uppercase[col], row + 1)

    @staticmethod
    def index(name):
        return (int(name[1:].lstrip("0")) - 1) * STRIDE + ord(name[0].lower()) - ord("a")

    def legal_moves(self):
        prey = self.stone.translate(str.maketrans("xo", "ox"))
        moves = []
        at = self.text.find(self.stone)
        while at != -1:
            for to in (at - STRIDE, at - 1, at + 1, at + STRIDE):
                with suppress(IndexError):
                    if to >= 0 and self.text[to] == prey:
                        moves.append(f"{self.name(at)} takes {self.name(to):>3}")
            at = self.text.find(self.stone, at + 1)
        return moves

    def play(self, move):
        source, _, target = move.partition(" takes ")
        for name, mark in ((source, "."), (target.strip(), self.stone)):
            i = self.index(name)
            self.text = "%s%s%s" % (self.text[:i], mark, self.text[i + 1 :])
        self.stone = "xo".replace(self.stone, "")

    def is_over(self):
        rows = self.text.splitlines()
        lines = " ".join(rows + ["".join(column) for column in zip(*rows)])
        return "xo" not in lines and "ox" not in lines

    def payoff(self, player):
        return int(player != self.player)

    def __str__(self):
        return self.text.upper()
