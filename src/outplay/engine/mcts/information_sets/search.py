"""Information-set MCTS (Cowling, Powley and Whitehouse, 2012), for secrets, draws and joint steps.

Each playout starts with a redeal. A seat's statistics go by what it knows, at two levels:

- A shared node stands for the moves since the root that the seat could see. It fills quickly,
  whatever the seat's own cards are.
- An own node adds all that the seat has observed. It takes over once it has come up often enough.

Where nothing is drawn or hidden, the position at the start of the step is the only node.
"""

from outplay.engine.key_index import FULL
from outplay.engine.line import Line
from outplay.engine.mcts.information_sets.statistics import UNKNOWN, Statistics
from outplay.engine.mcts.playout import Playouts
from outplay.engine.mcts.policies.base import Policy
from outplay.engine.mcts.rollout import AHEAD, HERE, Rollout
from outplay.engine.mcts.settings import Settings
from outplay.engine.threads import KEEP_GOING
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES, MAX_PLAYERS
from outplay.native.intrinsics import mix
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.rules.table import OVER, Feature

_STEP_START, _SCRATCH = AHEAD + 1, AHEAD + 2
_DEEPEST = 1_000
_ROOM = 1 << 18  # for the numbers of the moves on offer along one descent
_VISITS_A_MOVE_TO_TAKE_OVER = 4
_VISITS_TO_EXPAND = 6  # where lines seldom recur, a node for each playout would be waste
_MOST_MOVES_COMPARED = 8
_MARGINS_SHARE = 0.8


class _Step(Struct):
    player: int
    common: int  # the record of the move at the shared node
    own: int  # and at the own node, or `FULL`
    # If it was chosen by regret matching, among how many, and where they are kept.
    count: int
    first: int
    chosen: int


