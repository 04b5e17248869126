"""The interfaces that are known by their methods, against the same games written for Outplay."""

import json
import pickle
from pathlib import Path

import pytest
from adapters.families import book, functions, searcher, tree, zero
from click.testing import CliRunner

import outplay
from outplay import textbook
from outplay.arena.storing.fingerprints import of_rules
from outplay.cli import main

FOLDER = Path(__file__).parent / "families"
ONE_OF_EACH = ["book.py:Pile", "zero.py:Pile", "searcher.py:Pile", "tree.py:Pile", "functions.py"]
PLAIN = [
    *ONE_OF_EACH,
    "book.py:FourthEdition",
    "zero.py:OnlyCanonical",
    "zero.py:NeverFlipped",
    "zero.py:SnakeCase",
    "searcher.py:SnakeCase",
]
AGAIN = ["zero.py:Again", "tree.py:Again", "tree.py:AgainByNotSaying", "tree.py:AgainByNext"]


class Pile:
    def __init__(self, pile, again):
        self.pile, self.again, self.player, self.last = pile, again, 0, None

    def legal_moves(self):
        return [take for take in (1, 2) if take <= self.pile]

    def play(self, move):
        self.pile, self.last = self.pile - move, self.player
        self.player = self.player if self.again and move == 2 else 1 - self.player

    def is_over(self):
        return self.pile == 0

    def payoff(self, player):
        return int(player == self.last)


class First:
    def choose(self, game):
        return next(iter(game.legal_moves()))


def load(name, **options):
    return outplay.load(f"{FOLDER}/{name}", **options)


