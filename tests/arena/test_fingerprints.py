import os
import subprocess
import sys
from pathlib import Path

import pytest
from arena.toys import Highest, Says
from compiler import edits

import outplay
from outplay.arena.playing.entrants import enter
from outplay.arena.storing.fingerprints import of_player, of_rules
from outplay.arena.storing.reading import Store
from outplay.games import BUILT_IN
from outplay.introspect import code_digest
from outplay.introspect.code_digest import digest_with_code
from outplay.loading.games import find_game

PILE = Path(__file__).parent / "data" / "pile.py"
SHEET = """(role a) (init (at 0)) (legal a go) (<= (next (at 1)) (true (at 0)))
(<= terminal (true (at 1))) (goal a 100)"""
RELEASED = {
    "tictactoe": "64a81f7eae63",
    "connect4": "679fe87f7d25",
    "othello": "47511d323e7a",
    "kalah": "864d64c5770c",
    "breakthrough": "aa32f52d8817",
    "hex": "c47b2b64eae6",
    "pig": "060b725cc9a6",
    "kuhn": "a66b473a75da",
    "leduc": "4af46a66076d",
    "goofspiel": "42b10c7535f1",
    "oh_hell": "61a4a39abcc0",
    "sheet": "4ddea73b3976",
    "scout": "c460acbf3f5f",
}


def player(given):
    return of_player(enter(Highest(1), [given])[0])


def both(path):
    return of_rules(outplay.load(path)), player(f"{path}:Careful")


def edited(folder, old="", new=""):
    assert old in PILE.read_text()
    path = folder / "other name.py"
    path.write_text(PILE.read_text().replace(old, new))
    return path


def test_no_release_changes_what_stores_know_the_built_ins_by():
    found = {name: of_rules(find_game(name).at(deal=0))[:12] for name in BUILT_IN}
    found |= {"sheet": of_rules(outplay.GdlGame(SHEET))[:12], "scout": player("scout:depth=2")[:12]}
    assert found == RELEASED


@pytest.mark.parametrize(
    ("library", "spec", "released"),
    [
        ("outplay", f"{PILE}", "b0feccdb1089"),
        ("outplay", f"{PILE.parent}/late.py", "a0bb75c90d80"),
        ("easyAI", f"{PILE.parent}/bones.py:Bones", "eaf335c936f3"),
        ("easyAI", f"{PILE.parent}/bones.py:OldBones", "97ae93e00080"),
        ("pyspiel", "openspiel:tic_tac_toe", "4b3bde1bf253"),
    ],
)
def test_no_release_changes_what_stores_know_other_kinds_by(library, spec, released):
    pytest.importorskip(library)
    assert of_rules(outplay.load(spec))[:12] == released


def test_another_process_and_folder_give_the_same(tmp_path):
    script = "from arena.test_fingerprints import *; print(*both(sys.argv[1]))"
    env = os.environ | {"PYTHONHASHSEED": "5", "PYTHONPATH": str(PILE.parents[2])}
    command = [sys.executable, "-c", script, edited(tmp_path)]
    assert tuple(subprocess.check_output(command, env=env, text=True).split()) == both(PILE)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Whoever takes", "He who takes", (False, False)),
        ("\n", "\r\n", (False, False)),
        ("def play(self, move):", "# note\n\n    def play(self, move: str,):", (False, False)),
        ("left: int = 9", "left: int = 8", (True, False)),
        ("self.left == 0", "self.left in (0, 1000)", (True, False)),
        ("<= left", "<= left < 1000", (True, False)),
        ('"three": 3', '"three": 4', (True, True)),
        ("CARE = 4", "CARE = 3", (False, True)),
        ("slip=5", "slip=6", (False, True)),
        ("SEEN = {}", "SEEN = {0: 1}", (False, True)),
        ("game.left - TAKES", "game.left + TAKES", (False, True)),
    ],
)
def test_only_an_edit_to_the_code_reached_counts(tmp_path, old, new, changed):
    before, after = both(PILE), both(edited(tmp_path, old, new))
    assert (before[0] != after[0], before[1] != after[1]) == changed


@pytest.mark.parametrize("kind", sorted(set(edits.KINDS) - edits.NOT_IN_STORES))
def test_an_edit_counts_though_no_sample_game_reaches_it(tmp_path, kind):
    def digested(number):
        game = edits.load(tmp_path, edits.program([(kind, number)]))
        return digest_with_code(game, type(game))

    assert digested(3) == digested(3) != digested(5)


def test_a_variable_named_like_an_attribute_does_not_count(tmp_path):
    assert both(edited(tmp_path, "CARE = 4", "CARE = 4\nleft = 7"))[0] == both(PILE)[0]


def test_a_store_made_with_the_first_fingerprints_goes_on(tmp_path, monkeypatch):
    game = outplay.load(edited(tmp_path, "CARE = 4", "CARE = 4\nleft = 7"))
    assert of_rules(game) != of_rules(game, as_first_stored=True)
    store = tmp_path / "old.db"
    with monkeypatch.context() as first:
        first.setattr(code_digest, "_Describer", code_digest._FirstDescriber)
        outplay.match(game, "random", "random", games=2, store=store, seed=1)
    outplay.match(game, "random", "random", games=4, store=store, seed=1)
    assert Store(store).replay(4, game).positions[-1].is_over()


def test_a_cache_that_fills_changes_nothing():
    before = both(PILE)
    outplay.load_player(f"{PILE}:Careful").choose(outplay.load(PILE))
    assert both(PILE) == before


def test_a_helper_module_counts(tmp_path):
    path = edited(tmp_path, "% CARE", "% pile_help.care()")
    path.write_text(path.read_text().replace("import enum", "import enum, pile_help"))
    found = set()
    for care in (3, 4):
        (tmp_path / "pile_help.py").write_text(f"def care():\n    return {care}\n")
        found.add(both(path)[1])
    assert len(found) == 2


def test_options_and_positions_count():
    specs = ["pig:target=5000", "pig:target=5001", "kalah", "kalah:seeds=5", "hex:size=5"]
    specs += ["kalah:empty_capture=false", str(PILE), f"{PILE}:left=7"]
    games = [outplay.load(spec) for spec in specs]
    games += [outplay.load("hex:size=5", moves=cell) for cell in ("a1", "b1")]
    games += [outplay.GdlGame(text) for text in (SHEET, SHEET.replace("100", "50"))]
    assert len(set(map(of_rules, games))) == len(games)
    assert of_rules(outplay.load("kalah:seeds=4")) == of_rules(outplay.load("kalah"))
    assert of_rules(outplay.GdlGame(f"; note\n{SHEET}", "b.kif")) == of_rules(games[-2])


def test_openspiel_games():
    pytest.importorskip("pyspiel")
    games = [outplay.load(f"openspiel:{name}") for name in ("hex", "hex:board_size=5", "pig")]
    games.append(outplay.load("openspiel:pig", moves="roll"))
    assert len(set(map(of_rules, games))) == 4
    assert of_rules(outplay.load("openspiel:hex")) == of_rules(games[0])


def test_players_go_by_their_options():
    assert player("Scout:seed=1,depth=2") == player(outplay.Scout(depth=2, seed=1))
    given = ["scout:depth=2", "scout:depth=3", "alphabeta:depth=2", Says(1), Says(2)]
    given += [f"{PILE}:Careful:slip={slip}" for slip in (1, 2)]
    given.append(outplay.Scout(depth=2, estimate=lambda game, seat: 1))
    given.append(outplay.Scout(depth=2, estimate=lambda game, seat: 2))
    assert len(set(map(player, given))) == len(given)
