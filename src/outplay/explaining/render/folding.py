"""Which nodes of a big tree a still picture has room for."""

from outplay.explaining.render.layout import Layout, Shown

MOST_LEAVES = 100  # a typed tree with no more is drawn whole
_WIDEST_ROW = 12
_MOST_TRIES = 150


def fold(layout: Layout, whole: Shown, focus: int, room: int) -> None:
    """Show the way down to `focus`, and then as much from the top as fits in the width `room`."""
    if len(whole) < room // 10:
        layout.show(whole)
        if layout.width <= room:
            return
    way = [focus]
    while (parent := layout.nodes[way[-1]].parent) is not None:
        way.append(parent)
    towards = dict(zip(way[1:], way, strict=False))

    def some_children(at: int, count: int) -> tuple[int, ...]:
        middle = whole[at].index(towards[at]) if at in towards else 0
        start = max(0, min(middle - count // 2, len(whole[at]) - count))
        return whole[at][start : start + count]

    def fits(opened: Shown) -> bool:
        layout.show({0: ()} | {at: () for row in opened.values() for at in row} | dict(opened))
        return layout.width <= room

    opened = {at: some_children(at, 1) for at in way}
    growing = way[::-1]
    for count in range(2, _WIDEST_ROW + 1):
        for at in list(growing):
            wider = opened | {at: some_children(at, count)}
            if count <= len(whole[at]) and fits(wider):
                opened = wider
            else:
                growing.remove(at)
    waiting = [child for at in reversed(way) for child in opened[at] if child not in opened]
    for at, _ in zip(waiting, range(_MOST_TRIES), strict=False):
        if 0 < len(whole[at]) <= _WIDEST_ROW and fits(opened | {at: whole[at]}):
            opened[at] = whole[at]
            waiting += whole[at]
    fits(opened)
