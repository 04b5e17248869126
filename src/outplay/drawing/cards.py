"""The frame and the colours that all pictures share."""

from html import escape

from outplay.drawing.text import FONT

PAPER, INK, MUTED, FAINT = "#fff", "#1c2433", "#566175", "#c5cbd6"


def card(wide: int, high: int, title: str, content: str, outline: str = FAINT) -> str:
    """An SVG picture on white of its own, so that it reads the same on any background."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}"'
        f' viewBox="0 0 {wide} {high}" font-family="{FONT}" text-anchor="middle" role="img">\n'
        f"<title>{escape(title)}</title>\n"
        f'<rect x=".5" y=".5" width="{wide - 1}" height="{high - 1}" rx="14" fill="{PAPER}"'
        f' stroke="{outline}"/>\n{content}\n</svg>\n'
    )
