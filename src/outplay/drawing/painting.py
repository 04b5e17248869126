"""Our own SVG pictures as PNG and PDF, by Matplotlib, which needs no browser or installed font.

It paints only what those pictures use: groups, rectangles, circles, text and simple paths.
"""

import io
import re
import threading
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

_PIXELS_AN_INCH, _POINTS_A_PIXEL = 96, 0.75
_SHARPNESS = 2
_MOST_PIXELS = 16_000  # along a side
_FONT, _FONT_SHARE = "DejaVu Sans", 0.88  # it is wider than the font that labels are measured in
_ANCHORS = {"start": "left", "middle": "center", "end": "right"}
_PAINTING = threading.Lock()  # Matplotlib's settings and font caches are global


def png(picture: str) -> bytes:
    with _PAINTING, matplotlib.rc_context(_settings()), io.BytesIO() as stream:
        figure = _figure(picture)
        dpi = min(_SHARPNESS * _PIXELS_AN_INCH, _MOST_PIXELS / max(figure.get_size_inches()))
        figure.savefig(stream, format="png", dpi=dpi)
        return stream.getvalue()


def pdf(pictures: Sequence[str]) -> bytes:
    """A page for each."""
    with _PAINTING, matplotlib.rc_context(_settings()), io.BytesIO() as stream:
        with PdfPages(stream, metadata={"Creator": "Outplay", "CreationDate": None}) as pages:
            for picture in pictures:
                pages.savefig(_figure(picture))
        return stream.getvalue()


def _settings() -> Any:
    """Whatever style the user has set for their own plots."""
    usual = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    return usual | {"font.family": _FONT, "pdf.fonttype": 42, "text.parse_math": False}


def _figure(picture: str) -> Figure:
    root = ElementTree.fromstring(picture)
    wide, high = float(root.attrib["width"]), float(root.attrib["height"])
    figure = Figure((wide / _PIXELS_AN_INCH, high / _PIXELS_AN_INCH))
    _paint(figure, root, {}, Affine2D().scale(1 / wide, -1 / high).translate(0, 1), 1)
    return figure


def _paint(
    figure: Figure,
    element: ElementTree.Element,
    inherited: Mapping[str, str],
    outer: Affine2D,
    zoom: float,
) -> None:
    own = Affine2D()
    for name, text in reversed(re.findall(r"(\w+)\((.*?)\)", element.get("transform", ""))):
        getattr(own, "rotate_deg" if name == "rotate" else name)(*map(float, text.split()))
        zoom *= float(text) if name == "scale" else 1
    placed = Affine2D(outer.get_matrix() @ own.get_matrix())
    style = {**inherited, **element.attrib}

    def number(name: str) -> float:
        return float(element.get(name, 0))

    # Equal z-orders keep the order of the file.
    common: dict[str, Any] = {"transform": placed + figure.transFigure, "zorder": 1}
    match element.tag.rpartition("}")[2]:
        case "text" if element.text:
            size = number("font-size") * zoom * _POINTS_A_PIXEL * _FONT_SHARE
            font: dict[str, Any] = {
                "size": size,
                "color": style["fill"],
                "ha": _ANCHORS[style["text-anchor"]],
            }
            font |= {"weight": style.get("font-weight"), "style": style.get("font-style")}
            x, y, keywords = number("x"), number("y"), font | common
            figure.add_artist(Text(x, y, element.text, **keywords))
        case "rect":
            at, wide, high = (number("x"), number("y")), number("width"), number("height")
            corners = f"round,pad=0,rounding_size={number('rx')}"
            figure.add_artist(
                FancyBboxPatch(at, wide, high, corners, **_pen(style, zoom), **common)
            )
        case "circle":
            figure.add_artist(Circle((0, 0), number("r"), **_pen(style, zoom), **common))
        case "path":
            figure.add_artist(PathPatch(_path(style["d"]), **_pen(style, zoom), **common))
        case "svg" | "g":
            for child in element:
                _paint(figure, child, style, placed, zoom)


def _pen(style: Mapping[str, str], zoom: float) -> dict[str, Any]:
    thickness = float(style.get("stroke-width", 1))
    dashes = [float(length) / thickness for length in style.get("stroke-dasharray", "").split()]
    return {
        "facecolor": style.get("fill", "none"),
        "edgecolor": style.get("stroke", "none"),
        "linewidth": thickness * zoom * _POINTS_A_PIXEL,
        "linestyle": (0, dashes) if dashes else "-",
        "capstyle": style.get("stroke-linecap", "butt"),
        "joinstyle": "round",
        "snap": False,
    }


def _path(description: str) -> Path:
    points: list[tuple[float, float]] = []
    codes = []
    for command, text in re.findall(r"([A-Za-z])([^A-Za-z]*)", description):
        numbers = [float(word) for word in re.findall(r"-?[\d.]+", text)]
        x, y = points[-1] if points else (0, 0)
        match command:
            case "H":
                numbers = [numbers[0], y]
            case "V":
                numbers = [x, numbers[0]]
            case "v":
                numbers = [x, y + numbers[0]]
            case "Z":
                numbers = [x, y]
        code = {"M": Path.MOVETO, "Q": Path.CURVE3, "Z": Path.CLOSEPOLY}.get(command, Path.LINETO)
        points += zip(numbers[::2], numbers[1::2], strict=True)
        codes += [code] * (len(numbers) // 2)
    return Path(points, codes)
