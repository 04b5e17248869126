"""The shapes that pictures are made of, as SVG templates about the origin.

Still pictures fill them in here, and the stepper in the browser. They use attributes only, since
slide programs ignore most of CSS. No meaning rests on colour alone.
"""

from html import escape
from typing import NamedTuple, TypeAlias

from outplay.drawing.cards import FAINT, INK, MUTED, PAPER

Argument: TypeAlias = str | int

BLUE, AMBER, RED, PURPLE, GOLD = "#1f5fbf", "#a85a00", "#c0262d", "#7a3db8", "#ffd75e"


class Mark(NamedTuple):
    """A shape at a place. If it stretches sideways, its first argument says how far."""

    shape: str
    x: int
    y: int
    arguments: tuple[Argument, ...] = ()


def _text(content: str, y: int, size: int, colour: str, more: str = "") -> str:
    return f'<text y="{y}" font-size="{size}" fill="{colour}" {more}>{content}</text>'


def _line(colour: str, thickness: float, path: str = "M0 0L{0} {1}v{2}", more: str = "") -> str:
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{thickness}"'
        f' stroke-linecap="round" stroke-linejoin="round"{more}/>'
    )


def _box(height: int, radius: int, paint: str) -> str:
    """Takes half its width, then its width."""
    return (
        f'<rect x="-{{0}}" y="{-height // 2}" width="{{1}}" height="{height}" rx="{radius}"'
        f" {paint}/>"
    )


def _pill(paint: str, colour: str) -> str:
    return _box(20, 10, paint) + _text("{2}", 4, 12, colour)


_BOLD = 'font-weight="bold"'
_WAITING = f'fill="{PAPER}" stroke="#8b95a7" stroke-width="1.3"'
_SKIPPED = f'fill="{PAPER}" stroke="#aab2c0" stroke-width="1.2" stroke-dasharray="3 3"'
_PALE_INK, _BAND = "#7f899b", "#f4f6fa"
_SIDES = {  # colour and tint
    "max": (BLUE, "#d9e8ff"),
    "min": (AMBER, "#ffe7c4"),
    "chance": (MUTED, "#e9ecf2"),
    "p0": (BLUE, "#d9e8ff"),
    "p1": (AMBER, "#ffe7c4"),
    "p2": ("#0b6b70", "#cff0ea"),
    "p3": (PURPLE, "#ecdcfb"),
}
PLAYER_LOOKS = 4
_SQUARE = ('rect x="-17" y="-16" width="34" height="32" rx="7"', 4)
_OUTLINES = {  # with the baseline of the name
    "max": ('path d="M0 -17L20 15H-20Z" stroke-linejoin="round"', 10),
    "min": ('path d="M0 17L20 -15H-20Z" stroke-linejoin="round"', -1),
    "chance": ('circle r="16"', 4),
}
_NODES = {
    f"{look}-{state}": f"<{outline} {paint}/>" + _text("{0}", baseline, 12, ink, _BOLD)
    for look, (colour, tint) in _SIDES.items()
    for outline, baseline in [_OUTLINES.get(look, _SQUARE)]
    for state, paint, ink in [
        ("waiting", _WAITING, MUTED),
        ("skipped", _SKIPPED, _PALE_INK),
        ("seen", f'fill="{tint}" stroke="{colour}" stroke-width="1.8"', INK),
    ]
}
_RECORDS = {
    f"record-{look}": _box(20, 10, f'fill="{tint}" stroke="{colour}"')
    + _text("{2}", 4, 13, INK, _BOLD)
    for look, (colour, tint) in _SIDES.items()
}
_GREEN = "#1c7a45"
_DOTTED = ' stroke-dasharray="1 7"'

