"""Choosing, among the guesses at a board, the one that best shows what moves do."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from outplay.game import AnyGame, player_count
from outplay.position.boards.clicks import Clicks
from outplay.position.boards.layout import Layout, arrange, conserves
from outplay.position.boards.pieces import Pieces
from outplay.position.boards.readers import Reader, readers
from outplay.position.boards.trials import Trials, outcomes
from outplay.position.boards.watching import Changes, Watch, changes
from outplay.position.display import MAX_SIDE, Board, Cell
from outplay.rules import checked

_GLANCES = 12  # positions from which the guesses are made
_PROBES_TO_SHORTLIST, _SHORTLIST = 60, 3
_LEAST_COVERAGE, _LEAST_DISTINCTNESS = 0.3, 0.5
_MOST_KINDS = 40
_TRUST = {"rows": 0.3, "blocks": 0.25, "triangle": 0.2, "places": 0.15, "bits": 0.1, "heaps": 0.1}
_TRUST |= {"line": 0, "text": -0.6}


@dataclass(frozen=True)
class FoundBoard:
    reader: Reader
    pieces: Pieces
    layout: Layout
    clicks: Clicks

    def board(self, game: AnyGame) -> Board | None:
        """None if this position has a piece outside all that the trials saw."""
        held, layout, pieces = self.reader.read(game), self.layout, self.pieces
        strays = (t for c, t in held.items() if c not in layout.places and t not in pieces.empty)
        if self.reader.form in ("places", "bits", "heaps") and any(strays):
            return None
        high, wide = layout.size
        rows: list[list[str | None]] = [[None] * wide for _ in range(high)]
        for cell, (row, column) in layout.places.items():
            text = held.get(cell, "")
            is_shown = text not in pieces.empty or layout.style == "pits"
            rows[row][column] = (text.strip() or "•") if is_shown else ""
        marks = sorted({mark for row in rows for mark in row if mark})
        looks = {mark: pieces.piece(mark) for mark in marks}
        labels = layout.row_labels, layout.column_labels
        return Board(layout.style, rows, looks, *labels, layout.block)

    def changes(self, game: AnyGame, moves: Sequence[tuple[str, Any]]) -> dict[str, Changes]:
        before, found = self.reader.read(game), dict[str, Changes]()
        for name, move in moves:
            found[name] = {}
            with contextlib.suppress(Exception):  # a fault is reported if the move is played
                changed = changes(before, list(map(self.reader.read, outcomes(game, move))))
                found[name] = {c: pair for c, pair in changed.items() if c in self.layout.places}
        return found

    def cells(self, game: AnyGame, moves: Sequence[tuple[str, Any]]) -> dict[str, list[Cell]]:
        """For each of the named moves, where to click."""
        held, mover = self.reader.read(game), checked.turn(game)
        found = self.clicks.of(held, mover, self.changes(game, moves))
        return {name: [self.layout.places[cell] for cell in found[name]] for name in found}


def find_board(trials: Trials) -> FoundBoard | None:
    if not trials.probes:
        return None
    positions, players = trials.positions, player_count(trials.start)
    glances = positions[:: max(1, len(positions) // _GLANCES)] + [g for g, _ in trials.endings[:4]]
    guesses: list[Reader] = []
    with contextlib.suppress(Exception):  # the state may be anything at all
        guesses.extend(readers(glances))
    # Forks are kept, since they tell most.
    few = Trials(trials.start, sorted(trials.probes, key=lambda p: -len(p.moves)))
    del few.probes[_PROBES_TO_SHORTLIST:]
    shortlist = _ranked(guesses, few, players)[:_SHORTLIST]
    for watch, pieces in _ranked([watch.reader for watch, _ in shortlist], trials, players):
        with contextlib.suppress(Exception):
            if max((layout := arrange(watch, pieces)).size) <= MAX_SIDE:
                return FoundBoard(watch.reader, pieces, layout, Clicks(watch, pieces))
    return None


def _ranked(guesses: list[Reader], trials: Trials, players: int) -> list[tuple[Watch, Pieces]]:
    scored = []
    for reader in guesses:
        with contextlib.suppress(Exception):  # then the guess is wrong
            watch = Watch(reader, trials)
            if watch.active and _is_plausible(watch, pieces := Pieces.of(watch, players)):
                scored.append((_merit(watch, pieces), watch, pieces))
    return [(watch, pieces) for _, watch, pieces in sorted(scored, key=lambda each: -each[0])]


def _is_plausible(watch: Watch, pieces: Pieces) -> bool:
    form, kinds = watch.reader.form, len(watch.active)
    if watch.coverage < _LEAST_COVERAGE or watch.distinctness < _LEAST_DISTINCTNESS:
        return False
    if form == "heaps":  # matches are only ever taken
        return all(new == "" for e in watch.effects for _, new in e.changes.values())
    if form == "line":
        return conserves(watch) if pieces.are_counts else watch.distinctness > 0.8 and kinds <= 5
    rows, columns = (len(set(axis)) for axis in zip(*watch.touched, strict=True))
    if min(rows, columns) < 2 or (kinds > _MOST_KINDS and not pieces.are_counts):
        return False
    if form in ("bits", "text"):  # any number has bits, and any text has letters
        places = {min(e.changes) for e in watch.effects if e.changes}
        is_varied = len(watch.by_move) >= 6 and len(places) >= 6
        spells_numbers = form == "text" and sum(map(str.isdigit, watch.active)) > 4
        return is_varied and _is_local(watch) and not spells_numbers
    return form != "blocks" or _keeps_to_blocks(watch)


def _is_local(watch: Watch) -> bool:
    """Whether a move, wherever it is played, changes some one cell, or else just one."""
    repeated = [seen for seen in watch.by_move.values() if len(seen) > 1]
    steady = [
        max(map(len, seen)) == 1 or bool(set.intersection(*map(set, seen))) for seen in repeated
    ]
    return sum(steady) >= 0.9 * len(steady)


def _keeps_to_blocks(watch: Watch) -> bool:
    """Nine lists of nine may as well be rows. They are blocks if play is sent to one at a time."""
    side, forks = round(len(watch.cells) ** 0.25), dict[int, list[Cell]]()
    for effect in watch.effects:
        forks.setdefault(effect.probe, []).extend((r // side, c // side) for r, c in effect.changes)
    within = [len(set(blocks)) == 1 for blocks in forks.values() if len(blocks) > 2]
    return 2 * sum(within) > len(within)


def _merit(watch: Watch, pieces: Pieces) -> float:
    form = watch.reader.form
    merit = watch.coverage + watch.distinctness + _TRUST[form] + 0.5 * bool(pieces.owners)
    if form == "blocks" or (form == "line" and pieces.are_counts):
        merit += 0.4  # these have passed a stricter test
    return merit + 0.01 * len(watch.reader.paths) + 0.0001 * len(watch.touched)
