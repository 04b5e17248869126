"""What every built-in game must do."""

import copy
import random

import pytest

import outplay
from outplay import textbook
from outplay.analyses.checking.hooks import HookAudit
from outplay.games import BUILT_IN
from outplay.position.notation import named_moves

VARIANTS = [
    "tictactoe:width=5,height=4,k=4",
    "connect4:width=4,height=5",
    "connect4:width=9,height=7",
    "kalah:pits=3,seeds=9,empty_capture=false",
    "breakthrough:width=3,height=5",
    "breakthrough:width=10,height=10",
    "hex:size=4",
    "pig:target=10",
]
SMALL = [
    "connect4:width=4,height=4",
    "connect4:width=5,height=4",
    "kalah:pits=3,seeds=7",
    "kalah:pits=3,seeds=2,empty_capture=false",
    "othello",
]
TABLETOP = ["kuhn", "leduc", "goofspiel", "oh_hell"]
BOARD_GAMES = [name for name in BUILT_IN if name not in TABLETOP]
every_game = pytest.mark.parametrize("spec", [*BOARD_GAMES, *VARIANTS])


def random_line(game, seed):
    """Each position of a random game, with the move then made; None at the end."""
    game, dice = copy.deepcopy(game), random.Random(seed)
    while not game.is_over():
        move = dice.choice(list(game.legal_moves()))
        yield copy.deepcopy(game), move
        game.play(move)
    yield game, None


def _fields(game):
    return repr(vars(game))


def plain_perft(game, depth):
    counts = [0] * depth
    for move in [] if game.is_over() else list(game.legal_moves()):
        counts[0] += 1
        if depth > 1:
            child = copy.deepcopy(game)
            child.play(move)
            counts[1:] = map(sum, zip(counts[1:], plain_perft(child, depth - 1), strict=True))
    return counts


@pytest.mark.parametrize("spec", [*BUILT_IN, *VARIANTS, "oh_hell:players=7,tricks=7"])
def test_check_finds_nothing_and_the_rules_compile(spec):
    report = outplay.check(outplay.load(spec), games=4)
    assert report.problems == report.warnings == []
    assert report.compiled, report.slow_reason


@every_game
def test_native_code_counts_the_same_moves_as_cpython(spec):
    line = [game for game, _ in random_line(outplay.load(spec), seed=1)]
    for game in line[0], line[len(line) // 2], line[-3]:
        assert list(outplay.perft(game, 2).counts) == plain_perft(game, 2)


@every_game
def test_a_whole_game_can_be_typed_back_in(spec):
    line = list(random_line(outplay.load(spec), seed=2))
    names = outplay.line_names(line[0][0], [move for _, move in line[:-1]])
    assert vars(outplay.load(spec, moves=" ".join(names).upper())) == vars(line[-1][0])
    pictures, positions = ({show(game) for game, _ in line} for show in (str, _fields))
    assert len(pictures) >= len(positions) - names.count("pass")


@every_game
def test_one_players_lead_is_the_others_deficit(spec):
    line = [game for game, _ in random_line(outplay.load(spec), seed=3)]
    assert all(game.estimate(0) == -game.estimate(1) for game in line[:-1])


@pytest.mark.parametrize("spec", [*sorted({*BOARD_GAMES} - {"hex"}), "hex:size=7"])
def test_the_estimate_alone_beats_random_play(spec):
    dice, lead = random.Random(0), 0
    depth = 2 if spec == "pig" else 1  # a roll shows its worth only once the die has fallen
    for number in range(20):
        game, seat = outplay.load(spec), number % 2
        while not game.is_over():
            if game.player == seat:
                game.play(textbook.minimax(game, depth).best)
            else:
                game.play(dice.choice(list(game.legal_moves())))
        margin = game.payoff(seat) - game.payoff(1 - seat)
        lead += (margin > 0) - (margin < 0)
    assert lead >= 10


@pytest.mark.parametrize("spec", SMALL)
def test_the_hooks_keep_their_promises(spec):
    game = outplay.load(spec)
    audit = HookAudit(game, budget=600)
    for seed in range(12):
        audit.examine([move for _, move in random_line(game, seed)][:-1])
    assert audit.solved > 200


@pytest.mark.parametrize(
    "spec",
    [
        "tictactoe:k=4",
        "tictactoe:width=0",
        "connect4:height=0",
        "kalah:seeds=0",
        "breakthrough:height=3",
        "hex:size=20",
        "pig:target=0",
        "oh_hell:players=4",
        "goofspiel:cards=0",
        "othello:size=6",
    ],
)
def test_impossible_options_are_refused(spec):
    with pytest.raises(outplay.OptionError):
        outplay.load(spec)


@pytest.mark.parametrize(
    ("spec", "names"),
    [
        ("tictactoe", "a1 b1 c1 a2 b2 c2 a3 b3 c3"),
        ("connect4", "1 2 3 4 5 6 7"),
        ("othello", "d3 c4 f5 e6"),
        ("kalah", "1 2 3 4 5 6"),
        ("breakthrough:width=2", "b2a3 a2a3 b2b3 a2b3"),
        ("hex:size=2", "a1 b1 a2 b2"),
        ("pig", "roll"),
    ],
)
def test_the_names_of_the_first_moves(spec, names):
    assert {name for name, _ in named_moves(outplay.load(spec))} == set(names.split())
