"""Hidden information, against OpenSpiel's C++: CFR on Leduc poker, and ISMCTS on Oh Hell.

    python benchmarks/tabletop.py [--deals N] [--time SECONDS]

In the match one `auto` meets two of OpenSpiel's bots, and plays each deal from every seat. Theirs
has no clock, so it gets as many playouts as it has been making in the mean time that our moves
have really taken, with all their overhead.
"""

import argparse
import random
import time
from typing import Any

import pyspiel

import outplay
from outplay.arena.rating.tally import shares_of
from outplay.games.oh_hell import CARDS, OhHell, cards_in
from outplay.support.statistics import Sample

TARGET = 0.001
# All the cards are dealt. With a stock, their resampling knows which cards are in it.
PLAYERS, TRICKS = 3, 17
THEIRS = pyspiel.load_game("oh_hell", {"players": PLAYERS, "num_tricks_fixed": TRICKS})
THEIR_EXPLORATION = 4.0  # on the scale of points


def leduc() -> None:
    game = outplay.load("leduc")
    outplay.solve(game)  # compiles
    ours = outplay.solve(game, exploitability=TARGET)
    theirs = pyspiel.load_game("leduc_poker")
    solver, spent, reached = pyspiel.CFRPlusSolver(theirs), 0.0, 1.0
    while reached > TARGET:
        started = time.perf_counter()
        for _ in range(10):
            solver.evaluate_and_update_policy()
        spent += time.perf_counter() - started
        reached = pyspiel.exploitability(theirs, solver.average_policy())
    print(
        f"Leduc to an exploitability of {TARGET}: Outplay {ours.seconds:.2f} s (it reached "
        f"{ours.exploitability:.2g}), OpenSpiel {spent:.1f} s, ratio {spent / ours.seconds:.0f}"
    )


def their_action(move: int) -> int:
    return move if move >= CARDS else move % 13 * 4 + move // 13


def their_deal(game: OhHell) -> Any:
    state = THEIRS.new_initial_state()
    state.apply_action(TRICKS)
    state.apply_action(PLAYERS - 1)  # the dealer
    for cards in zip(*map(cards_in, game.hands), strict=True):
        for card in cards:
            state.apply_action(their_action(card))
    state.apply_action(their_action(game.turned))
    return state


def their_choice(state: Any, playouts: int, seed: int, exploration: float) -> int:
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    policy = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = pyspiel.ISMCTSBot(seed, evaluator, exploration, playouts, -1, policy, False, False)
    return int(bot.step(state))


def speed() -> None:
    playouts, ours, theirs = 10_000, 0.0, 0.0
    outplay.MCTS(playouts=10).choose(outplay.load("oh_hell"))
    for deal in range(10):
        game = outplay.load("oh_hell", deal=deal)
        state, started = their_deal(game), time.perf_counter()
        their_choice(state, playouts, deal, THEIR_EXPLORATION)
        middle = time.perf_counter()
        outplay.MCTS(playouts=playouts, seed=deal).choose(game)
        ours, theirs = ours + time.perf_counter() - middle, theirs + middle - started
    print(
        f"Oh Hell, playouts a second at the first move: Outplay {10 * playouts / ours:,.0f}, "
        f"OpenSpiel {10 * playouts / theirs:,.0f}, ratio {theirs / ours:.1f}"
    )


def match(deals: int, seconds: float, player: str, exploration: float) -> None:
    outplay.load_player(f"{player},time=0.01").choose(outplay.load("oh_hell"))  # compiles
    seeds, rates = random.Random(0), dict[int, float]()
    scores, leads = Sample(shares=True), Sample(shares=False)
    spent = {True: Sample(shares=False), False: Sample(shares=False)}
    for deal in range(deals):
        score = lead = 0.0
        for seat in range(PLAYERS):
            game = outplay.load("oh_hell", deal=deal)
            state = their_deal(game)
            ours = outplay.load_player(f"{player},time={seconds},threads=1,seed={deal}")
            while not game.is_over():
                moves = {their_action(move): move for move in game.legal_moves()}
                assert (state.current_player(), state.legal_actions()) == (
                    game.player,
                    sorted(moves),
                )
                ply, started = len(state.history()), time.perf_counter()
                if len(moves) == 1:
                    (move,) = moves.values()
                elif game.player == seat:
                    move = ours.choose(game)
                else:
                    allowed = spent[True].mean if spent[True].count else seconds
                    playouts = max(round(rates.get(ply, 30_000) * allowed), 20)
                    move = moves[their_choice(state, playouts, seeds.getrandbits(31), exploration)]
                    rates[ply] = playouts / (time.perf_counter() - started)
                if len(moves) > 1:
                    spent[game.player == seat].add(time.perf_counter() - started)
                state.apply_action(their_action(move))
                game.play(move)
            payoffs = [float(game.payoff(each)) for each in range(PLAYERS)]
            assert payoffs == state.returns()
            score += shares_of(PLAYERS, payoffs, None)[seat] / PLAYERS
            lead += (PLAYERS * payoffs[seat] - sum(payoffs)) / (PLAYERS - 1) / PLAYERS
        scores.add(score)
        leads.add(lead)
    (low, high), (least, most) = scores.estimate().interval, leads.estimate().interval
    print(
        f"Oh Hell, {PLAYERS * deals} games: Outplay scores {scores.mean:.1%} ({low:.1%} to "
        f"{high:.1%}) where {1 / PLAYERS:.1%} is even, and leads by {leads.mean:.2f} points "
        f"({least:.2f} to {most:.2f}). A move took {1000 * spent[True].mean:.0f} ms, and "
        f"{1000 * spent[False].mean:.0f} ms for OpenSpiel."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["leduc", "speed", "match"])
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--time", type=float, default=0.01)
    parser.add_argument("--player", default="auto:memory=256")
    parser.add_argument("--exploration", type=float, default=THEIR_EXPLORATION)
    given = parser.parse_args()
    if "leduc" in given.parts:
        leduc()
    if "speed" in given.parts:
        speed()
    if "match" in given.parts:
        match(given.deals, given.time, given.player, given.exploration)


if __name__ == "__main__":
    main()
