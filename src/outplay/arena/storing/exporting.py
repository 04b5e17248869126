"""Stored games as CSV and as JSON Lines."""

import csv
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from outplay.arena.storing.records import StoredGame
from outplay.errors import OptionError
from outplay.support.atomic_writes import replacing

_BEFORE_SEATS = ("format", "number", "series", "game", "rules", "seed", "rotation")
_BY_SEAT = {"players": "player", "scores": "score", "payoffs": "payoff"}
_AFTER_SEATS = ("ending", "forfeited_by", "reason", "plies", "moves")
# What a spreadsheet would take for a formula, a number or a date, or would strip.
_NOT_PLAIN = re.compile(r"[\s=+\-@'\uff1d\uff0b\uff0d\uff20]|[\d.][\d\s.,:/%eE+-]*\Z")


def export(
    games: Iterable[StoredGame], seats: int, deals: bool, path: str | os.PathLike[str]
) -> int:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".jsonl", ".ndjson"):
        raise OptionError(f"can't tell the format of {path}; end it in .csv or .jsonl")
    with replacing(path) as file:
        return _csv(games, seats, deals, file) if suffix == ".csv" else _json_lines(games, file)


def _json_lines(games: Iterable[StoredGame], file: TextIO) -> int:
    count = 0
    for game in games:
        file.write(json.dumps(game.to_json()) + "\n")
        count += 1
    return count


def _csv(games: Iterable[StoredGame], seats: int, deals: bool, file: TextIO) -> int:
    by_seat = [f"{name}_{seat}" for name in _BY_SEAT.values() for seat in range(seats)]
    writer = csv.DictWriter(file, [*_BEFORE_SEATS, *by_seat, *_AFTER_SEATS, *["deal"] * deals])
    writer.writeheader()
    count = 0
    for game in games:
        row = game.to_json() | {"moves": json.dumps(game.moves, ensure_ascii=False)}
        for key, name in _BY_SEAT.items():
            row |= {f"{name}_{seat}": value for seat, value in enumerate(row.pop(key) or ())}
        writer.writerow({column: _as_text(value) for column, value in row.items()})
        count += 1
    return count


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _NOT_PLAIN.match(value) else value
