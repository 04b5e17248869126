"""Files that import from the project around them."""

import os

import pytest
from loading.test_games import RULES

from outplay import OptionError, load, load_player, match

LAYOUTS = {
    "relative": {"kit/__init__.py": "", "kit/race.py": "from .prizes import PRIZE"},
    "relative, no __init__": {"kit/race.py": "from . import prizes; PRIZE = prizes.PRIZE"},
    "two levels": {"kit/__init__.py": "", "kit/deep/race.py": "from ..prizes import PRIZE"},
    "absolute": {"kit/race.py": "from kit.prizes import PRIZE"},
    "absolute, deep": {"kit/a/b/race.py": "import kit.prizes; PRIZE = kit.prizes.PRIZE"},
    "the package imports the file": {
        "kit/__init__.py": "from kit.race import Race",
        "kit/race.py": "from kit.prizes import PRIZE",
    },
    "a namesake beside it": {"kit/kit.py": "", "kit/race.py": "from kit.prizes import PRIZE"},
    "another package": {"pyproject.toml": "", "games/race.py": "from kit.prizes import PRIZE"},
    "sys.path": {
        "games/race.py": "import sys\nif not sys: sys.path.append('..')\nfrom kit.prizes import *"
    },
    "a package that can't be imported": {
        "kit/__init__.py": "import something_missing",
        "kit/race.py": "from prizes import PRIZE",
    },
}


def project(root, files, prize=1):
    for name, text in (files | {"kit/prizes.py": f"PRIZE = {prize}"}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n{RULES}" if name.endswith("race.py") else text)
        os.utime(root / name, (1e9, 1e9))
    return next(root / name for name in files if name.endswith("race.py"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_imports_are_found_fresh_and_apart_from_other_projects(layout, tmp_path):
    paths = [project(tmp_path / str(prize), LAYOUTS[layout], prize) for prize in (1, 2)]
    assert [load(path).payoff(1) for path in paths] == [1, 2]
    assert load(project(tmp_path / "1", LAYOUTS[layout], 3)).payoff(1) == 3


def test_a_folder_with_the_name_of_a_standard_module(tmp_path):
    path = project(tmp_path, {"code/race.py": "from .more import PRIZE", "code/more.py": "PRIZE=4"})
    assert load(path).payoff(1) == 4


def test_nothing_is_imported_from_above_the_project(tmp_path):
    path = project(tmp_path, {"own/.git": "", "own/race.py": "from kit.prizes import PRIZE"})
    with pytest.raises(ModuleNotFoundError, match="kit"):
        load(path)


@pytest.mark.parametrize("line", ["from kit.race import Race", "from race import Race"])
def test_a_bot_in_the_package_sees_the_same_classes_in_a_worker(line, tmp_path):
    bot = f"{line}\nclass Bot:\n    choose = lambda _, game: int(type(game) is Race)\n"
    path = project(tmp_path, LAYOUTS["absolute"] | {"kit/bot.py": bot})
    game = load(path)
    assert load_player(f"{tmp_path}/kit/bot.py").choose(game) == 1
    result = match(game, f"{tmp_path}/kit/bot.py", "random", games=2, jobs=2, opening_plies=0)
    assert [player.forfeits for player in result.players] == [0, 0]


def test_every_missing_argument_is_asked_for(tmp_path):
    (path := tmp_path / "race.py").write_text(RULES.replace("goal=3, rate=1.0", "goal, rate"))
    with pytest.raises(OptionError, match="options goal, rate; add them as :goal=VALUE,rate=VALUE"):
        load(path)
    with pytest.raises(OptionError, match="option rate; add it as ,rate=VALUE"):
        load(f"{path}:goal=2")
