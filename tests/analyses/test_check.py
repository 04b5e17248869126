import copy
import random
import re

import pytest

from outplay import CHANCE, check


class Nim:
    """Take one or two; whoever takes the last wins."""

    def __init__(self):
        self.left = 7
        self.player = 0

    def legal_moves(self):
        return [take for take in (1, 2) if take <= self.left]

    def play(self, move):
        self.left -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.left <= 0

    def payoff(self, player):
        return 0 if player == self.player else 1


def nim_with(**members):
    return type("Faulty", (Nim,), members)()


def play_on_a_copy(self, move):
    following = copy.copy(self)
    Nim.play(following, move)
    return following


def noting_moves(self):
    self.most = 1 + self.left % 2
    return Nim.legal_moves(self)


def play_as_noted(self, move):
    Nim.play(self, min(move, getattr(self, "most", 2)))


def counting_estimate(self, player):
    self.asked = getattr(self, "asked", 0) + 1
    return 0


def play_and_remember(self, move):
    Nim.play(self, move)
    self.history.append(move)


def play_as(player):
    def play(self, move):
        self.left, self.player = self.left - move, player

    return play


class Take:
    def __rsub__(self, left):
        return left - 1


FAULTS = {
    r"no payoff\(\)": dict(payoff=None),
    "no legal move": dict(is_over=lambda self: False),
    "must return or yield": dict(legal_moves=lambda self: None),
    "player is 2": dict(play=play_as(2)),
    "payoff returned None": dict(payoff=lambda self, player: None),
    "estimate returned nan": dict(estimate=lambda self, player: float("nan")),
    "can't be negative": dict(play=play_as(CHANCE), chance_weight=lambda self, move: -1),
    "0 for every move": dict(play=play_as(CHANCE), chance_weight=lambda self, move: 0),
    "offers 1 twice": dict(legal_moves=lambda self: [1, 1]),
    "names both 1 and 2": dict(move_name=lambda self, move: "take"),
    "estimate changes self.asked": dict(estimate=counting_estimate),
    "legal_moves changes self.most": dict(legal_moves=noting_moves, play=play_as_noted),
    "outside the game object|whole position": dict(
        history=[], play=play_and_remember, payoff=lambda self, player: len(self.history)
    ),
    "random numbers": dict(payoff=lambda self, player: random.choice([1, 2])),
    "no random game ended": dict(play=lambda self, move: None),
    "9, which is not a legal move": dict(tactical_moves=lambda self: [9]),
    "not an int or a tuple": dict(position_key=lambda self: [self.left]),
    "position_key is the same.*to move": dict(position_key=lambda self: self.left),
    "position_key is the same.*there": dict(position_key=lambda self: (self.player, self.left % 3)),
    "leaves out every best move": dict(moves_worth_searching=lambda self: [1]),
    "margin_bounds returned": dict(margin_bounds=lambda self: (0, 1)),
    "soonest_result returned": dict(soonest_result=lambda self: (2, 2)),
    "still to be won": dict(
        position_key=lambda self: (self.player, self.left > 2), banked_margin=lambda self: self.left
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_each_fault_is_reported(message):
    problems = check(nim_with(**FAULTS[message]), games=10).problems
    assert any(re.search(message, problem) for problem in problems), problems


def test_sound_rules_and_hooks_pass_and_are_left_unchanged():
    game = nim_with(
        position_key=lambda self: (self.player, self.left),
        moves_worth_searching=lambda self: [self.left % 3 or 1],
        margin_bounds=lambda self: (1, 1) if self.left % 3 else (-1, -1),
        soonest_result=lambda self: (1, 2),
    )
    assert check(game).problems == []
    assert vars(game) == vars(Nim())


@pytest.mark.parametrize(
    "members", [dict(play=play_on_a_copy), dict(legal_moves=lambda _: [Take()])]
)
def test_a_play_that_returns_a_new_game_and_moves_without_eq_pass(members):
    assert check(nim_with(**members), games=3).problems == []


def test_a_question_that_only_tidies_the_state_is_a_warning():
    class Linked(Nim):
        def __init__(self):
            super().__init__()
            self.next = {}

        def play(self, move):
            self.next[self.left] = self.left - move
            super().play(move)

        def is_over(self):
            while self.next.setdefault(7, 7) != (
                further := self.next.get(self.next[7], self.next[7])
            ):
                self.next[7] = further
            return self.next[7] == 0

    report = check(Linked())
    assert report.problems == []
    (warning,) = report.warnings
    assert (
        f"line {Linked.is_over.__code__.co_firstlineno}: Linked.is_over changes self.next"
        in warning
    )


def test_a_cache_is_a_warning_until_it_goes_stale():
    class Caching(Nim):
        def __init__(self, slots):
            super().__init__()
            self.slots, self.known = slots, {}

        def is_over(self):
            return self.known.setdefault(self.left % self.slots, self.left <= 0)

    sound, stale = check(Caching(slots=8)), check(Caching(slots=7))
    assert (sound.problems, len(sound.warnings)) == ([], 1)
    assert stale.problems and not stale.warnings


class Lock:
    """Alone: enter the whole code. A wrong digit starts it again, so random play never does."""

    players = 1

    def __init__(self):
        self.player, self.right = 0, 0

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.right = self.right + 1 if move == self.right % 3 else 0

    def is_over(self):
        return self.right == 20

    def payoff(self, player):
        return 1


class CountingLock(Lock):
    """No position recurs, so there are too many to try."""

    def __init__(self):
        super().__init__()
        self.entered = 1

    def play(self, move):
        super().play(move)
        self.entered = (4 * self.entered + move) % 1_000_003


def variant(cls, **members):
    return type("Variant", (cls,), members)()


@pytest.mark.parametrize(
    "game", [Lock(), variant(CountingLock, estimate=lambda self, player: self.right)]
)
def test_a_puzzle_that_random_play_never_finishes_passes(game):
    report = check(game)
    assert (report.problems, report.warnings) == ([], [])


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (variant(Lock, payoff=lambda self, player: None), "payoff returned None"),
        (variant(Lock, legal_moves=lambda self: range(2)), "no moves can end it"),
        (variant(Lock, estimate=lambda self, _: 1 / (self.right - 18)), "moves: (0 1 2 ?){6}$"),
        (variant(CountingLock, players=2), "nor did a search"),
    ],
)
def test_faults_beyond_the_reach_of_random_play_are_reported(game, message):
    (problem,) = check(game).problems
    assert re.search(message, problem)


