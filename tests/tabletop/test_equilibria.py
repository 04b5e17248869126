"""`solve` on games with secrets or joint steps, against published values and OpenSpiel."""

import itertools
import json
import random

import pyspiel
import pytest
from click.testing import CliRunner
from tabletop.small_games import Hands, HigherOrLower, Tricks

import outplay
from outplay.cli import main
from outplay.games.kuhn import KuhnPoker

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")


def kuhn_set(state):
    card, actions = "JQK"[state.history()[state.current_player()]], []
    for action in state.history()[2:]:
        actions.append("bet" if action else "check")
    moves = ["fold", "call"] if "bet" in actions else ["check", "bet"]
    return f"card: {card}; actions: {', '.join(actions) or 'none'}", moves


def leduc_set(state):
    cards, moves = [rank + suit for rank in "JQK" for suit in "sh"], ["fold", "call", "raise"]
    dealt = [step.action for step in state.full_history() if step.player < 0]
    actions = [moves[step.action] for step in state.full_history() if step.player >= 0]
    shared = cards[dealt[2]] if dealt[2:] else "face down"
    own = cards[dealt[state.current_player()]]
    return f"card: {own}; shared: {shared}; actions: {', '.join(actions) or 'none'}", moves


def in_openspiel(name, describe, strategy):
    """Its exploitability, and the payoffs."""
    game, policy = pyspiel.load_game(name), {}
    waiting = [game.new_initial_state()]
    while waiting:
        state = waiting.pop()
        waiting += map(state.child, state.legal_actions())
        if state.current_player() >= 0:
            view, names = describe(state)
            odds = strategy[f"player {state.current_player()}: {view}"]
            policy[state.information_state_string()] = [
                (action, odds[names[action]]) for action in state.legal_actions()
            ]
    theirs = pyspiel.TabularPolicy(policy)
    payoffs = pyspiel.expected_returns(game.new_initial_state(), theirs, -1, True)
    return pyspiel.exploitability(game, theirs), payoffs


@pytest.mark.parametrize(
    ("name", "describe", "value", "sets", "spread"),
    [("kuhn", kuhn_set, -1 / 18, 12, 4), ("leduc", leduc_set, -0.0856, 936, 26)],
)
def test_poker(name, describe, value, sets, spread):
    solution = outplay.solve(outplay.load(name))
    assert (solution.outcome, solution.player, len(solution.strategy)) == ("solved", 0, sets)
    assert solution.payoffs[0] == pytest.approx(value, abs=1e-4)
    assert solution.margin == pytest.approx(2 * value, abs=2e-4)
    assert solution.exploitability <= spread / 10_000
    exploitability, payoffs = in_openspiel(f"{name}_poker", describe, solution.strategy)
    assert solution.exploitability == pytest.approx(exploitability, abs=1e-9)
    assert solution.payoffs == pytest.approx(payoffs, abs=1e-9)


class DrawnKuhn(KuhnPoker):
    """Its cards are drawn in play."""

    def __init__(self):
        self.deck, self.hands, self.actions, self.player = ["J", "Q", "K"], [[], []], [], 0

    def legal_moves(self):
        return super().legal_moves() if self.hands[0] else ["deal"]

    def play(self, move):
        if move == "deal":
            for hand in self.hands:
                hand.append(self.deck.pop(random.randrange(len(self.deck))))
        else:
            super().play(move)

    def observation(self, player):
        return self.hands[player], self.actions


class Forgetful(KuhnPoker):
    def observation(self, player):
        return self.hands[player][0], self.actions[-1:]


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    "make", [KuhnPoker, DrawnKuhn, Forgetful, lambda: outplay.load("openspiel:kuhn_poker")]
)
def test_every_way_to_write_kuhn_has_its_value(make, compile):
    solution = outplay.solve(make(), compile=compile)
    assert solution.payoffs[0] == pytest.approx(-1 / 18, abs=1e-4)
    assert len(solution.strategy) == 12


def test_a_joint_step():
    solution = outplay.solve(Hands(), exploitability=1e-6)
    assert solution.exploitability <= 1e-6
    assert solution.best == "paper"
    for odds in solution.strategy.values():
        assert odds == pytest.approx({"rock": 0.25, "paper": 0.5, "scissors": 0.25}, abs=1e-4)


def test_a_face_down_deck_against_brute_force():
    def best(shown, left):
        if not left:
            return 0
        higher = sum(card > shown for card in left) / len(left)
        later = sum(best(card, left - {card}) for card in left) / len(left)
        return max(higher, 1 - higher) + later

    cards = {1, 2, 3, 4}
    game = outplay.load(HigherOrLower, deal=0)
    mean = sum(best(card, cards - {card}) for card in cards) / 4
    assert outplay.solve(game).margin == pytest.approx(mean)
    game.play("higher")
    assert outplay.solve(game).margin == pytest.approx(game.right + best(game.shown, {*game.deck}))


def test_goofspiel_is_even():
    solution = outplay.solve(outplay.load("goofspiel", cards=3))
    assert abs(solution.margin) <= 4 * solution.exploitability


def test_partners_with_secrets_get_a_note():
    class Pairs(Hands):
        players, teams = 3, ((0, 2), (1,))

        def payoff(self, player):
            return super().payoff(player % 2)

    assert "among the seats" in outplay.solve(Pairs()).note


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Tricks(6), r"small_games.py, line \d+: this game has about 2.09e\+13 deals"),
        (lambda: outplay.load("goofspiel"), r"too large.*about \d.\de\+\d\d histories"),
        (lambda: outplay.load("leduc", moves="raise"), "from its start"),
        (lambda: outplay.load("oh_hell"), "has 3 players"),
    ],
)
def test_what_cant_be_solved_is_refused(make, message):
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.solve(make())


def test_it_stops_at_the_time():
    game = outplay.load("leduc")
    outplay.solve(game)
    solution = outplay.solve(game, exploitability=1e-15, time=1)
    assert 1e-15 < solution.exploitability < 0.1


def test_a_large_strategy_is_named_only_when_read():
    strategy = outplay.solve(outplay.load("goofspiel", cards=4)).strategy
    assert len(dict(strategy)) == len(strategy) > 5_000
    for odds in itertools.islice(strategy.values(), 50):
        assert sum(odds.values()) == pytest.approx(1)


def test_the_command():
    found = json.loads(CliRunner().invoke(main, ["solve", "kuhn", "--json"]).stdout)
    assert found["strategy"]["player 1: card: K; actions: bet"]["call"] > 0.99
    assert found["exploitability"] < 4e-4
