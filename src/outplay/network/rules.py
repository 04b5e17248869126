"""A game's table of functions, with a learnt estimate in place of its own."""

import weakref

from outplay.engine.line import lead_in
from outplay.errors import OptionError
from outplay.game import AnyGame, has_method
from outplay.native.intrinsics import call2
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, native, primitive
from outplay.network.estimate import LearntEstimate, damaged
from outplay.network.evaluator import Evaluator, Network
from outplay.network.identity import require_same_rules
from outplay.network.inputs import definition_of, derived_for
from outplay.rules.context import Context, Fields, pointer_ir
from outplay.rules.predicates.base import Facts
from outplay.rules.table import Feature, Rules, Table, WrappedRules
from outplay.support import activity
from outplay.support.locks import COMPILER, holding


@primitive(pointer_ir(Fields.evaluator.offset))
def _evaluator_of(context: int) -> Evaluator:
    return Evaluator.view(Fields.from_address(context).evaluator)


@native
def expectations(context: int, state: int, turn: int, out: Floats) -> None:
    _evaluator_of(context).evaluate(context, state, turn, out)


@native
def estimate(context: int, state: int, player: int, out: Floats) -> None:
    evaluator = _evaluator_of(context)
    rewards = evaluator.rewards
    expectations(context, state, call2(evaluator.turn_function, context, state), rewards)
    out[0] = lead_in(rewards, evaluator.network.players, player)


@native
def key(context: int, state: int) -> int:
    """A game's own key may merge positions, such as mirror images, that a network tells apart."""
    evaluator = _evaluator_of(context)
    own = call2(evaluator.key_function, context, state)
    return evaluator.mixed_with_inputs(context, state, own)


_KERNEL = Kernel("the network", expectations, estimate, key, Evaluator.forget)


class LearntRules(WrappedRules):
    def __init__(self, inner: Rules, learnt: LearntEstimate, game: AnyGame) -> None:
        super().__init__(inner)
        require_same_rules(learnt, game)
        _KERNEL.load()
        self.has_growing_state = inner.has_growing_state
        self.table = table = Table.from_buffer_copy(inner.table)
        table.features |= Feature.ESTIMATE
        table.estimate, table.expectations = _KERNEL[estimate], _KERNEL[expectations]
        if has_method(game, "position_key"):
            table.key = _KERNEL[key]
        self.network = _network(inner, learnt, game)

    def equip(self, context: Context) -> Evaluator:
        evaluator = Evaluator(self.network, self.inner.table.turn, self.inner.table.key)
        context.fields.evaluator = evaluator.address
        context.call(_KERNEL[Evaluator.forget], evaluator.address)
        return evaluator


def _network(rules: Rules, learnt: LearntEstimate, game: AnyGame) -> Network:
    inputs, derived, own = learnt._inputs, None, None
    if inputs.derived:
        try:
            predicates = derived_for(inputs.shape, game)
            if max(inputs.derived) >= len(predicates.names):
                raise ValueError("a predicate has no definition")
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise damaged(learnt._name, error) from None
        derived = rules.facts_by(predicates)
    if inputs.own and not (own := rules.facts()).own:
        raise OptionError(
            f"{learnt} reads {type(game).__name__}.predicates(), which doesn't compile. Give the "
            "player compile=false, or learn again"
        )
    network = Network(learnt._weights.shape[1], learnt._outputs, derived, own)
    for row, index in enumerate(inputs.derived, 1):
        network.connect(index, row)
    if own:
        _connect_by_name(network, own, inputs.own, 1 + len(inputs.derived))
    network.fill(learnt._weights)
    return network


def _connect_by_name(network: Network, facts: Facts, known: list[str], first_row: int) -> None:
    """The indexes of a game's own predicates depend on the positions that came first."""
    rows = {definition: row for row, definition in enumerate(known, first_row)}
    still_used = weakref.ref(network)

    def connect(index: int) -> None:
        if (user := still_used()) and (row := rows.get(definition_of(facts, index))):
            user.connect(64 * user.derived_words + index, row)

    if facts.interned:
        facts.interned.watchers.append(connect)
    for index in range(64 * facts.words):
        connect(index)


_made: "weakref.WeakKeyDictionary[LearntEstimate, LearntRules]" = weakref.WeakKeyDictionary()


def with_estimate(rules: Rules, learnt: LearntEstimate, game: AnyGame) -> LearntRules:
    """The same object for as long as the rules are, so that players keep their tables."""
    made = _made.get(learnt)
    if made is None or made.inner is not rules:
        with holding(COMPILER), activity.compiling(f"Preparing the estimate {learnt}"):
            made = _made[learnt] = LearntRules(rules, learnt, game)
    return made
