"""Pictures of an explained search: a still SVG, and a page that steps through it."""

from outplay.explaining.render.page import html, notebook_html
from outplay.explaining.render.still import svg

__all__ = ["html", "notebook_html", "svg"]
