import pytest

import outplay
from outplay import OptionError, load, load_player


def test_options_reach_the_search():
    player = load_player("alphabeta:depth=3,nodes=1e6,memory=1MB,quiescence=off,seed=2")
    assert isinstance(player, outplay.AlphaBeta)
    assert player.analyze(load("connect4")).depth == 3


def test_an_estimate_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def corner(game, player):\n"
        "    return (game.board[8] == player) - (game.board[8] == 1 - player)\n"
    )
    player = load_player(f"scout:estimate={tmp_path}/mine.py:corner,depth=1")
    assert player.choose(load("tictactoe")) == 8


def test_a_bot_from_a_file(tmp_path):
    (tmp_path / "bot.py").write_text(
        "class Nth:\n"
        "    def __init__(self, n=0):\n"
        "        self.n = n\n"
        "    def choose(self, game):\n"
        "        return list(game.legal_moves())[self.n]\n"
    )
    specs = [f"{tmp_path}/bot.py{rest}" for rest in ("", ":n=2", ":Nth:n=-1")]
    assert [load_player(spec).choose(load("connect4")) for spec in specs] == [0, 2, 6]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("scuot", "did you mean scout"),
        ("scout:dept=3", "Did you mean 'depth'"),
        ("scout:time=soon", "time must be a number"),
        ("scout:time=-1", "time"),
        ("scout:memory=lots", "memory"),
        ("scout:estimate=mine", "file.py:function"),
        ("random:time=1", "no option 'time'"),
    ],
)
def test_a_mistake_is_named(spec, message):
    with pytest.raises(OptionError, match=message):
        load_player(spec)
