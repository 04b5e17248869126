import contextlib
import csv
import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from arena.toys import Fragile, Highest, Luck, Says
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay import OutplayError, Store
from outplay.arena.game_source import GameSource
from outplay.arena.playing import referee
from outplay.arena.playing.plan import make_plan
from outplay.arena.storing import database
from outplay.cli import main

DATA = Path(__file__).parent / "data"
PILE = DATA / "pile.py"
PLAYERS = (f"{PILE}:Careful", "random")


def match(store, game=PILE, players=PLAYERS, **options):
    options = {"jobs": 1, "hang_seconds": math.inf, "games": 6} | options
    return outplay.match(game, *players, store=store, **options)


def command(store, games, jobs=1):
    options = f"--games {games} --jobs {jobs} --hang-seconds inf --store".split()
    return [sys.executable, "-m", "outplay", "match", PILE, *PLAYERS, *options, store]


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def store(tmp_path):
    match(path := tmp_path / ("a #%.db" if sys.platform == "win32" else "a ?#%.db"))
    return path


@settings(max_examples=5, deadline=None)
@given(st.lists(st.integers(1, 12), max_size=3), st.booleans())
def test_any_split_stores_the_same_games(tmp_path_factory, sizes, gauntlet):
    folder, setup = tmp_path_factory.mktemp("split"), (Luck(), ["random"] * 3)
    for games in [*sizes, 12]:
        result = match(folder / "split.db", *setup, games=games, gauntlet=gauntlet)
        assert result == match(None, *setup, games=games, gauntlet=gauntlet)
    match(folder / "whole.db", *setup, games=12, gauntlet=gauntlet)
    assert list(Store(folder / "split.db")) == list(Store(folder / "whole.db"))
    assert sorted(files(folder)) == ["split.db", "whole.db"]


def test_stored_games_are_not_played_again(store, monkeypatch):
    before, expected = files(store.parent), match(None)
    monkeypatch.setattr(referee, "play", None)
    assert match(store) == expected
    assert files(store.parent) == before


def test_one_job_two_jobs_and_kills_store_the_same(tmp_path):
    killed, stored = tmp_path / "killed.db", 0
    for jobs in (1, 2, 1):
        with subprocess.Popen(command(killed, 10**6, jobs)) as process:
            try:
                while process.poll() is None and stored >= (killed.exists() and len(Store(killed))):
                    time.sleep(0.01)
            finally:
                was_running = process.poll() is None
                process.kill()
        assert was_running
        assert stored < len(Store(killed))
        stored = len(Store(killed))
        before = killed.read_bytes()
        with pytest.raises(OutplayError, match="seed 0, not 1"):
            match(killed, seed=1)
        assert killed.read_bytes() == before
    games = stored + stored % 2 + 100
    match(killed, games=games)
    match(tmp_path / "one.db", games=games)
    match(tmp_path / "two.db", games=games, jobs=2)
    assert list(Store(killed)) == list(Store(tmp_path / "one.db"))
    assert list(Store(killed)) == list(Store(tmp_path / "two.db"))
    assert len(Store(killed)) == games
    assert sql(killed, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": f"{PILE}:left=8"}, "other rules"),
        ({"moves": "one"}, "starting position"),
        ({"players": PLAYERS[::-1]}, "other players"),
        ({"players": (*PLAYERS, "random")}, "other players"),
        ({"seed": 2**70}, "seed 0, not"),
        ({"opening_plies": 1}, "opening plies 2, not 1"),
        ({"max_plies": 5}, "max plies"),
        ({"gauntlet": True}, "a round robin"),
    ],
)
def test_another_match_is_refused(store, change, message):
    before = files(store.parent)
    with pytest.raises(OutplayError, match=message):
        match(store, games=20, **change)
    assert files(store.parent) == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 4"), "format 4"),
        (lambda path: path.write_text("my notes\n" * 99), "not an Outplay store"),
        (lambda path: path.write_text("x"), "not an Outplay store"),
        (lambda path: (path.unlink(), sql(path, "PRAGMA journal_mode = WAL")), "not an Outplay"),
        (lambda path: os.truncate(path, 9000), "damaged"),
        (lambda path: sql(path, "DELETE FROM games WHERE id = 3"), "game 3 is missing"),
        (lambda path: sql(path, "UPDATE games SET moves = '[1'"), "damaged"),
    ],
)
def test_a_file_that_is_no_use_is_left_alone(store, spoil, message):
    spoil(store)
    before = files(store.parent)
    with pytest.raises(OutplayError, match=message):
        match(store, games=20)
    assert files(store.parent) == before


