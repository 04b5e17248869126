"""Running a textbook search over a whole tree, and keeping each step with its reason."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypedDict

from outplay.errors import OptionError, suggestion
from outplay.explaining.limits import MAX_DEPTH
from outplay.explaining.model import NarratedSearch, Node, Step
from outplay.explaining.narrator import Narrator
from outplay.explaining.trees import Branching, read_tree
from outplay.explaining.vertices import Roll, Tree, Vertex, game_tree, table_key, typed_tree
from outplay.explaining.wording import counted, number_of, score_text, value_text
from outplay.game import REQUIRED_METHODS, Estimate, require_game
from outplay.kinds import adapted, adapted_estimate
from outplay.textbook import searches
from outplay.textbook.positions import searchable
from outplay.textbook.steps import Conventions, Search
from outplay.textbook.table import TranspositionTable
from outplay.values import Value

Algorithm: TypeAlias = Literal["minimax", "alphabeta", "scout"]

_ALGORITHMS: dict[Algorithm, tuple[str, Callable[[Vertex, Conventions], Search]]] = {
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


class Options(TypedDict, total=False):
    strict: bool
    fail_hard: bool
    right_to_left: bool
    root: str | None
    branching: Branching
    depth: int | None
    estimate: Estimate | None
    table: bool
    deepening: bool


def search_one(subject: Any, algorithm: str, options: Options) -> NarratedSearch:
    chosen = _algorithm(algorithm)
    return _search(_whole_tree(subject, options), chosen, options)


def search_each_way(subject: Any, options: Options) -> list[NarratedSearch]:
    tree = _whole_tree(subject, options)
    return [_search(tree, algorithm, options) for algorithm in _ALGORITHMS]


def _algorithm(typed: str) -> Algorithm:
    word = re.sub(r"[-_\s]", "", str(typed).lower())
    word = {"pvs": "scout", "negascout": "scout"}.get(word, word)
    for algorithm in _ALGORITHMS:
        if algorithm == word:
            return algorithm
    hint = suggestion(word, _ALGORITHMS)
    raise OptionError(f"there is no algorithm {typed!r}{hint} Choose {', '.join(_ALGORITHMS)}")


def _whole_tree(subject: Any, options: Options) -> Tree:
    known = Options.__annotations__
    for name in options:
        if name not in known:
            raise OptionError(f"explain has no option {name!r}{suggestion(name, known)}")
    root = options.get("root")
    if root is not None and (root := str(root).strip().lower()) not in ("max", "min"):
        raise OptionError(f"root must be max or min, not {options['root']!r}")
    subject = adapted(subject)
    if not any(hasattr(subject, method) for method in REQUIRED_METHODS):
        for name in ("depth", "estimate", "table", "deepening"):
            if options.get(name) is not None and options.get(name) is not False:
                raise OptionError(f"{name} is for games; a typed tree is searched as it stands")
        branch = read_tree(subject, options.get("branching"))
        return typed_tree(branch, (root or branch.name.lower()) != "min")

    require_game(subject)
    if root == "min" or options.get("branching") is not None:
        raise OptionError("root and branching are for typed trees; in a game the mover is MAX")
    depth = options.get("depth")
    if depth is not None and (type(depth) is not int or not 0 <= depth <= MAX_DEPTH):
        raise OptionError(f"depth must be a whole number from 0 to {MAX_DEPTH}, not {depth!r}")
    subject = searchable(subject)
    return game_tree(subject, depth, adapted_estimate(subject, options.get("estimate")))


def _search(tree: Tree, algorithm: Algorithm, options: Options) -> NarratedSearch:
    on = {name: bool(options.get(name)) for name in _SWITCHES}
    table = (
        TranspositionTable(table_key if on["table"] else None)
        if on["table"] or on["deepening"]
        else None
    )
    how = Conventions(on["fail_hard"], on["strict"], on["right_to_left"], table)
    title, search = _ALGORITHMS[algorithm]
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
    route = [vertex.label or vertex.called for vertex in line[bool(tree.game) :]]
    along = f", along {' > '.join(route)}" if len(line) > 1 else ""
    doubt = "" if not tree.game else " (proven)" if proven else " (a guess)"
    ending = f"The value is {text}{doubt}{along}; {summary}."
    done = Step(
        "done", 0, ending, text=text, number=number_of(value), relation="=", round=narrator.round
    )
    unused = ("strict", "fail_hard") if algorithm == "minimax" else ()
    switches = ", ".join(_SWITCHES[name] for name in on if on[name] and name not in unused)
    return NarratedSearch(
        algorithm=algorithm,
        title=f"{title} ({switches})" if switches else title,
        **on,
        game=type(tree.game.game).__name__ if tree.game else None,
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
    result, is_leaf = narrator.results.get(vertex), not vertex.children
    return Node(
        id=vertex.id,
        parent=vertex.parent.id if vertex.parent else None,
        children=tuple([child.id for child in vertex.children]),
        depth=vertex.depth,
        kind="chance" if isinstance(vertex, Roll) else "max" if vertex.maximising else "min",
        name=vertex.name,
        label=vertex.label,
        leaf=vertex.leaf,
        number=number_of(vertex.worth) if is_leaf else None,
        text=value_text(vertex.worth) if is_leaf else "",
        proven=not (is_leaf and isinstance(vertex.worth, Value)) or vertex.worth.proven,
        odds=vertex.odds,
        drawing=vertex.drawing,
        visited=result is not None,
        cut=result is None and vertex.parent in narrator.results,
        result=score_text(result) if result else None,
        result_number=number_of(result.value) if result else None,
        relation=narrator.relation(vertex) if result else None,
    )
