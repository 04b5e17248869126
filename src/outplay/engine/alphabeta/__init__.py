"""Depth-limited search: minimax, alpha-beta and Scout, and expectimax for dice."""
