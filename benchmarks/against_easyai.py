"""Time to a fixed depth on easyAI's own games: its Negamax with its table, against Outplay.

    python benchmarks/against_easyai.py [GAME ...] [--runs N] [--bridge]

Both get the same game object and an empty table, and must agree on the value. Outplay's time
includes wrapping the object; its one-off preparation is shown apart. --bridge forbids compiling.
"""

import argparse
import math
import time
import warnings

from easyAI import Human_Player, Negamax, TranspositionTable, games
from easyAI.games.Hexapawn import Hexapawn as BareHexapawn
from easyAI.games.Reversi import Reversi as BareReversi

import outplay


# easyAI's table needs `ttentry`, and its Negamax `scoring`. Some of its games lack them.
class ConnectFour(games.ConnectFour):
    def ttentry(self):
        return self.board.tobytes()


class Reversi(BareReversi):
    def ttentry(self):
        return self.board.tobytes(), self.current_player


class Hexapawn(BareHexapawn):
    def ttentry(self):
        return *(tuple(sorted(player.pawns)) for player in self.players), self.current_player

    def scoring(self):
        return -100 if self.lose() else 0


class Awele(games.AweleTactical):
    def ttentry(self):
        return *self.board, *(player.score for player in self.players), self.current_player


class TicTacToe(games.TicTacToe):
    def ttentry(self):
        return tuple(self.board)


GAMES = {
    "TicTacToe": (TicTacToe, 9),
    "Hexapawn": (Hexapawn, 10),
    "Awele": (Awele, 8),
    "ConnectFour": (ConnectFour, 6),
    "Reversi": (Reversi, 5),
    "Knights": (games.Knights, 9),
}


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def row(name: str, runs: int, compile: bool) -> str:
    cls, depth = GAMES[name]
    game = cls([Human_Player(), Human_Player()])

    def theirs() -> float:
        negamax = Negamax(depth, tt=TranspositionTable())
        negamax(game)
        return negamax.alpha

    def ours(depth: int = depth) -> outplay.Analysis:
        return outplay.Scout(depth=depth, compile=compile).analyze(outplay.load(game))

    preparing, _ = timed(lambda: ours(1))
    their_best = our_best = math.inf
    for _ in range(runs):
        (their_time, value), (our_time, analysis) = timed(theirs), timed(ours)
        their_best, our_best = min(their_best, their_time), min(our_best, our_time)
        # easyAI adds a thousandth to a result for each ply that it had to spare.
        if not math.isclose(value, analysis.value, rel_tol=0.001 * depth):
            raise SystemExit(f"{name}: easyAI found {value}, but Outplay {analysis.value}")
    return (
        f"| {name} | {depth} | {analysis.value:g} | {their_best:.3f} | {our_best:.3f} | "
        f"{their_best / our_best:.1f} | {'compiled' if analysis.compiled else 'bridge'} | "
        f"{preparing:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(GAMES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--bridge", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", outplay.SlowRulesWarning)
    print("| Game | Depth | Value | easyAI, s | Outplay, s | Ratio | Rules | Preparing, s |")
    print("| --- | --: | --: | --: | --: | --: | --- | --: |")
    for name in arguments.names:
        print(row(name, arguments.runs, not arguments.bridge), flush=True)


if __name__ == "__main__":
    main()
