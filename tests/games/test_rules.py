"""Each built-in game against an independent statement of its rules, or a published result."""

import copy
import json
import random

import pytest

import outplay
from outplay.games.connect4 import ConnectFour
from outplay.position.notation import named_moves


def winner(game):
    return (game.payoff(0) > game.payoff(1)) - (game.payoff(0) < game.payoff(1))


def number_from_one(name):
    return str(int(name) + 1)


@pytest.mark.parametrize(
    ("spec", "file", "rename"),
    [
        ("connect4", "connect_four_lists", number_from_one),
        ("kalah:pits=3,seeds=3,empty_capture=false", "kalah_small", number_from_one),
        ("othello", "othello_bitboard", str),
        ("hex:size=5", "hex_5x5", str),
        ("breakthrough:width=5,height=5", "breakthrough_5x5", str),
    ],
)
def test_random_games_agree_with_another_implementation(shared, spec, file, rename):
    dice = random.Random(0)
    for _ in range(40):
        ours, theirs = outplay.load(spec), outplay.load(shared / "games" / f"{file}.py")
        while not theirs.is_over():
            our_moves = dict(named_moves(ours))
            their_moves = {rename(name): move for name, move in named_moves(theirs)}
            assert (our_moves.keys(), ours.player) == (their_moves.keys(), theirs.player)
            name = dice.choice(sorted(our_moves))
            ours.play(our_moves[name])
            theirs.play(their_moves[name])
        assert ours.is_over()
        assert winner(ours) == winner(theirs)


def test_tic_tac_toe_has_255168_games():
    counts = outplay.perft(outplay.load("tictactoe"), 9).counts
    assert 1 + sum(counts) == 549_946
    assert counts[-1] == 127_872


@pytest.mark.parametrize(
    ("options", "outcome"), [("width=4,height=3,k=3", "win"), ("k=2", "win"), ("k=3", "draw")]
)
def test_published_mnk_results(options, outcome):
    """From van den Herik, Uiterwijk and van Rijswijck, "Games solved" (2002)."""
    assert outplay.solve(outplay.load(f"tictactoe:{options}")).outcome == outcome


@pytest.mark.parametrize("size", [2, 3])
def test_the_winning_first_moves_of_hex(shared, size):
    known = json.loads((shared / "data" / "solved" / "small_games.json").read_text())
    names = [name for name, _ in named_moves(outplay.load("hex", size=size))]
    replies = {name: outplay.solve(outplay.load("hex", size=size, moves=name)) for name in names}
    wins = {name for name, reply in replies.items() if reply.outcome == "loss"}
    assert wins == set(known["hex_winning_first_moves_computed"][str(size)])


@pytest.mark.parametrize(("empty_capture", "stored"), [(True, 1), (False, 0)])
def test_kalah_captures_an_empty_pit_only_if_asked(empty_capture, stored):
    game = outplay.load("kalah", pits=3, empty_capture=empty_capture)
    game.board = [1, 0, 1, 0, 1, 0, 1, 0]
    game.play(0)
    assert game.in_store(0) == stored


def test_kalahs_tactical_moves_are_the_extra_turns_and_the_captures():
    dice = random.Random(0)
    for _ in range(60):
        game = outplay.load("kalah", pits=3, seeds=4)
        while not game.is_over():
            expected, mover = [], game.player
            for move in game.legal_moves():
                child = copy.deepcopy(game)
                child.play(move)
                hand = game.board[game.hole(mover, move)]
                sown = sum((move + step) % 7 == 3 for step in range(1, hand + 1))
                if child.player == mover or child.in_store(mover) > game.in_store(mover) + sown + 1:
                    expected.append(move)
            assert list(game.tactical_moves()) == expected
            game.play(dice.choice(list(game.legal_moves())))


def test_othello_gives_empty_squares_to_the_winner():
    game = outplay.load("othello", position="XXO" + "-" * 61 + " X; D1:+64;", moves="d1")
    assert (game.is_over(), game.payoff(0), game.payoff(1)) == (True, 64, 0)


def test_othello_reads_the_side_to_move():
    game = outplay.load("othello", position="XXO" + "-" * 61 + " O")
    assert (game.player, [name for name, _ in named_moves(game)]) == (1, ["pass"])


def test_connect_four_folds_mirror_images_and_nothing_else():
    keys = [outplay.load("connect4", position=text).position_key() for text in ("12", "76", "21")]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize("text", ["48", "4x", "1111111", "12121212"])
def test_connect_four_refuses_impossible_columns(text):
    with pytest.raises(outplay.IllegalMoveError, match=f"move {len(text)}"):
        outplay.load("connect4", position=text)


class UnboundedConnectFour(ConnectFour):
    margin_bounds = None


@pytest.mark.parametrize(("width", "height"), [(7, 6), (5, 5), (6, 4), (4, 7), (7, 3)])
def test_connect_fours_pairing_bounds_hold(width, height):
    chooser, solver, checked = random.Random(width), outplay.Solver(prove="margin"), 0
    while checked < 150:
        game = UnboundedConnectFour(width, height)
        while not game.is_over():
            low, high = ConnectFour.margin_bounds(game)
            empty = width * height - game.filled.bit_count()
            if 4 <= empty <= 20 and not game.winning_cells() and (low, high) != (-2, 2):
                assert low <= solver.solve(game).margin <= high, str(game)
                checked += 1
            game.play(chooser.choice(list(game.moves_worth_searching())))
