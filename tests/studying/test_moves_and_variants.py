"""Which moves are too strong or never taken, and which variant is the fairest."""

import random

import pytest

import outplay

PLAYER = "mcts:playouts=100"


class Shop:
    """Each player buys twice from a fresh stall, and the richer wins."""

    WORTH = {"gem": 5, "cloth": 2, "wool": 2, "salt": 2, "junk": -3}  # noqa: RUF012

    def __init__(self, bonus=0, noise=3):
        self.wealth, self.noise, self.bought, self.player = [bonus, 0], noise, 0, 0
        self.stall = random.sample(sorted(self.WORTH), 3)

    def legal_moves(self):
        return list(self.stall)

    def play(self, item):
        self.wealth[self.player] += self.WORTH[item] + random.randrange(self.noise)
        self.stall = random.sample(sorted(self.WORTH), 3)
        self.bought, self.player = self.bought + 1, 1 - self.player

    def is_over(self):
        return self.bought == 4

    def payoff(self, player):
        return self.wealth[player]


def test_the_counts_are_those_of_the_stored_games(tmp_path):
    result = outplay.study(Shop, games=200, player="random", jobs=1, store=tmp_path / "run.db")
    store = outplay.Store(tmp_path / "run.db")
    games = [game for game in store if game.series.label == "self-play"]
    stalls = [p.stall for game in games for p in store.replay(game.number, Shop).positions[:-1]]
    for move in result.moves:
        assert move.offered == sum(move.move in stall for stall in stalls)
        assert move.chosen == sum(game.moves.count(move.move) for game in games)
        assert move.random_rate == pytest.approx(1 / 3)
    sides = {move.move: move.difference.side_of(0) for move in result.moves}
    assert (sides["gem"], sides["junk"]) == (1, -1)


def test_the_report_names_the_dud():
    result = outplay.study(Shop, games=100, player=PLAYER, jobs=1)
    text = " ".join(str(result).split())
    assert "taken: junk (" in text
    assert "This is correlation" in text
    assert "Share of its offers taken" in result.html()


LABELS = ["bonus=4,noise=2", "bonus=4,noise=3", "bonus=0,noise=2", "bonus=0,noise=3"]


@pytest.mark.parametrize("vary", ["bonus=4,0 noise=2,3", {"bonus": [4, 0], "noise": [2, 3]}])
def test_every_combination_is_studied(vary):
    result = outplay.study(Shop, games=2, player="random", vary=vary, jobs=1)
    assert [each.variant for each in result.variants] == LABELS


def test_the_first_line_names_the_fairest_variants():
    vary = ["bonus=4,0", "noise=2,3"]
    result = outplay.study(Shop, games=300, player="random", vary=vary, jobs=1)
    assert sorted(result.fairest) == LABELS[2:]
    assert str(result).startswith("These variants tie for the fairest: bonus=0,")


def test_a_solver_that_runs_out_of_time_is_mentioned():
    result = outplay.study("hex:size=9", games=2, player="mcts:playouts=2", jobs=1)
    assert "solver ran out of time" in result.answers["Is it fair?"]


class Safe:
    players, player = 1, 0

    def __init__(self):
        self.dialled = []

    def legal_moves(self):
        return range(10)

    def play(self, digit):
        self.dialled.append(digit)

    def is_over(self):
        return len(self.dialled) == 16

    def payoff(self, player):
        return int(self.dialled == [n * n % 10 for n in range(16)])


def test_a_game_that_playouts_never_win_gets_a_caution():
    result = outplay.study(Safe, games=4, player="mcts:playouts=2", jobs=1)
    assert "nothing to steer by" in " ".join(result.warnings)
