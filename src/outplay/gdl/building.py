"""Getting a sheet's blueprint from the cache, or from a process that can be stopped."""

import functools
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple, TypeVar

from outplay.gdl import asp
from outplay.gdl.blueprint import Blueprint, draw_up
from outplay.gdl.kif import KifError
from outplay.gdl.sheet import Sheet
from outplay.gdl.slow import SlowReasoner
from outplay.native import cache
from outplay.support import activity
from outplay.support.systems import system

Result = TypeVar("Result")

MAX_SECONDS = 30
"""Of processor time, so that a busy machine doesn't change the outcome."""
MAX_BYTES = 4 << 30
_STEP_SECONDS = 8
_WAKE_SECONDS = 0.2  # on Windows, Ctrl-C doesn't end a wait

_START = "import sys; sys.path[:0] = sys.argv[1:]; from outplay.gdl.building import serve; serve()"


def key_for(sheet: Sheet, what: str) -> str:
    content = repr(([rule[:2] for rule in sheet.rules], sheet.spellings))
    return cache.key_of(what, cache.source_key("gdl"), str((MAX_SECONDS, MAX_BYTES)), content)


class SlowRoute(NamedTuple):
    why: str
    top_down: bool


def blueprint_for(sheet: Sheet) -> Blueprint | SlowRoute:
    """Raises `KifError`."""
    key = key_for(sheet, "blueprint")
    if (data := cache.read(key)) is None:
        asp.new_control()  # if clingo is missing, say so here
        with activity.compiling(f"Grounding {sheet.source}"):
            built = _in_another_process(draw_up, sheet, MAX_SECONDS)
            data = pickle.dumps(_slow_route(sheet, built) if isinstance(built, str) else built)
        cache.write(key, data)
    result: Blueprint | SlowRoute = pickle.loads(data)
    return result


def _slow_route(sheet: Sheet, why: str) -> SlowRoute:
    """Each is tried first where it can be stopped, as in this process it can't."""
    for top_down in False, True:
        trial = functools.partial(_try_one_step, top_down=top_down)
        if not (failure := _in_another_process(trial, sheet, min(MAX_SECONDS, _STEP_SECONDS))):
            return SlowRoute(why, top_down)
    raise KifError(sheet.source, None, f"even for its first state alone, {failure}")


def _try_one_step(sheet: Sheet, top_down: bool) -> None:
    reasoner = SlowReasoner(sheet, top_down)
    legal = reasoner.prospects(reasoner.initial).legal
    reasoner.goals(reasoner.initial)
    if all(legal):
        reasoner.following(reasoner.initial, [moves[0] for moves in legal])


def _in_another_process(job: Callable[[Sheet], Result], sheet: Sheet, seconds: int) -> Result | str:
    """The job's result, or else the limit that it reached."""
    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    tree = system.ProcessTree(command, **pipes)  # type: ignore[arg-type]
    order = pickle.dumps((job, sheet, seconds, MAX_BYTES, os.getpid()))
    with tree.process as child, ThreadPoolExecutor(1) as thread:
        try:
            exchange = thread.submit(child.communicate, order)
            while not wait([exchange], _WAKE_SECONDS).done:
                pass
            data, complaint = exchange.result()
        finally:
            tree.kill()
    if child.returncode == 0:
        result: Result | str | KifError = pickle.loads(data)
        if isinstance(result, KifError):
            raise result
        return result
    if child.returncode == system.OUT_OF_TIME:
        return f"it doesn't ground within {seconds} s"
    if child.returncode == system.OUT_OF_STACK:  # clingo recurses on nested terms
        return "its terms grow too deep to ground"
    if b"MemoryError" in complaint or b"bad_alloc" in complaint:
        return f"it doesn't ground within {MAX_BYTES >> 20:,} MB"
    last = complaint.decode(errors="replace").strip().rpartition("\n")[2]
    raise KifError(sheet.source, None, f"grounding stopped with status {child.returncode} {last}")


def serve() -> None:
    job, sheet, seconds, size, parent = pickle.load(sys.stdin.buffer)
    system.end_with(parent)
    system.limit_this_process(seconds, size)
    gc.disable()  # it would only look, again and again, through millions of lists that all last
    result: object
    try:
        result = job(sheet)
    except KifError as error:
        result = error
    except RecursionError:
        result = "its terms or conditions nest too deeply to ground"
    sys.stdout.buffer.write(pickle.dumps(result))
    sys.stdout.flush()
    os._exit(0)  # freeing all that would take a while
