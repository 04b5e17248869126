"""A fixed set of searches whose node counts are the engine's signature.

    python benchmarks/signature.py [--update]

A refactoring must leave them as they are, and the tests check that it has. After a change that is
meant to alter a search, or a built-in game's hooks, record the new counts with --update.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import outplay

RECORD = Path(__file__).with_suffix(".json")


def solving(game: str, **where: str) -> Callable[[], Any]:
    return lambda: outplay.solve(outplay.load(game, **where), memory=16)


def analysing(game: str, player: str) -> Callable[[], Any]:
    return lambda: outplay.load_player(player, memory=16).analyze(outplay.load(game))


SEARCHES = {
    "solve connect4": solving("connect4", position="44444333332"),
    "solve kalah": solving("kalah:pits=5,seeds=2"),
    "solve hex": solving("hex:size=4"),
    "minimax connect4": analysing("connect4", "minimax:depth=6"),
    "alphabeta breakthrough": analysing("breakthrough", "alphabeta:depth=5"),
    "scout othello": analysing("othello", "scout:depth=9"),
    "scout kalah": analysing("kalah", "scout:depth=12,nodes=100000000"),
    "scout pig": analysing("pig", "scout:depth=10"),
    "uct connect4": analysing("connect4", "mcts:playouts=20000"),
    "mast breakthrough": analysing("breakthrough", "mcts:playouts=2000,policy=mast"),
    "past othello": analysing("othello", "mcts:playouts=500,policy=past"),
    "rave hex": analysing("hex", "mcts:playouts=1000,rave=true,proofs=true"),
}


def signature() -> dict[str, int]:
    return {name: search().nodes for name, search in SEARCHES.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    update, counts = parser.parse_args().update, signature()
    if update:
        RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    for name, nodes in counts.items():
        change = "" if nodes == recorded.get(name) else f", not {recorded.get(name)}"
        print(f"{name}: {nodes}{change}")
    print(f"Signature: {sum(counts.values())}")
    raise SystemExit(counts != recorded)


if __name__ == "__main__":
    main()
