import sys
from pathlib import Path

import chess
import chess.engine
import pytest
from click.testing import CliRunner

import outplay
from outplay import Store
from outplay.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
CHESS, GO = EXAMPLES / "chess_game.py", EXAMPLES / "go.py"


def answers(game, player, text, status=0):
    result = CliRunner().invoke(main, ["engine", str(game), player], input=text)
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout


@pytest.mark.parametrize(
    ("protocol", "game"),
    [("program", "kalah"), ("gtp", "othello"), ("gtp", "hex:size=5"), ("uci", "breakthrough")],
)
def test_a_player_plays_the_same_from_the_other_end(protocol, game, tmp_path):
    (bot := tmp_path / "a bot.py").write_text(
        "class Middle:\n    def choose(self, game):\n"
        "        moves = list(game.legal_moves())\n        return moves[len(moves) // 2]\n"
    )
    served = f'{protocol}:"{sys.executable}" -m outplay engine {game} "{bot}"'
    for name, player in (("served", served), ("direct", str(bot))):
        outplay.match(game, player, "random", games=2, jobs=1, store=tmp_path / name)
    there, here = (
        [(g.moves, g.ending) for g in Store(tmp_path / name)] for name in ("served", "direct")
    )
    assert there == here
    assert [ending for _, ending in here] == ["finished"] * 2


def test_python_chess_can_drive_it():
    command = [sys.executable, "-m", "outplay", "engine", str(CHESS), "scout"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=300) as engine:
        board = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
        assert engine.play(board, chess.engine.Limit(depth=2)).move.uci() == "a1a8"
        board = chess.Board()
        for move in ("f3", "e5", "g4"):
            board.push_san(move)
        clock = chess.engine.Limit(white_clock=30, black_clock=30)
        assert engine.play(board, clock).move.uci() == "d8h4"
        with engine.analysis(chess.Board()) as endless:
            endless.stop()
            assert endless.wait().move in chess.Board().legal_moves


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")])
def test_a_gtp_session(dress):
    session = {
        "1 protocol_version": "=1 2",
        "known_command genmove # it is": "= true",
        "boardsize 3": "=",
        "komi 0.5": "=",
        "play B b2": "=",
        "play w B2": "? illegal move",
        "play green a1": "? syntax error",
        "final_score": "? cannot score",
        "play black a1": "=",
        "undo": "=",
        "play b pass": "=",
        "7 castle": "?7 unknown command",
        "quit": "=",
    }
    replies = answers(GO, "random", dress("\n".join(session) + "\nname\n")).split("\n\n")
    assert [reply.strip() for reply in replies[:-1]] == list(session.values())


def test_the_line_protocol_may_be_typed_with_spaces():
    asked = "outplay 1\nmoves 1 2 1 2 1 2\ntime 0.05\ngo\nmoves 1 2 1 2 1\nclock 5 0 5\ngo\n"
    assert answers("connect4", "scout", asked) == "ready\n1\n1\n"


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("connect4", "outplay\t2\n", "version 1"),
        ("connect4", "outplay 1\nmoves 9\ngo\n", "'9'"),
        ("connect4", "outplay 1\ntime soon\ngo\n", "take one number"),
        ("pig", "uci\n", "two players, with no secrets and no luck"),
        ("kuhn", "outplay 1\n", "told only the moves"),
    ],
)
def test_refusals(game, text, message):
    assert message in answers(game, "random", text, status=2)
