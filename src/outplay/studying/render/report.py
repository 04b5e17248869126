"""A study as one HTML page, with no script and nothing to fetch."""

import os
import re
from html import escape
from importlib import resources
from pathlib import Path

from outplay.errors import OptionError
from outplay.studying.render import sentences, tables
from outplay.studying.render.sentences import cautions
from outplay.studying.results import Findings
from outplay.support import atomic_writes
from outplay.support.statistics import Estimate

_PLOTTED_OPENINGS, _LISTED_OPENINGS = 12, 400
_PLOTTED_MOVES = 24
_FEW_COLUMNS = 3


def require_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what saving would raise after the games, and leave no file behind."""
    atomic_writes.require_writable(path)
    if Path(path).expanduser().resolve().suffix.lower() not in (".html", ".htm"):
        # And so it never replaces the rules.
        raise OptionError(f"the report is an HTML page, so end {path} in .html")


def page(study: Findings) -> str:
    style = (resources.files(__package__) / "report.css").read_text(encoding="utf-8")
    title = escape(re.sub(r"^[^=]*/", "", study.game))
    each = " of each variant" if study.variants else ""
    headline = sentences.headline(study)
    lead = f'<p class="verdict">{escape(headline)}</p>' if headline else ""
    notes = "".join(
        f'<p class="caution"><b>Caution.</b> {escape(text)}</p>' for text in cautions(study)
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: a study</title><link rel="icon" href="data:,">
<style>{style}</style></head>
<body><main><header><p class="eyebrow">An Outplay study</p><h1>{title}</h1>
{lead}<p>{study.games:,} games{each} between equal players: {escape(study.player)}.
The results hold at that strength of play.</p></header>
{notes}{_comparison(study) if study.variants else _single(study)}
<footer><p>{escape(sentences.scope(study))}</p>
<p>A filled diamond marks a difference beyond the noise, and an open circle one within it. A score
is the mean share of the win, with draws shared, or else a lone player's mean payoff.
Player 0 is the first seat. Seed {study.seed}.</p></footer></main></body></html>
"""


def framed(study: Findings) -> str:
    """In a frame, the page's style leaves the notebook's alone."""
    return (
        f'<iframe sandbox title="Study" srcdoc="{escape(page(study))}" '
        'style="width:100%;height:720px;border:0;resize:vertical"></iframe>'
    )


def _single(study: Findings) -> str:
    from outplay.studying.render import plots  # matplotlib is slow to import

    share, even, skill = len(study.sides) > 1, _even(study), study.skill
    fair, skilful = sentences.answers(study)
    rungs = [*skill.ladder, skill.per_doubling, skill.over_random]
    names = [row[0] for row in tables.ladder(study)[1:]]
    ladder = _plot(
        [(name, rung.score) for name, rung in zip(names, rungs, strict=True)],
        "The stronger one's score" if share else "Gain in payoff",
        share,
        even or 0,
    )
    seats = [(_title(study, n), seat.score) for n, seat in enumerate(study.sides)]
    answers = _answer(fair, _plot(seats, _score_axis(study), share, even)) + _answer(
        skilful, ladder
    )
    payoffs = {_title(study, n): seat.payoffs for n, seat in enumerate(study.sides) if seat.payoffs}
    lengths = plots.histograms({"Games": study.lengths}, "Plies, dice included")
    branching = plots.branching(study.branching) if study.branching else ""
    scores = plots.histograms(payoffs, "Payoff") if payoffs else ""
    cards = [
        _card("Length", sentences.on_length(study), _figure(lengths)),
        _card(
            "Branching",
            "The moves that a player can choose from as the game goes on. The line is the mean, "
            "and the band runs from the fewest to the most.",
            _figure(branching),
        ),
        _card(
            "Results by seat",
            f"Draws: {tables.draws(study)}.",
            _pair(_table(tables.seats(study)), _figure(scores)),
            wide=True,
        ),
        _card("Opening moves", sentences.on_openings(study), _openings(study), wide=True),
        _card(
            "Which moves are too strong, or never taken?",
            sentences.on_moves(study),
            _moves(study),
            wide=True,
        ),
        _card("Signs of a win", sentences.on_facts(study), _table(tables.facts(study)), wide=True),
        _card(
            "The skill ladder",
            "On each rung, one player has twice the thinking of the rest of the table, and takes "
            f"every seat in turn. At the top is {skill.player}.",
            _table(tables.ladder(study)),
            wide=True,
        ),
    ]
    return f"{_tiles(study)}{_grid(answers)}<h2>How the games went</h2>{_grid(''.join(cards))}"


def _comparison(study: Findings) -> str:
    *helped, fair, skilful = sentences.answers(study)
    share = all(len(each.sides) > 1 for each in study.variants)
    even = _even(study) if len({len(each.sides) for each in study.variants}) == 1 else None
    seats = [
        (f"{each.variant}, P{number}" if len(each.sides) > 2 else str(each.variant), seat.score)
        for each in study.variants
        for number, seat in enumerate(each.sides[: 1 if len(each.sides) == 2 else None])
    ]
    axis = f"{_title(study, 0)}'s score" if len(study.sides) == 2 else _score_axis(study)
    doublings = [(str(each.variant), each.skill.per_doubling.score) for each in study.variants]
    answers = [
        *(
            _answer(answer, _changes(each))
            for answer, each in zip(helped, study.variants[1:], strict=True)
        ),
        _answer(fair, _plot(seats, axis, share, even)),
        _answer(skilful, _plot(doublings, "Score with twice the thinking", share, even)),
    ]
    cards = _card("Results", "", _table(tables.variants(study)), wide=True) + _card(
        "Differences",
        "These intervals are widened to allow for the number of comparisons.",
        _table(tables.changes(study)),
        wide=True,
    )
    details = "".join(
        f'<details class="variant"><summary>{escape(str(each.variant))}</summary>'
        f"{_single(each)}</details>"
        for each in study.variants
    )
    return (
        f"{_grid(''.join(answers))}<h2>Side by side</h2>{_grid(cards)}"
        f"<h2>Each variant in full</h2>{details}"
    )


