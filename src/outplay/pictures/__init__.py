"""Pictures of an explained search: a still SVG, and a page that steps through it.

`layout` places the nodes and `timeline` turns the steps into marks, each standing for a range of
steps. A still draws one step's marks; the page's scripts do the same from JSON.
"""

from outplay.pictures.page import html, notebook_html
from outplay.pictures.still import svg

__all__ = ["html", "notebook_html", "svg"]
