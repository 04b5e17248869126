"""Playout policies. A new one is a file like `mast.py`, and a line here."""

from outplay.engine.mcts.policies import mast, past, past_move, uniform

POLICIES = {
    "random": uniform.KIND,
    "mast": mast.KIND,
    "past": past.KIND,
    "past-move": past_move.KIND,
}
