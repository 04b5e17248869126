"""An explanation as indented text."""

from outplay.explaining.model import NarratedSearch
from outplay.explaining.wording import in_ascii

_AT_THE_NODE = ("enter", "evaluate", "return", "round", "done")


def trace(explanation: NarratedSearch, ascii_only: bool) -> str:
    lines = [explanation.title]
    if explanation.game:
        lines += ["", explanation.nodes[0].drawing] if explanation.nodes[0].drawing else []
        first = "player 0" if explanation.nodes[0].kind == "chance" else "the player to move"
        lines += ["", f"MAX is {first}. ~ marks a guess; lengths count plies from the root."]
    for number, step in enumerate(explanation.steps):
        if number == 0 or step.kind in ("round", "done"):
            lines.append("")
        depth = explanation.nodes[step.node].depth + (step.kind not in _AT_THE_NODE)
        lines.append("│ " * depth + step.reason)
    text = "\n".join(lines)
    return in_ascii(text) if ascii_only else text
