"""One thread's compilation is no other thread's concern, and no forked child's."""

import multiprocessing
import subprocess
import sys
import threading
import time
import warnings
from contextlib import contextmanager

import pytest

import outplay
from outplay.engine.threads import Clock
from outplay.support import activity, locks


@contextmanager
def another_thread_compiling():
    started, done = threading.Event(), threading.Event()

    def compile_slowly():
        with locks.holding(locks.COMPILER), activity.compiling("Compiling"), locks.LLVM:
            started.set()
            done.wait(60)

    thread = threading.Thread(target=compile_slowly)
    thread.start()
    started.wait()
    try:
        yield thread, done
    finally:
        done.set()
        thread.join()


def test_compiled_rules_are_searched_meanwhile():
    game = outplay.load("tictactoe")
    outplay.solve(game)
    with another_thread_compiling() as (thread, _):
        assert outplay.solve(game).outcome == "draw"
        assert thread.is_alive()


def test_it_is_not_taken_off_this_threads_clock():
    with another_thread_compiling():
        time.sleep(0.05)
        clock = Clock(None)
    assert clock.elapsed() >= 0


def solve_a_new_game():
    assert outplay.solve(outplay.load("hex:size=2")).outcome == "win"


@pytest.mark.posix
def test_a_forked_child_can_compile():
    child = multiprocessing.get_context("fork").Process(target=solve_a_new_game, daemon=True)
    with another_thread_compiling() as (_, done), warnings.catch_warnings(action="ignore"):
        threading.Timer(0.2, done.set).start()
        child.start()
    child.join(120)
    assert child.exitcode == 0


FORK_WHILE_LOGGING = """
import os, threading, time
from outplay.support import locks
import logging

def compile_slowly():
    with locks.COMPILER:
        started.set()
        time.sleep(0.3)
        logging.getLogger("numba")

started = threading.Event()
threading.Thread(target=compile_slowly).start()
started.wait()
if not os.fork():
    os._exit(0)
print("forked")
"""


@pytest.mark.posix
def test_a_fork_doesnt_keep_a_compilation_from_logging():
    command = [sys.executable, "-W", "ignore", "-c", FORK_WHILE_LOGGING]
    assert subprocess.check_output(command, text=True, timeout=60) == "forked\n"
