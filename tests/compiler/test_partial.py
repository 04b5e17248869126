"""Rules of which only a part compiles, output that compiles to nothing, and the budget."""

import io
import logging
import math
import random
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest
from compiler.test_graph_states import compiled_only
from compiler.test_state import Lock, python_perft

import outplay
from outplay import prepare, textbook
from outplay.errors import OptionError, RulesError, SlowRulesWarning

LOG = logging.getLogger(__name__)


class Race:
    def __init__(self):
        self.left, self.player, self.score = 13, 0, 0

    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.left]

    def play(self, move):
        self.left -= move
        self.score += move * move * (1 - 2 * self.player)
        self.player = 1 - self.player

    def is_over(self):
        return self.left == 0

    def payoff(self, player):
        return self.score * (player == 0)


def slow(value):
    return eval("value")


class Exotic(Lock):
    def opened(self):
        self.score = slow(41) + 1


def test_code_that_no_sample_reaches_costs_nothing_until_a_search_does():
    assert compiled_only(outplay.perft, Exotic(), 7).compiled
    with pytest.warns(SlowRulesWarning, match=r"test_partial.py, line \d+: eval"):
        solution = outplay.solve(Exotic())
    assert (solution.margin, solution.compiled) == (42, False)


HOOKS = {
    "move_priority": lambda self, move: slow(move),
    "moves_worth_searching": lambda self: slow(self.legal_moves()),
    "margin_bounds": lambda self: slow((-200, 200)),
    "soonest_result": lambda self: slow((1, 1)),
    "position_key": lambda self: slow((self.left, self.player)),
    "banked_margin": lambda self: slow(self.score * (1 - 2 * self.player)),
}


class Banking(Race):
    def position_key(self):
        return self.left, self.player

    def banked_margin(self):
        return self.score * (1 - 2 * self.player)


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hook_that_only_saves_time_is_left_out(hook):
    game = type("Hooked", (Banking,), {hook: HOOKS[hook]})()
    with pytest.warns(SlowRulesWarning, match=r"line \d+: eval.* is left out"):
        solution = outplay.solve(game, prove="margin")
    assert (solution.margin, solution.compiled) == (outplay.solve(Race()).margin, True)
    assert f"Only {hook}()" in outplay.check(game, games=1).slow_reason


class Guessing(Race):
    def __init__(self):
        super().__init__()
        self.moves = []

    def play(self, move):
        super().play(move)
        self.moves.append(move)

    def estimate(self, player):
        return math.gamma(sum(self.moves[::2]) % 5 + 1.5) * (1 - 2 * player)


class Forcing(Guessing):
    def estimate(self, player):
        return self.score * (1 - 2 * player)

    def tactical_moves(self):
        return slow([3] if self.left > 5 else [])


@pytest.mark.parametrize("cls", [Guessing, Forcing])
def test_a_hook_that_changes_results_runs_in_cpython(cls):
    with pytest.warns(SlowRulesWarning, match="Only .* runs in CPython"):
        found = outplay.Scout(depth=3).analyze(cls())
    expected = outplay.Scout(depth=3, compile=False).analyze(cls())
    assert (found.value, found.compiled) == (expected.value, True)
    assert found.value != textbook.minimax(Race(), 3).value


def test_an_exception_in_such_a_hook_is_the_users():
    class Failing(Race):
        def estimate(self, player):
            return slow(1) // (self.left - 10)

    with pytest.raises(ZeroDivisionError), pytest.warns(SlowRulesWarning):
        outplay.Scout(depth=2).analyze(Failing())


class Chatty(Race):
    def play(self, move):
        print(f"{self.left / 7:.3e} left", self, sep="|", file=sys.stdout)
        LOG.warning("%s takes %r", self.player, self.take(move))
        sys.stdout.write(str(self.__dict__))
        warnings.warn("again", stacklevel=1) if move > 3 else logging.debug("fine")

    def take(self, move):
        super().play(move)


def test_output_compiles_to_nothing_but_its_arguments_are_worked_out(capfd, caplog):
    assert list(compiled_only(outplay.perft, Chatty(), 6).counts) == python_perft(Race(), 6)
    assert (capfd.readouterr().out, caplog.records) == ("", [])


def test_printing_to_a_file_is_not_dropped():
    class Noting(Race):
        def play(self, move):
            note = io.StringIO()
            print("x" * move, end="", file=note)
            super().play(len(note.getvalue()))

    with pytest.warns(SlowRulesWarning):
        assert list(outplay.perft(Noting(), 3).counts) == python_perft(Race(), 3)


