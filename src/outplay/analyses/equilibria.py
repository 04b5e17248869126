"""Solving a game with secrets or joint steps: its deals, its equilibrium, and that in words."""

import collections
import contextlib
import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from outplay.chance.deals import constructor_draw, every_outcome, like, likely_dealers
from outplay.chance.draws import Draws
from outplay.chance.primitives import Drawing
from outplay.chance.running import run
from outplay.engine.equilibrium.driver import Deal, EquilibriumRun
from outplay.engine.equilibrium.sequence_form import NO_SET, InformationSet
from outplay.engine.threads import Clock
from outplay.errors import UnsuitedSearch, after_moves
from outplay.game import (
    AnyGame,
    HoldsLuck,
    SharedSteps,
    has_method,
    has_secrets,
    layer,
    move_name,
    player_count,
    team_of,
    teams_of,
    unseen_moves,
    unwrapped,
)
from outplay.introspect.copying import copy_game
from outplay.introspect.digests import freeze
from outplay.introspect.parts import containers_in
from outplay.position.views import observation_text, text_for
from outplay.rules import checked
from outplay.rules.observations import redealt
from outplay.rules.retracing import ListedPosition
from outplay.rules.table import Feature, Rules, SuppliesRules
from outplay.support import activity

Strategy = Mapping[str, dict[str, float]]

_TRIES = 8
_MOST_NAMED_AT_ONCE = 5_000
_TEAMS_NOTE = (
    "partners know different things, so this is an equilibrium among the seats: none gains by "
    "changing alone, but partners who agree on signals may"
)


@dataclass(frozen=True)
class Equilibrium:
    payoffs: list[float]
    """Expected, by player."""
    exploitability: float
    strategy: Strategy
    likeliest: list[Any]
    """The mover's likeliest move in the position given, if it has a choice."""
    note: str | None


def find_equilibrium(
    game: AnyGame,
    rules: Rules,
    clock: Clock,
    memory: int,
    target: float | None,
    report: Callable[[int, str], object],
) -> tuple[Equilibrium | None, int]:
    """None if time ran out before the tree was listed. Also the number of histories."""
    teams, seats = teams_of(unwrapped(game)), player_count(unwrapped(game))
    by_seat = bool(rules.table.observation or rules.table.features & Feature.SIMULTANEOUS)
    if by_seat and len(teams) == 1 < seats:
        raise UnsuitedSearch(
            "the members of this team know different things, and no exact method finds their best "
            "joint plan. Use mcts or auto"
        )
    sides = [team_of(teams, seat) for seat in range(seats)] if by_seat else list(range(len(teams)))
    (deals, note), solving = _deals(game), EquilibriumRun(rules, sides, by_seat, memory)
    form = solving.form
    solving.pool.supervise(
        lambda: solving.run(deals, target),
        clock,
        tick=lambda: report(form.histories, solving.status),
    )
    if (cfr := solving.cfr) is None or solving.pool.broken:
        return None, form.histories
    solving.assess()
    likeliest = []
    if form.root_set != NO_SET:
        root = form.sets.at(form.root_set)
        likeliest = [form.moves[max(_sequences(root), key=cfr.average.__getitem__)]]
    namer = _NamedStrategy(solving, deals)
    found = Equilibrium(
        payoffs=cfr.payoffs.read(len(teams)),
        exploitability=solving.exploitability,
        strategy=namer if len(namer) > _MOST_NAMED_AT_ONCE else dict(namer),
        likeliest=likeliest,
        note=_TEAMS_NOTE if len(sides) > len(teams) else note,
    )
    return found, form.histories


def _sequences(known: InformationSet) -> range:
    return range(known.first, known.first + known.count)


