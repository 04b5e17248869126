from pathlib import Path

import outplay

EXAMPLE = Path(__file__).parents[2] / "examples" / "chess_game.py"
FEN = "r5rk/5p1p/5R2/4B3/8/8/7P/7K w"


def test_mate_in_three(chess):
    game = outplay.load(EXAMPLE, position=FEN)
    analysis = outplay.Scout(depth=5).analyze(game)
    assert (analysis.value, analysis.plies) == (1, 5)
    board = chess.Board(FEN)
    for name in outplay.line_names(game, analysis.pv):
        board.push_san(name)
    assert board.is_checkmate()


def test_it_compiles_at_the_first_attempt_and_gives_the_published_perft(chess, monkeypatch):
    monkeypatch.setenv("OUTPLAY_COMPILE_SECONDS", "120")  # whatever the machine's speed
    monkeypatch.setattr("outplay.compiler.build._MOST_ATTEMPTS", 1)
    perft = outplay.perft(outplay.load(EXAMPLE), 4)
    assert (perft.counts, perft.compiled) == ([20, 400, 8902, 197281], True)