def _changes(variant: Findings) -> str:
    """Only the changes that share a unit."""
    share = len(variant.sides) > 1
    labels = {"per_doubling": "A doubling"} | ({"draw_rate": "Draws"} if share else {})
    rows = [
        (
            labels.get(change.measure, sentences.measure_name(variant, change).capitalize()),
            change.difference,
        )
        for change in variant.changes
        if change.measure in ("score", *labels)
    ]
    if share:
        rows = [
            (name, Estimate(100 * e.value, (100 * e.interval[0], 100 * e.interval[1])))
            for name, e in rows
        ]
    return _plot(rows, "Change, in points" if share else "Change in payoff", False, 0)


def _openings(study: Findings) -> str:
    from outplay.studying.render import plots

    shown = tables.chief_openings(study, _PLOTTED_OPENINGS)
    rows = [
        plots.Row(sentences.opening_name(opening), opening.score, bool(opening.stands_out))
        for opening in shown
        if opening.score
    ]
    if not rows:
        return ""
    played = [(opening.games, opening.score.value) for opening in study.openings if opening.score]
    mean = sum(games * score for games, score in played) / sum(games for games, _ in played)
    plot = plots.intervals(
        rows, "Mover's score; dashed: mean", share=len(study.sides) > 1, mark=mean
    )
    content = _pair(_table(tables.openings(study, shown)), _figure(plot))
    if rest := [opening for opening in study.openings[:_LISTED_OPENINGS] if opening not in shown]:
        more = _table(tables.openings(study, rest))
        content += f"<details><summary>{len(rest)} more openings</summary>{more}</details>"
    return content


def _moves(study: Findings) -> str:
    from outplay.studying.render import plots

    shown, figures = tables.chief_moves(study, _PLOTTED_MOVES), []
    weak, share = sentences.weak_moves(study), len(study.sides) > 1
    if rows := [plots.Row(m.move, m.rate, m in weak) for m in shown if m.rate]:
        figures.append(plots.intervals(rows, "Share of its offers taken", share=True))
    if differences := [(move.move, move.difference) for move in shown if move.difference]:
        figures.append(_plot(differences, "Score if chosen, less if not", share, 0))
    content = f'<div class="pair">{"".join(map(_figure, figures))}</div>'
    content += _table(tables.moves(study, shown))
    if rest := [move for move in study.moves if move not in shown]:
        more = _table(tables.moves(study, rest))
        content += f"<details><summary>{len(rest)} more moves</summary>{more}</details>"
    return content


def _title(study: Findings, side: int) -> str:
    return sentences.side_name(study, side).capitalize()


def _plot(named: list[tuple[str, Estimate]], axis: str, share: bool, mark: float | None) -> str:
    from outplay.studying.render import plots

    rows = [plots.Row(name, e, mark is not None and bool(e.side_of(mark))) for name, e in named]
    return plots.intervals(rows, axis, share=share, mark=mark)


def _even(study: Findings) -> float | None:
    return 1 / len(study.sides) if len(study.sides) > 1 else None


def _score_axis(study: Findings) -> str:
    return "Score; dashed: an even share" if len(study.sides) > 1 else "Mean payoff"


def _tiles(study: Findings) -> str:
    figures = {
        f"{_title(study, 0)} wins": sentences.figure(study.sides[0].win_rate, share=True),
        "Draws": sentences.figure(study.draw_rate, share=True),
        "Plies in a game": f"{study.mean_length:.1f}",
        "Distinct games": f"{study.distinct_games:,}",
    }
    tiles = "".join(f"<div><dt>{name}</dt><dd>{text}</dd></div>" for name, text in figures.items())
    return f'<dl class="tiles">{tiles}</dl>'


def _answer(answer: sentences.Answer, plot: str) -> str:
    reasons = "".join(f"<p>{_lead_in(escape(line))}</p>" for line in answer.reasons.splitlines())
    return (
        f'<section class="answer"><div><h3>{escape(answer.question)}</h3>'
        f'<p class="verdict">{escape(answer.verdict)}</p>{reasons}</div>{_figure(plot)}</section>'
    )


def _lead_in(line: str) -> str:
    return re.sub(r"^\w+=.*?:(?= )", r"<b>\g<0></b>", line)


def _card(title: str, text: str, content: str, *, wide: bool = False) -> str:
    text = text and f"<p>{escape(text)}</p>"
    return f'<section class="card{" wide" * wide}"><h3>{title}</h3>{text}{content}</section>'


def _grid(content: str) -> str:
    return f'<div class="grid">{content}</div>'


def _pair(left: str, right: str) -> str:
    return f'<div class="pair">{left}{right}</div>'


def _figure(svg: str) -> str:
    return svg and f"<figure>{svg}</figure>"


def _table(table: tables.Rows) -> str:
    heading, *rows = table
    if not rows:
        return ""
    lines = ["".join(f"<th>{escape(name)}</th>" for name in heading)]
    for row in rows:
        cells = (
            f'<td data-label="{escape(name)}">{_quiet_range(escape(cell))}</td>'
            for name, cell in zip(heading, row, strict=True)
        )
        lines.append("".join(cells))
    many = len(heading) > _FEW_COLUMNS and "Opening" not in heading
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="scroll{" many" * many}"><table>{body}</table></div>'


def _quiet_range(cell: str) -> str:
    return re.sub(r"\(\S+ to \S+\)$", r"<span>\g<0></span>", cell)
