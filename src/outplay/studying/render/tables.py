"""A study's tables as rows of text, the headings first, for the terminal and the page alike."""

from outplay.studying.move_scores import FEWEST_TO_COMPARE
from outplay.studying.render.sentences import (
    difference,
    figure,
    in_elo,
    measure_name,
    opening_name,
    ranged,
    seat_name,
    side_name,
    weak_moves,
)
from outplay.studying.results import Findings, MoveScore, Opening
from outplay.support.statistics import Estimate

Rows = list[list[str]]


def seats(study: Findings) -> Rows:
    share = len(study.sides) > 1
    rows = [["Seat", "Wins", "Score" if share else "Mean payoff", "Payoffs"]]
    for number, seat in enumerate(study.sides):
        wins, payoffs = ranged(Estimate(seat.win_rate, seat.interval), share=True), ""
        if paid := seat.payoffs:
            payoffs = f"{paid.lowest:.4g} to {paid.highest:.4g}, median {paid.quartiles[1]:.4g}"
        rows.append(
            [side_name(study, number).capitalize(), wins, ranged(seat.score, share=share), payoffs]
        )
    return rows


def ladder(study: Findings) -> Rows:
    skill, share = study.skill, len(study.sides) > 1
    named = [(f"{rung.stronger.split()[0]} v {rung.weaker}", rung) for rung in skill.ladder]
    named += [("Mean doubling", skill.per_doubling), ("Player v random", skill.over_random)]
    rows = [["Thinking", "Games", "Score" if share else "Gain in payoff", "Rating"]]
    for name, rung in named:
        score = ranged(rung.score, share=share, signed=not share)
        rows.append([name, f"{rung.games:,}", score, in_elo(rung)])
    return rows if share else [row[:-1] for row in rows]


def chief_openings(study: Findings, most: int) -> list[Opening]:
    """The most played, and before them any that stand out."""
    judged = sum(opening.games >= FEWEST_TO_COMPARE for opening in study.openings)
    ranked = sorted(study.openings, key=lambda opening: not opening.stands_out)
    return ranked[: min(most, max(judged, most // 2))]


def openings(study: Findings, shown: list[Opening]) -> Rows:
    rows = [["Opening", "Games", "Mover's score", "Standing"]]
    for opening in shown:
        score = ranged(opening.score, share=len(study.sides) > 1) if opening.score else ""
        standing = {1: "better", -1: "worse", 0: ""}[opening.stands_out]
        rows.append([opening_name(opening), f"{opening.games:,}", score, standing])
    return rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]


def chief_moves(study: Findings, most: int) -> list[MoveScore]:
    """All, if they are few. Otherwise the neglected, and those with the largest clear effects."""
    neglected = [*(move for move in study.moves if not move.chosen), *weak_moves(study)]
    compared = sorted(
        (move for move in study.moves if move.difference),
        key=lambda move: -max(move.difference.interval[0], -move.difference.interval[1]),  # type: ignore[union-attr]
    )
    ranked = dict.fromkeys(m.move for m in (*neglected[: most // 3], *compared, *study.moves))
    shown = set(list(ranked)[:most])
    return [move for move in study.moves if move.move in shown]


def moves(study: Findings, shown: list[MoveScore]) -> Rows:
    share, weak = len(study.sides) > 1, weak_moves(study)
    rows = [["Move", "Offered", "Chosen", "Score if chosen", "If passed over", "Standing"]]
    for move in shown:
        scores = (ranged(s, share=share) if s else "" for s in (move.score, move.score_otherwise))
        taken = f"{move.chosen:,}, {figure(move.rate.value, share=True)}" if move.rate else "0"
        side = move.difference.side_of(0) if move.difference else 0
        rarity = "seldom taken" if move in weak else ""
        standing = {1: "better", -1: "worse", 0: rarity}[side] if move.chosen else "never taken"
        rows.append([move.move, f"{move.offered:,}", taken, *scores, standing])
    return rows


def facts(study: Findings) -> Rows:
    rows = [["Fact", "After ply", "Favours", "Games", "Score if so", "If not", "Evidence"]]
    for fact in study.facts:
        scores = (figure(s, share=len(study.sides) > 1) for s in (fact.score, fact.score_otherwise))
        evidence = "clear" if fact.difference.side_of(0) else "may be noise"
        seat, games = seat_name(study, fact.player), f"{fact.games:,}"
        rows.append([fact.name, str(fact.ply), seat, games, *scores, evidence])
    return rows


def variants(study: Findings) -> Rows:
    widest = max(study.variants, key=lambda variant: len(variant.sides))
    seats = range(len(widest.sides))
    rows = [
        [
            "Variant",
            *(f"{side_name(widest, n).capitalize()}'s score" for n in seats),
            "Draws",
            "Plies",
            "A doubling",
        ]
    ]
    for each in study.variants:
        share, doubling = len(each.sides) > 1, each.skill.per_doubling
        scores = [ranged(seat.score, share=share) for seat in each.sides]
        scores += [""] * (len(seats) - len(scores))
        worth = in_elo(doubling) or ranged(doubling.score, share=False, signed=True)
        rows.append([str(each.variant), *scores, draws(each), f"{each.mean_length:.1f}", worth])
    # With two seats, one's score says all about the other's.
    return [row[:2] + row[3:] for row in rows] if len(seats) == 2 else rows


def changes(study: Findings) -> Rows:
    rows = [["Variant", "Change in", f"From {study.variant}", "Evidence"]]
    for each in study.variants:
        for change in each.changes:
            evidence = "clear" if change.difference.side_of(0) else "within the noise"
            rows.append(
                [str(each.variant), measure_name(each, change), difference(each, change), evidence]
            )
    return rows


def draws(study: Findings) -> str:
    return ranged(Estimate(study.draw_rate, study.draw_interval), share=True)
