"""Strongly connected components, without recursion."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)

_DONE = 1 << 62


def components(
    roots: Iterable[Vertex], needs: Callable[[Vertex], Iterable[Vertex]]
) -> Iterator[list[Vertex]]:
    """Tarjan's algorithm. Each component comes after all that it needs."""
    lowest: dict[Vertex, int] = {}
    open_vertices: list[Vertex] = []
    for root in roots:
        if root in lowest:
            continue
        lowest[root] = 0
        open_vertices.append(root)
        path = [(root, 0, iter(needs(root)))]
        while path:
            vertex, place, pending = path[-1]
            for other in pending:
                if other not in lowest:
                    lowest[other] = len(open_vertices)
                    path.append((other, len(open_vertices), iter(needs(other))))
                    open_vertices.append(other)
                    break
                lowest[vertex] = min(lowest[vertex], lowest[other])
            else:
                path.pop()
                if lowest[vertex] < place:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
                    continue
                group = open_vertices[place:]
                del open_vertices[place:]
                lowest.update(dict.fromkeys(group, _DONE))
                yield group
