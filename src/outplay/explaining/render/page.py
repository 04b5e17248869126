"""The stepper as one HTML file that needs nothing else."""

import base64
import functools
import hashlib
import json
import re
from collections.abc import Sequence
from html import escape
from importlib import resources

from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.scenes import search_scene

MODULES = ("drawing.js", "viewport.js", "panels.js", "stepper.js")  # each after those it imports


def asset(name: str) -> str:
    return (resources.files("outplay.explaining.render") / "assets" / name).read_text(
        encoding="utf-8"
    )


@functools.cache
def _script() -> str:
    """The modules as one, since a page opened from a file can't import."""
    source = "".join(map(asset, (*MODULES, "page.js")))
    return re.sub(r"^import .*\n|^export ", "", source, flags=re.MULTILINE)


@functools.cache
def _style() -> str:
    return asset("page.css") + asset("stepper.css")


def content_policy() -> str:
    """A Content-Security-Policy that allows the page's own script and style, and no request."""
    script, style = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (_script(), _style())
    )
    return (
        f"default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}';"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )


def html(explanation: NarratedSearch, others: Sequence[NarratedSearch] = ()) -> str:
    """A self-contained page that steps forward and back through the search.

    For a typed tree it compares the three algorithms; for a game, this search and `others`.
    """
    scene = search_scene(explanation, others)
    # Without a literal "<", no name can end the script element or open a comment in it.
    data = json.dumps(scene, ensure_ascii=False, check_circular=False, separators=(",", ":"))
    data = data.replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{content_policy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(scene["title"])}, step by step</title>
<style>{_style()}</style>
</head>
<body>
<main></main>
<noscript>Stepping needs JavaScript. The search {escape(explanation.summary)}.</noscript>
<script type="application/json" id="scene">{data}</script>
<script type="module">{_script()}</script>
</body>
</html>
"""


def notebook_html(explanation: NarratedSearch) -> str:
    """The same page in a frame of its own, so that several can share a notebook."""
    # The wrapper keeps IPython from suggesting its own IFrame class, which can't hold a document.
    return (
        f'<div><iframe sandbox="allow-scripts" title="{escape(explanation.title)}, step by step"'
        ' style="width:100%;height:680px;border:0"'
        f' srcdoc="{escape(html(explanation))}"></iframe></div>'
    )
