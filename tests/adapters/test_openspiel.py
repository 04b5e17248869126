import copy
import pickle
import random
import sys

import pytest

import outplay
from outplay.adapters import openspiel, openspiel_bot

pytestmark = [pytest.mark.usefixtures("pyspiel"), pytest.mark.filterwarnings("error")]


@pytest.mark.parametrize(
    "spec", ["hex:board_size=3", "hex(board_size=3)", " HEX ( num_rows = 3 ):num_cols=3"]
)
def test_parameters(spec):
    assert len(outplay.load(f"openspiel:{spec}").legal_moves()) == 9


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("phantom_ttt", "imperfect information, and no resample_from_infostate"),
        ("stones_and_gems", "samples its own chance"),
        ("mfg_crowd_modelling", "mean-field"),
        ("misere(game=kuhn_poker())", "imperfect information"),
        ("morpion_solitaire", "crashes"),
        ("yacht", "7,776 outcomes, and the limit is 4,096"),
        ("misere(game=yacht())", "7,776 outcomes"),
        ("restricted_nash_response", "changes another game"),
        ("conect_four", "did you mean connect_four"),
        ("hex:boardsize=3", "did you mean board_size"),
        ("hex(board_size=big)", "whole number"),
        ("hex(board_size=3", "write an OpenSpiel game as"),
        ("", "write an OpenSpiel game as"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.load(f"openspiel:{spec}")


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(outplay.OutplayError, match="pip install open_spiel"):
        outplay.load("openspiel:hex")


def test_known_values():
    assert outplay.solve(outplay.load("openspiel:tic_tac_toe")).margin == 0
    assert outplay.solve(outplay.load("openspiel:hex(board_size=3)")).margin > 0
    nim = "nim(pile_sizes=1;1,is_misere=false)"
    assert outplay.solve(outplay.load(f"openspiel:{nim}")).margin < 0
    assert outplay.solve(outplay.load(f"openspiel:misere(game={nim})")).margin > 0


def test_dice_against_plain_expectimax(pyspiel):
    def value(state):
        if state.is_terminal():
            return state.returns()[0] - state.returns()[1]
        if state.is_chance_node():
            return sum(odds * value(state.child(a)) for a, odds in state.chance_outcomes())
        best = min if state.current_player() else max
        return best(value(state.child(action)) for action in state.legal_actions())

    game = pyspiel.load_game("pig(winscore=4,diceoutcomes=3,horizon=6)")
    expected = value(game.new_initial_state())
    assert outplay.solve(outplay.load(game)).margin == pytest.approx(expected)


@pytest.mark.parametrize("spec", ["catch", "pig:players=3,winscore=8", "connect_four"])
def test_check_and_every_kind_of_search(spec):
    game = outplay.load(f"openspiel:{spec}")
    assert outplay.check(game, games=1).problems == []
    while game.player == outplay.CHANCE:
        game.play(game.legal_moves()[0])
    for player in "scout:depth=3", "mcts:playouts=20,policy=past":
        assert outplay.load_player(player).choose(game) in game.legal_moves()


SMALL = {
    "breakthrough": "(rows=4,columns=2)",
    "clobber": "(rows=3,columns=3)",
    "connect_four": "(rows=4,columns=4)",
    "dots_and_boxes": "(num_rows=1,num_cols=2)",
    "gomoku": "(size=3,connect=3)",
    "havannah": "(board_size=2,swap=true)",
    "hex": "(board_size=3,swap=true)",
    "mnk": "(m=3,n=3,k=3)",
    "nim": "(pile_sizes=2;3;4)",
    "pig": "(winscore=6,diceoutcomes=3,horizon=8)",
    "y": "(board_size=3)",
}


@pytest.mark.parametrize(
    "name", sorted(openspiel._SHOWN_IN_FULL | openspiel._SHOWN_BUT_FOR_CHOICES)
)
def test_positions_that_share_a_key_share_their_future(name):
    start, chooser = outplay.load(f"openspiel:{name}{SMALL.get(name, '')}"), random.Random(0)
    futures = {}
    for _ in range(150):
        game = copy.deepcopy(start)
        for _ in range(12):
            if game.is_over():
                break
            key, moves = game.position_key(), game.legal_moves()
            children = [game.state.child(move) for move in moves[:12]]
            future = moves, [(str(c), c.current_player(), c.returns()) for c in children]
            assert futures.setdefault(key, future) == future
            game.play(chooser.choice(moves[:4]))


def test_keys_merge_only_where_that_is_known_to_be_safe(pyspiel):
    def key(name, moves):
        return outplay.load(f"openspiel:{name}", moves=moves).position_key()

    assert key("connect_four", "x0 o1 x2") == key("connect_four", "x2 o1 x0")
    # The same FEN, but only the first has seen a position twice.
    assert key("chess", "Nf3 Nf6 Ng1 Ng8") != key("chess", "Nc3 Nc6 Nb1 Nb8")
    chess = pyspiel.load_game("chess")
    other = outplay.load(chess.new_initial_state("7k/8/8/8/8/8/8/KQ6 w - - 0 1"))
    assert other.position_key() != outplay.load(chess).position_key()


def test_a_live_state_is_copied(pyspiel):
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    state.apply_action(4)
    game = outplay.load(state, moves="o(0,0)")
    assert state.history() == [4]
    assert pickle.loads(pickle.dumps(game)).state.history() == [4, 0]


def test_our_bot_in_openspiels_own_loop(pyspiel):
    game = pyspiel.load_game("tic_tac_toe")
    bots = [openspiel_bot("scout:depth=5"), pyspiel.make_uniform_random_bot(1, 0)]
    scores = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[0] for seed in range(4)]
    assert min(scores) >= 0
    assert max(scores) == 1
    with pytest.raises(outplay.OptionError, match="not a player"):
        openspiel_bot(7)


def test_their_mcts_in_a_match_of_several_processes():
    def scores(jobs):
        players = "openspiel-mcts:playouts=300", "random"
        result = outplay.match("openspiel:connect_four", *players, games=4, jobs=jobs)
        return {player.name: player.score for player in result.players}

    assert scores(1) == scores(2) == {"openspiel-mcts:playouts=300": 1, "random": 0}


def test_their_mcts_moves_with_no_time():
    game = outplay.load("openspiel:go")
    assert outplay.load_player("openspiel-mcts:time=1e-9").choose(game) in game.legal_moves()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("tictactoe", "", "only OpenSpiel's own games"),
        ("openspiel:cliff_walking", "", "rewards at the end"),
        ("openspiel:hex", "time=1,playouts=5", "not both"),
    ],
)
def test_their_mcts_refuses(game, options, message):
    with pytest.raises(outplay.OptionError, match=message):
        outplay.match(game, f"openspiel-mcts:{options}", "random", games=2, jobs=1)
