import importlib
import os
import sys

import pytest

from outplay import OptionError, RulesError, load, load_player, solve

RULES = """\
class Race:
    def __init__(self, goal=3, rate=1.0, wild=False, steps=(1, 2), name="x"):
        self.goal, self.rate, self.wild, self.steps, self.name = goal, rate, wild, steps, name
        self.at = self.player = 0

    def legal_moves(self):
        return [step for step in self.steps if self.at + step <= self.goal]

    def play(self, move):
        self.at += move
        self.player = 1 - self.player

    def is_over(self):
        return self.at == self.goal

    def payoff(self, player):
        return 0 if player == self.player else PRIZE
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        os.utime(path, (1e9, 1e9))  # no edit shows in the time
        return str(path)

    return write


def test_options_take_the_type_of_their_default(write):
    path = write("race.py", RULES)
    game = load(f"{path}:Race:goal=1e1,rate=2,wild=YES,steps=1,3,4,name=007")
    assert [repr(value) for value in vars(game).values()][:5] == [
        "10",
        "2.0",
        "True",
        "(1, 3, 4)",
        "'007'",
    ]
    assert load(f"{path}:steps=[2]", goal=8, position="2 2", moves="2").at == 6


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect4", "did you mean connect4"),
        ("kalah:pit=4", "did you mean pits"),
        ("kalah:pits=4.5", "pits must be a whole number"),
        ("kalah:pits=inf", "pits must be a whole number"),
        ("kalah:empty_capture=maybe", "true or false"),
        ("kalah:4", "name=value"),
        ("kalah:pits=4,pits=5", "twice"),
        ("nowhere/rules.py", "no file"),
    ],
)
def test_a_mistake_in_the_specification_is_named(spec, message):
    with pytest.raises(OptionError, match=message):
        load(spec)


def test_options_reach_from_text_or_are_refused(write):
    assert load("connect4:width=9", position="99").width == 9
    reader = "\n    @classmethod\n    def from_text(cls, text):\n        return cls()\n"
    with pytest.raises(OptionError, match=r"from_text\(cls, text, goal\)"):
        load(write("race.py", RULES + reader), goal=5, position="0")


def test_the_game_is_the_most_derived_class(write):
    path = write("race.py", RULES + "class Long(Race): pass\nclass Other: pass\n")
    assert type(load(path)).__name__ == "Long"
    assert type(load(f"{path}:Race")).__name__ == "Race"
    with pytest.raises(OptionError, match="did you mean Race"):
        load(f"{path}:race")
    write("race.py", RULES + "class Long(Race): pass\nclass Short(Race): pass\n")
    with pytest.raises(OptionError, match="Long, Short"):
        load(path)


def test_a_missing_member_is_named(write):
    with pytest.raises(RulesError, match=r"Race lacks is_over\(\)"):
        load(write("race.py", RULES.replace("is_over", "over")))
    with pytest.raises(RulesError, match="has no player"):
        load(write("race.py", RULES.replace("self.player", "self.turn")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows(write, encoding):
    text = f"# café\n{RULES}PRIZE = 1\n".replace("\n", "\r\n")
    assert solve(load(write("my race.py", text, encoding))).outcome == "loss"


def test_dataclasses_with_postponed_annotations(write):
    head = "from __future__ import annotations\nimport dataclasses\n"
    path = write("copy.py", f"{head}@dataclasses.dataclass\nclass Piece:\n    x: int\n{RULES}")
    assert load(path).goal == 3
    assert hasattr(sys.modules["copy"], "deepcopy")


def test_an_edit_of_the_same_size_and_time_is_seen(write):
    for prize in (1, 2, 3):
        assert solve(load(write("race.py", f"{RULES}PRIZE = {prize}\n"))).margin == -prize


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("prizes.py", "from prizes import PRIZE"),
        ("parts/prizes.py", "from parts import prizes; PRIZE = prizes.PRIZE"),
        ("kit/__init__.py", "from kit import PRIZE"),
    ],
)
def test_an_edit_to_an_imported_module_is_seen(write, file, line):
    path = write("race.py", f"{line}\n{RULES}")
    for prize in (1, 2):
        write(file, f"PRIZE = {prize}\n")
        assert solve(load(path)).margin == -prize


def test_an_import_inside_a_method_is_found_and_fresh(write):
    path = write("race.py", RULES.replace("PRIZE", "__import__('late').PRIZE"))
    for prize in (1, 2):
        write("late.py", f"PRIZE = {prize}\n")
        assert load(path).payoff(1) == prize


def test_a_module_that_python_imported_earlier_is_not_trusted(write, tmp_path, monkeypatch):
    write("early.py", "PRIZE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    early = importlib.import_module("early")
    write("early.py", "PRIZE = 2\n")
    assert load(write("race.py", f"from early import PRIZE\n{RULES}")).payoff(1) == 2
    assert sys.modules.pop("early") is early


def test_namesakes_in_two_folders_stay_apart(write):
    paths = [write(f"{n}/race.py", f"from prizes import PRIZE\n{RULES}") for n in (1, 2)]
    for prize in (1, 2):
        write(f"{prize}/prizes.py", f"PRIZE = {prize}\n")
    assert [load(path).payoff(1) for path in paths * 2] == [1, 2, 1, 2]


def test_a_bot_sees_the_same_classes_as_the_game(write):
    game = load(write("sprint.py", RULES))
    source = "from sprint import Race\nclass Bot:\n    choose = lambda _, g: type(g) is Race\n"
    assert load_player(write("bot.py", source)).choose(game)
