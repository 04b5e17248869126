"""The table's functions for a rule sheet.

A step of the game is taken as one ply for each role that has a real choice, in turn, and the
fluents change only with the last. A step in which nobody has a choice is one ply. Dice take the
last ply of their step.
"""

import math

from outplay.game import CHANCE
from outplay.gdl.blueprint import Blueprint, words_for
from outplay.gdl.network import Network
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import address_of, lowest_bit, mix
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, inline, native, primitive
from outplay.rules.context import Exit, Fields, leave
from outplay.rules.table import OVER, Selection

UNDECIDED = 0  # in place of a move's gate, which is never 0
NO_ROLE = -1

_FAULT, _TACTICAL = int(Exit.FIRST_FAULT), int(Selection.TACTICAL)
_ARENA_OFFSET = Fields.arena_start.offset
_HEADER_WORDS = 2  # of a thread's space: whether it is set up, and a count of events


class Role(Struct):
    first_gate: int
    legal_word: int  # in a bank
    words: int
    idle_gate: int  # the move that it makes while others play
    gates: Ints  # by move code


class Machine(Struct):
    """A thread keeps a bank for each of `period` steps in turn.

    Whose turn it is feeds most of a sheet's gates. A bank that is used only on one player's turns
    never sees that change.
    """

    play: Network
    scoring: Network
    roles: Role
    role_count: int
    dice: int  # the role that moves at random, or `NO_ROLE`
    words: int
    period: int
    state_words: int
    codes: Ints  # by gate
    goal_words: int
    goal_roles: Ints
    goal_values: Floats  # NaN if not a number
    met_simultaneous: bool
    next_word: int
    terminal_word: int

    def __init__(self, blueprint: Blueprint, codes: dict[str, int]) -> None:
        words, count = words_for(len(blueprint.fluents)), len(blueprint.moves)
        move_words = sum(words_for(len(moves)) for moves in blueprint.moves)
        super().__init__(
            play=Network(blueprint.play),
            scoring=Network(blueprint.scoring),
            roles=Role.array(count),
            role_count=count,
            dice=NO_ROLE,
            words=words,
            period=1,
            state_words=State.item_size() // 8 + count + words,
            codes=Ints.array(64 * (words + move_words)),
            goal_words=words_for(len(blueprint.goals)),
            goal_roles=Ints.array(len(blueprint.goals)),
            goal_values=Floats.array(len(blueprint.goals)),
            next_word=words + move_words,
            terminal_word=2 * (words + move_words),
        )
        self._gates, word = Ints.array(count * len(codes)), words
        for number, moves in enumerate(blueprint.moves):
            role = self.roles.at(number)
            role.first_gate, role.legal_word = 64 * word, self.next_word + word
            role.words, role.gates = words_for(len(moves)), self._gates.at(number * len(codes))
            for gate, move in enumerate(moves, role.first_gate):
                self.codes[gate], role.gates[codes[move]] = codes[move], gate
            word += role.words
        for index, (number, value) in enumerate(blueprint.goals):
            self.goal_roles[index] = number
            self.goal_values[index] = math.nan if (n := goal_number(value)) is None else n

    @native
    def space_words(self) -> int:
        return self._bank_offset(self.period) + self.scoring.bank_words

    @inline
    def _bank_offset(self, phase: int) -> int:
        """Each bank follows the moves that it last saw."""
        stack = max(self.play.stack_words, self.scoring.stack_words)
        return (
            _HEADER_WORDS
            + stack
            + self.role_count
            + phase * (self.role_count + self.play.bank_words)
        )

    @inline
    def bank(self, space: Ints, phase: int) -> Ints:
        if not space[0]:
            self._set_up(space)
        return space.at(self._bank_offset(phase))

    @native
    def _set_up(self, space: Ints) -> None:
        for phase in range(self.period):
            self.play.set_up(space.at(self._bank_offset(phase)), space.at(_HEADER_WORDS))
        self.scoring.set_up(space.at(self._bank_offset(self.period)), space.at(_HEADER_WORDS))
        space[0] = 1