@activity.awaiting_rules()
def _deals(game: AnyGame) -> tuple[list[Deal], str | None]:
    """All that play may start from, and a note if the constructor could have made others.

    The last looks to the mover as `game` does.
    """
    if unseen_moves(game):
        steps = layer(restarted := copy_game(game), SharedSteps)
        assert steps
        steps._restart_step(max(checked.seat(game), 0))
        game = restarted
    if game.is_over():
        return [Deal(game, 1.0)], None
    is_users, mine = not layer(game, SuppliesRules), freeze(unwrapped(game))
    is_open = not (has_secrets(game) and has_method(game, "observation"))
    is_dealt = is_users and constructor_draw(game) is not None
    for dealer in likely_dealers(game) if is_dealt or (is_users and not is_open) else ():
        # Its options are only a guess. And where all know the same, any position can be solved.
        with contextlib.suppress(TypeError, *[UnsuitedSearch] * is_open):
            if not any(_outline(dealer.deal(seed)) == _outline(game) for seed in range(_TRIES)):
                continue
            deals = _merged((like(game, made), odds) for made, odds in dealer.every_deal())
            if last := deals.pop(mine, None):
                return [*deals.values(), last], None
    note = "for this deal" if is_dealt else None
    if not has_secrets(game):
        return [Deal(game, 1.0)], note
    if is_open:
        redeals = every_outcome(lambda draws: _redeal(game, draws), "ways to redeal")
        return list(_merged(redeals).values()), note and "for what is face up in this deal"
    seats = range(player_count(unwrapped(game)))
    worlds = (redealt(game, seat, seed) for seat in seats for seed in range(_TRIES))
    if all(freeze(unwrapped(world)) == mine for world in worlds):
        return [Deal(game, 1.0)], note
    advice = (
        " If this is the start, make the game with outplay.load(), so that its options are known"
    )
    raise UnsuitedSearch(
        "a game with secrets is solved from its start, as what the players believe depends on how "
        "play has gone. Leave out the moves and look them up in the strategy, or use mcts or auto."
        + advice
        * is_dealt
    )


def _outline(game: AnyGame) -> list[tuple[str, int]]:
    return [(path, len(items)) for path, items in containers_in(unwrapped(game))]


def _redeal(game: AnyGame, draws: Draws) -> tuple[AnyGame, Drawing]:
    holder: Any = layer(world := copy_game(game), HoldsLuck)
    return world, run(holder, holder.game.redeal, 0, draws)


def _merged(outcomes: Any) -> dict[bytes, Deal]:
    deals: dict[bytes, Deal] = {}
    with after_moves([]):
        for game, odds in outcomes:
            activity.beat()
            key = freeze(unwrapped(game))
            deals[key] = Deal(game, odds + (deals[key].odds if key in deals else 0.0))
    return deals


class _NamedStrategy(Mapping[str, dict[str, float]]):
    """On first use, it plays its way to each information set in CPython, which takes a while."""

    def __init__(self, solving: EquilibriumRun, deals: list[Deal]) -> None:
        self._solving, self._deals, self._rules = solving, deals, solving.pool.rules
        self._deal = -1
        self._trail: list[int] = []
        self._positions: list[ListedPosition] = []

    def __len__(self) -> int:
        return self._solving.form.set_index.count

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __getitem__(self, name: str) -> dict[str, float]:
        return self._named[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._named,)

    @functools.cached_property
    @activity.awaiting_rules()
    def _named(self) -> dict[str, dict[str, float]]:
        """A set is named by what its player sees or, if need be, has seen and done."""
        cfr, moves = self._solving.cfr, self._solving.form.moves
        assert cfr
        earlier: dict[int, str] = {}
        rows = []
        for known in self._solving.information_sets():
            activity.beat()
            game = self._position_of(known)
            seat = checked.seat(game)
            view = _view(game, seat)
            story = f"{earlier.get(known.parent, '')}{view}"
            odds = {}
            for sequence in _sequences(known):
                name = move_name(game, self._rules.move_value(moves[sequence]))
                odds[name], earlier[sequence] = cfr.average[sequence], f"{story} > {name} > "
            rows.append((f"player {seat}: {view}", f"player {seat}: {story}", odds))
        views = collections.Counter(view for view, _, _ in rows)
        named = [(view if views[view] == 1 else story, odds) for view, story, odds in rows]
        counts, used = collections.Counter(name for name, _ in named), collections.Counter[str]()
        strategy = {}
        for name, odds in sorted(named, key=lambda row: row[0]):
            used[name] += 1
            strategy[name if counts[name] == 1 else f"{name} #{used[name]}"] = odds
        return strategy

    def _position_of(self, known: InformationSet) -> AnyGame:
        trail = known.trail.read(known.length)
        if known.deal != self._deal:
            start = ListedPosition(self._deals[known.deal].game)
            self._deal, self._trail, self._positions = known.deal, [], [start]
        same = map(operator.eq, trail, self._trail)
        shared = len(list(itertools.takewhile(bool, same)))
        del self._positions[shared + 1 :]
        for code in trail[shared:]:
            self._positions.append(self._positions[-1].after(self._rules, code))
        self._trail = trail
        return self._positions[-1].game


def _view(game: AnyGame, seat: int) -> str:
    if has_secrets(game) and has_method(game, "observation"):
        return observation_text(game.observation(seat), one_line=True)
    return "; ".join(" ".join(line.split()) for line in text_for(game, seat).splitlines())