# Later shapes are drawn over earlier ones.
SHAPES = {
    "band": f'<rect y="-24" width="{{0}}" height="48" rx="10" fill="{_BAND}"/>',
    "best": _line(GOLD, 10),
    "edge-skipped": _line("#cdd3dd", 1.2),
    "edge-waiting": _line("#aab2c0", 1.2),
    "edge-seen": _line("#4a5568", 1.5),
    "edge-open": _line(INK, 3.2),
    "edge-playout": _line(_GREEN, 4, more=_DOTTED),
    "playout": _line(_GREEN, 4, "M0 0Q9 7 0 14Q-9 21 0 28", _DOTTED),
    "current": _box(42, 10, f'fill="#fff3c9" stroke="{INK}" stroke-width="1.5"'),
    "cause": _box(42, 10, f'fill="none" stroke="{PURPLE}" stroke-width="2" stroke-dasharray="5 4"'),
    "pointer": _line(PURPLE, 1.8, "M0 0Q{2} {3} {0} {1}")
    + f'<path d="M2 0L-9 5V-5Z" fill="{PURPLE}" transform="translate({{0}} {{1}}) rotate({{4}})"/>',
    "strike": '<g transform="rotate({0})">' + _line(RED, 2.2, "M-5 -7L0 7M0 -7L5 7") + "</g>",
    **_NODES,
    "leaf-waiting": _box(30, 6, _WAITING) + _text("{2}", 5, 15, MUTED),
    "leaf-skipped": _box(30, 6, _SKIPPED) + _text("{2}", 5, 15, _PALE_INK),
    "leaf-seen": _box(30, 6, f'fill="#2c3a52" stroke="{INK}"') + _text("{2}", 5, 15, PAPER, _BOLD),
    "leaf-question": _box(30, 6, f'fill="{PAPER}" stroke="{INK}" stroke-width="1.5"')
    + _text("{2}", 5, 15, INK, _BOLD),
    "blank": f'<rect y="-14" width="{{0}}" height="28" rx="4" fill="{PAPER}" stroke="#8b95a7"/>',
    "name": _text("{0}", 5, 13, INK, 'text-anchor="end"'),
    # Its backing keeps a passing arrow out of the digits.
    "value": f'<rect y="-8" width="{{1}}" height="17" fill="{_BAND}"/>'
    + _text("{0}", 6, 16, INK, f'text-anchor="start" {_BOLD}'),
    "move": _box(16, 4, f'fill="{PAPER}"') + _text("{2}", 4, 12, INK, 'font-style="italic"'),
    "note": _text("{0}", 4, 12, MUTED),
    "fold": _box(18, 3, f'fill="#e9ecf2" stroke="{FAINT}"') + _text("{2}", 4, 11, INK),
    "source": _text("{0}", 4, 12, PURPLE, f'text-anchor="start" {_BOLD}'),
    "window": _pill(f'fill="{PAPER}" stroke="{FAINT}"', INK),
    "null-window": _pill(f'fill="#f5edff" stroke="{PURPLE}" stroke-dasharray="4 2"', "#53208a"),
    "second-window": _pill(f'fill="{PURPLE}"', PAPER),
    "table": _pill('fill="#0b6b70"', PAPER),
    **_RECORDS,
    "ucb": _box(18, 3, f'fill="{INK}"') + _text("{2}", 4, 12, PAPER),
    "reward": _pill(f'fill="{_GREEN}"', PAPER),
    "pin": _box(28, 14, f'fill="{PAPER}" stroke="{INK}" stroke-width="1.5"')
    + _text("{2}", 5, 14, INK, _BOLD),
    "row": _text("{0}", 5, 13, MUTED, f'text-anchor="start" {_BOLD}'),
    "title": _text("{0}", 0, 20, INK, f'text-anchor="start" {_BOLD}'),
    "caption": _text("{0}", 0, 17, INK, 'text-anchor="start"'),
    "remark": _text("{0}", 0, 14, MUTED, 'text-anchor="start"'),
    "key": _text("{0}", 4, 13, MUTED, 'text-anchor="start"'),
}
LAYERS = {shape: layer for layer, shape in enumerate(SHAPES)}
STRETCHING = [shape for shape in SHAPES if shape.startswith(("band", "best", "edge", "pointer"))]


def boxed(shape: str, x: int, y: int, width: int, text: str = "") -> Mark:
    return Mark(shape, x, y, (width // 2, width // 2 * 2, text))


def draw(marks: list[Mark]) -> str:
    return "\n".join(
        f'<g class="{shape}" transform="translate({x} {y})">'
        + SHAPES[shape].format(*(escape(str(argument)) for argument in arguments))
        + "</g>"
        for shape, x, y, arguments in sorted(marks, key=lambda mark: LAYERS[mark.shape])
    )
