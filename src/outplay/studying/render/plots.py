"""The report's plots, as inline SVG. Shape and fill carry the meaning, and colour repeats it."""

import contextlib
import html
import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from outplay.studying.results import Branching, Spread
from outplay.support.statistics import Estimate

# The page's style sheet has a light and a dark colour for each of these names.
_INK, _SOFT, _LINE, _MAIN, _MARK, _CARD = _COLOURS = [f"#00000{n}" for n in range(1, 7)]
_VARIABLES = dict(zip(_COLOURS, ["ink", "soft", "line", "main", "mark", "card"], strict=True))
_WIDTH = 4.7  # inches: still legible when shrunk to a phone
_LONGEST_LABEL = 24
_MOST_BARS = 40
_FEW_GAMES = 0.1
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
    "text.color": _INK,
    "axes.labelcolor": _SOFT,
    "axes.edgecolor": _LINE,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": _LINE,
    "xtick.color": _LINE,
    "xtick.labelcolor": _SOFT,
    "ytick.labelcolor": _INK,
    "ytick.left": False,
}


class Row(NamedTuple):
    label: str
    estimate: Estimate
    clear: bool
    """Whether the difference that it shows is beyond the noise."""


def intervals(rows: Sequence[Row], axis: str, *, share: bool, mark: float | None = None) -> str:
    """A dot and its interval for each row, and a dashed line at `mark`."""
    with _axes(0.85 + 0.3 * max(len(rows), 2.5)) as axes:
        for place, (_, estimate, clear) in enumerate(rows):
            colour = _MARK if clear else _MAIN
            if all(map(math.isfinite, estimate.interval)):
                axes.plot(estimate.interval, [place, place], color=colour, linewidth=2.5)
            shape, face = ("D", colour) if clear else ("o", _CARD)
            axes.plot(estimate.value, place, shape, color=colour, mfc=face, mew=2, markersize=7)
        if mark is not None:
            axes.axvline(mark, color=_SOFT, linestyle=(0, (4, 3)), linewidth=1.2, zorder=1)
        axes.set_yticks(range(len(rows)), [_short(row.label) for row in rows])
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.margins(x=0.08)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if share:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            low, high = axes.get_xlim()
            axes.set_xlim(low - max(0.06 - high + low, 0), high + max(0.06 - high + low, 0))
        axes.grid(axis="x")
        axes.set_xlabel(axis)
        return _svg(axes, f"{axis}, with 95% intervals")


def histograms(spreads: dict[str, Spread], axis: str) -> str:
    """One strip for each spread, on the same scales."""
    values = sorted({value for spread in spreads.values() for value, _ in spread.counts})
    whole = all(float(value).is_integer() for value in values)
    span = values[-1] - values[0]
    step = math.ceil((span + 1) / _MOST_BARS) if whole else span / 20 or 1
    first = values[0] - (0.5 if whole else step / 2)
    edges = first + step * np.arange((values[-1] - first) // step + 2)
    fill = min(0.85, len(edges) / 10)  # or two bars would be slabs
    with _axes(max(2.4, 0.6 + 0.9 * len(spreads)), len(spreads)) as axes:
        for strip, (name, spread) in zip(axes.figure.axes, spreads.items(), strict=True):
            seen, counts = np.array(spread.counts).T
            strip.hist(seen, edges, weights=counts / counts.sum(), color=_MAIN, rwidth=fill)
            strip.yaxis.set_major_locator(MaxNLocator(4 if len(spreads) == 1 else 2))
            strip.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            strip.grid(axis="y")
            strip.set_ylabel(_short(name))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole, min_n_ticks=1))
        axes.set_xlabel(axis)
        return _svg(axes, f"The spread of: {axis}")


def branching(rows: Sequence[Branching]) -> str:
    """It leaves out the plies that few games reach."""
    enough = _FEW_GAMES * max(row.games for row in rows)
    rows = [row for row in rows if row.games >= enough]
    with _axes(2.4) as axes:
        plies = [row.ply for row in rows]
        fewest, most = [row.fewest for row in rows], [row.most for row in rows]
        axes.fill_between(plies, fewest, most, color=_MAIN, alpha=0.18, linewidth=0)
        dots = "o" if len(rows) < 15 else ""
        axes.plot(plies, [row.mean for row in rows], color=_MAIN, linewidth=2, marker=dots)
        axes.set_ylim(0, 1.1 * max(most))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.grid(axis="y")
        axes.set(xlabel="Ply", ylabel="Legal moves")
        return _svg(axes, "The number of legal moves at each ply")


@contextlib.contextmanager
def _axes(height: float, strips: int = 1) -> Iterator[Any]:
    """The lowest strip. The user's own settings for matplotlib are neither used nor changed."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the letters
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        figure = Figure((_WIDTH, height), layout="constrained")
        yield figure.subplots(strips, sharex=True, sharey=True, squeeze=False)[-1, 0]


def _svg(axes: Any, description: str) -> str:
    file = io.StringIO()
    matplotlib.rcParams["svg.hashsalt"] = description  # the default is random
    unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    axes.figure.savefig(file, format="svg", transparent=True, metadata=unsigned)
    opening, _, body = file.getvalue().partition("<svg")[2].partition(">")
    box = re.findall(r'viewBox="[^"]*"', opening)[0]
    body = re.sub(r'<style.*?</style>|(?<=<g) id="[^"]*"', "", body, flags=re.S)
    body = re.sub(r"<[^>]*>", _themed, body)
    return f'<svg {box} role="img" aria-label="{html.escape(description)}">{body}'


def _themed(tag: re.Match[str]) -> str:
    return re.sub("|".join(_COLOURS), lambda colour: f"var(--{_VARIABLES[colour[0]]})", tag[0])


def _short(label: str) -> str:
    label = " ".join(label.split())
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"
