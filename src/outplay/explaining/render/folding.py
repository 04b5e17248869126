"""Which nodes of a big tree a still picture has room for."""

from outplay.explaining.model import NarratedSearch

MOST_LEAVES = 100  # a tree with no more is drawn whole
_WIDEST_ROW = 10


def unfolded(explanation: NarratedSearch, focus: int) -> dict[int, tuple[int, ...]]:
    """The children to draw of each node drawn: the top rows, and the way down to `focus`."""
    nodes = explanation.nodes
    if explanation.leaves <= MOST_LEAVES:
        return {node.id: node.children for node in nodes}
    shown: dict[int, tuple[int, ...]] = {}
    row = [0]
    while 0 < sum(len(nodes[at].children) for at in row) <= _WIDEST_ROW:
        shown |= {at: nodes[at].children for at in row}
        row = [child for at in row for child in nodes[at].children]
    towards = None
    at: int | None = focus
    while at is not None:
        children = nodes[at].children
        middle = 0 if towards is None else children.index(towards)
        start = max(0, min(middle - _WIDEST_ROW // 2, len(children) - _WIDEST_ROW))
        shown[at] = children[start : start + _WIDEST_ROW]
        towards, at = at, nodes[at].parent
    return {child: () for children in shown.values() for child in children} | shown
