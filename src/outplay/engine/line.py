"""One thread's line of play from the root, and its only way to the game's rules."""

import enum
import math

from outplay.chance.draws import CANONICAL, SAMPLING, Draws
from outplay.engine.scores import FAR, Score, best_result, guess, result, worst_result
from outplay.game import CHANCE, AnyGame
from outplay.limits import MAX_PLAYERS, MAX_PLIES
from outplay.native.intrinsics import BYTES_COMPARED, address_of, call2, call3, call4, call5
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.native.randomness import Stream
from outplay.rules.context import Context, Exit, Fields, leave
from outplay.rules.table import (
    FUNCTIONS,
    LISTED_SHIFT,
    OPTIONAL_FUNCTIONS,
    OVER,
    Feature,
    Playout,
    Rules,
)
from outplay.support.seeds import mix_seed

NO_LIMIT = 1 << 62

_INTERRUPTED = int(Exit.INTERRUPTED)
_PLIES_A_CALL = 64


class Stop(enum.IntEnum):
    """Why a search left early. Leaving drops all unfinished work; the table stays sound."""

    NODE_LIMIT = Exit.FIRST_SEARCH_CODE
    TOO_DEEP = enum.auto()  # the line repeats itself, or is too long to follow
    DICE = enum.auto()
    NO_ODDS = enum.auto()
    OUT_OF_MEMORY = enum.auto()
    LONG_LINE = enum.auto()  # longer than the solver wants to follow for now
    NARROWER_WIN = enum.auto()  # than the one by which guesses were scaled


class _Signals(Struct, shared=True):
    interrupt: int


