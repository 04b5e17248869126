import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import outplay
from outplay.network.estimate import read_estimate

DATA = Path(__file__).parent / "data"
TOWERS = DATA / "towers.py"
STORED = json.loads((DATA / "values.json").read_text())


def value(game, estimate, **options):
    return outplay.Scout(depth=1, estimate=estimate, **options).analyze(game).value


def rewrite(file, **arrays):
    with np.load(file) as archive:
        arrays = {
            name: array for name, array in ({**archive} | arrays).items() if array is not None
        }
    np.savez(file, **arrays)


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["file"])
def test_files_of_format_1_keep_their_values(stored, compile, monkeypatch):
    monkeypatch.chdir(DATA)
    for moves, expected in stored["values"].items():
        game = outplay.load(stored["game"], moves=moves)
        assert value(game, stored["file"], compile=compile) == pytest.approx(expected, abs=1e-9)


def test_a_new_process_that_starts_in_mid_game_reads_the_same_predicates(tmp_path):
    estimate = outplay.learn(TOWERS, None, tmp_path / "e.npz", games=3_000, match=False).estimate
    command = ["analyze", TOWERS, "--moves", "0 0 0 1 2", "--json"]
    command += ["--player", f"scout:depth=1,estimate={tmp_path / 'e.npz'}"]
    answer = subprocess.run(
        [sys.executable, "-m", "outplay", *command], capture_output=True, check=True
    )
    expected = value(outplay.load(TOWERS, moves="0 0 0 1 2"), estimate)
    assert json.loads(answer.stdout)["value"] == pytest.approx(expected, abs=1e-9)


def test_it_is_plain_numpy_with_a_version_and_its_predicates(tictactoe_file):
    with np.load(tictactoe_file, allow_pickle=False) as archive:
        about = json.loads(archive["about"].tobytes())
        assert archive["format"] == 1
        assert archive["weights"].shape == (3, len(about["inputs"]["names"]) + 2, 128)


@pytest.mark.parametrize("player", ["scout:depth=1", "mcts:playouts=5", "auto:time=0.01"])
@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("tictactoe", "those of Towers, and not of TicTacToe"),
        (f"{TOWERS}:limit=4", "limit was 3, and is 4"),
        (f"{TOWERS}:count=4", "towers had 3 items, and has 4"),
    ],
    ids=["game", "constant", "size"],
)
def test_other_rules_are_refused(game, cause, player):
    with pytest.raises(
        outplay.OptionError, match=f"towers.npz was learnt for other rules: {cause}"
    ):
        outplay.load_player(player, estimate=DATA / "towers.npz").choose(outplay.load(game))


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("return sum(1 for", "return sum(-1 for", False),
        ("        self.last = move\n", "        self.last = move  # for show\n\n", True),
        ("\n", "\r\n", True),
    ],
)
def test_an_edit_matters_only_if_it_changes_the_rules(old, new, is_same, tmp_path):
    (edited := tmp_path / "towers.py").write_bytes(TOWERS.read_text().replace(old, new).encode())
    game, file = outplay.load(edited), DATA / "towers.npz"
    if is_same:
        assert value(game, file) == value(outplay.load(TOWERS), file)
    else:
        with pytest.raises(outplay.OptionError, match="the code or the options of Towers"):
            value(game, file)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"format": np.int64(2), "weights": None}, "format 2, from a newer Outplay"),
        ({"format": None}, "no format version"),
        ({"weights": None}, "no array 'weights'"),
        ({"weights": np.zeros((3, 2, 128))}, "the shape of the weights"),
        ({"weights": np.array([Trap()], object)}, "damaged"),
        ({"about": np.frombuffer(b"[]", np.uint8)}, "damaged"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tictactoe_file, arrays, cause):
    rewrite(tictactoe_file, **arrays)
    with pytest.raises(outplay.OptionError, match=cause):
        outplay.MCTS(estimate=tictactoe_file)


def test_a_weight_that_is_no_number_is_refused(tictactoe_file, tictactoe_estimate):
    weights = tictactoe_estimate._weights.copy()
    weights[1, 2, 3] = np.nan
    rewrite(tictactoe_file, weights=weights)
    with pytest.raises(outplay.OptionError, match="a weight is wrong"):
        read_estimate(tictactoe_file)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 8))
def test_damage_is_refused_or_harmless(tmp_path, place, bit):
    data = bytearray((DATA / "towers.npz").read_bytes())
    whole, place = read_estimate(DATA / "towers.npz"), int(place**3 * len(data))
    if bit == 8:
        del data[place:]
    else:
        data[-place] ^= 1 << bit  # most often in the archive's index
    (tmp_path / "e.npz").write_bytes(data)
    try:
        found = read_estimate(tmp_path / "e.npz")
    except outplay.OptionError as error:
        found = str(error)
    if isinstance(found, str):
        assert "e.npz" in found
    else:
        assert np.array_equal(found._weights, whole._weights)
        assert found._inputs == whole._inputs


def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path):
    stream = io.BytesIO()
    np.savez_compressed(stream, format=1, weights=np.zeros(130 << 20, np.uint8))
    (tmp_path / "e.npz").write_bytes(stream.getvalue())
    with pytest.raises(outplay.OptionError, match="unpacks to over 128 MB"):
        read_estimate(tmp_path / "e.npz")


def test_a_player_carries_its_estimate_to_other_processes(tictactoe_file):
    player = outplay.load_player(f"mcts:playouts=3,estimate={tictactoe_file}")
    tictactoe_file.unlink()
    assert repr(pickle.loads(pickle.dumps(player))) == repr(player)
    here, there = (outplay.match("tictactoe", player, "random", games=20, jobs=n) for n in (1, 2))
    assert here == there


def test_a_store_knows_an_estimate_by_its_weights(tictactoe_file, tmp_path):
    def play():
        player = f"scout:depth=1,estimate={tictactoe_file}"
        return outplay.match(
            "tictactoe", player, "random", games=4, jobs=1, store=tmp_path / "s.db"
        )

    assert play() == play()
    outplay.learn("tictactoe", None, tictactoe_file, games=2_000, match=False)
    with pytest.raises(outplay.OutplayError, match="scout"):
        play()
