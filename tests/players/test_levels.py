import pytest
from engine.mcts.small_games import Race

import outplay
from outplay import Auto


def moves_of(spec, **options):
    game, player, moves = outplay.load(spec), Auto(**options), []
    while not game.is_over():
        moves.append(player.choose(game))
        game.play(moves[-1])
    return moves


@pytest.mark.parametrize(
    ("level", "start"), [(1, [3, 3, 3, 5, 0, 1, 4, 4, 5, 5]), (4, [5, 3, 1, 3, 3, 3, 5, 1, 6, 4])]
)
def test_a_level_is_the_same_on_any_machine(level, start):
    game = moves_of("connect4", level=level)
    assert game[: len(start)] == start
    assert moves_of("connect4", level=level, threads=2, time=600, memory=1, compile=False) == game
    assert moves_of("connect4", level=level, seed=1) != game


@pytest.mark.parametrize("level", range(1, 7))
def test_a_level_beats_the_one_below(level):
    below = f"auto:level={level - 1}" if level > 1 else "random"
    result = outplay.match("hex:size=5", f"auto:level={level}", below, games=80, jobs=1)
    assert result.players[0].score > 0.5


def test_a_beginner_takes_a_win_but_may_overlook_a_threat():
    win, threat = (outplay.load("connect4", position=moves) for moves in ("172737", "17273"))
    fourth = outplay.parse_move(win, "4")
    assert {Auto(level=1, seed=seed).choose(win) for seed in range(20)} == {fourth}
    assert 0 < sum(Auto(level=1, seed=seed).choose(threat) == fourth for seed in range(40)) < 40
    assert {Auto(level=4, seed=seed).choose(threat) for seed in range(20)} == {fourth}


def test_levels_play_every_kind_of_game():
    for game in Race(3), outplay.load("leduc", deal=1), outplay.load("goofspiel", deal=1):
        assert Auto(level=2).analyze(game).playouts > 0


def test_the_top_level_is_auto_itself():
    assert Auto(level=10, time=60).analyze(outplay.load("tictactoe")).exact


@pytest.mark.parametrize("options", ["level=0", "level=11", "level=2.5", "level=3,depth=2"])
def test_mistakes(options):
    with pytest.raises(outplay.OptionError, match="level"):
        outplay.load_player(f"auto:{options}")
