# ruff: noqa: SIM905
"""Shannon's switching game. Short secures edges to join s to t; Cut deletes them."""

import heapq
import math
from collections import Counter, defaultdict, namedtuple

Edge = namedtuple("Edge", "u v")
EDGES = [Edge(*pair) for pair in "sa sb sc ab bc ad be cf de ef dt et ft".split()]


class Switching:
    def __init__(self):
        self.open = defaultdict(set)
        for u, v in EDGES:
            self.open[u].add(v)
            self.open[v].add(u)
        self.secured = defaultdict(set)
        self.tally = Counter()
        self.player = 0

    def legal_moves(self):
        return sorted(Edge(u, v) for u, near in self.open.items() for v in near if u < v)

    def play(self, edge):
        for u, v in (edge, edge._replace(u=edge.v, v=edge.u)):
            self.open[u].remove(v)
            if not self.open[u]:
                del self.open[u]
            if self.player == 0:
                self.secured[u].add(v)
        self.tally.update(edge)
        self.player = (self.player + 1) % 2

    def distance(self):
        """How many more edges Short needs."""
        best = defaultdict(lambda: math.inf, s=0)
        heap = [(0, "s")]

        def relax(node, cost):
            if cost < best[node]:
                best[node] = cost
                heapq.heappush(heap, (cost, node))

        while heap:
            cost, node = heapq.heappop(heap)
            if node == "t":
                return cost
            for other in self.secured.get(node, ()):
                relax(other, cost)
            for other in self.open.get(node, set()):
                relax(other, cost + 1)
        return math.inf

    def is_over(self):
        return self.distance() in (0, math.inf)

    def payoff(self, player):
        return [1, 0][player] if self.distance() == 0 else [0, 1][player]

    def estimate(self, player):
        busiest = sum(n for _, n in self.tally.most_common(2))
        return (busiest / 10 - min(self.distance(), 9)) * (-1) ** player
