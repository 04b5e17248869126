"""Running a textbook search over a whole tree, and keeping each step with its reason."""

from collections.abc import Callable
from typing import Any

from outplay.errors import OptionError, UnsuitedSearch
from outplay.explaining.limits import MAX_DEPTH
from outplay.explaining.maxn import search_maxn
from outplay.explaining.model import NarratedSearch, Node, Step
from outplay.explaining.monte_carlo.narrator import search_mcts
from outplay.explaining.monte_carlo.states import game_ground, typed_ground
from outplay.explaining.narrator import Narrator
from outplay.explaining.options import Algorithm, Options, algorithm_named, checked_options, is_game
from outplay.explaining.trees import read_tree
from outplay.explaining.vertices import (
    Roll,
    Tree,
    Vertex,
    game_tree,
    player_names,
    table_key,
    typed_tree,
)
from outplay.explaining.wording import counted, number_of, score_text, value_text
from outplay.game import AnyGame, player_count, require_game
from outplay.kinds import adapted, adapted_estimate
from outplay.textbook import searches
from outplay.textbook.positions import searchable
from outplay.textbook.steps import Conventions, Search
from outplay.textbook.table import TranspositionTable
from outplay.values import Value

TWO_SIDED: dict[Algorithm, tuple[str, Callable[[Vertex, Conventions], Search]]] = {
    "minimax": ("Minimax", searches.minimax),
    "alphabeta": ("Alpha-beta", searches.alphabeta),
    "scout": ("Scout", searches.scout),
}
_SWITCHES = {
    "strict": "strict",
    "fail_hard": "fail-hard",
    "right_to_left": "right to left",
    "table": "with a table",
    "deepening": "iterative deepening",
}


def search_one(subject: Any, algorithm: str, options: Options) -> NarratedSearch:
    chosen, subject = algorithm_named(algorithm), adapted(subject)
    options = checked_options(options, chosen, is_game(subject))
    if chosen == "mcts" and is_game(subject):
        try:
            return search_mcts(game_ground(_searchable(subject, options)), options)
        except UnsuitedSearch:
            raise UnsuitedSearch(
                "this game has secrets, simultaneous moves or random draws in play(), so it has no "
                "one tree to draw. See what the mcts player learns with: outplay analyze --stats"
            ) from None
    tree = _whole_tree(subject, options, vectors=chosen == "maxn")
    if chosen == "mcts":
        return search_mcts(typed_ground(tree), options)
    if chosen == "maxn":
        return search_maxn(tree, bool(options.get("right_to_left")))
    return search_two_sided(tree, chosen, options)


def search_each_way(subject: Any, options: Options) -> list[NarratedSearch]:
    subject = adapted(subject)
    options = checked_options(options, "alphabeta", is_game(subject))
    tree = _whole_tree(subject, options, vectors=False)
    return [search_two_sided(tree, algorithm, options) for algorithm in TWO_SIDED]


def _whole_tree(subject: Any, options: Options, vectors: bool) -> Tree:
    if not is_game(subject):
        branching, players = options.get("branching"), options.get("players")
        branch = read_tree(subject, branching, vectors=vectors, players=players)
        return typed_tree(branch, options.get("root"))
    depth = options.get("depth")
    if depth is not None and (type(depth) is not int or not 0 <= depth <= MAX_DEPTH):
        raise OptionError(f"depth must be a whole number from 0 to {MAX_DEPTH}, not {depth!r}")
    game = _searchable(subject, options)
    tree = game_tree(game, depth, adapted_estimate(game, options.get("estimate")))
    if vectors:
        tree.sides = player_names(player_count(game))
        for vertex in tree.vertices:
            vertex.maximising = True
    return tree


def _searchable(subject: Any, options: Options) -> AnyGame:
    require_game(subject)
    game = searchable(subject)
    if options.get("players") not in (None, count := player_count(game)):
        sides = counted(count, "player or team", "players or teams")
        raise OptionError(f"players is {options['players']}, but this game has {sides}")
    return game


def search_two_sided(tree: Tree, algorithm: Algorithm, options: Options) -> NarratedSearch:
    on = {name: bool(options.get(name)) for name in _SWITCHES}
    table = (
        TranspositionTable(table_key if on["table"] else None)
        if on["table"] or on["deepening"]
        else None
    )
    how = Conventions(on["fail_hard"], on["strict"], on["right_to_left"], table)
    title, search = TWO_SIDED[algorithm]
    narrator, root = Narrator(how, windows=algorithm != "minimax"), tree.vertices[0]

    height = max(vertex.depth for vertex in tree.vertices)
    for tree.horizon in range(min(1, height) if on["deepening"] else height, height + 1):
        if table and on["deepening"]:
            table.entries.clear()  # they hold for a shallower search only
            narrator.begin_round(tree.horizon)
        answer = narrator.follow(search(root, how))

    value = answer.score.value
    if tree.game:
        # Estimates in the early rounds don't make the last one's value a guess.
        tree.game.guessed = not all(v.worth.proven for v in tree.vertices if not v.children)
        value = tree.game.verdict(value)
    line, text = _best_line(root, narrator), value_text(value)
    leaves = sum(not vertex.children for vertex in tree.vertices)
    summary, proven = _summary(narrator, leaves), not isinstance(value, Value) or value.proven
    doubt = "" if not tree.game else " (proven)" if proven else " (a guess)"
    expected = "expected " if tree.has_dice else ""
    ending = f"The {expected}value is {text}{doubt}{tree.route(line)}; {summary}."
    done = Step(
        "done", 0, ending, text=text, number=number_of(value), relation="=", round=narrator.round
    )
    unused = ("strict", "fail_hard") if algorithm == "minimax" else ()
    switches = ", ".join(_SWITCHES[name] for name in on if on[name] and name not in unused)
    return NarratedSearch(
        algorithm=algorithm,
        title=f"{title} ({switches})" if switches else title,
        **tree.described(**on),
        nodes=tuple(_node(vertex, narrator) for vertex in tree.vertices),
        steps=(*narrator.steps, done),
        value=number_of(value),
        text=text,
        proven=proven,
        best=answer.best,
        line=tuple(vertex.id for vertex in line),
        leaves=leaves,
        evaluated=tuple(narrator.evaluated),
        summary=summary,
    )


def _best_line(root: Vertex, narrator: Narrator) -> list[Vertex]:
    """Through children known to have the root's value exactly; a bound can tie by accident."""
    order = {vertex: place for place, vertex in enumerate(narrator.known)}
    line, exact = [root], narrator.known[root]
    while not isinstance(line[-1], Roll):
        equals = [child for child in line[-1].children if narrator.known.get(child) == exact]
        if not equals:
            break
        line.append(min(equals, key=order.__getitem__))
    return line


def _summary(narrator: Narrator, leaves: int) -> str:
    distinct = len(set(narrator.evaluated))
    repeats, early = len(narrator.evaluated) - distinct, narrator.early_estimates
    more = [counted(repeats, "repeat", "repeats")] if repeats else []
    more += [f"{counted(early, 'estimate', 'estimates')} in earlier rounds"] if early else []
    plus = f", plus {' and '.join(more)}" if more else ""
    return f"evaluated {distinct:,} of {counted(leaves, 'leaf', 'leaves')}{plus}"


def _node(vertex: Vertex, narrator: Narrator) -> Node:
    if (result := narrator.results.get(vertex)) is None:
        return vertex.as_node(cut=vertex.parent in narrator.results)
    return vertex.as_node(
        visited=True,
        result=score_text(result),
        result_number=number_of(result.value),
        relation=narrator.relation(vertex),
    )
