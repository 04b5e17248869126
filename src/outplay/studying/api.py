"""`study`: from what the user gave, through the games, to a result."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from outplay import prepare
from outplay.analyses.solving import solve
from outplay.arena.game_source import GameSource
from outplay.arena.playing.entrants import enter
from outplay.arena.playing.plan import Origin, Plan, make_plan
from outplay.arena.playing.referee import PlayedGame
from outplay.engine.mcts.traits import Observer
from outplay.engine.threads import Clock
from outplay.errors import OptionError, OutplayError, RulesError
from outplay.game import AnyGame, player_count, team_of, teams_of
from outplay.kinds import between_teams
from outplay.loading.players import load_player
from outplay.rules.table import Feature, Rules, features_of
from outplay.studying import ladder, records
from outplay.studying.changes import Evidence, Vary, changes, name_of, variants
from outplay.studying.facts import telling_facts
from outplay.studying.move_scores import MoveScores
from outplay.studying.progress_bar import counting
from outplay.studying.render.report import require_writable
from outplay.studying.results import Exact, Skill
from outplay.studying.study import Study
from outplay.studying.summary import Results, spread
from outplay.support import options
from outplay.support.seeds import mix_seed
from outplay.support.statistics import Sample

_PLAYOUTS, _BRIDGED_PLAYOUTS = 256, 32
_GAMES_PER_RUNG = 0.25  # of those between equal players
_SOLVING_SECONDS = 1.0


@dataclass(frozen=True)
class _Design:
    """Every game to be played under one variant of the rules."""

    variant: str | None
    self_play: Plan
    over_random: Plan
    climber: str
    rungs: dict[tuple[str, str], Plan]

    @property
    def total(self) -> int:
        return sum(plan.total for plan in (self.self_play, self.over_random, *self.rungs.values()))


def study(
    game: AnyGame,
    *,
    games: int = 400,
    player: Any = None,
    vary: Vary | None = None,
    report: str | os.PathLike[str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    opening_plies: int = 0,
    max_plies: int = 1000,
    store: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    position: str | None = None,
    moves: str | None = None,
    progress: Callable[[int, int], object] | bool | None = None,
) -> Study:
    """Find out whether `game` is fair, whether skill matters, and whether a rule change helps.

    game: a live game, its class, or text such as "kalah:pits=4".
    games: between equal players. The skill ladder adds up to 1.25 times as many.
    player: who plays every seat, as in `match`. By default a quick Monte Carlo search.
    vary: options of the game and their values, as {"seeds": [3, 4]}, "seeds=3,4" or a list of
        such texts. Every combination is studied.
    report: an HTML file to write.
    seed, jobs, opening_plies, max_plies, store, cluster: as in `match`.
    position, moves: where every game starts, as in `load`.
    progress: True for a progress bar, or a function to call with the games played and planned.
    """
    options.whole_number("games", games, 1)
    seed = options.seed(seed) or 0
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise OptionError(f"progress must be True, False or a function, not {progress!r}")
    if report is not None:
        require_writable(report)
    rules = variants(game, vary)
    starts = [variant.maker.at(position, moves, deal=0) for variant in rules]
    default = _default_player(starts)
    designs = []
    for variant, start in zip(rules, starts, strict=True):
        players = [default if player is None else player] * len(teams_of(start))
        plan = make_plan(
            variant.maker,
            players,
            games=games,
            seed=seed,
            opening_plies=opening_plies,
            max_plies=max_plies,
            position=position,
            moves=moves,
            paired=False,
        )
        plan = replace(plan, origin=Origin(variant.spec, position, moves))
        designs.append(_design(variant.label, plan, players[0], default))
    total = sum(design.total for design in designs)
    with (
        GameSource(store=store, jobs=jobs, cluster=cluster) as source,
        counting(progress, total) as count,
    ):
        found = [
            _carry_out(design, source, count, name_of(game), seed, len(designs))
            for design in designs
        ]
    (result, baseline), *rest = found
    if rest:
        others = [replace(each, changes=changes(baseline, own, len(rest))) for each, own in rest]
        result = replace(result, variants=[result, *others])
    if report is not None:
        result.save(report)
    return result


def _default_player(starts: list[AnyGame]) -> str:
    """One for all the variants. It doesn't depend on the clock, so that a seed fixes the study."""
    with_rave, compiled = zip(*map(_traits, starts), strict=True)
    playouts = _PLAYOUTS if all(compiled) else _BRIDGED_PLAYOUTS
    return f"mcts:playouts={playouts},proofs=true{',rave=true' * all(with_rave)}"


def _traits(game: AnyGame) -> tuple[bool, bool]:
    """Whether `auto` would use RAVE, and whether the rules are compiled."""
    if game.is_over():
        raise OptionError("the game is already over in the position given")
    game = between_teams(game)

    def job(rules: Rules) -> tuple[bool, bool]:
        traits = Observer(rules).observe(game, Clock(None))
        return traits.suits_rave and not rules.table.features & Feature.UNCERTAIN, rules.compiled

    return prepare.run(game, job)