def test_a_puzzle_too_hard_to_finish_is_a_warning():
    report = check(CountingLock())
    assert report.problems == []
    (warning,) = report.warnings
    assert "payoff() is untested" in warning


def test_legal_moves_may_change_the_state_if_it_restores_it():
    class Trying(Nim):
        def __init__(self):
            super().__init__()
            self.notes = {"a": 1, "b": 2}

        def legal_moves(self):
            first = next(iter(self.notes))
            self.notes[first] = self.notes.pop(first)
            return super().legal_moves()

    assert check(Trying()).problems == []


def test_an_exception_is_reported_once_with_its_line_and_moves():
    class Dividing(Nim):
        def estimate(self, player):
            return 1 / (self.left - 6)

    (problem,) = check(Dividing()).problems
    line = Dividing.estimate.__code__.co_firstlineno + 1
    assert problem.splitlines() == [
        "ZeroDivisionError: division by zero",
        f"  {__file__}, line {line}, in estimate",
        "    return 1 / (self.left - 6)",
        "This happened after the moves: 1",
    ]


def test_rules_that_do_not_compile_say_why_but_are_not_wrong():
    class Evaluating(Nim):
        def is_over(self):
            return eval("self.left <= 0")

    report = check(Evaluating())
    assert (report.problems, report.compiled) == ([], False)
    assert f"line {Evaluating.is_over.__code__.co_firstlineno + 1}" in report.slow_reason
    assert check(Nim()).compiled
