"""The key beneath a picture, listing only what the picture uses."""

from outplay.drawing.text import width
from outplay.explaining.render.shapes import Mark, boxed

_LINE = 34
_ENTRIES = [  # a sample within 44 pixels, and what it means
    (boxed("leaf-seen", 22, 0, 30, "4"), "evaluated"),
    (boxed("leaf-skipped", 22, 0, 30, "4"), "never read"),
    (Mark("strike", 26, 0, (0,)), "cut"),
    (Mark("best", 6, 0, (30, 0, 0)), "best line"),
    (boxed("window", 22, 0, 44, "(α, β)"), "window"),  # noqa: RUF001
    (boxed("null-window", 22, 0, 44, "(3, 4)"), "null window"),
    (boxed("second-window", 22, 0, 36, "↻"), "searched again"),
    (Mark("source", 20, 0, ("↑A",)), "deep cutoff: the bound's source"),
    (boxed("fold", 22, 0, 44, "3 of 9"), "leaves below"),
    (boxed("table", 22, 0, 42, "table"), "known already"),
    (boxed("record-max", 22, 0, 40, "w/n"), "the mover's rewards/visits"),
    (boxed("ucb", 22, 0, 44, "1.250"), "UCB"),
    (Mark("edge-playout", 6, 0, (30, 0, 0)), "playout"),
    (boxed("reward", 22, 0, 40, "1, 0"), "a playout's rewards"),
]
_IN_MCTS = {
    "leaf-seen": (boxed("leaf-seen", 22, 0, 30, "4"), "a leaf in the tree"),
    "fold": (boxed("fold", 22, 0, 46, "3 below"), "nodes not drawn"),
}


def legend(used: set[str], room: int, top: int) -> tuple[list[Mark], int]:
    """The key's marks, in lines no wider than `room` from `top` down, and its height."""
    marks = []
    x, y = 18, top
    used = {"record-max" if shape.startswith("record") else shape for shape in used}
    for sample, meaning in _ENTRIES:
        if sample.shape in used:
            if "record-max" in used:
                sample, meaning = _IN_MCTS.get(sample.shape, (sample, meaning))
            needs = 50 + width(meaning, 13) + 10
            if x + needs > room:
                x, y = 18, y + _LINE
            marks += [sample._replace(x=x + sample.x, y=y), Mark("key", x + 49, y, (meaning,))]
            x += needs
    return marks, y - top + _LINE
