"""GNU Go and Stockfish, as Debian builds them."""

import os
import shutil
from pathlib import Path

import pytest

import outplay

EXAMPLES = Path(__file__).parents[2] / "examples"


def installed(name):
    if path := shutil.which(name) or shutil.which(name, path="/usr/games"):
        return f'"{path}"'
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def record(result, protocol):
    assert [player.forfeits for player in result.players] == [0, 0]
    return next(p.wins for p in result.players if p.name.startswith(protocol))


@pytest.mark.parametrize(
    ("game", "options"),
    [(f"{EXAMPLES / 'go.py'}:size=7", {"clock": "15"}), ("openspiel:go(board_size=6)", {})],
)
def test_gnu_go_beats_random_moves(game, options):
    engine = f"gtp:{installed('gnugo')} --mode gtp --capture-all-dead --level 1 --seed 1"
    assert record(outplay.match(game, engine, "random", games=2, jobs=1, **options), "gtp") == 2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"position": "4k3/pppp4/8/8/8/8/PPPP4/4K3 b - - 0 1", "clock": 60},
        {"openings": ["1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O"]},
    ],
)
def test_stockfish_beats_random_moves(options):
    engine = f"uci:{installed('stockfish')},depth=6,options=Hash=1"
    result = outplay.match(EXAMPLES / "chess_game.py", engine, "random", games=2, jobs=1, **options)
    assert record(result, "uci") == 2


def test_an_option_that_the_engine_lacks_is_named():
    engine = f"uci:{installed('stockfish')},options=Hush=1"
    result = outplay.match(EXAMPLES / "chess_game.py", engine, "random", games=2, jobs=1)
    assert any("no option 'Hush'" in p.first_forfeit.reason for p in result.players if p.forfeits)