def goal_number(value: str) -> float | None:
    try:
        number = float(value)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


class State(Struct):
    """Followed by each role's move in this step, as a gate or `UNDECIDED`, then the fluents."""

    machine: Machine
    turn: int
    unseen: int  # choices already made in this step
    phase: int


@primitive("ret ptr %state")
def words_in(state: State) -> Ints:
    return Ints.view(state.address)


@primitive(f"""%field = inttoptr i64 %context to ptr
               %start = getelementptr i8, ptr %field, i64 {_ARENA_OFFSET}
               %space = load ptr, ptr %start
               ret ptr %space""")
def space_of(context: int) -> Ints:
    """Compiled Python keeps only temporaries in the arena. Here it lasts from call to call."""
    return Ints.view(Fields.from_address(context).arena_start)


@native
def joint_of(state: State) -> Ints:
    return words_in(state.at(1))


@native
def fluents_of(state: State) -> Ints:
    return joint_of(state).at(state.machine.role_count)


@native
def look(context: int, state: State) -> int:
    """Bring the state's bank up to date, and return its address."""
    return address_of(_bank_for(context, state))


@native
def _bank_for(context: int, state: State) -> Ints:
    machine, space = state.machine, space_of(context)
    bank = machine.bank(space, state.phase)
    space[1] += machine.play.load(bank, space.at(_HEADER_WORDS), fluents_of(state), machine.words)
    return bank


@native
def score(context: int, state: State) -> int:
    """The address of the goals' bits."""
    return address_of(_goals_for(context, state))


@native
def _goals_for(context: int, state: State) -> Ints:
    machine, space = state.machine, space_of(context)
    bank = machine.bank(space, machine.period)
    machine.scoring.load(bank, space.at(_HEADER_WORDS), fluents_of(state), machine.words)
    return bank.at(machine.words)


@native
def step(context: int, state: State) -> None:
    """Every role has its move: replace the fluents with the next."""
    machine, space, bank = state.machine, space_of(context), _bank_for(context, state)
    network, stack, last = machine.play, space.at(_HEADER_WORDS), bank.at(-machine.role_count)
    events = network.switch_off(bank, stack) if network.loops_need_moves else 0
    for role in range(machine.role_count):
        gate = joint_of(state)[role]
        if gate != last[role]:
            events += network.spread(bank, stack, 2 * gate)
            if last[role] != UNDECIDED:
                events += network.spread(bank, stack, 2 * last[role] + 1)
            last[role] = gate
    space[1] += events + (network.switch_on(bank, stack) if network.loops_need_moves else 0)
    for word in range(machine.words):
        fluents_of(state)[word] = bank[machine.next_word + word]
    state.phase = state.phase + 1 if state.phase + 1 < machine.period else 0


@inline
def _arrive(context: int, state: State) -> int:
    """Fill in the moves of the roles that have no choice, and find whose turn it is."""
    machine, bank = state.machine, _bank_for(context, state)
    if bank[machine.terminal_word]:
        return OVER
    chooser = busy = -1
    rolls = False
    for number in range(machine.role_count - 1, -1, -1):
        role, found, gate = machine.roles.at(number), 0, UNDECIDED
        for word in range(role.words):
            legal = bank[role.legal_word + word]
            found += (1 if legal else 0) + (1 if legal & (legal - 1) else 0)
            gate = role.first_gate + 64 * word + lowest_bit(legal) if legal else gate
        if found == 0:
            leave(context, _FAULT)
        joint_of(state)[number] = gate if found == 1 else UNDECIDED
        if found > 1 and number == machine.dice:
            rolls = True
        elif found > 1:
            if chooser >= 0 and not machine.met_simultaneous:
                machine.met_simultaneous = True
            chooser = number
        elif gate != role.idle_gate:
            busy = number
    if chooser >= 0:
        return chooser
    return CHANCE if rolls else max(busy, 0)


