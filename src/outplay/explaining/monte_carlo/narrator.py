"""A Monte Carlo search's rounds as steps, with the reason for each."""

from collections.abc import Iterator, Sequence
from typing import Any

from outplay.drawing.tables import Table
from outplay.errors import OptionError
from outplay.explaining.model import NarratedSearch, Node, Step, StepKind
from outplay.explaining.monte_carlo import figures
from outplay.explaining.monte_carlo.model import Candidate, Choice, Lesson, Round, Selection
from outplay.explaining.monte_carlo.recording import Played, Recording
from outplay.explaining.monte_carlo.settings import Settings
from outplay.explaining.monte_carlo.states import GameState, Ground, TypedState
from outplay.explaining.options import Options
from outplay.explaining.vertices import Roll, Vertex
from outplay.explaining.wording import counted, odds_text, short, value_text
from outplay.rules.table import OVER
from outplay.textbook.mcts import TreeNode

_MOST_MOVES_NAMED = 12


def search_mcts(ground: Ground, options: Options) -> NarratedSearch:
    tree, start = ground.tree, ground.start
    if start.turn == OVER:
        raise OptionError("there is no move to make here, so there is nothing to search")
    settings = Settings.of(options, max(start.turn, 0), len(tree.sides))
    backwards = bool(options.get("right_to_left"))
    recording, narrator = Recording(ground, settings, backwards), _Narrator(ground, settings)
    rounds, steps, reached = [], list[Step](), []
    for played in recording.rounds():
        rounds.append(played.round)
        steps += narrator.steps(played)
        reached += [played.end.vertex.leaf or 0] if isinstance(played.end, TypedState) else []

    grown = {vertex: node for node, vertex in recording.vertices.items()}
    learnt = tuple(Lesson(*key, *tally) for key, tally in settings.policy.tallies.items())
    line = _most_visited(tree.vertices[0], grown)
    root, judged = line[0], line[min(1, len(line) - 1)]
    value = grown[judged].totals[root.player] / grown[judged].visits
    summary = f"added {counted(len(grown) - 1, 'node', 'nodes')} in {len(rounds):,} round"
    summary += "s" * (len(rounds) > 1)
    mean = f"a mean reward of {value:.2f} for {tree.sides[root.player]}"
    tables = [_root_table(root, grown)] if len(line) > 1 else []
    tables += [figures.lessons_table(settings.policy_name, tree.sides, learnt)] if learnt else []
    verdict = f"The most visited move is {_name(judged)}, with" if len(line) > 1 else "The root has"
    ending = f"{verdict} {mean}; {summary}."
    steps.append(Step("done", 0, ending, number=value, round=len(rounds), tables=tuple(tables)))
    switches = [settings.policy_name.upper()] if settings.policy_name != "random" else []
    switches += ["right to left"] if backwards else []
    return NarratedSearch(
        algorithm="mcts",
        title="Monte Carlo tree search" + (f" ({', '.join(switches)})" if switches else ""),
        **tree.described(right_to_left=backwards),
        nodes=tuple(_node(vertex, grown.get(vertex)) for vertex in tree.vertices),
        steps=tuple(steps),
        value=value,
        text=f"{value:.2f}",
        proven=False,
        best=root.children.index(judged) if len(line) > 1 else None,
        line=tuple(vertex.id for vertex in line),
        leaves=sum(vertex.leaf is not None for vertex in tree.vertices),
        evaluated=tuple(reached),
        summary=summary,
        notes=(ground.rewards, *_notes(settings)),
        rounds=tuple(rounds),
        learnt=learnt,
    )


def _notes(settings: Settings) -> Iterator[str]:
    yield (
        f"UCB = w/n + {short(settings.exploration, 4)} × √(ln N / n). A move has n visits and the "  # noqa: RUF001
        "rewards w of the player who makes it; its parent has N visits."
    )
    policy, name = settings.policy, settings.policy_name
    if name == "random":
        return
    draw = f"It takes the best, but any move with probability {short(policy.epsilon, 4)}."
    if policy.temperature is not None:
        draw = f"It draws in proportion to exp(value / {policy.temperature:g})."
    if name == "mast":
        yield f"MAST values a move by its mean reward, wherever it was played. {draw}"
    else:
        yield (
            "PAST values a move by its gain: each predicate that it makes true adds its wins/"
            f"transits less the player's mean, and each that it makes false takes that away. {draw}"
        )


