"""Choosing the predicates that a network reads, and finding them again in any rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from outplay.engine.line import Line
from outplay.errors import OptionError
from outplay.game import AnyGame, Proxy, has_method, unwrapped
from outplay.introspect.code_digest import digest_with_code
from outplay.introspect.watching import survey_game
from outplay.kinds import kind_of
from outplay.native.language import Ints
from outplay.network.estimate import Inputs
from outplay.rules.predicates import definitions, shapes
from outplay.rules.predicates.base import UNUSED, Facts
from outplay.rules.predicates.deriving import derive
from outplay.rules.predicates.shapes import Derived, Shape
from outplay.rules.sampling import Sample, Step
from outplay.rules.table import OVER, Rules

_MOST_POSITIONS = 1_000
_USUAL = 0.3  # of the positions


def choose_inputs(game: AnyGame, rules: Rules, sample: Sample) -> Inputs:
    """All that is derived from the state, and the game's own predicates if they add anything."""
    steps = [step for step in sample.steps if step.turn != OVER]
    steps = steps[:: len(steps) // _MOST_POSITIONS + 1]
    shape, kept, names, columns = None, list[int](), list[str](), list[int]()
    if not kind_of(game).supplies_table:
        found = _inside_proxies(derive(sample, type(game), rules.fields, finely=True).root, game)
        shape = definitions.written(found)
        derived = Derived(_read(shape, game))
        masks = [derived.root.mask(unwrapped(step.game), 0) for step in steps]
        columns = _columns(masks, len(derived.names))
        needless = set(_implied(derived, columns, len(steps)))
        kept = [index for index in range(len(columns)) if index not in needless]
        names = [derived.names[index] for index in kept]
    own: dict[str, str] = {}
    if has_method(game, "predicates") and (facts := rules.facts()).own:
        own_columns = _columns(_masks(rules, facts, steps), 64 * facts.words)
        if not kept or _add_to(columns, own_columns, steps):
            indexes = [i for i in range(64 * facts.words) if facts.name(i) != UNUSED]
            own = {definition_of(facts, index): facts.name(index) for index in indexes}
    if not (kept or own):
        raise OptionError(
            f"{type(game).__name__} has no predicates to learn from: Outplay can't see what "
            "changes in its state. Give it a method predicates()"
        )
    return Inputs(shape if kept else None, kept, list(own), [*names, *own.values()])


def derived_for(shape: Any, game: AnyGame) -> Derived:
    """For states that hold the game inside its proxies."""
    root, proxies = _read(shape, game), []
    while isinstance(game, Proxy):
        proxies.append(type(game))
        game = game.game
    for cls in reversed(proxies):
        root = shapes.Parts(cls, {"game": root})
    return Derived(root)


def definition_of(facts: Facts, index: int) -> str:
    """Of one of a game's own predicates: text that is the same in every process."""
    if not facts.interned or index >= len(facts.interned.values):
        return facts.name(index)
    value = facts.interned.values[index]
    return value if type(value) is str else digest_with_code(value, None)


def _read(shape: Any, game: AnyGame) -> Shape:
    own = unwrapped(game)
    classes = [thing for thing in survey_game(own, None, ()).landmarks if isinstance(thing, type)]
    return definitions.Reader([*classes, type(own)]).shape(shape)


def _inside_proxies(shape: Shape, game: AnyGame) -> Shape:
    """A proxy holds only luck and secret choices."""
    while isinstance(game, Proxy) and isinstance(shape, shapes.Parts):
        shape, game = shape.parts.get("game") or shapes.Either([]), game.game
    return shape


def _masks(rules: Rules, facts: Facts, steps: Sequence[Step]) -> list[int]:
    line, out, masks = Line(rules), Ints.array(facts.words), []
    for step in steps:
        line.start(step.game)
        line.context.call(facts.function, line.state(0), out.address)
        words = enumerate(out.read(facts.words))
        masks.append(sum(word % (1 << 64) << 64 * place for place, word in words))
    return masks


def _columns(masks: Sequence[int], count: int) -> list[int]:
    """For each predicate, a bit for each position in which it holds."""
    digits = [f"{mask:0{count}b}"[::-1] for mask in reversed(masks)]
    return [int("".join(column), 2) for column in zip(*digits, strict=True)][:count]


def _implied(derived: Derived, columns: Sequence[int], positions: int) -> Iterator[int]:
    """Predicates that say only that no other holds, as of an empty cell. They would cost time."""
    for leaf, _ in derived.root.leaves([""]):
        if not isinstance(leaf, shapes.Choice):
            continue
        for place in range(leaf.places):
            indexes = [leaf.index(which, place) for which in range(len(leaf.values))]
            counts = [columns[index].bit_count() for index in indexes]
            if None in leaf.values:
                yield indexes[leaf.values.index(None)]
            elif sum(counts) == positions and max(counts) >= _USUAL * positions:
                yield indexes[counts.index(max(counts))]


def _add_to(known: Sequence[int], columns: Sequence[int], steps: Sequence[Step]) -> bool:
    """Whether any of these differs from all that are known, once the mover is known too."""
    for turn in {step.turn for step in steps}:
        among = sum(1 << place for place, step in enumerate(steps) if step.turn == turn)
        if {column & among for column in columns} - {0, *(column & among for column in known)}:
            return True
    return False
