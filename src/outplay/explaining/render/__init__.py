"""Showing an explained search: as text, as a still SVG, and as a page that steps through it.

`layout` places the nodes and `timeline` turns the steps into marks, each standing for a range of
steps. A still draws one step's marks; the page's scripts do the same from JSON.
"""