@pytest.mark.parametrize("name", PLAIN + AGAIN)
def test_results_are_those_of_the_game_written_for_outplay(name):
    for pile in (9, 8, 7, 2, 1):
        theirs, ours = (
            textbook.minimax(game).value
            for game in (load(name, pile=pile), Pile(pile, name in AGAIN))
        )
        assert (theirs.number > 0, theirs.plies) == (ours.number > 0, ours.plies)
    counted = outplay.perft(load(name, pile=9), 9)
    assert (counted.counts, counted.compiled) == (outplay.perft(Pile(9, False), 9).counts, True)
    assert outplay.check(load(name, pile=9), games=2).problems == []


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_commands(name):
    def run(command, *more, typed=None):
        arguments = [command, f"{FOLDER}/{name}:pile=9", *more]
        result = CliRunner().invoke(main, arguments, typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    solved = json.loads(run("solve", "--moves", "1", "--json"))
    assert (solved["player"], solved["outcome"], solved["best"]) == (1, "win", "2")
    assert "player 1 wins" in run("play", "human", "scout:depth=9", typed="1\n1\n1\n")


def test_games_travel_to_workers_and_stored_games_replay(tmp_path):
    for index, name in enumerate(["functions.py", "searcher.py:SnakeCase", "book.py:Dice"]):
        path = tmp_path / f"{index}.db"
        outplay.match(f"{FOLDER}/{name}", First(), "random", games=4, jobs=2, store=path)
        store = outplay.Store(path)
        assert [game.forfeited_by for game in store.games()] == [None] * 4
        assert store.replay(1).positions[-1].is_over()


def test_live_objects_get_moves_in_their_own_form_and_are_left_unchanged():
    def best(game):
        return outplay.solve(game, compile=False).best

    assert best(book.Pile(7)) == best(zero.Pile(7)) == best(functions) == 1
    assert best((book.Pile(), book.State("O", 5))) == best((functions, [[5, "O"]])) == 2
    rules = zero.Pile(5)
    assert outplay.solve((rules, rules.getInitBoard(), -1), compile=False).player == 1
    assert type(best((rules, rules.getInitBoard()))) is int
    action = best(searcher.SnakeCase(5, -1))
    assert (type(action), action.count) == (searcher.Action, 2)
    state = tree.Pile(5)
    assert (best(state), vars(state)) == (2, vars(tree.Pile(5)))
    assert outplay.load(book.Pile(), moves="2").state == book.State("O", 5)
    assert str(outplay.load(book.Pile(3))) == "|||"


def test_dice_come_before_each_move_and_a_player_who_cannot_act_has_lost():
    # With 2 left, a 2 wins. After a 1 the opponent wins with a 1, and is stuck with a 2.
    solution = outplay.solve(book.Dice(2))
    assert solution.margin == pytest.approx(2 * (0.25 + 0.75 * (0.25 - 0.75)))
    assert solution.compiled
    assert outplay.load((book.Dice(), book.State("O", 2, 2))).legal_moves() == [2]


def test_a_player_without_actions_passes_if_the_rules_take_none():
    game = outplay.load(book.Passing(2), moves="1")
    assert (game.player, game.legal_moves()) == (1, [None])
    assert outplay.load(game, moves="None 1").payoff(0) == 1


def test_a_loaded_game_can_be_pickled():
    for live in book.Pile(), functions:
        game = outplay.load(live, moves="2")
        again = pickle.loads(pickle.dumps(game))
        assert (type(again), str(again)) == (type(game), str(game))


def test_the_number_of_players():
    assert outplay.load(book.Three()).players == 3
    alone = outplay.solve(searcher.Alone(7), compile=False)
    assert (alone.outcome, alone.margin) == ("solved", -4)


def test_a_small_result_is_a_draw_and_a_large_one_is_refused():
    assert outplay.solve(zero.Drawn(4), compile=False).outcome == "draw"
    with pytest.raises(outplay.RulesError, match=r"getGameEnded\(\) gave 5"):
        outplay.solve(zero.Scored(4), compile=False)


def test_hidden_information_is_refused():
    class Cards(tree.Pile):
        def CloneAndRandomize(self, observer):
            return self.Clone().deal_again(observer)

    with pytest.raises(outplay.RulesError, match="hidden information"):
        outplay.load(Cards())


def test_base_classes_are_not_games():
    with pytest.raises(
        outplay.OptionError, match="game: AgainByNotSaying, AgainByNext, Pile, Again"
    ):
        load("tree.py")


@pytest.mark.parametrize("name", ["tree.py:Pile", "functions.py"])
def test_a_demo_at_the_foot_is_not_run(name, tmp_path):
    file, _, cls = name.partition(":")
    start = f"{cls or 'initial_state'}(3)"
    demo = f"""
def main():
    game = {start}
    raise SystemExit(MOST)
MOST = 2
TABLE = [{start}]
def helper():
    return TABLE
state = {start}
while state:
    state = 1 / 0
main()
"""
    (tmp_path / file).write_text((FOLDER / file).read_text() + demo)
    assert outplay.load(f"{tmp_path}/{name}", moves="1").player == 1


def test_a_position_that_is_also_a_global_of_the_rules_is_not_played_on(monkeypatch):
    state = tree.Pile(5)
    monkeypatch.setattr(tree, "pile", state, raising=False)  # a name that its methods use
    assert outplay.perft(type("Other", (tree.Pile,), {})(5), 2, compile=False).counts == [2, 4]
    assert (outplay.perft(state, 2, compile=False).counts, state.pile) == ([2, 4], 5)


def test_fingerprints_follow_the_users_code_and_position_alone(tmp_path):
    found = {name: of_rules(load(name, pile=9))[:12] for name in ONE_OF_EACH}
    assert list(found.values()) == [
        "aa03defce03b",
        "a355cdd8a52e",
        "11ced3370e2b",
        "29da440d30f7",
        "73ea04cfefd0",
    ]
    for name in ONE_OF_EACH:
        file = name.partition(":")[0]
        assert of_rules(load(name, pile=9, moves="1"))[:12] != found[name]
        (tmp_path / file).write_text("# Moved.\n" + (FOLDER / file).read_text())
        assert of_rules(outplay.load(f"{tmp_path}/{name}", pile=9))[:12] == found[name]


def test_a_random_starting_board_is_a_deal(tmp_path):
    file = tmp_path / "piles.py"
    file.write_text(
        """
import numpy as np

class Piles:
    def getInitBoard(self):
        return np.array([np.random.randint(5, 500)])

    def getValidMoves(self, board, player):
        return [1]

    def getNextState(self, board, player, action):
        return board - 1, -player

    def getGameEnded(self, board, player):
        return -1 if board[0] == 0 else 0
"""
    )
    shown = [CliRunner().invoke(main, ["show", str(file), "--deal", n]).output for n in "1121"]
    assert shown[0] == shown[1] == shown[3] != shown[2]