def _name(vertex: Vertex) -> str:
    return vertex.label or vertex.called


def _most_visited(root: Vertex, grown: dict[Vertex, TreeNode]) -> list[Vertex]:
    line = [root]
    while not isinstance(at := line[-1], Roll) and (
        tried := [c for c in at.children if c in grown]
    ):
        line.append(max(tried, key=lambda c: (grown[c].visits, grown[c].totals[at.player])))
    return line


def _root_table(root: Vertex, grown: dict[Vertex, TreeNode]) -> Table:
    found = [(_name(child), grown[child]) for child in root.children if child in grown]
    found.sort(key=lambda each: (-each[1].visits, -each[1].totals[root.player]))
    rows = [
        (name, f"{node.visits:,}", f"{node.totals[root.player] / node.visits:.3f}")
        for name, node in found
    ]
    return Table("The root's moves", ("Move", "Visits", "Mean reward"), tuple(rows), (0,))


def _node(vertex: Vertex, grown: TreeNode | None) -> Node:
    if grown is None:
        return vertex.as_node(visits=0)
    return vertex.as_node(visited=True, visits=grown.visits, totals=tuple(grown.totals))


class _Narrator:
    def __init__(self, ground: Ground, settings: Settings) -> None:
        self._tree, self._settings = ground.tree, settings

    def steps(self, played: Played) -> Iterator[Step]:
        found: Round = played.round
        tip = self._tree.vertices[found.backup[-1].node]

        def step(kind: StepKind, node: int, reason: str, *tables: Table, **more: Any) -> Step:
            return Step(kind, node, reason, round=found.number, tables=tables, **more)

        def choosing(node: int, in_playout: bool) -> Iterator[Step]:
            for choice in (each for each in found.choices if each.in_playout == in_playout):
                table = figures.choice_table(self._tree.sides[choice.player], choice)
                yield step("choose", node, self._choice(choice), table)

        for selection in found.selection:
            reason, tables = self._selection(selection)
            yield step("select", selection.node, reason, *tables, child=selection.chosen)
        yield from choosing(found.selection[-1].node, in_playout=False)
        if found.expanded is not None:
            yield step("expand", tip.id, f"Expansion: {tip.called} is added to the tree.")
        yield from choosing(tip.id, in_playout=True)
        drawing = played.end.drawing() if isinstance(played.end, GameState) else None
        yield step("playout", tip.id, self._playout(played, tip), drawing=drawing)
        yield step("backup", tip.id, self._backup(found), self._backup_table(found))
        if found.learnt:
            policy = self._settings.policy_name
            table = figures.change_table(policy, self._tree.sides, found.learnt, played.before)
            yield step("learn", tip.id, _LEARNING[policy], table)

    def _selection(self, selection: Selection) -> tuple[str, list[Table]]:
        at, child = (self._tree.vertices[i] for i in (selection.node, selection.chosen))
        lead = f"Selection at {at.called}:"
        if not selection.children:
            return (
                f"{lead} chance gives {_name(child)}, with odds {odds_text(child.odds or 0)}.",
                [],
            )
        (arm,) = [each for each in selection.children if each.node == child.id]
        title = f"{at.side} chooses, with N = {selection.visits:,}"
        table = figures.selection_table(title, selection.children, child.id)
        if untried := sum(not each.visits for each in selection.children):
            moves = counted(untried, "move is", "moves are")
            return f"{lead} {moves} untried, and {at.side} must try each before any twice.", [table]
        c = short(self._settings.exploration, 4)
        formula = f"{figures.record(arm.total, arm.visits, 3)} + {c} × "  # noqa: RUF001
        formula += f"√(ln {selection.visits} / {arm.visits}) = {figures.ucb_text(arm.ucb)}"
        ties = sum(each.ucb == arm.ucb for each in selection.children) > 1
        rank = "the first of those with the highest" if ties else "which has the highest"
        return f"{lead} {at.side} takes {arm.name}, {rank} UCB: {formula}.", [table]

    def _choice(self, choice: Choice) -> str:
        side, policy = self._tree.sides[choice.player], self._settings.policy_name.upper()
        best = max(choice.candidates, key=lambda each: each.value)
        worst = min(reversed(choice.candidates), key=lambda each: each.value)
        chosen = choice.candidates[choice.chosen]
        lead = "The playout's first choice" if choice.in_playout else "The move to try"
        drawn = f"It draws {chosen.name}, whose chance was {chosen.odds:.0%}."
        if best.odds == worst.odds and best.value - worst.value < 1e-9:
            return f"{lead}: to {policy}, {side}'s moves are all equal. {drawn}"
        favoured, other = _grounds(best, choice), _grounds(worst, choice)
        return f"{lead}: for {side}, {policy} favours {favoured}, over {other}. {drawn}"

    def _playout(self, played: Played, tip: Vertex) -> str:
        found, end = played.round, played.end
        rewards = f"Rewards: {self._by_side(found.rewards)}."
        if isinstance(end, TypedState):
            result = f"is worth {value_text(end.vertex.worth)}"
            if not found.playout:
                return f"No playout is needed: {tip.called} is a leaf, and {result}. {rewards}"
            return f"Playout: {' > '.join([tip.called, *found.playout])}, which {result}. {rewards}"
        if not found.playout:
            return f"No playout is needed: the game is over at {tip.called}. {rewards}"
        moves, more = found.playout[:_MOST_MOVES_NAMED], len(found.playout) - _MOST_MOVES_NAMED
        listed = ", ".join(moves) + (f" and {more:,} more" if more > 0 else "")
        ending = "The game ends" if end.turn == OVER else "It is cut off unfinished"
        return f"Playout: {listed}. {ending}. {rewards}"

    def _by_side(self, rewards: Sequence[float]) -> str:
        pairs = sorted(zip(self._tree.sides, rewards, strict=True), key=lambda p: p[0] == "MIN")
        return ", ".join(f"{side} {short(reward)}" for side, reward in pairs)

    def _backup(self, found: Round) -> str:
        return (
            "Backup: each node on the path gains a visit, and each move the reward of the player "
            f"who made it ({self._by_side(found.rewards)})."
        )

    def _backup_table(self, found: Round) -> Table:
        rows = []
        for backup in found.backup:
            vertex, visits = self._tree.vertices[backup.node], backup.visits
            if (above := vertex.parent) is None or isinstance(above, Roll):
                rows.append(
                    (_name(vertex), "chance" * bool(above), f"{visits - 1:,}", f"{visits:,}")
                )
            else:
                total, reward = backup.totals[above.player], found.rewards[above.player]
                before = figures.record(total - reward, visits - 1)
                rows.append((_name(vertex), above.side, before, figures.record(total, visits)))
        return Table("Backup", ("Node", "Move by", "Before", "After"), tuple(rows), words=2)


def _grounds(candidate: Candidate, choice: Choice) -> str:
    """The move, with the weightiest reason for its value."""
    if choice.mean is None:
        (own,) = candidate.evidence
        return f"{candidate.name} ({figures.rated(own.wins, own.samples)})"
    if not (terms := figures.telling(candidate, choice)):
        return f"{candidate.name}, which changes nothing of its own"
    term, others = terms[0], len(terms) - 1
    makes = f"makes {term.name} {'true' if term.becomes else 'false'}"
    more = f" and changes {others:,} more" if others else ""
    return f"{candidate.name}, which {makes} ({figures.rated(term.wins, term.samples)}){more}"


_LEARNING = {
    "mast": "MAST credits every move of this round, in the tree or not, with its mover's reward.",
    "past": "PAST counts a transit for each position of this round in which a predicate held, "
    "and as many wins, times the reward.",
}
