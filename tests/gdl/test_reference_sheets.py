"""Public rule sheets, against what ggp-base's prover found for them."""

import json
import os

import pytest

import outplay
from outplay.gdl.game import GdlGame
from outplay.gdl.sheet import read_sheet
from outplay.gdl.slow import SlowReasoner
from outplay.loading.files import decode

# The rest take up to half a minute each to ground. OUTPLAY_ALL_SHEETS=1 runs them too.
QUICK = """3pConnectFour beatMania blocker breakthroughSmall buttons chineseCheckers3 cittaceot
connectFour connectFourSimultaneous eightPuzzle englishDraughts gt_prisoner hanoi knightsTour maze
nim1 nonogram_5x5_1 pacman3p pentago reversi roshambo2 ruleDepthLinear smallest_4player ticTacToe
ticTicToe tron_10x10 test_"""
LARGEST_PERFT, LARGEST_SLOW_PERFT = 300_000, 1_000


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        folder = metafunc.config.rootpath.parent / "shared/data/gdl"
        names = sorted(path.stem for path in folder.glob("*.kif")) or ["ticTacToe"]
        everything = os.environ.get("OUTPLAY_ALL_SHEETS")
        metafunc.parametrize(
            "name", [n for n in names if everything or n.startswith(tuple(QUICK.split()))]
        )


def known(shared, name):
    path = shared / "data/gdl" / f"{name}.kif"
    return decode(path.read_bytes()), json.loads(path.with_suffix(".json").read_text())


def unordered(names):
    return sorted(name.lower() for name in names)


def follow(game, playout):
    for step in playout["steps"]:
        assert not game.is_over()
        offered = [unordered(game.moves_of(role)) for role in range(game.players)]
        assert offered == list(map(unordered, step["legal"]))
        game.play_joint(step["move"])
    assert game.is_over()
    assert unordered(game.predicates()) == unordered(playout["final_state"])
    assert [game.payoff(role) for role in range(game.players)] == playout["goals"]


@pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")
def test_moves_goals_and_perft(shared, name):
    text, facts = known(shared, name)
    for playout in facts["playouts"]:
        follow(GdlGame(text), playout)
    game = GdlGame(text)
    assert unordered(game.roles) == unordered(facts["roles"])
    largest = LARGEST_PERFT if outplay.perft(game, 0).compiled else LARGEST_SLOW_PERFT
    depth = next((d for d, n in enumerate(facts["perft"]) if n > largest), len(facts["perft"]))
    counted = outplay.perft(game, depth)
    assert counted.counts == facts["perft"][:depth]
    assert counted.compiled or name == "laikLee_hex"


@pytest.mark.parametrize("sheet", ["ticTacToe", "blocker", "cittaceot", "test_case_5a"])
def test_the_slow_route_agrees(shared, sheet):
    text, facts = known(shared, sheet)
    follow(GdlGame(text, ground=False), facts["playouts"][0])
    counted = outplay.perft(GdlGame(text, ground=False), 1)
    assert (counted.counts, counted.compiled) == (facts["perft"][:1], False)


@pytest.mark.parametrize(
    ("sheet", "outcome", "margin"),
    [("ticTacToe", "draw", 0), *((name, "solved", 100) for name in ("buttons", "maze", "hanoi"))],
)
def test_solving(shared, sheet, outcome, margin):
    solution = outplay.solve(outplay.load(shared / "data/gdl" / f"{sheet}.kif"))
    assert (solution.outcome, solution.margin) == (outcome, margin)


@pytest.mark.parametrize("sheet", ["laikLee_hex", "test_case_5a", "test_case_5e", "blocker"])
def test_the_prover_agrees(shared, sheet):
    text, facts = known(shared, sheet)
    prover, playout = SlowReasoner(read_sheet(text, sheet), top_down=True), facts["playouts"][0]
    state = prover.initial
    for step in playout["steps"]:
        terminal, legal = prover.prospects(state)
        assert (terminal, list(map(unordered, legal))) == (
            False,
            list(map(unordered, step["legal"])),
        )
        state = prover.following(state, step["move"])
    assert prover.prospects(state).terminal
    assert prover.goals(state) == [[str(goal)] for goal in playout["goals"]]