def test_bad_paths_and_options_leave_nothing(tmp_path):
    for path, message in [(tmp_path, "not an"), (tmp_path / "no/a.db", "no folder"), ("", "path")]:
        with pytest.raises(OutplayError, match=message):
            match(path)
    with pytest.raises(outplay.RulesError, match="1 2 3 4"):
        match(tmp_path / "a.db", Fragile(), ["random"] * 2)
    assert "there is no store" in run("games", tmp_path / "a.db", status=2)
    assert not files(tmp_path)


@pytest.mark.parametrize("limit", [5_000, 200_000])
def test_a_full_disk(tmp_path, limit):
    resource, path = pytest.importorskip("resource"), tmp_path / "a.db"
    done = subprocess.run(
        command(path, 200),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "the disk is full" in done.stderr
    assert path.exists() == (limit > 5_000)
    assert match(path, games=200) == match(None, games=200)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]


def test_a_second_run_is_refused_but_a_reader_is_not(tmp_path):
    path = tmp_path / "a.db"

    def intrude(result):
        assert len(Store(path)) == result.games
        if result.games == 2:
            with pytest.raises(OutplayError, match="in use by another run"):
                match(path)
            done = subprocess.run(command(path, 6), capture_output=True, text=True)
            assert done.returncode == 2
            assert "in use by another run" in done.stderr

    assert match(path, progress=intrude) == match(path) == match(None)


def games_in_a_copy(path):
    return len(Store(shutil.copy(path, path.with_name(f"copy {len(files(path.parent))}.db"))))


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_the_file_alone_is_whole_though_a_reader_is_open(store, is_interrupted):
    with contextlib.closing(sqlite3.connect(store)) as reader:

        def look(result):
            assert reader.execute("SELECT count(*) FROM games").fetchall() >= [(result.games,)]
            if is_interrupted and result.games == 20:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt) if is_interrupted else contextlib.nullcontext():
            match(store, games=20, progress=look)
        assert games_in_a_copy(store) == 20


def test_a_reader_in_mid_query_is_reported_and_resuming_finishes_the_file(store, monkeypatch):
    monkeypatch.setattr(database, "_READER_SECONDS", 0.05)
    with contextlib.closing(sqlite3.connect(store)) as reader:
        rows = reader.cursor()

        def look(result):
            if result.games == 10:
                rows.execute("SELECT * FROM games").fetchone()

        with pytest.raises(OutplayError, match=r"newest are only in .*-wal"):
            match(store, games=20, progress=look)
        assert len(Store(store)) == 20
        rows.close()
        assert match(store, games=20) == match(None, games=20)
        assert games_in_a_copy(store) == 20


def test_plans_share_a_store_but_not_with_a_match(tmp_path):
    path, played = tmp_path / "a.db", []
    for games in (6, 12):
        plans = {f"{n}": make_plan(Highest(n), ["random"] * n, games=games) for n in (2, 3)}
        with GameSource(store=path, jobs=1) as source, GameSource(jobs=1) as plain:
            for label, plan in plans.items():
                played = list(source.games(plan, label))
                assert played == list(plain.games(plan, label))
    assert [(each.label, each.games) for each in Store(path).series] == [("2", 12), ("3", 12)]
    assert Store(path).export(tmp_path / "a.csv") == 24
    with pytest.raises(OutplayError, match="holds a study"):
        match(path)


