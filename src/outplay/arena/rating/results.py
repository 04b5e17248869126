"""What a match found, and how it reads in a terminal and in a notebook."""

import html
import math
import textwrap
from dataclasses import dataclass, field

from outplay.arena.rating.sprt import Sprt


@dataclass(frozen=True)
class Forfeit:
    reason: str
    moves: list[str]
    """The names of the moves before the one that the player failed to make."""


@dataclass(frozen=True)
class Pairing:
    """How often one player finished above, level with and below another."""

    wins: int
    draws: int
    losses: int
    score: float
    elo: float | None
    elo_error: float | None


@dataclass(frozen=True)
class Standing:
    name: str
    wins: int
    draws: int
    losses: int
    score: float
    """The mean share of the win, from 0 to 1."""
    elo: float | None
    """Against the opponents met. None if infinite, or if there were none."""
    elo_error: float | None
    """Half the width of the 95% interval."""
    rating: float | None
    """In Elo, fitted over all tables, with a mean of 0. None if infinite."""
    rating_error: float | None
    mean_payoff: float | None
    """Over the games that were played to their end."""
    forfeits: int
    """Losses by an exception, an illegal move or a hang."""
    first_forfeit: Forfeit | None


@dataclass(frozen=True, repr=False)
class MatchResult:
    players: list[Standing]
    """In the order given."""
    cross_table: list[list[Pairing | None]]
    """A row and a column for each player, in the same order. None where they didn't meet."""
    sprt: Sprt | None
    games: int
    planned_games: int
    distinct_games: int
    """Different sequences of moves, whoever made them."""
    cut_off: int
    """Games that reached the most plies allowed, and count as draws."""
    seats: int
    """At a table. A team counts as one."""
    seconds: float = field(compare=False)
    cautions: list[str] = field(default_factory=list)
    """Those of `warnings` that are about the rules."""

    @property
    def warnings(self) -> list[str]:
        """Reasons not to take the figures at face value."""
        found = list(self.cautions)
        if self.games > 1 and self.distinct_games <= self.games / 2:
            found.append(
                f"Only {self.distinct_games:,} of the {self.games:,} games "
                f"{'is' if self.distinct_games == 1 else 'are'} distinct, so the result is less "
                "certain than it looks. More opening plies give more variety."
            )
        if self.cut_off:
            found.append(f"{_games(self.cut_off)} reached the limit on plies, which is a draw.")
        if self.sprt and not self.sprt.accepted and self.games == self.planned_games:
            found.append("The games ran out before the test was decided. Ask for more.")
        for player in self.players:
            if first := player.first_forfeit:
                separator = ", " if any(" " in name for name in first.moves) else " "
                where = f"after {separator.join(first.moves)}" if first.moves else "at the start"
                found.append(
                    f"{player.name} forfeited {_games(player.forfeits)}, first {where}:\n"
                    + textwrap.indent(first.reason, "  ")
                )
        return found

    def __repr__(self) -> str:
        tables = "\n\n".join(map(_text_table, self._tables()))
        return "\n".join([tables, *self._summary(), *self.warnings])

    def _repr_html_(self) -> str:
        lines = (f"<p>{html.escape(line)}</p>" for line in self._summary())
        notes = (f'<pre style="white-space:pre-wrap">{html.escape(n)}</pre>' for n in self.warnings)
        return "".join([*map(_html_table, self._tables()), *lines, *notes])

    def _tables(self) -> list[list[list[str]]]:
        alone = self.seats == 1
        several = not alone and len(self.players) > self.seats

        def rank(number: int) -> tuple[float, ...]:
            player = self.players[number]
            if several and player.rating is None and (fitted := self._against_rated(number)):
                return -fitted, -player.score
            return (
                -(player.rating or 0) * several,
                -player.score,
                -(player.mean_payoff or 0) * alone,
            )

        order = sorted(range(len(self.players)), key=rank)
        rows = [["Player", "Wins", "Draws", "Losses", "Score", "Mean payoff" if alone else "Elo"]]
        rows[0] += ["Rating"] * several
        for player in map(self.players.__getitem__, order):
            counts = [f"{count:,}" for count in (player.wins, player.draws, player.losses)]
            last = _payoff(player) if alone else _elo(player)
            fitted = "-" if player.rating is None else _within(player.rating, player.rating_error)
            rows.append([player.name, *counts, f"{player.score:.1%}", last, *[fitted] * several])
        return [rows, self._cross_rows(order)] if not alone and len(order) > 2 else [rows]

    def _against_rated(self, number: int) -> float:
        """For a player without a rating: infinity if above those with one, minus it if below."""
        met = zip(self.cross_table[number], self.players, strict=True)
        lead = sum(cell.score - 0.5 for cell, other in met if cell and other.rating is not None)
        return math.copysign(math.inf, lead) if lead else 0

    def _cross_rows(self, order: list[int]) -> list[list[str]]:
        rows = [["Score against", *(str(place) for place in range(1, len(order) + 1))]]
        for place, one in enumerate(order, 1):
            cells = (self.cross_table[one][other] for other in order)
            scores = (f"{cell.score:.1%}" if cell else "-" for cell in cells)
            rows.append([f"{place} {self.players[one].name}", *scores])
        return rows

    def _summary(self) -> list[str]:
        count = f"{_games(self.games)}, {self.distinct_games:,} distinct, in {self.seconds:.1f} s"
        return [count, self.sprt.verdict(self.players[0].name)] if self.sprt else [count]


def _text_table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
        for name, *figures in rows
    )


def _html_table(rows: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        sides = ["left"] + ["right"] * (len(cells) - 1)
        written = (
            f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(written)}</tr>"

    body = "".join(row(cells, "td") for cells in rows[1:])
    return f"<table><thead>{row(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"


def _games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"


def _payoff(player: Standing) -> str:
    return "" if player.mean_payoff is None else f"{player.mean_payoff:.5g}"


def _elo(player: Standing) -> str:
    if player.elo is None:
        return "+inf" if player.score else "-inf"
    return _within(player.elo, player.elo_error)


def _within(elo: float, error: float | None) -> str:
    return f"{round(elo):+} ± {'inf' if error is None else max(round(error), 1)}"