class InformationSetSearch(Struct):
    """One thread's statistics and playouts."""

    walk: Rollout
    policy: Policy
    playing: Playouts
    statistics: Statistics

    playouts: int
    most_playouts: int
    most_nodes: int
    deepest: int
    first_players_total: float

    root_count: int
    root_moves: Ints
    root_records: Ints
    root_mixes: bool

    _viewer: int  # the seat for which each playout is redealt
    _by_position: bool
    _visits_to_expand: int
    _margins_share: float
    _widest_lead: float
    _time: int  # counts the playouts of all searches

    _seen: Ints  # by seat, the key of the moves that it has seen
    _observed: Ints  # and of its observations at its turns
    _step_key: int
    _path: _Step
    _depth: int
    _offered: Ints
    _odds: Floats
    _top: int
    _plain: Floats
    _views: Ints
    _untried: Ints

    def __init__(self, line: Line, settings: Settings, memory: int, seed: int) -> None:
        table = line.rules.table
        walk = Rollout(line, settings.by_points(table), seed)
        policy = settings.policy.make(walk, settings.tuning, memory)
        super().__init__(
            walk=walk,
            policy=policy,
            playing=Playouts(walk, policy, settings),
            statistics=Statistics(walk, settings.exploration, memory - policy.reserved_bytes),
            root_moves=Ints.array(MAX_MOVES),
            root_records=Ints.array(MAX_MOVES),
            _by_position=not table.features & Feature.DRAWS,
            _visits_to_expand=_VISITS_TO_EXPAND if line.has_secrets else 1,
            # Winning is all that a share of the win cares for, so it would never fold a poor hand.
            _margins_share=_MARGINS_SHARE
            * (line.has_secrets and not (settings.reward or walk.by_points or settings.estimated)),
            _path=_Step.array(_DEEPEST),
            _offered=Ints.array(_ROOM + 2 * MAX_MOVES),
            _odds=Floats.array(_ROOM + 2 * MAX_MOVES),
            _plain=Floats.array(MAX_PLAYERS),
            _untried=Ints.array(2 * MAX_MOVES),
            **{name: Ints.array(MAX_PLAYERS) for name in ("_seen", "_observed", "_views")},
        )

    @native
    def open_root(self, has_moved_on: int, keeps: int) -> None:
        walk, statistics = self.walk, self.statistics
        statistics.prepare()
        if has_moved_on:
            self.policy.fade()
        is_stale = has_moved_on != 0 and not self._by_position
        if is_stale or not keeps or 2 * statistics.index.count > statistics.index.capacity:
            statistics.index.clear()
        if self.playing.estimated:
            self.playing.guesser.gauge()
        walk.restart()
        self._viewer = walk.line.seat(HERE, max(walk.turn, 0)) if walk.turn != CHANCE else 0
        self._forget()
        self._begin_step()
        count = self.root_count = walk.list_moves()
        statistics.offer(self._shared_node(self._viewer), count, self.root_records)
        for place in range(count):
            self.root_moves[place] = walk.moves[place]
        self.root_mixes = walk.turn != CHANCE and self._chooses_at_once()

    @native
    def run(self) -> int:
        walk = self.walk
        while self.playouts < self.most_playouts and walk.line.nodes < self.most_nodes:
            walk.restart()
            if walk.line.has_secrets:
                walk.redeal(self._viewer)
            self.policy.begin()
            self._time += 1
            self._descend()
            self.deepest = max(self.deepest, walk.length)
            if self.playing.estimated:
                self.playing.run_with_estimate()
            else:
                self.playing.run()
            self._blend_margins()
            self.policy.learn()
            self._back_up()
            if walk.line.has_secrets:
                self.statistics.narrow_to(walk.rewards[max(self._path.player, 0)])
            self.playouts += 1
            self.first_players_total += self._plain[0]
        return KEEP_GOING

    @native
    def _forget(self) -> None:
        self._depth = self._top = 0
        for seat in range(self.walk.line.seats):
            self._seen[seat] = self._observed[seat] = 0

    @inline
    def _descend(self) -> None:
        """As far as a move that has hardly been tried, and on to the end of its step."""
        walk = self.walk
        self._forget()
        is_known, first_unseen = True, 0
        while walk.turn != OVER and self._depth < _DEEPEST and self._top < _ROOM:
            if not walk.line.unseen(HERE):
                if not is_known:
                    return
                self._reveal(first_unseen)
                first_unseen = walk.length
                self._begin_step()
            count = walk.list_moves()
            seat = walk.line.seat(HERE, walk.turn) if walk.turn != CHANCE else self._viewer
            place = self._choose(seat, count)
            if place == FULL:
                return
            record = self.statistics.record(self._path.at(self._depth - 1).common)
            is_known = is_known and record.visits >= self._visits_to_expand
            if is_known and not self._by_position:
                self._show(seat, place, count)
            walk.play(walk.moves[place])
            self.policy.note()

    @native
    def _begin_step(self) -> None:
        line = self.walk.line
        if self._by_position:
            self._step_key = line.key(HERE)
        elif line.simultaneous:
            line.copy(line.state(HERE), line.state(_STEP_START))

    @native
    def _shared_node(self, seat: int) -> int:
        who = seat if self.walk.turn != CHANCE else CHANCE
        return mix(self._step_key if self._by_position else self._seen[seat], who)

    @inline
    def _choose(self, seat: int, count: int) -> int:
        """Add a step to the path, and return its place among the listed moves; or `FULL`."""
        walk, statistics = self.walk, self.statistics
        key = self._shared_node(seat)
        number, shared = statistics.find(key), self._offered.at(self._top)
        if number == FULL or statistics.record(number).available == self._time:
            return FULL  # play has come round to the same position
        node = statistics.record(number)
        node.available, node.visits = self._time, node.visits + 1
        if not statistics.offer(key, count, shared):
            return FULL
        step = self._path.at(self._depth)
        step.player, step.own, step.count = walk.turn, FULL, 0
        if walk.turn == CHANCE:
            place = walk.random.draw(walk.odds(count), count)
        elif count == 1:
            place = 0
        else:
            if node.secrecy == UNKNOWN:
                node.secrecy = 1 if self._chooses_at_once() else 0
            own = shared.at(count)
            is_busy = walk.length > 0 and node.visits > _VISITS_A_MOVE_TO_TAKE_OVER * count
            visits = self._own(seat, count, own) if is_busy and not self._by_position else 0
            place = self._select(
                own if visits else shared, count, visits or node.visits, node.secrecy
            )
            step.own = own[place] if visits else FULL
            if node.secrecy:
                step.count, step.chosen, step.first = (
                    count,
                    place,
                    self._top + (count if visits else 0),
                )
                for other in range(count + 1 if visits else 0):
                    self._odds[step.first + count - other] = self._odds[self._top + count - other]
                self._top += 2 * count + 1
        step.common = shared[place]
        self._depth += 1
        return place

    @native
    def _own(self, seat: int, count: int, numbers: Ints) -> int:
        """Offer the moves at the seat's own node, and return its visits; or 0 if it is too new."""
        line, statistics = self.walk.line, self.statistics
        known = line.knowledge(_STEP_START if line.simultaneous else HERE, _SCRATCH, seat)
        self._observed[seat] = mix(self._observed[seat], known)
        key = mix(self._observed[seat], mix(self._seen[seat], ~seat))
        number = statistics.find(key)
        if number == FULL:
            return 0
        node = statistics.record(number)
        node.visits += 1
        visits = node.visits - _VISITS_A_MOVE_TO_TAKE_OVER * count
        return visits if visits > 0 and statistics.offer(key, count, numbers) else 0

    @native
    def _select(self, numbers: Ints, count: int, visits: int, mixes: int) -> int:
        walk, statistics = self.walk, self.statistics
        if mixes:
            return statistics.by_regret(numbers, count, visits, self._odds.at(self._top))
        left, places, moves = 0, self._untried, self._untried.at(MAX_MOVES)
        for place in range(count):
            if not statistics.record(numbers[place]).visits:
                places[left] = place
                left += 1
        if not left:
            return statistics.by_bound(numbers, count)
        # The policy orders the untried moves, and finds them at the head of the walk's list.
        for index in range(left):
            moves[index], walk.moves[index] = walk.moves[index], walk.moves[places[index]]
        chosen = places[self.policy.pick(left)]
        for index in range(left):
            walk.moves[index] = moves[index]
        return chosen

    @native
    def _chooses_at_once(self) -> bool:
        """Whether another player has a choice in this step. The moves must be listed."""
        walk = self.walk
        if not walk.line.simultaneous:
            return False
        if walk.line.unseen(HERE):
            return True
        mixes = walk.look_ahead(walk.moves[0]) >= 0 and walk.line.unseen(AHEAD) > 0
        walk.line.return_to(walk.length)
        return mixes

    @native
    def _show(self, mover: int, place: int, count: int) -> None:
        """Add the move that is about to be played to what each seat has seen."""
        walk = self.walk
        record = self.statistics.record(self._path.at(self._depth - 1).common)
        if record.secrecy == UNKNOWN and count > 1:
            record.secrecy = self._blind_seats(place, count)
        blind = max(record.secrecy, 0) & ~(0 if walk.turn == CHANCE else 1 << mover)
        for seat in range(walk.line.seats):
            self._seen[seat] = mix(self._seen[seat], 0 if blind >> seat & 1 else ~walk.moves[place])

    @native
    def _blind_seats(self, place: int, count: int) -> int:
        walk, line = self.walk, self.walk.line
        if walk.turn != CHANCE and self._chooses_at_once():
            return (1 << line.seats) - 1
        blind = 0
        for offset in range(min(count, _MOST_MOVES_COMPARED) if line.has_observation else 0):
            if walk.look_ahead(walk.moves[(place + offset) % count]) == OVER:
                if not offset:
                    break
                continue
            for seat in range(line.seats):
                view = line.knowledge(AHEAD, _SCRATCH, seat)
                if not offset:
                    self._views[seat] = view
                elif view == self._views[seat]:
                    blind |= 1 << seat
        line.return_to(walk.length)
        return blind

    @native
    def _reveal(self, first: int) -> None:
        """Where nobody has a secret, everyone sees the choices of a step once it is over."""
        walk = self.walk
        if walk.length - first > 1 and not (walk.line.has_observation or self._by_position):
            for ply in range(first, walk.length):
                for seat in range(walk.line.seats):
                    self._seen[seat] = mix(self._seen[seat], walk.played[ply])

    @inline
    def _blend_margins(self) -> None:
        """Here a margin is the lead over the others' mean, which is less noisy than their best."""
        walk, share = self.walk, self._margins_share
        for player in range(walk.players):
            self._plain[player] = walk.rewards[player]
        if share and walk.turn == OVER:
            payoffs, mean = walk.line.payoffs(HERE), 0.0
            for player in range(walk.players):
                mean += payoffs[player] / walk.players
            for player in range(walk.players):
                self._widest_lead = max(self._widest_lead, abs(payoffs[player] - mean))
            for player in range(walk.players if self._widest_lead else 0):
                lead = (1 + (payoffs[player] - mean) / self._widest_lead) / 2
                walk.rewards[player] += share * (lead - walk.rewards[player])

    @inline
    def _back_up(self) -> None:
        statistics = self.statistics
        for depth in range(self._depth):
            step = self._path.at(depth)
            player = max(step.player, 0)
            reward, plain = self.walk.rewards[player], self._plain[player]
            if step.count:
                numbers, odds = self._offered.at(step.first), self._odds.at(step.first)
                statistics.add_regrets(numbers, step.count, step.chosen, odds, reward)
            statistics.add_reward(step.common, reward, plain)
            if step.own != FULL:
                statistics.add_reward(step.own, reward, plain)
