"""`auto` on one thread against OpenSpiel's C++ MCTS with its solver, at the same time a move.

    python benchmarks/against_openspiel.py [GAME ...] [--games N] [--time S] [--jobs N]

Each side searches its own library's rules, and the moves are translated between them. Each random
opening is played from both seats.
"""

import argparse
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import outplay

OPENING_PLIES = 2
GAMES = {  # OpenSpiel's name for each game, and our name for one of its moves
    "connect4": ("connect_four", lambda name: str(int(name[1:]) + 1)),
    "othello": ("othello", str),
    "breakthrough": ("breakthrough", lambda n: f"{n[0]}{9 - int(n[1])}{n[2]}{9 - int(n[3])}"),
    "hex": ("hex", str),
    "kalah:empty_capture=false": ("mancala", lambda name: str(int(name) % 7)),
}


def play(name: str, seconds: float, number: int) -> str:
    """Our result in one game."""
    their_name, translate = GAMES[name]
    ours, theirs = outplay.load(name), outplay.load(f"openspiel:{their_name}")
    auto = outplay.Auto(time=seconds, threads=1, seed=number)
    mcts = outplay.load_player("openspiel-mcts", time=seconds, solver=True, seed=number)
    opening, seat, plies = random.Random(number // 2), number % 2, 0
    while not ours.is_over():
        actions = {translate(theirs.move_name(action)): action for action in theirs.legal_moves()}
        moves = {ours.move_name(move): move for move in ours.legal_moves()}
        if moves.keys() != actions.keys() or ours.player != theirs.player:
            raise SystemExit(f"the two libraries' rules for {name} differ here:\n{ours}")
        if plies < OPENING_PLIES:
            chosen = opening.choice(sorted(moves))
        elif ours.player == seat:
            chosen = ours.move_name(auto.choose(ours))
        else:
            chosen = translate(theirs.move_name(mcts.choose(theirs)))
        ours.play(moves[chosen])
        theirs.play(actions[chosen])
        plies += 1
    if not theirs.is_over():
        raise SystemExit(f"OpenSpiel's {their_name} goes on where {name} has ended:\n{ours}")
    points = theirs.payoff(seat)
    return "won" if points > 0 else "lost" if points < 0 else "drawn"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(GAMES))
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--time", type=float, default=0.1)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in GAMES]:
        parser.error(f"{unknown[0]} is not one of {', '.join(GAMES)}")
    if min(arguments.games, arguments.jobs, arguments.time) <= 0:
        parser.error("--games, --time and --jobs must be above 0")
    print("| Game | Won | Drawn | Lost | Score |")
    print("| --- | --: | --: | --: | --: |")
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        for name in arguments.names:
            tally = Counter(pool.map(partial(play, name, arguments.time), range(arguments.games)))
            won, drawn, lost = tally["won"], tally["drawn"], tally["lost"]
            score = (won + drawn / 2) / arguments.games
            print(f"| `{name}` | {won} | {drawn} | {lost} | {score:.0%} |", flush=True)


if __name__ == "__main__":
    main()
