"""Ending a search: by Ctrl-C, in a process of its own, and by the clock."""

import select
import signal
import subprocess
import sys
import threading

import pytest

import outplay
from outplay.engine.threads import limited_by

SCRIPT = """
import signal
import threading
import time

from outplay.analyses.perft import bench, perft
from outplay.games.hex import Hex
from outplay.games.tictactoe import TicTacToe
from outplay.players.depth_first import Scout
from outplay.analyses.solving import solve


class Stuck:
    '''Loops for ever, but only on a line that random games won't find.'''

    def __init__(self):
        self.player = 0
        self.plies = 0
        self.total = 0

    def legal_moves(self):
        return range(10)

    def play(self, move):
        self.plies += 1
        self.total += move
        while self.plies == 12 and self.total == 0:
            self.player = 1 - self.player

    def is_over(self):
        return self.plies == 13

    def payoff(self, player):
        return self.total if player else 0


def announce():
    '''Speak once a search thread has been in native code for a while.'''
    import sys
    seen = 0
    while seen < 20:
        time.sleep(0.01)
        names = set()
        for frame in sys._current_frames().values():
            while frame:
                names.add(frame.f_code.co_qualname)
                frame = frame.f_back
        seen += {{"Context.call", "ThreadPool.supervise"}} <= names
    print("searching", flush=True)


signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=announce, daemon=True).start()
try:
    {search}
except KeyboardInterrupt:
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.1, "something is still running"
    print("stopped", perft(TicTacToe(), 2).counts)
"""


@pytest.mark.posix
@pytest.mark.parametrize(
    "search",
    [
        "solve(Hex(), threads=2)",
        "Scout(depth=50, threads=2).analyze(Hex())",
        "perft(Hex(), 20)",
        "bench(Hex(), 1000)",
        "solve(Stuck())",
        "solve(Stuck(), compile=False)",
        "Scout(depth=13).analyze(Stuck())",
        "Scout(depth=13, compile=False).analyze(Stuck())",
    ],
)
def test_ctrl_c_ends_the_search_and_leaves_the_process_usable(search, tmp_path):
    script = tmp_path / "interrupted.py"
    script.write_text(SCRIPT.format(search=search))
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline() == "searching\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped [9, 72]\n"
        finally:
            process.kill()


@pytest.mark.posix
def test_a_limit_that_expires_during_the_wait_still_ends_the_search():
    # CPython's SimpleQueue waits for ever if its timeout runs out before it has begun to wait.
    def search():
        moments = iter([1e-9] * 100_000)
        with limited_by(lambda: next(moments, 0.0)):
            player.choose(game)

    game, player = outplay.load("hex"), outplay.MCTS(time=600, memory=1)
    with limited_by(lambda: 0.0):
        player.choose(game)
    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    thread.join(60)
    assert not thread.is_alive()
