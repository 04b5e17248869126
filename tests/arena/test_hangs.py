"""Players and rules that never answer, or that take their process with them."""

import itertools
import math
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from arena.toys import Fragile, Highest, Says

import outplay
from outplay.arena.playing import hangs
from outplay.arena.playing.plan import make_plan
from outplay.arena.running.dispatch import play_all
from outplay.errors import moves_before
from outplay.support import activity


def loop():
    while True:
        pass


def swallow():
    while True:
        try:
            time.sleep(1000)
        except BaseException:
            continue


FAULTS = {
    "loop": (loop, "hung"),
    "swallow": (swallow, "hung"),
    "C call": (lambda: sum(itertools.repeat(0)), "hung"),
    "exit": (lambda: os._exit(7), "exit status 7"),
    "kill": (lambda: os.kill(os.getpid(), signal.SIGKILL), "Killed"),
}


class FailsSecond:
    """Plays well in the first seat."""

    def __init__(self, fault):
        self.fault = fault

    def choose(self, game):
        return self.fault() if game.player else 2


def games_of(game, *players, jobs=1, games=2, hang_seconds=0.5):
    return list(play_all(make_plan(game, players, games=games, hang_seconds=hang_seconds), jobs))


@pytest.mark.parametrize(("name", "jobs"), [*((name, 1) for name in FAULTS), ("C call", 2)])
def test_a_player_that_hangs_or_crashes_loses_only_that_game(name, jobs):
    fault, words = FAULTS[name]
    lost, won = games_of(Highest(), Says(1), FailsSecond(fault), jobs=jobs)
    assert (lost.forfeited_by, lost.seating, lost.moves) == (1, (0, 1), ["1"])
    assert words in lost.reason
    assert (won.forfeited_by, won.payoffs) == (None, [2, 1])


class Unlucky:
    def __init__(self, fault):
        self.fault = fault

    def choose(self, game):
        import random

        return self.fault() if random.random() < 0.01 else random.choice(game.legal_moves())


def test_a_crash_within_a_batch_costs_what_an_exception_does():
    crashed, raised = (
        outplay.match(Highest(), Unlucky(fault), Says(1), games=300, opening_plies=0, jobs=2)
        for fault in (lambda: os._exit(1), lambda: 1 / 0)
    )
    counts = [(p.wins, p.draws, p.forfeits) for p in crashed.players]
    assert counts == [(p.wins, p.draws, p.forfeits) for p in raised.players]
    assert crashed.players[0].forfeits > 0
    assert "ended the process" in crashed.players[0].first_forfeit.reason


def test_a_worker_killed_from_outside_costs_nobody_a_game(tmp_path):
    def once():
        if not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGTERM)
        return 0

    assert [g.payoffs for g in games_of(Highest(), Says(1), FailsSecond(once))] == [[1, 0], [2, 1]]


LOCK = threading.Lock()


@pytest.mark.parametrize("on_main_thread", [True, False])
def test_a_bot_that_cannot_travel_is_interrupted_here(on_main_thread):
    def stuck():
        with LOCK:
            time.sleep(1000) if on_main_thread else loop()

    def play():
        return games_of(Highest(), Says(1), FailsSecond(stuck))

    with pytest.warns(RuntimeWarning), ThreadPoolExecutor() as threads:
        games = play() if on_main_thread else threads.submit(play).result()
    assert [game.forfeited_by for game in games] == [1, None]


class Spins(Fragile):
    def play(self, move):
        self.count = move
        self.player = 1 - self.player
        while self.count == 4:
            self.player = 1 - self.player


class Next:
    def choose(self, game):
        return game.count + 1


@pytest.mark.parametrize("player", ["random", Next])
def test_rules_that_hang_stop_the_run_with_their_moves(player):
    with pytest.raises(outplay.RulesError, match="the rules hung") as caught:
        games_of(Spins(), player, player)
    assert moves_before(caught.value) == ["1", "2", "3", "4"]


class Trapped(Highest):
    """Random games all but never find the line that hangs, and a search always does."""

    def __init__(self):
        super().__init__(numbers=range(200))

    def play(self, move):
        super().play(move)
        while self.named == [123, 77]:
            self.player = 2


@pytest.mark.parametrize(("rules", "compiled"), [(Trapped, True), (Trapped, False), (Spins, True)])
def test_rules_that_hang_in_a_search_or_its_compilation_stop_the_run(rules, compiled):
    with pytest.raises(outplay.RulesError, match=r"the rules.* hung"):
        games_of(rules(), outplay.Minimax(depth=2, compile=compiled), "random")


class Slow(Highest):
    def payoff(self, player):
        time.sleep(0.02)
        return self.named[player]


def test_rules_that_hang_while_they_are_adapted_stop_the_run():
    class Stuck(Highest):
        def legal_moves(self):
            loop()

    with pytest.raises(outplay.RulesError, match="the rules hung"):
        games_of(Stuck(2), "random", "random")


def test_a_search_that_makes_progress_is_never_cut_short():
    player = outplay.Minimax(depth=2, compile=False)
    games = games_of(Slow(numbers=range(7)), player, "random", games=1)
    assert games[0].moves[0] == "6" and not any(game.reason for game in games)


def test_compilation_is_left_out():
    def compiles():
        with activity.compiling("something"):
            time.sleep(1.5)
        return 0

    assert not any(game.reason for game in games_of(Highest(), Says(1), FailsSecond(compiles)))


class Patient:
    def __init__(self, time=None):
        self.budget = time

    def choose(self, game):
        return 0


def test_the_default_leaves_room_for_a_stated_time():
    timed = Patient()
    timed.seconds = 300
    plan = make_plan(Highest(), [Patient(), timed, f"{__file__}:Patient:time=500"], games=2)
    allowed = [hangs.player_allowance(plan, entrant, entrant.make()) for entrant in plan.entrants]
    assert allowed == [60, 660, 1060]


def test_without_a_limit_one_job_stays_in_this_process():
    class Here:
        def choose(self, game):
            return 2 if os.getpid() == pid else None

    pid = os.getpid()
    assert not any(g.reason for g in games_of(Highest(), Here, Here, hang_seconds=math.inf))
