"""The algorithms side by side on one tree."""

from collections.abc import Sequence
from typing import Any

from outplay.explaining.api import explain
from outplay.explaining.model import Explanation
from outplay.pictures.folding import MOST_LEAVES
from outplay.pictures.still import svg


def comparison(explanation: Explanation, others: Sequence[Explanation]) -> list[dict[str, Any]]:
    """A typed tree is searched again here. A game isn't kept, so its searches must be given."""
    drawn = explanation.leaves <= MOST_LEAVES
    given = {search.algorithm: search for search in (*others, explanation)}
    entries: list[dict[str, Any]] = []
    for algorithm in ("minimax", "alphabeta", "scout"):
        if algorithm not in given and algorithm == "minimax" and not drawn and not explanation.game:
            # The slowest of the three needn't run just to be counted.
            summary = f"evaluated all {explanation.leaves:,} leaves"
            entries.append({"title": "Minimax", "summary": summary, "share": 1})
        elif algorithm in given or not explanation.game:
            search = given.get(algorithm) or _searched_again(explanation, algorithm)
            entries.append(
                {
                    "title": search.title,
                    "summary": search.summary,
                    "share": len(set(search.evaluated)) / search.leaves,
                    "picture": svg(search) if drawn else None,
                }
            )
    return entries


def _searched_again(explanation: Explanation, algorithm: str) -> Explanation:
    def nested(at: int) -> Any:
        node = explanation.nodes[at]
        if node.children:
            return {"name": node.name, "children": [nested(child) for child in node.children]}
        return {"name": node.name, "value": node.number} if node.name else node.number

    return explain(
        nested(0),
        algorithm,
        root=explanation.nodes[0].kind,
        strict=explanation.strict,
        fail_hard=explanation.fail_hard,
        right_to_left=explanation.right_to_left,
    )
