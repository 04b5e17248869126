import sys
from pathlib import Path

import pytest

import outplay

pytestmark = pytest.mark.usefixtures("easyai")

SCRIPT = """\
from easyAI import TwoPlayerGame, Human_Player, AI_Player, Negamax

class Bones(TwoPlayerGame):
    def __init__(self, people, pile=9):
        self.players, self.pile = people, pile
        self.{mover} = 1
    def possible_moves(self): return TAKES
    def make_move(self, move): self.pile -= move
    def win(self): return self.pile <= 0
    def is_over(self): return self.win()
    def show(self): print(self.pile, "bones")

def main():
    Bones([Human_Player(), Human_Player()]).play()

ai = Negamax(13)
game = Bones([Human_Player(), AI_Player(ai)])
TAKES = [game for game in (1, 2, 3)]
history = game.play()
for step in history:
    raise SystemExit
print("done")
main()
"""


def bundled(easyai, name):
    return str(Path(easyai.__file__).parent / "games" / f"{name}.py")


@pytest.mark.parametrize("mover", ["current_player", "nplayer"])
def test_a_script_loads_without_its_demo(tmp_path, capsys, mover):
    file = tmp_path / "bones.py"
    file.write_text(SCRIPT.format(mover=mover))
    game = outplay.load(file, moves="2")
    assert (str(game), game.player, capsys.readouterr().out) == ("7 bones", 1, "")
    for pile, margin in (9, -1), (10, 1):
        solution = outplay.solve(outplay.load(f"{file}:pile={pile}"))
        assert (solution.margin, solution.compiled) == (margin, True)


def test_a_script_plays_in_other_processes(tmp_path):
    file = tmp_path / "bones.py"
    file.write_text(SCRIPT.format(mover="nplayer"))
    first, second = (outplay.match(file, "random", "random", games=4, jobs=n) for n in (1, 2))
    assert first.players == second.players


@pytest.mark.parametrize(
    ("edit", "message"),
    [(("def win", "def won"), "who has won"), (("current_player = 1", "turn = 0"), "1 or 2")],
)
def test_an_incomplete_game_is_refused(tmp_path, edit, message):
    file = tmp_path / "bones.py"
    file.write_text(SCRIPT.format(mover="current_player").replace(*edit))
    with pytest.raises(outplay.RulesError, match=message):
        outplay.load(file)


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "bones.py").write_text(SCRIPT.format(mover="nplayer"))
    monkeypatch.setitem(sys.modules, "easyAI", None)
    with pytest.raises(outplay.OutplayError, match="pip install easyAI=="):
        outplay.load(tmp_path / "bones.py")


@pytest.mark.parametrize(
    ("name", "depth"),
    [
        ("TicTacToe", 4),
        ("Nim:piles=1,2,2", 5),
        ("Knights:board_size=4,3", 8),
        ("AweleTactical", 3),
        ("Cram:board_size=2,3", 3),
        ("Chopsticks", 3),
        ("Reversi", 2),
    ],
)
def test_bundled_games_have_negamaxs_value(easyai, name, depth):
    name, _, options = name.partition(":")
    game = outplay.load(f"{bundled(easyai, name)}:{options}")
    ours = outplay.Scout(depth=depth, compile=False).analyze(game)
    negamax = easyai.Negamax(depth)
    negamax(game.game)
    assert ours.value == pytest.approx(negamax.alpha, rel=0.001 * depth)


def test_a_live_game_is_copied_without_its_ai(easyai):
    players = [easyai.AI_Player(easyai.Negamax(2)) for _ in range(2)]
    live = easyai.games.Knights(players, (4, 4))
    live.play_move("B3")
    game = outplay.load(live)
    assert (game.player, game.legal_moves()) == (1, live.possible_moves())
    game.play(game.legal_moves()[0])
    assert list(players[1].pos) == [3, 3]
    assert game.game.players[0].AI_algo is None
    assert players[0].AI_algo is not None


def test_the_searches_take_a_live_object():
    from easyAI import Human_Player
    from easyAI.games.TicTacToe import TicTacToe

    game = TicTacToe([Human_Player(), Human_Player()])
    for move in 1, 4, 2, 5:
        game.play_move(move)
    assert outplay.solve(game).best == outplay.best_move(game) == 3
    assert outplay.Scout(depth=2).choose(game) == outplay.MCTS(playouts=99).choose(game) == 3
    assert outplay.perft(game, 1).counts == [5]