class Shuffling(Race):
    def legal_moves(self):
        moves = super().legal_moves()
        random.shuffle(moves)
        return moves


class Caching(Race):
    moves = None

    def legal_moves(self):
        if self.moves is None:
            self.moves = super().legal_moves()
            random.shuffle(self.moves)
        return self.moves

    def play(self, move):
        super().play(move)
        self.moves = None


class Scratch:
    def __init__(self, size):
        self.cells = np.zeros(size, dtype=int)
        self.made = time.time()
        if np.random.randint(2):
            self.cells[0] = 1


class Overwriting(Race):
    def play(self, move):
        scratch = Scratch(2)
        scratch.cells = np.array([move, 0])
        super().play(int(scratch.cells[0]))


@pytest.mark.parametrize("cls", [Shuffling, Caching, Overwriting])
def test_random_numbers_that_cant_matter_compile(cls):
    assert compiled_only(outplay.solve, cls()).margin == outplay.solve(Race()).margin


class Picking(Lock):
    def opened(self):
        self.score = Shuffling().legal_moves()[0] + 10


class Keeping(Lock):
    def opened(self):
        self.score = int(Scratch(2).cells[0]) + 10


@pytest.mark.parametrize(("cls", "reason"), [(Picking, "shuffle"), (Keeping, "random")])
def test_random_numbers_that_matter_are_never_compiled_away(cls, reason):
    with pytest.warns(SlowRulesWarning, match=f"{reason}.*CHANCE"):
        assert not outplay.solve(cls()).compiled


def test_a_shuffle_that_picks_the_moves_is_refused():
    class Dealing(Shuffling):
        def legal_moves(self):
            return super().legal_moves()[:2]

    with pytest.raises(RulesError, match="CHANCE"):
        outplay.solve(Dealing())


def test_beyond_the_budget_the_rules_run_in_cpython(monkeypatch):
    class Hurried(Race):
        pass

    monkeypatch.setenv("OUTPLAY_COMPILE_SECONDS", "0")
    with pytest.warns(SlowRulesWarning, match="over 0 s.*OUTPLAY_COMPILE_SECONDS"):
        counted = outplay.perft(Hurried(), 4)
    assert (list(counted.counts), counted.compiled) == (python_perft(Race(), 4), False)
    monkeypatch.setenv("OUTPLAY_COMPILE_SECONDS", "60")
    assert compiled_only(prepare.rules_for, Hurried()).compiled


@pytest.mark.parametrize("text", ["soon", "-1", "nan"])
def test_a_budget_that_is_no_time_is_refused(monkeypatch, text):
    monkeypatch.setenv("OUTPLAY_COMPILE_SECONDS", text)
    with pytest.raises(OptionError, match="OUTPLAY_COMPILE_SECONDS"):
        prepare.rules_for(type("Fresh", (Race,), {})())


RULES = """
class Game:
    players, player, left = 1, 0, 5
    def legal_moves(self):
        from helper import most
        return range(1, {limit} + 1)
    def play(self, move): self.left -= move
    def is_over(self): return self.left <= 0
    def payoff(self, player): return 0
"""
SCRIPT = """
import outplay, rules
from outplay.compiler import build
made, real = [], build.Builder.build
build.Builder.build = lambda *arguments: made.append(1) or real(*arguments)
found = outplay.perft(rules.Game(), 1)
print(found.counts[0], found.compiled, bool(made))
"""


def in_new_process(folder):
    command = [sys.executable, "-B", "-c", SCRIPT]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.split(), done.stderr


def test_a_refusal_is_cached_until_the_rules_change(tmp_path):
    (tmp_path / "helper.py").write_text("def most(): return 2")
    (tmp_path / "rules.py").write_text(RULES.format(limit="eval('self.left') // 2"))
    first, second = in_new_process(tmp_path), in_new_process(tmp_path)
    assert (first[0], second[0]) == (["2", "False", "True"], ["2", "False", "False"])
    assert "line 6: eval()" in second[1]
    (tmp_path / "rules.py").write_text(RULES.format(limit="2"))
    assert in_new_process(tmp_path)[0] == ["2", "True", "True"]


def test_a_module_imported_inside_a_function_is_compiled_and_watched(tmp_path):
    (tmp_path / "rules.py").write_text(RULES.format(limit="most()"))
    for most, is_built in ((2, "True"), (2, "False"), (3, "True")):
        (tmp_path / "helper.py").write_text(f"def most(): return {most}")
        assert in_new_process(tmp_path)[0] == [str(most), "True", is_built]
