"""What the first release's docs import must stay where they say it is."""

import importlib
import pkgutil

import pytest

import outplay

PATHS = """
outplay.adapters:openspiel_bot
outplay.engine.line:Line
outplay.errors:IllegalMoveError
outplay.explaining.practice:check_marks outplay.explaining.practice:exercise
outplay.explaining.syntax:TreeError
outplay.native.kernel:Kernel
outplay.native.language:Ints outplay.native.language:Struct outplay.native.language:native
outplay.pictures:html outplay.pictures:notebook_html outplay.pictures:svg
outplay.rules.table:OVER
outplay.textbook:alphabeta outplay.textbook:minimax outplay.textbook:scout
outplay.textbook.searches:alphabeta outplay.textbook.steps:Kind outplay.textbook.tree:ListNode
outplay.values:Value
"""
NAMES = """
CHANCE MCTS AlphaBeta Analysis Auto Comparison Explanation Game GdlGame IllegalMoveError MatchResult
Minimax OptionError OutplayError Random Record RulesError Scout SlowRulesWarning Solution Solver
Store Study Value bench best_move check compare explain line_names load load_batch load_player match
parse_move perft play_moves solve study value_moves
"""


@pytest.mark.parametrize("path", PATHS.split())
def test_a_documented_path_still_imports(path):
    module, _, name = path.partition(":")
    assert hasattr(importlib.import_module(module), name)


def test_every_name_is_still_exported():
    assert set(NAMES.split()) <= set(outplay.__all__)
    assert all(getattr(outplay, name) is not None for name in outplay.__all__)


def test_no_module_hides_an_export():
    assert not {module.name for module in pkgutil.iter_modules(outplay.__path__)} & {*NAMES.split()}
