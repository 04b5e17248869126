"""The shapes that pictures are made of, as SVG templates about the origin.

Still pictures fill them in here, and the stepper in the browser. They use attributes only, since
slide programs ignore most of CSS. No meaning rests on colour alone.
"""

from html import escape
from typing import NamedTuple, TypeAlias

Argument: TypeAlias = str | int

PAPER, INK, MUTED, FAINT = "#fff", "#1c2433", "#566175", "#c5cbd6"
BLUE, AMBER, RED, PURPLE, GOLD = "#1f5fbf", "#a85a00", "#c0262d", "#7a3db8", "#ffd75e"


class Mark(NamedTuple):
    """A shape at a place. If it stretches sideways, its first argument says how far."""

    shape: str
    x: int
    y: int
    arguments: tuple[Argument, ...] = ()


def _text(content: str, y: int, size: int, colour: str, more: str = "") -> str:
    return f'<text y="{y}" font-size="{size}" fill="{colour}" {more}>{content}</text>'


def _line(colour: str, thickness: float, path: str = "M0 0L{0} {1}v{2}") -> str:
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{thickness}"'
        ' stroke-linecap="round" stroke-linejoin="round"/>'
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
_BODIES = {  # outline, baseline of the name, colour, tint
    "max": ("M0 -17L20 15H-20Z", 10, BLUE, "#d9e8ff"),
    "min": ("M0 17L20 -15H-20Z", -1, AMBER, "#ffe7c4"),
    "chance": ("M0 -16a16 16 0 1 0 .01 0Z", 4, MUTED, "#e9ecf2"),
}
_NODES = {
    f"{kind}-{state}": f'<path d="{outline}" stroke-linejoin="round" {paint}/>'
    + _text("{0}", baseline, 12, ink, _BOLD)
    for kind, (outline, baseline, colour, tint) in _BODIES.items()
    for state, paint, ink in [
        ("waiting", _WAITING, MUTED),
        ("skipped", _SKIPPED, _PALE_INK),
        ("seen", f'fill="{tint}" stroke="{colour}" stroke-width="1.8"', INK),
    ]
}

# Later shapes are drawn over earlier ones.
SHAPES = {
    "band": f'<rect y="-24" width="{{0}}" height="48" rx="10" fill="{_BAND}"/>',
    "best": _line(GOLD, 10),
    "edge-skipped": _line("#cdd3dd", 1.2),
    "edge-waiting": _line("#aab2c0", 1.2),
    "edge-seen": _line("#4a5568", 1.5),
    "edge-open": _line(INK, 3.2),
    "current": _box(42, 10, f'fill="#fff3c9" stroke="{INK}" stroke-width="1.5"'),
    "cause": _box(42, 10, f'fill="none" stroke="{PURPLE}" stroke-width="2" stroke-dasharray="5 4"'),
    "pointer": _line(PURPLE, 1.8, "M0 0Q{2} {3} {0} {1}")
    + f'<path d="M2 0L-9 5V-5Z" fill="{PURPLE}" transform="translate({{0}} {{1}}) rotate({{4}})"/>',
    "strike": '<g transform="rotate({0})">' + _line(RED, 2.2, "M-5 -7L0 7M0 -7L5 7") + "</g>",
    **_NODES,
    "leaf-waiting": _box(30, 6, _WAITING) + _text("{2}", 5, 15, MUTED),
    "leaf-skipped": _box(30, 6, _SKIPPED) + _text("{2}", 5, 15, _PALE_INK),
    "leaf-seen": _box(30, 6, f'fill="#2c3a52" stroke="{INK}"') + _text("{2}", 5, 15, PAPER, _BOLD),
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
    "pin": _box(28, 14, f'fill="{PAPER}" stroke="{INK}" stroke-width="1.5"')
    + _text("{2}", 5, 14, INK, _BOLD),
    "row": _text("{0}", 5, 13, MUTED, f'text-anchor="start" {_BOLD}'),
    "title": _text("{0}", 0, 20, INK, f'text-anchor="start" {_BOLD}'),
    "caption": _text("{0}", 0, 17, INK, 'text-anchor="start"'),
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
