"""`random`: every legal move is as likely as another."""

from outplay.mcts.policies.base import Policy, PolicyKind

KIND = PolicyKind(lambda walk, tuning, memory: Policy(walk))
