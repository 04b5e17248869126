"""The algorithms side by side on one tree."""

from collections.abc import Sequence
from typing import Any

from outplay.explaining.model import NarratedSearch
from outplay.explaining.options import Options
from outplay.explaining.render.folding import MOST_LEAVES
from outplay.explaining.render.still import tree_alone
from outplay.explaining.searching import TWO_SIDED, search_two_sided
from outplay.explaining.trees import Branch
from outplay.explaining.vertices import Tree, typed_tree
from outplay.textbook import searches
from outplay.textbook.steps import Conventions, Kind


def comparison(
    explanation: NarratedSearch, others: Sequence[NarratedSearch]
) -> list[dict[str, Any]]:
    """A typed tree is searched again here. A game isn't kept, so its searches must be given."""
    if explanation.algorithm not in TWO_SIDED:
        return []
    drawn = explanation.leaves <= MOST_LEAVES
    if not others and not explanation.game:
        tree = _typed_again(explanation)
        if not drawn:
            return _counts(explanation, tree)
        options = Options(
            strict=explanation.strict,
            fail_hard=explanation.fail_hard,
            right_to_left=explanation.right_to_left,
        )
        others = [search_two_sided(tree, algorithm, options) for algorithm in TWO_SIDED]
    return [
        {
            "title": search.title,
            "summary": search.summary,
            "share": len(set(search.evaluated)) / search.leaves,
            "picture": tree_alone(search) if drawn else None,
        }
        for search in {search.title: search for search in (*others, explanation)}.values()
    ]


def _typed_again(explanation: NarratedSearch) -> Tree:
    def branch(at: int) -> Branch:
        node = explanation.nodes[at]
        return Branch(
            node.name, node.number, tuple(map(branch, node.children)), node.kind, node.odds
        )

    return typed_tree(branch(0))


def _counts(explanation: NarratedSearch, tree: Tree) -> list[dict[str, Any]]:
    """For a tree too big to draw three times, the bare searches do, without their sentences."""
    root = tree.vertices[0]
    how = Conventions(explanation.fail_hard, explanation.strict, explanation.right_to_left)
    total = explanation.leaves
    counts = {"Minimax": total}
    for title, search in (("Alpha-beta", searches.alphabeta), ("Scout", searches.scout)):
        counts[title] = len({step.path for step in search(root, how) if step.kind is Kind.EVALUATE})
    return [
        {"title": title, "summary": f"evaluated {n:,} of {total:,} leaves", "share": n / total}
        for title, n in counts.items()
    ]
