"""`random`: every legal move is as likely as another."""

from outplay.engine.mcts.policies.base import Policy, PolicyKind

KIND = PolicyKind(lambda walk, tuning, memory: Policy(walk))
