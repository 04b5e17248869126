"""A small table of text, shown in a terminal, a notebook or a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape

from outplay.drawing.cards import FAINT, INK, MUTED, card
from outplay.drawing.text import label, printable, width

_SIZE, _ROW, _PAD = 14, 24, 9
_GAP = 18  # between tables
_MARKED = "#fff3c9"


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    marked: tuple[int, ...] = ()
    """The rows to draw the eye to."""
    words: int = 1
    """How many columns at the left hold words. The rest hold numbers."""

    def shortened(self, most: int) -> "Table":
        """With the marked rows, as many others as fit, and a count of the rest."""
        if len(self.rows) <= most:
            return self
        ranked = sorted(range(len(self.rows)), key=lambda at: at not in self.marked)
        kept = sorted(ranked[: most - 1])
        rest = (f"{len(self.rows) - len(kept):,} more", *[""] * (len(self.columns) - 1))
        marked = tuple(place for place, at in enumerate(kept) if at in self.marked)
        return replace(self, rows=(*(self.rows[at] for at in kept), rest), marked=marked)

    def lines(self, spell: Callable[[str], str] = str) -> list[str]:
        """`spell` rewrites each cell, before the columns are lined up."""
        rows = [list(map(spell, row)) for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [self.title] if self.title else []
        for at, row in enumerate(rows, start=-1):
            cells = [
                cell.ljust(wide) if place < self.words else cell.rjust(wide)
                for place, (cell, wide) in enumerate(zip(row, widths, strict=True))
            ]
            lines.append("  ".join([*cells, "<" * (at in self.marked)]).rstrip())
        return [printable(line) for line in lines]

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ["left"] * self.words + ["right"] * len(cells)
            return "".join(
                f'<{tag} style="text-align:{side}">{escape(printable(cell))}</{tag}>'
                for cell, side in zip(cells, sides, strict=False)
            )

        caption = f"<caption>{escape(printable(self.title))}</caption>" if self.title else ""
        body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in self.rows)
        return f"<table>{caption}<tr>{row('th', self.columns)}</tr>{body}</table>"

    @property
    def size(self) -> tuple[int, int]:
        return sum(self._widths()), _ROW * (len(self.rows) + 1 + bool(self.title)) + 4

    def drawn(self, left: int, top: int) -> str:
        """As a part of an SVG picture."""
        widths, parts = self._widths(), []
        wide, y = sum(widths), _ROW * bool(self.title)

        def text(content: str, x: int, y: int, anchor: str, paint: str) -> None:
            place = f'x="{x}" y="{y + 17}" font-size="{_SIZE}" text-anchor="{anchor}"'
            parts.append(f"<text {place} {paint}>{escape(content)}</text>")

        if self.title:
            text(printable(self.title), _PAD, 0, "start", f'fill="{INK}" font-weight="bold"')
        for at, row in enumerate([self.columns, *self.rows], start=-1):
            if at in self.marked:
                parts.append(f'<rect y="{y}" width="{wide}" height="{_ROW}" fill="{_MARKED}"/>')
            paint = f'fill="{MUTED if at < 0 else INK}"'
            paint += ' font-weight="bold"' * (at in self.marked)
            x = 0
            for place, (cell, room) in enumerate(zip(row, widths, strict=True)):
                anchor, offset = ("start", _PAD) if place < self.words else ("end", room - _PAD)
                if cell:
                    text(label(cell), x + offset, y, anchor, paint)
                x += room
            y += _ROW
            if at in (-1, len(self.rows) - 1):
                parts.append(f'<path d="M0 {y}H{wide}" fill="none" stroke="{FAINT}"/>')
        return f'<g class="figures" transform="translate({left} {top})">{"".join(parts)}</g>'

    def _widths(self) -> list[int]:
        columns = zip(self.columns, *self.rows, strict=True)
        widths = [max(width(label(c), _SIZE) for c in column) + 2 * _PAD for column in columns]
        widths[0] += max(0, width(self.title, _SIZE) + 2 * _PAD - sum(widths))
        return widths


def stacked(tables: Sequence[Table], left: int, top: int) -> tuple[str, int, int]:
    """The tables one below another, with their width and height."""
    parts, y = [], top
    for table in tables:
        parts.append(table.drawn(left, y))
        y += table.size[1] + _GAP
    return "\n".join(parts), max((table.size[0] for table in tables), default=0), y - top


def side_by_side(tables: Sequence[Table], title: str) -> str:
    """An SVG picture, with two tables to a column if there are more than two."""
    step = 2 if len(tables) > 2 else 1
    parts, x, high = [], 20, 0
    for start in range(0, len(tables), step):
        drawn, wide, tall = stacked(tables[start : start + step], x, 54)
        parts.append(drawn)
        x, high = x + wide + 2 * _GAP, max(high, tall)
    heading = (
        f'<text x="{20 + _PAD}" y="36" font-size="20" font-weight="bold" fill="{INK}"'
        f' text-anchor="start">{escape(title)}</text>'
    )
    return card(max(x - 16, width(title, 20) + 60), high + 54, title, "\n".join([*parts, heading]))
