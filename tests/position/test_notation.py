import pytest
from hypothesis import given
from hypothesis import strategies as st

from outplay import IllegalMoveError, line_names, load, parse_move, play_moves
from outplay.errors import moves_before


class Menu:
    """Always offers the same moves."""

    def __init__(self, *moves):
        self.moves, self.played = moves, []

    def legal_moves(self):
        return self.moves

    def play(self, move):
        self.played.append(move)

    def is_over(self):
        return False


@pytest.mark.parametrize(
    ("moves", "text", "played"),
    [
        (["take 1", "take 1 from 2"], "take 1 TAKE  1 from 2 take1", [0, 1, 0]),
        ([(1, 2), (1, 21)], "(1,2) ( 1, 21 )(1, 2)", [0, 1, 0]),
        ([1, 2, 12], "1 2 12", [0, 1, 2]),
        (["a", "b", "ab"], "a b ab", [0, 1, 2]),
        (["a2a3", "b2b3"], " a2 a3,\tB2B3; ", [0, 1]),
        (["bb4", "Bb4"], "Bb4 bb4", [1, 0]),
        ([None, -1, 1], "none -1 1", [0, 1, 2]),
        (["a1-b2", "a1-b2-c3"], "a1-b2-c3 a1 - b2", [1, 0]),
    ],
)
def test_the_longest_legal_name_is_taken(moves, text, played):
    game = Menu(*moves)
    assert play_moves(game, text) == [str(moves[index]) for index in played]
    assert game.played == [moves[index] for index in played]


@given(st.lists(st.integers(-20, 120) | st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_any_line_of_default_names_reads_back(line):
    game = Menu(*dict.fromkeys(line))
    play_moves(game, " ".join(line_names(game, line)))
    assert game.played == line


@pytest.mark.parametrize(("moves", "text"), [([1, 2], "12"), ([12], "1 2"), (["a1"], "a10")])
def test_a_name_must_end_at_a_word_boundary(moves, text):
    with pytest.raises(IllegalMoveError):
        play_moves(Menu(*moves), text)


def test_an_illegal_move_lists_the_legal_ones():
    with pytest.raises(IllegalMoveError, match=r"'a1' \(move 2\) is not legal.* b1, a2, b2$"):
        load("hex:size=2", moves="a1 a1")
    with pytest.raises(IllegalMoveError, match="the game is over"):
        load("hex:size=1", moves="a1 a1")


def test_an_ambiguous_name_is_not_guessed():
    with pytest.raises(IllegalMoveError, match="ambiguous"):
        parse_move(Menu("bb4", "Bb4"), "BB4")


def test_a_single_move_needs_no_punctuation():
    assert parse_move(Menu((1, 2), (1, -2)), "1 -2") == (1, -2)
    with pytest.raises(IllegalMoveError):
        parse_move(Menu((1, 2)), "")


def test_an_exception_in_play_carries_the_moves():
    class Fragile(Menu):
        def play(self, move):
            return 1 / move

    with pytest.raises(ZeroDivisionError) as caught:
        play_moves(Fragile(0, 1), "1 0 1")
    assert moves_before(caught.value) == ["1", "0"]
