"""Max^n's steps, with the reason for each. A value is a tuple with each player's payoff."""

from outplay.errors import OptionError, after_moves
from outplay.explaining.limits import MAX_STEPS
from outplay.explaining.model import NarratedSearch, Step
from outplay.explaining.vertices import Roll, Tree, Vertex
from outplay.explaining.wording import counted, number_text, value_text, weighted_sum
from outplay.rules import checked
from outplay.rules.table import OVER
from outplay.textbook import searches
from outplay.textbook import steps as textbook
from outplay.textbook.steps import Conventions, Kind
from outplay.values import squash

_GUESS_PLACES = 3


def search_maxn(tree: Tree, right_to_left: bool) -> NarratedSearch:
    guessed = _give_payoffs(tree) if tree.game else set()
    narrator, root = _Narrator(tree, guessed), tree.vertices[0]
    for step in searches.maxn(root, Conventions(right_to_left=right_to_left)):
        narrator.tell(step)
    line = [root]
    while following := narrator.best.get(line[-1]):
        line.append(following)
    leaves = sum(not vertex.children for vertex in tree.vertices)
    summary = f"evaluated {leaves:,} of {counted(leaves, 'leaf', 'leaves')}"
    text, value = narrator.text(root), narrator.values[root]
    expected = "expected " if tree.has_dice else ""
    doubt = " (a guess)" if guessed else ""
    ending = f"The {expected}value is {text}{doubt}{tree.route(line)}; {summary}."
    nodes = []
    for vertex in tree.vertices:
        shown = narrator.text(vertex)
        leaf = {"text": "" if vertex.children else shown, "proven": vertex not in guessed}
        found = {"result": shown, "relation": "=", "payoffs": narrator.values[vertex]}
        nodes.append(vertex.as_node(visited=True, **leaf, **found))
    return NarratedSearch(
        algorithm="maxn",
        title="Max^n (right to left)" if right_to_left else "Max^n",
        **tree.described(right_to_left=right_to_left),
        nodes=tuple(nodes),
        steps=(*narrator.steps, Step("done", 0, ending, text=text, relation="=", payoffs=value)),
        value=value,
        text=text,
        proven=not guessed,
        best=root.children.index(line[1]) if len(line) > 1 else None,
        line=tuple(vertex.id for vertex in line),
        leaves=leaves,
        evaluated=tuple(narrator.evaluated),
        summary=summary,
    )


def _give_payoffs(tree: Tree) -> set[Vertex]:
    """Set the worth of a game's leaves. Returns those that are guesses."""
    assert tree.game
    leaves = [vertex for vertex in tree.vertices if not vertex.children]
    guessed = {leaf for leaf in leaves if leaf.position.turn != OVER}
    for leaf in leaves:
        game, players = leaf.position.game, range(len(tree.sides))
        with after_moves(leaf.moves):
            if leaf in guessed:
                leaf.worth = tuple(checked.estimate(game, p, tree.game.estimate) for p in players)
            else:
                leaf.worth = tuple(checked.payoffs(game))
    payoffs = [payoff for leaf in leaves if leaf not in guessed for payoff in leaf.worth]
    if payoffs and len(tree.sides) > 1:
        # An estimate has a scale of its own, and must not outbid a game that is won.
        middle, reach = (max(payoffs) + min(payoffs)) / 2, (max(payoffs) - min(payoffs)) / 2 or 1
        for leaf in guessed:
            leaf.worth = tuple(middle + reach * squash(guess) for guess in leaf.worth)
    return guessed


class _Narrator:
    def __init__(self, tree: Tree, guessed: set[Vertex]) -> None:
        self.tree, self.guessed = tree, set(guessed)
        self.steps: list[Step] = []
        self.evaluated: list[int] = []
        self.values: dict[Vertex, tuple[float, ...]] = {}
        self.best: dict[Vertex, Vertex] = {}

    def text(self, vertex: Vertex) -> str:
        return "~" * (vertex in self.guessed) + value_text(self._rounded(vertex))

    def _rounded(self, vertex: Vertex) -> tuple[float, ...]:
        value = self.values[vertex]
        return tuple(round(n, _GUESS_PLACES) for n in value) if vertex in self.guessed else value

    def tell(self, step: textbook.Step) -> None:
        vertex = step.node
        assert isinstance(vertex, Vertex)
        if len(self.steps) > MAX_STEPS:
            raise OptionError(f"the search takes more than the limit of {MAX_STEPS:,} steps")
        if step.score is None:
            if vertex.children:
                self.steps.append(Step("enter", vertex.id, self._opening(vertex)))
            return
        child = vertex.children[step.children[0]] if step.kind is Kind.UPDATE else None
        reason = self._update(vertex, child, step.score.value) if child else ""
        self.values[vertex] = step.score.value
        if step.kind is Kind.EVALUATE:
            self.evaluated.append(vertex.leaf or 0)
            verb = "is estimated at" if vertex in self.guessed else "pays"
            reason = f"{vertex.called} {verb} {self.text(vertex)}."
        elif step.kind is Kind.RETURN:
            child, reason = self.best.get(vertex), self._conclusion(vertex)
        self.steps.append(
            Step(
                step.kind.value,
                vertex.id,
                reason,
                text=self.text(vertex),
                relation=None if step.kind is Kind.UPDATE else "=",
                child=child.id if child else None,
                payoffs=step.score.value,
            )
        )

    def _opening(self, vertex: Vertex) -> str:
        if isinstance(vertex, Roll):
            return f"Chance decides at {vertex.called}, so every outcome counts."
        return f"{vertex.side} chooses at {vertex.called}, and looks only at its own payoff."

    def _update(self, vertex: Vertex, child: Vertex, best: tuple[float, ...]) -> str:
        before, player = self.best.get(vertex), vertex.player
        if child in self.guessed:
            self.guessed.add(vertex)
        gets = number_text(self._rounded(child)[player])
        reason = f"{vertex.side} would get {gets} from {child.called}"
        if before is None or best[player] != self.values[before][player]:
            self.best[vertex] = child
            return f"{reason}, its best so far, so it takes {self.text(child)}."
        if self.values[child][player] == best[player]:
            return f"{reason}, the same as from {before.called}; a tie keeps the first."
        held = number_text(self._rounded(before)[player])
        return f"{reason}, less than the {held} from {before.called}."

    def _conclusion(self, vertex: Vertex) -> str:
        if not isinstance(vertex, Roll):
            why = f"that of {self.best[vertex].called}, which pays {vertex.side} the most"
            return f"The value of {vertex.called} is {self.text(vertex)}: {why}."
        if self.guessed.intersection(vertex.children):
            self.guessed.add(vertex)
        why = weighted_sum([(child.odds or 0, self.text(child)) for child in vertex.children])
        return f"The expected value of {vertex.called} is {self.text(vertex)}: {why}."
