"""What a student is asked, with nothing of the answer."""

from outplay.drawing.text import width
from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch
from outplay.explaining.render.folding import MOST_LEAVES
from outplay.explaining.render.layout import BESIDE, Layout
from outplay.explaining.render.shapes import Mark
from outplay.explaining.render.still import SLIDE, framed, heading, moment

_BLANK = 44


def prompt(explanation: NarratedSearch) -> str:
    if explanation.rounds:
        return (
            f"This is the tree before round {len(explanation.rounds)}. Follow that round's "
            "selection from the root: work out each child's UCB, and say where it ends. Untried "
            "moves come first."
        )
    order = "right to left" if explanation.right_to_left else "left to right"
    has_dice = any(node.kind == "chance" for node in explanation.nodes)
    dice = " A circle takes the mean of its outcomes, weighted by their odds." * has_dice
    if explanation.algorithm == "maxn":
        players = ", ".join(explanation.sides)
        return (
            f"A leaf lists the payoffs of {players}. Write each node's payoffs in its box, and "
            f"mark the best move. A tie goes to the first child, from {order}.{dice}"
        )
    if explanation.algorithm == "minimax":
        return f"Write each node's value in its box, and mark the best move.{dice}"
    cuts = "Equality doesn't cut" if explanation.strict else "Equality cuts"
    returns = "the window's end" if explanation.fail_hard else "the best value seen"
    return (
        f"Search from {order}. Write the value or bound that each searched node returns, and cross "
        f"out each edge that is cut. {cuts}, and outside its window a node returns {returns}.{dice}"
    )


def question_svg(explanation: NarratedSearch) -> str:
    layout, marks = question_marks(explanation)
    return framed(layout, marks, heading(explanation), [prompt(explanation)], explanation.notes[:2])


def question_marks(explanation: NarratedSearch) -> tuple[Layout, list[Mark]]:
    if explanation.rounds:
        # A playout is a matter of luck, so only the last round's selection is asked.
        layout, marks = moment(explanation, last_selection(explanation)[0], SLIDE)
        return layout, [m for m in marks if m.shape not in ("ucb", "current", "edge-open")]
    nodes = explanation.nodes
    if explanation.leaves > MOST_LEAVES:
        raise OptionError(
            f"a question must show every leaf, and takes up to {MOST_LEAVES}; "
            f"this tree has {explanation.leaves:,}"
        )
    blank = max(_BLANK, width("00, " * len(explanation.sides), 15))
    layout = Layout(explanation, {node.id: node.children for node in nodes}, blank)
    marks = layout.fixtures() + [layout.edge("edge-seen", node.id) for node in nodes[1:]]
    for node in nodes:
        marks.append(layout.body(node.id, "seen" if node.children else "question"))
        if node.children:
            marks.append(Mark("blank", layout.x[node.id] + BESIDE, layout.y(node.id), (blank,)))
    return layout, marks


def last_selection(explanation: NarratedSearch) -> list[int]:
    """The indexes of the last round's steps of selection."""
    last, steps = len(explanation.rounds), enumerate(explanation.steps)
    return [at for at, step in steps if step.kind == "select" and step.round == last]