@inline
def _mover(state: State) -> int:
    return state.machine.dice if state.turn == CHANCE else state.turn


@native
def play(context: int, state: State, move: int) -> int:
    machine, joint = state.machine, joint_of(state)
    joint[_mover(state)] = machine.roles.at(_mover(state)).gates[move]
    for role in range(machine.role_count):
        if joint[role] == UNDECIDED and role != machine.dice:
            state.turn, state.unseen = role, state.unseen + 1
            return role
    if machine.dice != NO_ROLE and joint[machine.dice] == UNDECIDED:
        state.turn, state.unseen = CHANCE, state.unseen + 1
        return CHANCE
    step(context, state)
    state.turn, state.unseen = _arrive(context, state), 0
    return state.turn


@native
def moves(context: int, state: State, out: Ints) -> int:
    machine, bank = state.machine, _bank_for(context, state)
    role, count = machine.roles.at(_mover(state)), 0
    for word in range(role.words):
        legal, codes = bank[role.legal_word + word], machine.codes.at(role.first_gate + 64 * word)
        while legal:
            if count == MAX_MOVES:
                leave(context, _FAULT)
            out[count] = codes[lowest_bit(legal)]
            count += 1
            legal &= legal - 1
    return count


@native
def payoffs(context: int, state: State, out: Floats) -> None:
    machine, goals, scored = state.machine, _goals_for(context, state), 0
    for word in range(machine.goal_words):
        true = goals[word]
        while true:
            goal = 64 * word + lowest_bit(true)
            role, value = machine.goal_roles[goal], machine.goal_values[goal]
            if role != machine.dice and (scored >> role & 1 or math.isnan(value)):
                leave(context, _FAULT)
            out[role] = value
            scored |= 1 << role
            true &= true - 1
    if machine.dice != NO_ROLE:
        out[machine.dice] = 0.0
        scored |= 1 << machine.dice
    if scored != (1 << machine.role_count) - 1:
        leave(context, _FAULT)


@native
def copy(context: int, state: State, target: State) -> None:
    for word in range(state.machine.state_words):
        words_in(target)[word] = words_in(state)[word]


@native
def advance(context: int, state: State, child: State, move: int) -> int:
    copy(context, state, child)
    return play(context, child, move)


@native
def key(context: int, state: State) -> int:
    mixed = state.turn
    for word in range(state.machine.role_count + state.machine.words):
        value = joint_of(state)[word]
        mixed = mix(mix(mixed, value & 0xFFFFFFFF), value >> 32)
    return mixed


@native
def facts(context: int, state: State, out: Ints) -> None:
    for word in range(state.machine.words):
        out[word] = fluents_of(state)[word]


@native
def turn(context: int, state: State) -> int:
    return state.turn


@native
def unseen(context: int, state: State) -> int:
    return state.unseen


# A sheet has no hooks, so these give the defaults.


@native
def ranked_moves(context: int, state: State, selection: int, out: Ints, priorities: Floats) -> int:
    return 0 if selection == _TACTICAL else moves(context, state, out)


@native
def estimate(context: int, state: State, player: int, out: Floats) -> None:
    out[0] = 0.0


@native
def unbanked_key(context: int, state: State, out: Floats) -> int:
    out[0] = 0.0
    return key(context, state)


@native
def bounds(context: int, state: State, out: Floats) -> None:
    out[0], out[1], out[2], out[3] = -math.inf, math.inf, 1.0, 1.0


@native
def chance_weight(context: int, state: State, move: int, out: Floats) -> None:
    out[0] = 1.0


TABLE = (
    *(turn, moves, ranked_moves, play, advance, copy, payoffs, estimate),
    *(key, unbanked_key, bounds, chance_weight, unseen),
)
KERNEL = Kernel("the engine for rule sheets", *TABLE, look, score, step, facts)
