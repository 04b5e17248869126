import copy
import itertools
import pickle
import threading

import pytest

from outplay.errors import OptionError, OutplayError, moves_before
from outplay.games.connect4 import ConnectFour
from outplay.games.hex import Hex
from outplay.games.kalah import Kalah
from outplay.games.tictactoe import TicTacToe
from outplay.players.auto import best_move
from outplay.players.depth_first import AlphaBeta, Minimax, Scout
from outplay.players.random_player import Random

every_algorithm = pytest.mark.parametrize("algorithm", [Minimax, AlphaBeta, Scout])


class Paths:
    """A game given as {position: (mover, {move: position})}. A number is player 0's payoff."""

    def __init__(self, paths, guess=0):
        self.paths, self.guess, self.at = paths, guess, "start"

    @property
    def player(self):
        return self.paths[self.at][0]

    def legal_moves(self):
        return list(self.paths[self.at][1])

    def play(self, move):
        self.at = self.paths[self.at][1][move]

    def is_over(self):
        return self.at not in self.paths

    def payoff(self, player):
        return self.at if player == 0 else 0

    def estimate(self, player):
        return -self.guess if player else self.guess


def analyze(algorithm, game, **options):
    return algorithm(compile=False, **options or {"nodes": 10_000}).analyze(game)


@every_algorithm
def test_an_extra_turn_is_not_taken_for_the_opponents(algorithm):
    game = Paths({"start": (0, {"again": "mine", "safe": 1}), "mine": (0, {"a": -5, "b": 5})})
    analysis = analyze(algorithm, game)
    assert (analysis.pv, analysis.value, analysis.plies) == (["again", "b"], 5, 2)


@every_algorithm
@pytest.mark.parametrize("seed", range(4))
def test_the_winner_hurries_and_the_loser_delays(algorithm, seed):
    for payoff, line in (1, ["now"]), (-1, ["later", "on"]):
        game = Paths({"start": (0, {"later": "a", "now": payoff}), "a": (1, {"on": payoff})})
        assert analyze(algorithm, game, depth=5, seed=seed).pv == line


@every_algorithm
@pytest.mark.parametrize("guess", [1e300, float("inf")])
def test_no_estimate_outranks_a_win_or_a_loss(algorithm, guess):
    def choice(payoff, guess):
        paths = {"start": (0, {"hope": "a", "end": payoff}), "a": (1, {"on": 0})}
        return analyze(algorithm, Paths(paths, guess), depth=1).best

    assert choice(1e-300, guess) == "end"
    assert choice(-1e-300, -guess) == "hope"


def test_a_quick_win_does_not_hide_a_larger_one():
    game = Paths({"start": (0, {"now": 1, "later": "a"}), "a": (1, {"on": 2})})
    seen = []
    Scout(nodes=100, compile=False).analyze(game, seen.append)
    assert [(a.best, a.value, a.exact) for a in seen] == [("now", 1, False), ("later", 2, True)]


@every_algorithm
def test_endless_play_ends_at_the_depth_limit(algorithm):
    game = Paths({"start": (0, {"go": "back"}), "back": (1, {"go": "start"})})
    analysis = analyze(algorithm, game, depth=100)
    assert (analysis.depth, analysis.value_kind, analysis.exact) == (100, "guess", False)


class Pursuit:
    """Player 0 steps either way along a corridor, and wins at its end. Player 1 only fidgets."""

    def __init__(self, place=0):
        self.place, self.mood, self.player = place, 0, 0

    def legal_moves(self):
        return [-1, 0, 1]

    def play(self, move):
        if self.player == 0:
            self.place = max(self.place + move, 0)
        else:
            self.mood = (self.mood + move) % 5
        self.player = 1 - self.player

    def is_over(self):
        return self.place == 12

    def payoff(self, player):
        return 1 - player


def test_the_deepest_search_does_not_overflow_the_stack():
    class Treadmill(Pursuit):
        def legal_moves(self):
            return [0]

    assert Scout(nodes=10**9, memory=0.0001).analyze(Treadmill()).depth > 9_900


@every_algorithm
@pytest.mark.parametrize("memory", [0.01, 1])
def test_a_kept_table_finishes_a_won_game_by_the_fastest_way(algorithm, memory):
    player = algorithm(nodes=100_000, memory=memory)
    for place in 9, 3, 6:  # fill the table with wins at other distances
        player.analyze(Pursuit(place))
    game, opponent = Pursuit(), Random(seed=1)
    for plies in range(23, 0, -2):
        analysis = player.analyze(game)
        assert (analysis.value_kind, analysis.plies) == ("margin", plies)
        game.play(analysis.best)
        if not game.is_over():
            game.play(opponent.choose(game))
    assert game.is_over()


def test_the_table_is_kept_between_moves():
    player = Scout(depth=8)
    first, second = (player.analyze(ConnectFour()) for _ in range(2))
    assert (second.best, second.value) == (first.best, first.value)
    assert second.nodes < first.nodes


def test_one_player_serves_games_that_differ_only_in_their_options():
    for compile in True, False:
        player = Scout(nodes=10**9, compile=compile)
        margins = [player.analyze(Kalah(2, 4, capture)).value for capture in (True, False, True)]
        assert margins == [-12, -10, -12]


def test_an_immediate_win_ends_the_search():
    analysis = Scout(time=600).analyze(ConnectFour.from_text("121212"))
    assert (analysis.pv, analysis.plies, analysis.exact, analysis.depth) == ([0], 1, True, 1)


