"""Batch files: one position a line."""

import os
import sys
from typing import NamedTuple

from outplay.errors import OptionError, OutplayError
from outplay.game import AnyGame, for_user
from outplay.loading.files import decode, read_bytes
from outplay.loading.games import GameMaker, find_game


class BatchLine(NamedTuple):
    line: int
    """From 1, counting every line of the file."""
    position: str
    game: AnyGame


def load_batch(
    game: str | os.PathLike[str] | GameMaker,
    path: str | os.PathLike[str],
    *,
    moves: str | None = None,
    deal: int | None = None,
) -> list[BatchLine]:
    """Every position in a file, or in standard input for `-`. Blank and `#` lines are skipped."""
    maker = game if isinstance(game, GameMaker) else find_game(game)
    maker.at()  # so that a mistake in the game isn't blamed on a line
    name = "standard input" if path == "-" else os.fspath(path)
    text = decode(sys.stdin.buffer.read() if path == "-" else read_bytes(path))
    batch = []
    for number, line in enumerate(text.split("\n"), start=1):
        position = line.strip().lstrip("\ufeff")  # files joined with cat keep their marks
        if not position or position.startswith("#"):
            continue
        try:
            batch.append(BatchLine(number, position, for_user(maker.at(position, moves, deal))))
        except OutplayError as error:
            error.args = (f"{name}, line {number}: {error}",)
            raise
        except Exception as error:
            error.add_note(f"The position is from {name}, line {number}")
            raise
    if not batch:
        raise OptionError(f"{name} holds no positions")
    return batch
