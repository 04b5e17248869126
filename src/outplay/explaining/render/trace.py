"""An explanation as indented text."""

from collections.abc import Iterator

from outplay.explaining.model import NarratedSearch
from outplay.explaining.wording import in_ascii

_AT_THE_NODE = ("enter", "evaluate", "return", "round", "done")


def trace(explanation: NarratedSearch, ascii_only: bool) -> str:
    lines = [explanation.title]
    root = explanation.nodes[0]
    lines += ["", root.drawing] if root.drawing else []
    notes = [*_game_notes(explanation), *explanation.notes]
    lines += ["", *notes] if notes else []
    lines += _rounds(explanation, ascii_only) if explanation.rounds else _depth_first(explanation)
    text = "\n".join(lines)
    return in_ascii(text) if ascii_only else text


def _game_notes(explanation: NarratedSearch) -> Iterator[str]:
    first = "player 0" if explanation.nodes[0].kind == "chance" else "the player to move"
    if explanation.game and not explanation.sides:
        yield f"MAX is {first}. ~ marks a guess; lengths count plies from the root."
    elif explanation.game and "MAX" in explanation.sides:
        yield f"MAX is {first}."
    elif explanation.algorithm == "maxn":
        guesses = "" if explanation.proven else " ~ marks a guess."
        yield f"A value lists the payoffs of {', '.join(explanation.sides)}.{guesses}"


def _depth_first(explanation: NarratedSearch) -> Iterator[str]:
    for number, step in enumerate(explanation.steps):
        if number == 0 or step.kind in ("round", "done"):
            yield ""
        depth = explanation.nodes[step.node].depth + (step.kind not in _AT_THE_NODE)
        yield "│ " * depth + step.reason


def _rounds(explanation: NarratedSearch, ascii_only: bool) -> Iterator[str]:
    for step in explanation.steps[:-1]:
        if step.kind == "select" and step.node == 0:
            yield from ("", f"Round {step.round}")
        yield f"│ {step.reason}"
        for table in step.tables:
            yield from (f"│     {line}" for line in table.lines(in_ascii if ascii_only else str))
    for table in explanation.steps[-1].tables:
        yield from ("", *table.lines(in_ascii if ascii_only else str))
    yield from ("", explanation.steps[-1].reason)
