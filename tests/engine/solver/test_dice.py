"""The solver for games with dice."""

import functools
from fractions import Fraction

import pytest
from engine.mazes import CrowdedMaze, DiceMaze, LoneDiceMaze, LoopDiceMaze, after, expected_margin
from engine.sketches import Sketch

import outplay
from outplay import CHANCE, OutplayError, Solver, solve, textbook
from outplay.engine.solver import dice
from outplay.games.pig import Pig


@pytest.mark.parametrize("kind", [DiceMaze, LoneDiceMaze])
@pytest.mark.parametrize("options", [{}, {"memory": 0.0002, "threads": 2}])
def test_it_agrees_with_the_textbook(kind, options, monkeypatch):
    monkeypatch.setattr(dice, "_FIRST_BUDGET", 8)
    solver = Solver(**options)
    for seed in range(40):
        game = kind(seed)
        solution = solver.solve(game)
        assert solution.margin == pytest.approx(textbook.minimax(game).value.number, abs=1e-12)
        assert after(game, *solution.pv).is_over()
        if game.player != CHANCE:
            child = solver.solve(after(game, solution.best))
            sign = 1 if child.player == solution.player else -1
            assert sign * child.margin == pytest.approx(solution.margin, abs=1e-12)


def test_a_bent_coin():
    solution = solve(Sketch(start=(CHANCE, {(1, 0): 0.9, (0, 0): 0.1})), compile=False)
    assert (solution.outcome, solution.margin, solution.plies) == ("solved", 0.9, None)


def test_the_reference_pig_against_exact_fractions(shared):
    @functools.cache
    def worth(own, other, stake, turns):
        if max(own, other) >= 12 or turns == 8:
            return (own > other) - (own < other)
        hold = -worth(other, own + stake, 0, turns + 1)
        rolls = [-worth(other, own, 0, turns + 1)] + [
            1 if own + stake + face >= 12 else worth(own, other, stake + face, turns)
            for face in range(2, 7)
        ]
        roll = Fraction(sum(rolls), 6)
        return max(roll, hold) if stake else roll

    solution = solve(outplay.load(f"{shared}/games/pig.py:target=12,max_turns=8"))
    assert solution.margin == pytest.approx(float(worth(0, 0, 0, 0)), abs=1e-14)
    assert solution.note is None


def test_pig_repeats_and_is_solved():
    # Any roll but a 1 wins, so the first player wins with probability p = 5/6 + (1 - p)/6.
    assert solve(Pig(2)).margin == pytest.approx(2 * (2 * 6 / 7 - 1), abs=1e-11)
    solution = solve(Pig(10))
    assert (solution.outcome, solution.best) == ("solved", "roll")
    assert solution.margin / 4 + 0.5 == pytest.approx(0.7094, abs=1e-4)


def test_loops_against_every_pair_of_strategies():
    solver, iterated = Solver(memory=8), 0
    for seed in range(50):
        game = LoopDiceMaze(seed)
        solution = solver.solve(game)
        assert solution.margin == pytest.approx(expected_margin(game, solution.player), abs=1e-8)
        iterated += solution.note is not None
    assert iterated > 15


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("loss", "margin", "best"), [(2, 0, "wait"), (0.5, 0.25, "bet")])
def test_a_player_who_may_wait_bets_only_when_it_pays(loss, margin, best, seed):
    game = Sketch(
        start=(0, ["wait", "bet"]),
        wait=(1, ["start"]),
        bet=(CHANCE, {(1, 0): 1, "later": 1}),
        later=(1, [(0, loss)]),
    )
    solution = solve(game, compile=False, seed=seed)
    assert (solution.outcome, solution.margin, solution.best) == ("solved", margin, best)


def test_a_two_state_loop_ends():
    game = Sketch(start=(0, ["die"]), die=(CHANCE, {"start": 1}))
    assert solve(game, compile=False).margin == 0


def test_what_cannot_be_settled_is_unknown_with_the_reason():
    slow = Sketch(start=(CHANCE, {"start": 1, (1, 0): 1e-12, (0, 1): 2e-12}))
    for solution, reason in (
        (solve(slow, compile=False), "too slowly"),
        (solve(Pig(), memory=1), "more memory"),
    ):
        assert (solution.outcome, solution.margin) == ("unknown", None)
        assert reason in solution.note


def test_a_finished_game_with_dice_is_solved_too():
    solver = Solver()
    solution = solver.solve(after(Pig(2), *solver.solve(Pig(2)).pv))
    assert (solution.player, solution.outcome, solution.margin) == (0, "solved", 2)


def test_three_players_are_refused_with_advice():
    with pytest.raises(OutplayError, match=r"3 players.*scout.*mcts"):
        solve(CrowdedMaze(0))
