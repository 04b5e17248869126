"""What a study's figures support and what they don't, in plain words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from outplay.position.display import team_name
from outplay.studying.changes import fairest
from outplay.studying.move_scores import FEWEST_TO_COMPARE
from outplay.studying.results import Change, Findings, MoveScore, Opening, Rung
from outplay.studying.summary import FAIR_WITHIN
from outplay.support.statistics import Estimate

_MOST_NAMED = 5
_SELDOM = 0.5
_CORRELATION = (
    "This is correlation, and not cause: a player who is already ahead may be the one who can "
    "make a move."
)
_NEGLIGIBLE = 1e-4  # an expected margin may be only approximate


class Answer(NamedTuple):
    question: str
    verdict: str
    reasons: str


def side_name(study: Findings, side: int) -> str:
    """Of the team, or the lone player, with this number."""
    return team_name(study.teams[side] if study.teams else [side])


def seat_name(study: Findings, seat: int | None) -> str:
    return team_name(next((team for team in study.teams if seat in team), [seat or 0]))


def headline(study: Findings) -> str | None:
    """With variants, which is the fairest."""
    if not (tied := fairest(study.variants)):
        return None
    names = [str(each.variant) for each in tied]
    if len(tied) == 1:
        is_fair = tied[0].fairness != "edge"
        return (
            f"The fairest variant is {names[0]}{'' if is_fair else ', though it too has an edge'}."
        )
    return f"These variants tie for the fairest: {'; '.join(names)}."


def answers(study: Findings) -> list[Answer]:
    if study.variants:
        first, *rest = study.variants
        return [
            *(_did_it_help(first, variant) for variant in rest),
            _across(study.variants, 0),
            _across(study.variants, 1),
        ]
    return [_is_it_fair(study), _does_skill_matter(study)]


def _across(variants: Sequence[Findings], index: int) -> Answer:
    each = [answers(variant)[index] for variant in variants]
    same = len({answer.verdict for answer in each}) == 1
    lines = [
        f"{variant.variant}: {'' if same else answer.verdict + ' '}{answer.reasons}"
        for variant, answer in zip(variants, each, strict=True)
    ]
    verdict = f"{each[0].verdict[:-1]}, in every variant." if same else "The answers differ."
    return Answer(each[0].question, verdict, "\n".join(lines))


def figure(value: float, *, share: bool, signed: bool = False) -> str:
    """A share as a percentage, or with `signed` in percentage points; or else a plain number."""
    sign = "+" if signed else ""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if share:
        return f"{round(100 * value, 1) + 0.0:{sign}.1f}{'' if signed else '%'}"
    return f"{value:{sign},.0f}" if abs(value) >= 100 else f"{value + 0.0:{sign}.3g}"


def ranged(estimate: Estimate, *, share: bool, signed: bool = False, unit: str = "") -> str:
    value, low, high = (
        figure(number, share=share, signed=signed)
        for number in (estimate.value, *estimate.interval)
    )
    unit = " points" if share and signed else unit
    return f"{value}{unit} ({low} to {high})"


def in_elo(rung: Rung) -> str:
    if rung.elo is None:
        return ""
    value, low, high = (
        f"{n:+,.0f}".replace("inf", "∞") for n in (rung.elo.value, *rung.elo.interval)
    )
    return f"{value} Elo ({low} to {high})"


def opening_name(opening: Opening) -> str:
    return f"{opening.move}, after {' '.join(opening.after)}" if opening.after else opening.move


def _is_it_fair(study: Findings) -> Answer:
    if study.fairness == "one player":
        return _how_hard(study)
    even, scores = 1 / len(study.sides), [seat.score for seat in study.sides]
    best = max(range(len(scores)), key=lambda seat: scores[seat].value)
    ahead, behind = (
        [seat for seat, score in enumerate(scores) if score.side_of(even) == side]
        for side in (1, -1)
    )
    shown = [best] if len(scores) == 2 else range(len(scores))
    each = _joined(
        [f"{side_name(study, seat)} scores {ranged(scores[seat], share=True)}" for seat in shown]
    )
    reasons = [f"Between equal players, {each}, where {figure(even, share=True)} is even."]
    reach = math.ceil(1000 * max(score.farthest_from(even) for score in scores)) / 10
    if study.fairness == "edge":
        whom, state = (ahead, "an edge") if ahead else (behind, "a handicap")
        names = _joined([side_name(study, seat) for seat in whom])
        verdict = f"No: {names} {'has' if len(whom) == 1 else 'have'} {state}."
    elif study.fairness == "fair":
        verdict = f"Fair to within {reach:g} points."
        reasons.append("A smaller edge can't be ruled out.")
    elif study.fairness == "unfinished":
        verdict = "Can't tell: most games didn't finish."
    else:
        verdict = "No edge found."
        reasons.append(
            f"That doesn't show it to be fair: an edge of up to {reach:g} points would fit these "
            f"games. About {_games_needed(study):,} games should tell."
        )
    if study.fairness != "edge" and (favoured := _favoured_by_theory(study)) is not None:
        verdict = f"{verdict[:-1]}, but perfect play favours {side_name(study, favoured)}."
    if study.draw_rate:
        reasons.append(f"{figure(study.draw_rate, share=True)} of the games are drawn.")
    if _repeats(study):
        reasons.append(f"This rests on only {_count(study.distinct_games, 'distinct game')}.")
    return Answer("Is it fair?", verdict, " ".join([*reasons, *_exactly(study)]))


def _favoured_by_theory(study: Findings) -> int | None:
    if (exact := study.exact) is None:
        return None
    lead = {"win": 1, "loss": -1}.get(exact.outcome, exact.margin or 0)
    if abs(lead) < _NEGLIGIBLE + 4 * (exact.exploitability or 0):
        return None
    side = int(exact.player not in study.teams[0]) if study.teams else exact.player
    return side if lead > 0 else 1 - side


def _games_needed(study: Findings) -> int:
    """For an interval so narrow that it must show either an edge or fairness."""
    widest = max(high - low for low, high in (seat.score.interval for seat in study.sides))
    # Small samples' intervals are padded, which counts for about four games.
    needed = (study.games + 4) * (widest / FAIR_WITHIN) ** 2
    return 100 * math.ceil(needed / 100)


def _how_hard(study: Findings) -> Answer:
    seat = study.sides[0]
    reasons = [
        f"With one {'team' if len(study.seats) > 1 else 'player'} there is no edge to look for.",
        f"The mean payoff is {ranged(seat.score, share=False)}, and it is above 0 in "
        f"{ranged(Estimate(seat.win_rate, seat.interval), share=True)} of the games.",
    ]
    verdict = f"It pays {figure(seat.score.value, share=False)} on average."
    return Answer("How hard is it?", verdict, " ".join([*reasons, *_exactly(study)]))


def _exactly(study: Findings) -> list[str]:
    if (exact := study.exact) is None:
        return [study.unsolved] if study.unsolved else []
    if exact.outcome == "draw":
        return ["Solved: with perfect play it is a draw."]
    if exact.outcome != "solved":
        return [
            f"Solved: with perfect play, {side_name(study, _favoured_by_theory(study) or 0)} wins."
        ]
    whose = seat_name(study, exact.player)
    what = "the payoff" if len(study.sides) == 1 else f"{whose}'s expected margin"
    if exact.exploitability is not None:
        within = f"{4 * exact.exploitability:.1g}"
        return [f"Solved: in an equilibrium, {what} is {exact.margin:.4g}, to within {within}."]
    return [f"Solved: with perfect play, {what} is {exact.margin:.4g}."]


def _does_skill_matter(study: Findings) -> Answer:
    skill, alone = study.skill, len(study.sides) == 1
    even = 0 if alone else 1 / len(study.sides)
    basic, more = skill.over_random.score, skill.per_doubling.score
    span = f"from {skill.ladder[0].weaker.split()[0]} to {skill.ladder[-1].stronger} a move"
    if alone:
        reasons = [
            f"The player gains {ranged(basic, share=False, signed=True)} over random moves.",
            f"Each doubling of thinking, {span}, adds {ranged(more, share=False, signed=True)}.",
        ]
    else:
        reasons = [
            f"Against random moves the player scores {ranged(basic, share=True)}, where "
            f"{figure(even, share=True)} is even.",
            f"Doubling its thinking, {span}, scores {ranged(more, share=True)} on average, or "
            f"{in_elo(skill.per_doubling)} a doubling.",
        ]
        if skill.player != study.player:
            reasons[1] = reasons[1].replace("its thinking", f"the thinking of {skill.player}", 1)
    if more.side_of(even) > 0:
        verdict = "Yes, and more thinking pays."
    elif more.side_of(even) < 0:
        verdict = "Unclear: more thinking did worse."
        reasons.append("This search may not suit the game; try another player.")
    elif basic.side_of(even) > 0:
        verdict = "Yes, but more thinking showed no gain."
        reasons.append("A gain within that interval may still be there.")
    else:
        verdict = "No effect of skill found."
        reasons.append("Luck may decide it, or it may need more games or a stronger player.")
    return Answer("Does skill matter?", verdict, " ".join(reasons))


def measure_name(study: Findings, change: Change) -> str:
    return {
        "score": f"{seat_name(study, change.seat)}'s score",
        "draw_rate": "the draw rate",
        "mean_length": "the mean length",
        "per_doubling": "the worth of a doubling",
    }[change.measure]


def difference(study: Findings, change: Change) -> str:
    if change.measure == "mean_length":
        return ranged(change.difference, share=False, signed=True, unit=" plies")
    share = change.measure == "draw_rate" or len(study.sides) > 1
    return ranged(change.difference, share=share, signed=True)


def _did_it_help(first: Findings, variant: Findings) -> Answer:
    moved = [change for change in variant.changes if change.difference.side_of(0)]
    still = [change for change in variant.changes if not change.difference.side_of(0)]
    fairer = {change.fairer for change in moved} - {0}
    effects = []
    if fairer:
        both = "fairer to some seats but not to others"
        effects.append(both if len(fairer) > 1 else "fairer" if 1 in fairer else "less fair")
    for change in moved:
        less, more = {
            "score": ("lower-scoring", "higher-scoring"),
            "draw_rate": ("less often drawn", "more often drawn"),
            "mean_length": ("shorter", "longer"),
            "per_doubling": ("less rewarding of thought", "more rewarding of thought"),
        }[change.measure]
        if change.measure != "score" or len(variant.sides) == 1:
            effects.append(more if change.difference.value > 0 else less)
        elif not fairer:
            effects.append(
                f"{'better' if change.difference.value > 0 else 'worse'} for "
                f"{seat_name(variant, change.seat)}"
            )
    verdict = f"It is {_joined(effects)}." if effects else "No difference found."
    if effects and not fairer and len(variant.sides) > 1:
        verdict = f"{verdict[:-1]}, but not shown to be fairer."
    reasons = []
    if moved:
        listed = [f"{measure_name(variant, c)} changes by {difference(variant, c)}" for c in moved]
        reasons.append(f"Against {first.variant}, {_joined(listed)}.")
    if still:
        listed = [f"{measure_name(variant, c)}, {difference(variant, c)}" for c in still]
        reasons.append(f"Within the noise: {'; '.join(listed)}.")
    if len(first.sides) != len(variant.sides):
        reasons.append("Scores aren't compared, as the number of players differs.")
    return Answer(f"Did {variant.variant} help?", verdict, " ".join(reasons))


def on_openings(study: Findings) -> str:
    played = [opening for opening in study.openings if opening.games]
    if not played:
        return "No player ever had a choice of moves."
    parts = [f"{len(played):,} of {len(study.openings):,} first choices were played."]
    for side, word in ((1, "Better"), (-1, "Worse")):
        if names := [opening_name(opening) for opening in played if opening.stands_out == side]:
            parts.append(f"{word} than the rest: {_some(names)}.")
    if len(parts) == 1:
        parts.append("None stands out from the rest, allowing for how many are compared.")
    if any(opening.games < FEWEST_TO_COMPARE for opening in study.openings):
        parts.append(f"Those with under {FEWEST_TO_COMPARE} games aren't judged.")
    return " ".join(parts)


def weak_moves(study: Findings) -> list[MoveScore]:
    """Those taken far less often than a random player would, and not by luck. Rarest first."""
    weak = filter(_is_seldom_taken, study.moves)
    return sorted(weak, key=lambda move: (move.chosen / move.offered, move.move))


def _is_seldom_taken(move: MoveScore) -> bool:
    if not move.rate:
        return False
    return move.rate.value < _SELDOM * move.random_rate and move.rate.side_of(move.random_rate) < 0


def on_moves(study: Findings) -> str:
    if not study.moves:
        return "No player ever had a choice of moves."
    clear = [move for move in study.moves if move.difference and move.difference.side_of(0)]
    by_offers = sorted(study.moves, key=lambda move: -move.offered)
    weak = weak_moves(study)
    groups = {
        "Never taken": [f"{m.move} ({_offers(m)})" for m in by_offers if not m.chosen],
        "Seldom taken": [
            f"{m.move} ({m.chosen:,} of {m.offered:,} offers)" for m in weak if m.chosen
        ],
        "Goes with a better result": [
            m.move for m in clear if m.difference and m.difference.value > 0
        ],
        "Goes with a worse result": [
            m.move for m in reversed(clear) if m.difference and m.difference.value < 0
        ],
    }
    parts = [f"{title}: {_some(names)}." for title, names in groups.items() if names]
    parts = parts or ["No move stands out, allowing for how many are compared."]
    return " ".join([*parts, _CORRELATION])


def _offers(move: MoveScore) -> str:
    return (
        _count(move.offered, "offer")
        if move.offered
        else "on offer only in games with random players"
    )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return f"{'; '.join(names[:_MOST_NAMED])}{more}"


def on_facts(study: Findings) -> str:
    if not study.facts:
        return "No fact about the early game both varied often enough and went with the result."
    if any(fact.difference.side_of(0) for fact in study.facts):
        return "These facts about the early game go with the result, but need not cause it."
    return (
        "No fact about the early game stands out, allowing for how many are compared. "
        "The likeliest may all be noise."
    )


def on_length(study: Findings) -> str:
    lengths = study.lengths
    lower, _, upper = lengths.quartiles
    text = (
        f"A game lasts {lengths.mean:.1f} plies on average, from {lengths.lowest:g} to "
        f"{lengths.highest:g}; the middle half last {lower:.0f} to {upper:.0f}."
    )
    if turns := sum(row.games for row in study.branching):
        moves = sum(row.games * row.mean for row in study.branching) / turns
        text += f" A player has {moves:.1f} moves to choose from on average."
    return text


def scope(study: Findings) -> str:
    start = f", after {study.opening_plies} random plies" if study.opening_plies else ""
    return (
        f"These results hold at this strength of play: {study.player} in every seat{start}. "
        "Stronger players, or people, may find otherwise. Ranges in brackets are 95% intervals."
    )


def cautions(study: Findings) -> list[str]:
    if study.variants:
        faults = [f"{each.variant}: {text}" for each in study.variants for text in _faults(each)]
    else:
        faults = _faults(study)
    variants: Sequence[Findings] = study.variants or [study]
    faults[:0] = dict.fromkeys(text for each in variants for text in each.rule_cautions)
    counts = [
        f"{each.distinct_games:,} of {each.games:,}" + f" with {each.variant}" * bool(each.variant)
        for each in variants
        if _repeats(each)
    ]
    if not counts:
        return faults
    return [
        f"Few games are distinct: {_joined(counts)}. Unless the game is that small, the results "
        "show these players' habits, so try some random opening plies.",
        *faults,
    ]


def _faults(study: Findings) -> list[str]:
    found = []
    if study.cut_off:
        counted = "draws" if len(study.sides) > 1 else "the lowest payoff seen"
        found.append(f"{_count(study.cut_off, 'game')} reached max_plies, counted as {counted}.")
    payoffs = study.sides[0].payoffs
    if len(study.sides) == 1 and payoffs and not (payoffs.deviation or study.exact):
        found.append(
            "Every game paid the same. If random playouts never do better, the search has nothing "
            "to steer by, and people may do far better. Pay something for getting near a win, or "
            "try a stronger player, such as mcts:playouts=5000,policy=mast."
        )
    if study.forfeits:
        found.append(
            f"The player forfeited {_count(study.forfeits, 'game')}, and leaving those out may "
            f"bias the rest. The first: {study.first_forfeit}"
        )
    return found


def _repeats(study: Findings) -> bool:
    return 2 * study.distinct_games <= study.games


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
