"""The documentation's examples, run in order.

A `python` block is executed, and saved too if the text before it names a file. A `pycon` block is
a doctest. In a `console` block, each command must print what follows it.
"""

import doctest
import re
import shlex
import sys
import types
from pathlib import Path

import pytest
from click.testing import CliRunner

from outplay import limits
from outplay.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [
    "docs/gdl.md",
    "docs/mcts.md",
    "docs/learning.md",
    "README.md",
    "docs/writing-a-game.md",
    "docs/tabletop.md",
    "docs/commands.md",
    "docs/api.md",
    "docs/matches.md",
    "docs/programs.md",
    "docs/stores.md",
    "docs/study.md",
    "docs/web.md",
    "docs/boards.md",
    "docs/explain.md",
    "docs/explain-mcts.md",
    "docs/adapters.md",
]
DOCS = sorted(ROOT.glob("docs/**/*.md"))
BLOCK = re.compile(r"(?:as\s`(\w+\.\w+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("documented")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    blocks = BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    assert blocks
    for number, (file, language, text) in enumerate(blocks):
        if language == "python":
            path = tmp_path / (file or f"block{number}.py")
            path.write_text(text)
            exec(compile(text, path, "exec"), vars(module))
        elif file:
            (tmp_path / file).write_text(text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, {}, f"block{number}", page, 0)
            test.globs = vars(module)
            assert not doctest.DocTestRunner(verbose=False).run(test, clear_globs=False).failed
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ outplay (.*)\n((?:(?!\$ ).*\n)*)", text, re.M
            ):
                result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
                matches = doctest.OutputChecker().check_output
                assert matches(expected, result.stdout, doctest.ELLIPSIS), result.output


@pytest.mark.parametrize("page", ["README.md", *(p.relative_to(ROOT).as_posix() for p in DOCS)])
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([\w./-]+)[#)]", (ROOT / page).read_text(encoding="utf-8")):
        assert ((ROOT / page).parent / target).exists(), target


def test_the_stated_limits_are_the_real_ones():
    table = (ROOT / "docs/writing-a-game.md").read_text(encoding="utf-8").partition("## Limits")[2]
    for limit in (limits.MAX_PLAYERS, limits.MAX_MOVES, limits.MAX_PLIES, limits.MAX_STATE_BYTES):
        assert f"| {limit:,} " in table