@pytest.mark.parametrize("compile", [True, False])
def test_the_users_object_is_left_alone(compile):
    game = Kalah(3, 3)
    board, before = game.board, copy.deepcopy(vars(game))
    Scout(depth=5, compile=compile).analyze(game)
    assert vars(game) == before
    assert game.board is board


class Heavy(Pursuit):
    def __init__(self):
        super().__init__()
        self.weights = [(n * n) % 101 for n in range(50_000)]

    def estimate(self, player):
        return self.weights[self.place * 1000 + self.mood]


def test_a_big_constant_table_is_not_part_of_the_state():
    from outplay import prepare

    assert prepare.run(Heavy(), lambda rules: rules.compiled and rules.table.state_size) in range(
        8, 65
    )
    assert prepare.run(Heavy(), lambda rules: rules.bytes_per_state, compile=False) < 4096


@pytest.mark.parametrize("limit", [{"depth": 7}, {"nodes": 30_000}])
def test_one_thread_is_reproducible(limit):
    first, second = (Scout(seed=5, **limit).analyze(Kalah()) for _ in range(2))
    assert vars(first) | {"seconds": 0} == vars(second) | {"seconds": 0}


def test_the_seed_chooses_among_equal_moves():
    assert len({Scout(depth=9, seed=seed).choose(TicTacToe()) for seed in range(30)}) > 5


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("nodes", [1, 10, 50_000])
def test_the_node_limit_holds_and_a_legal_move_comes_back(nodes, threads):
    analysis = Scout(nodes=nodes, threads=threads).analyze(ConnectFour())
    assert nodes // 2 <= analysis.nodes <= nodes
    assert analysis.best in range(7)


@pytest.mark.parametrize("compile", [True, False])
def test_even_no_time_at_all_gives_a_legal_move(compile):
    assert best_move(Hex(), time=1e-9, compile=compile) in list(Hex().legal_moves())


def far_end(game, player):
    return game.place if player == 0 else -game.place


def test_a_player_may_bring_its_own_estimate():
    analysis = Scout(depth=5, estimate=far_end).analyze(Pursuit())
    assert (analysis.best, analysis.value, analysis.value_kind) == (1, 3, "guess")


def test_progress_comes_after_each_depth_on_the_calling_thread():
    seen = []
    final = Scout(depth=6).analyze(ConnectFour(), lambda a: seen.append((a, threading.get_ident())))
    assert [(a.depth, len(a.pv)) for a, _ in seen] == [(depth, depth) for depth in range(1, 7)]
    assert {thread for _, thread in seen} == {threading.get_ident()}
    assert all(a.nodes < b.nodes for (a, _), (b, _) in itertools.pairwise(seen))
    assert seen[-1][0].pv == final.pv


def test_an_error_in_progress_stops_the_search_and_spares_the_player():
    player = Scout(depth=60)
    with pytest.raises(ZeroDivisionError):
        player.analyze(ConnectFour(), lambda analysis: 1 / (5 - analysis.depth))
    assert player.analyze(ConnectFour.from_text("121212")).best == 0


class Trap:
    def __init__(self):
        self.player, self.path, self.plies = 0, 0, 0
        self.cells = [0, 0]

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.path, self.plies = self.path * 8 + move, self.plies + 1
        self.cells[2 if self.path == 0o7531642 else 1] = move
        self.player = 1 - self.player

    def is_over(self):
        return self.plies == 7

    def payoff(self, player):
        return 0


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fault_deep_in_the_rules_comes_back_with_its_moves(threads):
    with pytest.raises(IndexError) as caught:
        Minimax(depth=7, threads=threads).analyze(Trap())
    assert moves_before(caught.value) == list("7531642")


def test_a_finished_game_has_a_value_but_no_move():
    game = ConnectFour.from_text("1212121")
    analysis = Scout().analyze(game)
    assert (analysis.player, analysis.best, analysis.value, analysis.plies) == (0, None, 2, 0)
    for player in Scout(), Random():
        with pytest.raises(OutplayError, match="over"):
            player.choose(game)


def test_none_is_a_move_like_any_other():
    assert Scout(depth=1, compile=False).choose(Paths({"start": (0, {"a": -1, None: 1})})) is None


@pytest.mark.parametrize(
    "options",
    [
        {"time": 0},
        {"time": float("nan")},
        {"time": "1"},
        {"depth": 0},
        {"depth": 2.5},
        {"depth": 10**6},
        {"nodes": -1},
        {"threads": 0},
        {"threads": True},
        {"memory": "lots"},
        {"memory": -1},
        {"seed": "x"},
        {"estimate": 3},
        {"quiescence": "no"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Scout(**options)


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(OptionError, match="Did you mean 'depth'"):
        Scout(dept=3)


def test_a_used_player_can_be_pickled():
    player = Scout(depth=4, memory="1.5MB")
    move = player.choose(ConnectFour())
    assert pickle.loads(pickle.dumps(player)).choose(ConnectFour()) == move


def test_random_is_seeded_and_plays_every_move():
    first, second = Random(seed=3), Random(seed=3)
    moves = [first.choose(ConnectFour()) for _ in range(60)]
    assert moves == [second.choose(ConnectFour()) for _ in range(60)]
    assert set(moves) == set(range(7))
