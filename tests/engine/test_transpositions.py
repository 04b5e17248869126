import gc
import random
import weakref

import pytest
from engine.mazes import Maze

from outplay import prepare
from outplay.analyses.solving import solve
from outplay.engine.line import Line
from outplay.engine.transpositions import TranspositionTable, details_in, move_in
from outplay.games.hex import Hex
from outplay.native.kernel import Kernel
from outplay.native.language import native
from outplay.players.depth_first import Scout


@native
def put(table: TranspositionTable, key: int, number: int, worth: int) -> None:
    table.store(key, number, -number, number & 4095, worth, -number)


@native
def get(table: TranspositionTable, key: int) -> int:
    """What was put, -1 if it is missing, or -2 if it is garbled."""
    first, second, notes = table.probe(key)
    if notes == 0:
        return -1
    whole = second == -first and move_in(notes) == first & 4095 and details_in(notes) == -first
    return first if whole else -2


KERNEL = Kernel("a test", put, get, TranspositionTable.grow)


@pytest.fixture
def line():
    KERNEL.load()
    return prepare.run(Maze(0), Line, compile=False)


def call(line, function, table, *arguments):
    return line.context.call(KERNEL[function], table.address, *arguments)


def test_a_full_bucket_gives_up_what_is_old_or_else_what_is_cheap(line):
    table = TranspositionTable(64)
    assert call(line, get, table, 0) == -1
    for key, worth in (1, 9), (2, 3), (3, 5):
        call(line, put, table, key, 10 * key, worth)
    assert [call(line, get, table, key) for key in (1, 2, 3)] == [10, -1, 30]
    table.age()
    for key in 4, 5:
        call(line, put, table, key, 10 * key, 0)
    assert [call(line, get, table, key) for key in (1, 3, 4, 5)] == [-1, -1, 40, 50]


def test_growing_loses_nothing_and_stops_at_the_size_given(line):
    table, dice = TranspositionTable(11 << 20), random.Random(1)
    keys = [dice.getrandbits(64) - 2**63 for _ in range(30_000)]
    for number, key in enumerate(keys):
        call(line, put, table, key, number, 1)
    before = [call(line, get, table, key) for key in keys]
    assert all(found in (number, -1) for number, found in enumerate(before))
    assert before.count(-1) < len(keys) // 4

    doublings = 0
    while table.should_grow(10**12):
        call(line, TranspositionTable.grow, table, line.address)
        doublings += 1
    assert doublings == 3
    assert [call(line, get, table, key) for key in keys] == before


@pytest.mark.parametrize("threads", [1, 2])
def test_a_table_is_freed_without_waiting_for_the_garbage_collector(threads, monkeypatch):
    tables, build = [], TranspositionTable.__init__

    def watch(table, size):
        build(table, size)
        tables.append(weakref.ref(table))

    monkeypatch.setattr(TranspositionTable, "__init__", watch)
    gc.disable()
    try:
        Scout(time=0.2, threads=threads).analyze(Hex(), lambda analysis: None)
        Scout(nodes=20_000, threads=threads).analyze(Hex())
        solve(Hex(), time=0.2, threads=threads)
        Scout(depth=1).analyze(Hex())  # lets the last worker return to the pool
        assert [table() for table in tables[:3]] == [None] * 3
    finally:
        gc.enable()
