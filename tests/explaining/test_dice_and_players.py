"""Trees with dice and with payoff vectors, against plain recursion in exact fractions."""

import json
import random
import re
from fractions import Fraction

import pytest

import outplay
from outplay import textbook
from outplay.explaining.trees import one_line


def grow(dice, depth, players):
    """A node is (kind, children, odds); a leaf is a number, or a list of payoffs."""
    if depth == 0 or (depth < 4 and dice.random() < 0.2):
        return [dice.randint(0, 3) for _ in range(players)] if players else dice.randint(-5, 5)
    kinds = [f"P{player}" for player in range(players)] if players else ["MAX", "MIN"]
    kind = "P0" if players and depth == 4 else dice.choice(["", "", "CHANCE", dice.choice(kinds)])
    weights = [dice.randint(1, 5) for _ in range(dice.randint(1, 3))]
    odds = [Fraction(weight, sum(weights)) for weight in weights]
    return kind, [grow(dice, depth - 1, players) for _ in weights], odds


def recursion(tree, mover, players):
    if not isinstance(tree, tuple):
        return tree if players else [tree, -tree]
    kind, children, odds = tree
    if kind == "CHANCE":
        values = [recursion(child, mover, players) for child in children]
        return [
            sum(p * v for p, v in zip(odds, own, strict=True)) for own in zip(*values, strict=True)
        ]
    mover = {"": mover, "MAX": 0, "MIN": 1}.get(kind) if kind[:1] != "P" else int(kind[1])
    values = [recursion(child, (mover + 1) % (players or 2), players) for child in children]
    return max(values, key=lambda value: value[mover])


def in_brackets(tree):
    if not isinstance(tree, tuple):
        return str(tree)
    kind, children, odds = tree
    heads = [f"{p}: " if kind == "CHANCE" else "" for p in odds]
    return f"{kind}({', '.join(map(str.__add__, heads, map(in_brackets, children)))})"


def as_outline(tree, indent="", head=""):
    if not isinstance(tree, tuple):
        return f"{indent}{head}{tree}\n"
    kind, children, odds = tree
    heads = [f"{p}: " if kind == "CHANCE" else "" for p in odds]
    below = map(as_outline, children, [f"{indent}  "] * len(odds), heads)
    return f"{indent}{head}{kind or 'node'}\n{''.join(below)}"


def as_objects(tree, **more):
    if not isinstance(tree, tuple):
        return {"value": tree, **more}
    kind, children, odds = tree
    extras = [{"p": float(p)} if kind == "CHANCE" else {} for p in odds]
    below = [as_objects(child, **extra) for child, extra in zip(children, extras, strict=True)]
    return {"children": below, **more} | ({"type": kind.lower()} if kind else {})


def spellings(tree, players=None):
    text = in_brackets(tree)
    return text, as_outline(tree), json.dumps(as_objects(tree)), one_line(text, players=players)


@pytest.mark.parametrize("seed", range(60))
def test_random_trees_with_dice(seed):
    dice = random.Random(seed)
    tree = grow(dice, 4, 0)
    expected = float(recursion(tree, 0, 0)[0])
    for text in spellings(tree):
        switches = {name: dice.random() < 0.5 for name in ("strict", "fail_hard", "right_to_left")}
        for search in outplay.compare(text, **switches).explanations:
            assert search.value == pytest.approx(expected, abs=1e-12), text


@pytest.mark.parametrize("seed", range(60))
def test_random_trees_for_three(seed):
    tree = grow(random.Random(seed), 4, 3)
    for text in spellings(tree, 3):
        search = outplay.explain(text, "maxn", players=3)
        assert search.value == pytest.approx(recursion(tree, 0, 3), abs=1e-12), text
        assert search.to_json()["value"] == list(search.value)


@pytest.mark.parametrize(
    ("tree", "value"),
    [
        ("MAX(CHANCE(0.9: 10, 0.1: 0) MIN(4 6))", 9),
        ("MAX(MAX(1 9) MIN(4 5))", 9),
        ("MIN((3 12) (2 4 6))", 6),
        ("CHANCE(1 2 3 4 5 6)", 3.5),
        ("(CHANCE((1 9) (3 5)) 1)", 2),
        ("CHANCE(1: 2, 0: inf)", 2),
        ("CHANCE(0.1: 1, 0.2: 1, 0.7: 0)", 0.3),
    ],
)
def test_trees_worked_by_hand(tree, value):
    assert {search.value for search in outplay.compare(tree).explanations} == {value}


def test_an_expectation_is_never_called_a_win():
    game = outplay.load("pig:target=3")
    for search in outplay.explain(game, depth=3), outplay.explain(Gamble()):
        assert "win" not in search.trace().rpartition("\n")[2] + search.text
        assert not re.search(r"\bwin\b", search.svg())
    assert str(textbook.minimax(Gamble()).value) == "+0.5 on average"
    assert outplay.explain(Gamble()).text == "0.5"


class Gamble:
    def __init__(self):
        self.player, self.roll = outplay.CHANCE, None

    def legal_moves(self):
        return [1, 2, 3, 4]

    def play(self, move):
        self.roll = move

    def is_over(self):
        return self.roll is not None

    def payoff(self, player):
        return int((self.roll > 1) == (player == 0))


class Market:
    """Three players each pick a digit, a die is rolled, and a seeded table pays them."""

    players = 3

    def __init__(self, seed):
        self.seed, self.player, self.picks = seed, 0, ()

    def legal_moves(self):
        return [0, 1, 2]

    def chance_weight(self, move):
        return move + 1

    def play(self, move):
        self.picks += (move,)
        self.player = [0, outplay.CHANCE, 1, 2, 0][len(self.picks)]

    def is_over(self):
        return len(self.picks) == 4

    def payoff(self, player):
        return random.Random(f"{self.seed}{self.picks}{player}").randint(0, 9)


@pytest.mark.parametrize("seed", range(5))
def test_max_n_on_a_game(seed):
    def tree(picks):
        game = Market(seed)
        for move in picks:
            game.play(move)
        if game.is_over():
            return [game.payoff(player) for player in range(3)]
        kind = "CHANCE" if game.player == outplay.CHANCE else f"P{game.player}"
        return kind, [tree((*picks, m)) for m in range(3)], [Fraction(w, 6) for w in (1, 2, 3)]

    search = outplay.explain(Market(seed), "maxn")
    assert search.value == pytest.approx(recursion(tree(()), 0, 3))
    assert search.proven


def test_an_estimate_never_outbids_a_win_in_max_n():
    game = outplay.load("tictactoe", moves="a1 a2 b1 b2")
    search = outplay.explain(game, "maxn", depth=1, estimate=lambda game, player: 1000)
    assert (search.nodes[search.line[1]].label, search.proven) == ("c1", False)


@pytest.mark.parametrize(
    ("subject", "options", "cause"),
    [
        ("CHANCE(inf -inf)", {}, "no mean"),
        ("((1 2 3) (4 5 6))", {"players": 3}, "players is for maxn"),
        ("((1 2 3) (4 5 6))", {"algorithm": "maxn", "strict": True}, "strict is for"),
        (Market(0), {"algorithm": "maxn", "players": 2}, "has 3 players"),
    ],
)
def test_refusals(subject, options, cause):
    with pytest.raises(outplay.OptionError, match=cause):
        outplay.explain(subject, **options)