def _design(variant: str | None, equals: Plan, player: Any, default: str) -> _Design:
    def reseeded(plan: Plan, purpose: str) -> Plan:
        # No two series share a seed, as their differences are taken to be independent.
        return replace(plan, seed=mix_seed(equals.seed, variant, purpose))

    def contest(purpose: str, stronger: Any, weaker: Any) -> Plan:
        rivals = max(equals.seats - 1, 1)
        plan = replace(
            equals,
            entrants=enter(equals.game, [stronger, *[weaker] * rivals]),
            rotations=math.ceil(equals.total * _GAMES_PER_RUNG / (rivals + 1)),
            paired=True,
        )
        return reseeded(plan, purpose)

    made = equals.entrants[0].make()
    if not (steps := ladder.steps(made)):
        steps = ladder.steps(made := load_player(default))
    rungs = {
        (strong.name, weak.name): contest(strong.name, strong.player, weak.player)
        for weak, strong in steps
    }
    self_play, over_random = reseeded(equals, "self-play"), contest("random", player, "random")
    return _Design(variant, self_play, over_random, repr(made), rungs)


def _carry_out(
    design: _Design,
    source: GameSource,
    count: Callable[[str], object],
    name: str,
    seed: int,
    among: int,
) -> tuple[Study, Evidence]:
    def play(plan: Plan, purpose: str) -> Iterator[PlayedGame]:
        label = f"{design.variant}: {purpose}" if design.variant else purpose
        with contextlib.closing(source.games(plan, label)) as games:
            for played in games:
                count(label)
                yield played

    def contest(plan: Plan, purpose: str) -> list[float]:
        return ladder.rotation_scores(list(play(plan, purpose)))

    plan, seats = design.self_play, design.self_play.seats
    games = list(play(plan, "self-play"))
    forfeits = [played.reason for played in games if played.forfeited_by is not None]
    if len(forfeits) == len(games):
        raise OptionError(f"the player forfeited every game. The first: {forfeits[0]}")
    results = Results([played for played in games if played.forfeited_by is None], among)
    by_name = MoveScores()
    branching, openings = results.choices(plan, by_name)

    against_random = list(play(design.over_random, "against random"))
    for played in against_random:
        made = records.choices(design.over_random, played)
        by_name.add_possible(name for c in made if len(c.offered) > 1 for name in c.offered)
    over_random = Sample.of(ladder.rotation_scores(against_random), shares=seats > 1)
    climbed = {pair: contest(own, " v ".join(pair)) for pair, own in design.rungs.items()}
    doublings = Sample.of((s for scores in climbed.values() for s in scores), shares=seats > 1)
    player = plan.entrants[0].name.removesuffix(" #1")
    skill = Skill(
        over_random=ladder.rung(player, "random", over_random, seats, among),
        player=design.climber,
        ladder=[
            ladder.rung(*pair, Sample.of(scores, shares=seats > 1), seats)
            for pair, scores in climbed.items()
        ],
        per_doubling=ladder.rung("twice the thinking", "half", doublings, seats, among),
    )
    draws, sides, (exact, unsolved) = results.draws.estimate(), results.seats(), _exact(plan)
    first_seats = [team[0] for team in plan.teams]
    found = Study(
        game=name,
        variant=design.variant,
        player=player,
        seed=seed,
        opening_plies=plan.opening_plies,
        games=len(results.games),
        distinct_games=len(
            {tuple(plan.story(played.ticket, played.moves)) for played in results.games}
        ),
        cut_off=results.cut_off,
        forfeits=len(forfeits),
        first_forfeit=next(iter(forfeits), None),
        fairness=results.fairness(),
        seats=[sides[team_of(plan.teams, seat)] for seat in range(player_count(plan.game))],
        draw_rate=draws.value,
        draw_interval=draws.interval,
        mean_length=results.lengths.mean,
        lengths=spread([len(played.moves) for played in results.games]),
        branching=branching,
        openings=[replace(each, player=first_seats[each.player]) for each in openings],
        skill=skill,
        facts=[replace(f, player=first_seats[f.player]) for f in telling_facts(plan, results)],
        exact=exact,
        moves=by_name.results(shares=seats > 1),
        teams=list(map(list, plan.teams)),
        unsolved=unsolved,
        rule_cautions=list(plan.cautions),
    )
    return found, Evidence(results, doublings, first_seats)


def _exact(plan: Plan) -> tuple[Exact | None, str | None]:
    """The game's value, or else why it is missing."""
    if plan.seats > 2:  # best play has no single value
        return None, None
    if plan.maker and not features_of(plan.game, False) & (Feature.SECRETS | Feature.SIMULTANEOUS):
        return None, "The solver wasn't tried, as each deal has its own value."
    try:
        solution = solve(plan.game, prove="margin", time=_SOLVING_SECONDS)
    except RulesError:
        raise
    except OutplayError as error:
        return None, f"The solver gave up: {str(error).partition('. ')[0]}."
    if solution.outcome == "unknown":
        return (
            None,
            f"The solver ran out of time after {_SOLVING_SECONDS:g} s; try outplay solve.",
        )
    if solution.strategy is not None and solution.note:
        return None, f"The solver's answer is left out ({solution.note})."
    return Exact(solution.player, solution.outcome, solution.margin, solution.exploitability), None
