"""A learnt estimate: a small neural network over a game's predicates."""