class Line(Struct):
    """Holds a state for each ply. Scores are for the player named, or else for the mover."""

    nodes: int
    node_limit: int
    alone: bool
    players: int
    has_priorities: bool
    has_estimate: bool
    has_expectations: bool
    has_banked_margin: bool
    has_even_odds: bool
    uses_bounds: bool
    simultaneous: bool
    has_secrets: bool
    has_observation: bool
    seats: int
    draws: Draws
    can_count_moves: bool
    has_playout: bool
    outcomes_only: bool  # treat every margin as 1, 0 or -1
    lowest_margin: float
    highest_margin: float

    _context: int
    _signals: _Signals
    _trail: Ints
    _trail_length: Ints
    _states: Ints
    _state_size: int
    _out: Floats
    _request: Playout
    _log: Ints

    _turn: int
    _moves: int
    _ranked_moves: int
    _play: int
    _advance: int
    _copy: int
    _payoffs: int
    _estimate: int
    _key: int
    _unbanked_key: int
    _bounds: int
    _chance_weight: int
    _unseen: int
    _seat: int
    _redeal: int
    _observation: int
    _play_and_list: int
    _count_moves: int
    _playout: int
    _expectations: int

    def __init__(self, rules: Rules) -> None:
        table, context = rules.table, Context()
        alone = table.players == 1
        # If all payoffs are equal, a ceiling of 0 would wrongly cap the guesses.
        widest = table.highest_payoff - table.lowest_payoff or math.inf
        super().__init__(
            node_limit=NO_LIMIT,
            alone=alone,
            players=table.players,
            has_priorities=Feature.PRIORITY in Feature(table.features),
            has_estimate=Feature.ESTIMATE in Feature(table.features),
            has_banked_margin=Feature.BANKED in Feature(table.features),
            has_even_odds=Feature.EVEN_ODDS in Feature(table.features),
            uses_bounds=Feature.BOUNDS in Feature(table.features),
            simultaneous=Feature.SIMULTANEOUS in Feature(table.features),
            has_secrets=Feature.SECRETS in Feature(table.features),
            has_observation=bool(table.observation),
            seats=table.seats or table.players,
            draws=context.draws,
            has_playout=bool(table.playout),
            can_count_moves=bool(table.count_moves),
            _play_and_list=table.play_and_list or 0,
            _count_moves=table.count_moves or 0,
            _playout=table.playout or 0,
            _expectations=table.expectations or 0,
            has_expectations=bool(table.expectations),
            lowest_margin=-math.inf if alone else -widest,
            highest_margin=table.highest_payoff if alone else widest,
            _context=context.address,
            _signals=_Signals.view(context.address + Fields.interrupt.offset),
            _trail=Ints.view(context.fields.trail),
            _trail_length=Ints.view(context.address + Fields.trail_length.offset),
            _states=Ints.array(((MAX_PLIES + 2) * table.state_size + BYTES_COMPARED) // 8),
            _state_size=table.state_size,
            _out=Floats.array(MAX_PLAYERS),
            _request=Playout(randoms=Ints.array(_PLIES_A_CALL)),
            _log=Ints.array(2 * _PLIES_A_CALL),
        )
        for name in (*FUNCTIONS, *OPTIONAL_FUNCTIONS):
            setattr(self, f"_{name}", getattr(table, name) or 0)
        self.rules, self.context = rules, context
        self.equipment = rules.equip(context)

    def start(self, game: AnyGame) -> None:
        self.rules.write_state(game, self.state(0))
        self.nodes = self._trail_length[0] = self.draws.redealt_for = 0
        self.draws.mode = SAMPLING  # the last search may have been stopped in another

    def seed_draws(self, seed: int) -> None:
        self.draws.luck = mix_seed(seed, "draws") << 32

    def guide(self, choose: int, chooser: Struct, moves: Ints) -> None:
        """Have a native method of `chooser` pick the moves in `play_out`. See `Playout`."""
        request = self._request
        request.choose, request.chooser, request.moves = choose, chooser.address, moves

    def root_turn(self) -> int:
        return self.context.call(self._turn, self.state(0))

    def root_payoffs(self) -> list[float]:
        self.context.call(self._payoffs, self.state(0), self._out.address)
        return [self._out[player] for player in range(self.rules.table.players)]

    @native
    def state(self, ply: int) -> int:
        return address_of(self._states) + ply * self._state_size

    @native
    def context_address(self) -> int:
        return self._context

    @native
    def stop(self, reason: int) -> None:
        leave(self._context, reason)

    @native
    def poll(self) -> None:
        if self._signals.interrupt:
            self.stop(_INTERRUPTED)

    @inline
    def visit(self, ply: int) -> None:
        """Count a node, unless it is time to stop."""
        self.poll()
        if self.nodes >= self.node_limit:
            self.stop(Stop.NODE_LIMIT)
        self.nodes += 1
        self.return_to(ply)

    @native
    def return_to(self, ply: int) -> None:
        """Blame a fault on the position at `ply`."""
        self._trail_length[0] = ply

    @native
    def record(self, ply: int, move: int) -> None:
        self._trail[ply] = move
        self._trail_length[0] = ply + 1

    @inline
    def advance(self, ply: int, move: int) -> int:
        """Put the position after `move` at the next ply, and return its turn. Refuses dice."""
        turn = self.advance_with_dice(ply, move)
        if turn == CHANCE:
            self.stop(Stop.DICE)
        return turn

    @inline
    def advance_with_dice(self, ply: int, move: int) -> int:
        self.record(ply, move)
        return call4(self._advance, self._context, self.state(ply), self.state(ply + 1), move)

    @native
    def play(self, ply: int, move: int) -> int:
        """Change the state at `ply` in place. The caller records the move."""
        return call3(self._play, self._context, self.state(ply), move)

    @inline
    def play_and_list(self, ply: int, move: int, moves: Ints) -> tuple[int, int]:
        """Like `play`. Also gives the count of the next `moves`, or 0 if they aren't listed."""
        if not self._play_and_list:
            return self.play(ply, move), 0
        both = call4(self._play_and_list, self._context, self.state(ply), move, address_of(moves))
        count = both - OVER >> LISTED_SHIFT
        return both - (count << LISTED_SHIFT), count

    @native
    def peek(self, ply: int, move: int) -> int:
        """Like `advance_with_dice`, but the caller records the move."""
        return call4(self._advance, self._context, self.state(ply), self.state(ply + 1), move)

    @native
    def play_out(self, ply: int, random: Stream, most: int, movers: Ints, logs: bool) -> int:
        """Play up to `most` random moves in place, and count them as nodes.

        Only for rules that have a `playout`. Returns the turn. If it `logs`, the moves go on the
        trail, and their players at the same index of `movers`.
        """
        state, request = self.state(ply), self._request
        request.log = address_of(self._log) if logs else 0
        while most > 0:
            plies = request.plies = min(most, _PLIES_A_CALL)
            random.peek(request.randoms, plies)
            count = call3(self._playout, self._context, state, address_of(request))
            random.skip(0 if request.choose else count)
            self.nodes += count
            for index in range(count if logs else 0):
                movers[self._trail_length[0]] = self._log[2 * index]
                self.record(self._trail_length[0], self._log[2 * index + 1])
            self.poll()
            if count < plies:
                return OVER
            most -= count
        return call2(self._turn, self._context, state)

    @native
    def recorded(self, ply: int) -> int:
        return self._trail[ply]

    @native
    def describe(self, function: int, ply: int, out: Ints) -> None:
        """Call a function of the rules that is outside their table."""
        call3(function, self._context, self.state(ply), address_of(out))

    @native
    def payoffs(self, ply: int) -> Floats:
        """Good until the next call."""
        call3(self._payoffs, self._context, self.state(ply), address_of(self._out))
        return self._out

    @native
    def copy(self, source: int, target: int) -> None:
        """From one address to another."""
        call3(self._copy, self._context, source, target)

    @native
    def moves(self, ply: int, moves: Ints) -> int:
        return call3(self._moves, self._context, self.state(ply), address_of(moves))

    @native
    def count_moves(self, ply: int) -> int:
        return call2(self._count_moves, self._context, self.state(ply))

    @inline
    def ranked_moves(self, ply: int, selection: int, moves: Ints, priorities: Floats) -> int:
        return call5(
            self._ranked_moves,
            self._context,
            self.state(ply),
            selection,
            address_of(moves),
            address_of(priorities),
        )

    @native
    def chance_weight(self, ply: int, move: int) -> float:
        call4(self._chance_weight, self._context, self.state(ply), move, address_of(self._out))
        return self._out[0]

    @native
    def odds(self, ply: int, moves: Ints, count: int, totals: Floats) -> Floats:
        """Fill `totals` with the running totals of these chance moves' weights."""
        total = 0.0
        for index in range(count):
            total += self.chance_weight(ply, moves[index])
            totals[index] = total
        if total == 0:
            self.stop(Stop.NO_ODDS)
        return totals

    @inline
    def roll(self, ply: int, moves: Ints, count: int, totals: Floats, random: Stream) -> int:
        """The index of one of these chance moves, drawn by their weights."""
        if self.has_even_odds:
            return int(count * random.fraction())
        return random.draw(self.odds(ply, moves, count, totals), count)

    @native
    def unseen(self, ply: int) -> int:
        return call2(self._unseen, self._context, self.state(ply)) if self.simultaneous else 0

    @native
    def seat(self, ply: int, turn: int) -> int:
        """Of the player to move, whose `turn` it is."""
        return call2(self._seat, self._context, self.state(ply)) if self._seat else turn

    @native
    def begin_trail(self) -> None:
        """From the root, with whatever luck comes next."""
        self.return_to(0)
        self.draws.first_luck, self.draws.redealt_for = self.draws.luck, 0

    @native
    def redeal(self, ply: int, seat: int) -> None:
        """Only at the start of the trail."""
        self.draws.redealt_for = seat + 1
        call3(self._redeal, self._context, self.state(ply), seat)

    @native
    def knowledge(self, ply: int, scratch: int, seat: int) -> int:
        """A key that is equal in the positions that the seat can't tell apart."""
        if self.has_observation:
            return call3(self._observation, self._context, self.state(ply), seat)
        if not self.has_secrets:
            return self.key(ply)
        # With the same luck, a redeal makes one position of them all.
        self.copy(self.state(ply), self.state(scratch))
        luck, self.draws.luck, self.draws.mode = self.draws.luck, 0, CANONICAL
        call3(self._redeal, self._context, self.state(scratch), seat)
        self.draws.luck, self.draws.mode = luck, SAMPLING
        return self.key(scratch)

    @native
    def key(self, ply: int) -> int:
        return call2(self._key, self._context, self.state(ply))

    @inline
    def unbanked_key(self, ply: int) -> tuple[int, float]:
        """A key that leaves out the banked margin, and that margin."""
        if self.outcomes_only:
            return ~self.key(ply), 0.0  # in effect another game, so its entries are kept apart
        if not self.has_banked_margin:
            return self.key(ply), 0.0
        key = call3(self._unbanked_key, self._context, self.state(ply), address_of(self._out))
        return key, self._out[0]

    @native
    def final_margin(self, ply: int, player: int) -> float:
        call3(self._payoffs, self._context, self.state(ply), address_of(self._out))
        margin = self._out[0] if self.alone else self._out[player] - self._out[1 - player]
        return _sign(margin) if self.outcomes_only else margin

    @native
    def margin_over_all(self, ply: int, player: int) -> float:
        """The final margin among any number of players."""
        return lead_in(self.payoffs(ply), self.players, player)

    @native
    def final_score(self, ply: int, player: int) -> Score:
        return result(self.final_margin(ply, player), ply, self.alone)

    @native
    def guessed_score(self, ply: int, mover: int) -> Score:
        if self.has_expectations:  # `estimate` would have to ask whose turn it is
            self.expect(ply, mover, self._out)
            return guess(lead_in(self._out, self.players, mover), self.alone)
        return guess(self.estimate(ply, mover), self.alone)

    @inline
    def expect(self, ply: int, turn: int, out: Floats) -> None:
        call4(self._expectations, self._context, self.state(ply), turn, address_of(out))

    @inline
    def estimate(self, ply: int, player: int) -> float:
        if not self.has_estimate:
            return 0.0
        call4(self._estimate, self._context, self.state(ply), player, address_of(self._out))
        return self._out[0]

    @inline
    def bounds(self, ply: int) -> tuple[Score, Score]:
        """What is proven without searching. This is what prunes by distance to a win."""
        low, high = self.lowest_margin, self.highest_margin
        soonest_win = soonest_loss = 1
        if self.uses_bounds:
            out = self._out
            call3(self._bounds, self._context, self.state(ply), address_of(out))
            low, high = max(low, out[0]), min(high, out[1])
            soonest_win, soonest_loss = _plies(out[2]), _plies(out[3])
        if self.outcomes_only:
            low, high = _sign(low), _sign(high)
        return (
            worst_result(low, ply + soonest_loss, ply + FAR, self.alone),
            best_result(high, ply + soonest_win, ply + FAR, self.alone),
        )


@inline
def lead_in(numbers: Floats, players: int, player: int) -> float:
    """The player's number less the highest of the others'."""
    rival = 0.0 if players == 1 else -math.inf
    for other in range(players):
        if other != player:
            rival = max(rival, numbers[other])
    return numbers[player] - rival


@native
def _sign(number: float) -> float:
    return 1.0 if number > 0 else -1.0 if number < 0 else 0.0


@native
def _plies(number: float) -> int:
    return int(min(max(number, 1.0), FAR - 1.0))
