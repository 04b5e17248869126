"""What a match found, and how it reads in a terminal and in a notebook."""

import html
import textwrap
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Forfeit:
    reason: str
    moves: list[str]
    """The names of the moves before the one that the player failed to make."""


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
    mean_payoff: float | None
    """Over the games that were played to their end."""
    forfeits: int
    """Losses by an exception or an illegal move."""
    first_forfeit: Forfeit | None


@dataclass(frozen=True, repr=False)
class MatchResult:
    players: list[Standing]
    """In the order given."""
    games: int
    planned_games: int
    distinct_games: int
    """Different sequences of moves, whoever made them."""
    cut_off: int
    """Games that reached the most plies allowed, and count as draws."""
    seats: int
    seconds: float = field(compare=False)

    @property
    def warnings(self) -> list[str]:
        """Reasons not to take the figures at face value."""
        found = []
        if self.games > 1 and self.distinct_games <= self.games / 2:
            found.append(
                f"Only {self.distinct_games:,} of the {self.games:,} games "
                f"{'is' if self.distinct_games == 1 else 'are'} distinct, so the result is less "
                "certain than it looks. More opening plies give more variety."
            )
        if self.cut_off:
            found.append(f"{_games(self.cut_off)} reached the limit on plies, which is a draw.")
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
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip()
            for name, *figures in rows
        ]
        return "\n".join([*lines, self._summary(), *self.warnings])

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            sides = ["left"] + ["right"] * (len(cells) - 1)
            written = (
                f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
            return f"<tr>{''.join(written)}</tr>"

        head, *body = self._rows()
        notes = (f'<pre style="white-space:pre-wrap">{html.escape(n)}</pre>' for n in self.warnings)
        return (
            f"<table><thead>{row(head, 'th')}</thead>"
            f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
            f"<p>{self._summary()}</p>{''.join(notes)}"
        )

    def _rows(self) -> list[list[str]]:
        alone = self.seats == 1
        rows = [["Player", "Wins", "Draws", "Losses", "Score", "Mean payoff" if alone else "Elo"]]
        ranked = sorted(self.players, key=lambda p: (-p.score, -(p.mean_payoff or 0) * alone))
        for player in ranked:
            counts = [f"{count:,}" for count in (player.wins, player.draws, player.losses)]
            last = _payoff(player) if alone else _rating(player)
            rows.append([player.name, *counts, f"{player.score:.1%}", last])
        return rows

    def _summary(self) -> str:
        return f"{_games(self.games)}, {self.distinct_games:,} distinct, in {self.seconds:.1f} s"


def _games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"


def _payoff(player: Standing) -> str:
    return "" if player.mean_payoff is None else f"{player.mean_payoff:.5g}"


def _rating(player: Standing) -> str:
    if player.elo is None:
        return "+inf" if player.score else "-inf"
    error = "inf" if player.elo_error is None else f"{player.elo_error:.0f}"
    return f"{round(player.elo):+} ± {error}"