def test_the_first_format_still_opens_replays_and_extends(tmp_path):
    path = shutil.copy(DATA / "format-1.db", tmp_path)
    lines = (DATA / "format-1.jsonl").read_text().splitlines()
    assert [game.to_json() for game in Store(path)] == list(map(json.loads, lines))
    assert {game.ending for game in Store(path)} == {"finished", "forfeit"}
    for game in Store(path):
        assert len(Store(path).replay(game.number, PILE).positions) == len(game.moves) + 1
    assert match(path, games=12).games == len(Store(path)) == 12


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", "\t=a", "'a", "007", '="a,\nb" é'])
def test_names_stay_text(tmp_path, name):
    bot = Says("illegal")
    bot.name = name
    match(tmp_path / "a.db", Highest(), [bot, "random"], games=2, opening_plies=0)
    for file in ("a.csv", "a.JSONL"):
        run("export", tmp_path / "a.db", tmp_path / file)
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    assert (row["player_0"], row["player_1"], row["forfeited_by"]) == (f"'{name}", "random", "0")
    line = json.loads((tmp_path / "a.JSONL").read_text().splitlines()[0])
    assert (line["players"], line["scores"]) == ([name, "random"], [0, 1])


def test_a_failed_export_clobbers_nothing(store):
    (target := store.with_name("a.csv")).write_text("precious")
    sql(store, "UPDATE games SET payoffs = 'x' WHERE id = 5")
    before = files(store.parent)
    assert "damaged" in run("export", store, target, status=2)
    assert "store itself" in run("export", store, store, status=2)
    assert "end it in" in run("export", store, store.with_name("a.txt"), status=2)
    assert files(store.parent) == before


def test_listing_and_replaying(tmp_path):
    path = tmp_path / "a.db"
    result = match(path, games=30, moves="one")
    forfeits = [
        json.loads(line) for line in run("games", path, "--forfeits", "--json").splitlines()
    ]
    assert len(forfeits) == result.players[0].forfeits > 0
    assert "'none'" in run("replay", path, forfeits[0]["number"]).splitlines()[-1]
    assert "There are more" in run("games", path, "--player", "random")
    shown = json.loads(run("replay", path, 2, "--json"))
    assert shown["positions"][0].strip() == "8 left"
    assert shown["address"].endswith(f"moves=one,{','.join(shown['moves'])}&ply=1")
    assert "no game 31" in run("replay", path, 31, status=2)
    assert "other rules" in run("replay", path, 1, "--game", f"{PILE}:left=12", status=2)


def test_a_live_game_with_dice_replays(tmp_path):
    match(path := tmp_path / "a.db", Luck(), ["random"] * 2)
    with pytest.raises(OutplayError, match="live Luck"):
        Store(path).replay(1)
    replay = Store(path).replay(1, Luck())
    assert replay.positions[-1].last == int(replay.stored.moves[-1])


@pytest.mark.parametrize("game", ["count.kif", "openspiel:pig:winscore=5"])
def test_rule_sheets_and_openspiel_games_resume_and_replay(tmp_path, monkeypatch, game):
    pytest.importorskip("pyspiel" if ":" in game else "outplay.gdl")
    monkeypatch.chdir(tmp_path)
    Path("count.kif").write_text(
        "(role a) (role b) (n 1) (n 2) (<= (legal ?r (say ?n)) (role ?r) (n ?n))"
        "(<= (next (said ?r ?n)) (does ?r (say ?n))) (<= terminal (true (said a ?n)))"
        "(<= (goal ?r ?n) (true (said ?r ?n)))"
    )
    for games in (2, 4):
        match("a.db", game, ["random"] * 2, games=games)
    assert [Store("a.db").replay(n).positions[-1].is_over() for n in (1, 4)] == [True, True]


class Stuck(Fragile):
    def play(self, move):
        self.count = move
        while move == 3:
            time.sleep(0.01)


def test_rules_that_hang_stop_a_stored_run_too(tmp_path):
    with pytest.raises(outplay.RulesError, match=r"(?s)hung.*1 2 3"):
        match(tmp_path / "a.db", Stuck(), ["random"] * 2, hang_seconds=0.3)
    assert not files(tmp_path)
