import subprocess
import sys

from outplay.engine.mcts.policies import POLICIES

SCRIPT = """
import sys
from outplay.ggp.warm_up import warm_up

warm_up()

import outplay
from outplay.gdl.game import GdlGame
from outplay.gdl.rulebook import open_rulebook
from outplay.native.kernel import Kernel

Kernel._object_code = lambda kernel: print("late:", kernel._description, flush=True)
ring = '''(role r) (init (at 0)) (up 0 1) (up 1 0) (up 1 2) (goal r 100) (<= terminal (true (at 2)))
    (<= (legal r ?y) (true (at ?x)) (up ?x ?y)) (<= (next (at ?y)) (does r ?y))'''
with_dice = ring + "(role random) (legal random a) (legal random b)"
dice = GdlGame._of(open_rulebook(with_dice, "", dice=1))
dice.play_joint(["1", "a"])
for game in GdlGame(ring, ""), dice:
    outplay.Auto(time=0.2).analyze(game)
    outplay.solve(game, time=0.2)
    for policy in sys.argv[1:]:
        outplay.Auto(playouts=10, policy=policy).analyze(game)
"""


def test_no_search_is_left_to_be_built_during_a_match():
    run = subprocess.run([sys.executable, "-c", SCRIPT, *POLICIES], capture_output=True, text=True)
    assert (run.stdout, run.returncode) == ("", 0), run.stderr
