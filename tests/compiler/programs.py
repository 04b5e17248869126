"""Random programs, each a small game, and the comparison of one compiled with itself in CPython."""

import dataclasses
import functools
import importlib.util
import random
import re
import sys
import textwrap
import warnings

from compiler import grammar
from compiler.harness import spelled

from outplay import prepare
from outplay.errors import SlowRulesWarning
from outplay.native.memory import Block
from outplay.rules.context import Context

_MOVES, _PLIES, _LINES = 8, 4, 40
_STATEMENTS = 4
_ERRORS = (
    *("ZeroDivisionError", "OverflowError", "IndexError", "KeyError", "ValueError", "TypeError"),
    *("AttributeError", "AssertionError", "StopIteration", "RuntimeError"),
)
_CONTAINERS = ("xs", "ys", "cells", "grid", "seen", "table", "index", "tally", "queue")
_HOLDERS = {  # how an alias holds a container, and how to get it back
    "{}": "{}",
    "[0, {}]": "{}[1]",
    "({}, 1)": "{}[0]",
    "{{'k': {}}}": "{}['k']",
    "deque([{}])": "{}[-1]",
    "SimpleNamespace(it={})": "{}.it",
}
_THROUGH_ALIAS = ("$result = len({0})", "{0}.clear()", "$result = {0} is ${1}", "${1}.clear()")
_GAME = """
from types import SimpleNamespace
from compiler.harness import keep_whole

CASES = {cases}

class Game:
    players = 1
    player = 0

    def __init__(self):
        self.ply = self.line = 0
        self.result = None
        self.errors = [0] * {count}
{state}
    def legal_moves(self):
        return range(len(CASES))

    def is_over(self):
        return self.ply == {plies}

    def payoff(self, player):
        keep_whole(self)
        return 0

    def play(self, move):
        self.ply += 1
        self.line = self.line * len(CASES) + move
        {arguments} = CASES[move]
{body}
"""


def _filled(template, chooser, depth):
    def fill(hole):
        kind = hole[2]
        goes_on = kind in grammar.BRANCHES and chooser.random() < depth
        option = chooser.choice((grammar.BRANCHES if goes_on else grammar.LEAVES)[kind])
        text = _filled(option.replace(r"\n", "\n").replace(r"\t", "    "), chooser, depth - 0.6)
        return hole[1] + text.replace("\n", "\n" + hole[1])

    return re.sub(r"( *)<([a-z]+)>", fill, template)


@dataclasses.dataclass(frozen=True)
class Program:
    statements: tuple[str, ...]
    cases: tuple[tuple, ...]
    keeps_state: bool
    """Whether the variables are attributes that last from move to move, or temporaries."""
    alias: tuple[str, str] | None = None
    """A variable, and an expression that holds it a second time."""

    @classmethod
    def from_seed(cls, seed, kind="statement", count=_STATEMENTS):
        chooser = random.Random(seed)
        statements = [_filled(f"<{kind}>", chooser, 1.9) for _ in range(count)]
        cases = [tuple(map(chooser.choice, grammar.ARGUMENTS.values())) for _ in range(_MOVES)]
        alias = None
        if seed % 4 > 1:
            name = chooser.choice(_CONTAINERS)
            holder, reach = f"${name}", "$alias"
            layers = chooser.choices(list(_HOLDERS), k=chooser.randint(1, 2))
            for outer, inner in zip(layers, reversed(layers), strict=True):
                holder, reach = outer.format(holder), _HOLDERS[inner].format(reach)
            alias = name, holder
            for template in chooser.sample(_THROUGH_ALIAS, 2):
                place = chooser.randint(0, len(statements))
                statements.insert(place, template.format(reach, name))
        if seed % 3 == 2:
            statements = [_rarely(s) if chooser.random() < 0.6 else s for s in statements]
        return cls(tuple(statements), tuple(cases), seed % 2 == 1, alias)

    def game_source(self):
        """Each statement notes its exception, and a temporary ends up in the state to be seen."""
        body = "".join(_guarded(*pair) for pair in enumerate(self.statements))
        holder = self.alias[1] if self.alias else ""
        used = {n: v for n, v in grammar.VARIABLES.items() if re.search(rf"\${n}\b", body + holder)}
        if holder:
            used["alias"] = holder.replace("$", "self."), holder
        body = body.replace("$result", "self.result")
        if self.keeps_state:
            state = [f"self.{name} = {first}\n" for name, (first, _) in used.items()]
        else:
            state = [f"self.{name} = None\n" for name in used]
            before = [f"{name} = {first}\n" for name, (_, first) in used.items()]
            body = "".join([*before, body, *(f"self.{n} = copy.copy({n})\n" for n in used)])
        return _GAME.format(
            cases=self.cases,
            count=len(self.statements),
            state=textwrap.indent("".join(state), " " * 8),
            plies=_PLIES,
            arguments=", ".join(grammar.ARGUMENTS),
            body=textwrap.indent(body.replace("$", "self." * self.keeps_state), " " * 8),
        )

    def load(self, folder):
        source = grammar.PREAMBLE + self.game_source()
        path = folder / f"program_{len(sys.modules)}_{abs(hash(source))}.py"
        path.write_text(source)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
        with warnings.catch_warnings(action="ignore"):
            spec.loader.exec_module(module)
        return module.Game


def _lines():
    chooser = random.Random(0)
    return [chooser.choices(range(_MOVES), k=_PLIES) for _ in range(_LINES)]


def _rarely(statement):
    """On a few of the lines that are compared, which the compiler's sample is unlikely to have."""
    ends = [functools.reduce(lambda n, move: n * _MOVES + move, line) for line in _lines()[-8:]]
    condition = f"self.ply == {_PLIES} and self.line in {tuple(ends)}"
    return f"if {condition}:\n{textwrap.indent(statement, '    ')}"


def _guarded(number, statement):
    handlers = "".join(
        f"except {error}:\n    self.errors[{number}] = {code}\n"
        for code, error in enumerate(_ERRORS, 1)
    )
    body = textwrap.indent(f"{statement}\nself.errors[{number}] = 0\n", "    ")
    return f"try:\n{body}{handlers}"


def _first_difference(game_class, rules):
    """Along more lines of play than the compiler has sampled."""
    context, state = Context(), Block(rules.table.state_size)
    for line in _lines():
        game = game_class()
        rules.write_state(game, state.address)
        for ply, move in enumerate(line):
            code = context.trail[ply] = rules.move_code(move)
            context.fields.trail_length = ply + 1
            context.call(rules.table.play, state.address, code)
            game.play(move)
            fields = rules.read_fields(bytes(state.bytes))
            for name, python in vars(game).items():
                native = fields.get(name, getattr(game_class(), name))
                if spelled(native) != spelled(python):
                    return f"after {line[: ply + 1]}, {name} is {native!r}, not {python!r}"
    return None


def verdict(game_class):
    """One of "agrees", "refused", "differs" and "crashes", and the details."""

    def job(rules):
        if rules.slow_reason is None:
            difference = _first_difference(game_class, rules)
            return ("differs", difference) if difference else ("agrees", "")
        # The compiler's own safety nets turn these two into refusals.
        if "differs from CPython" in rules.slow_reason:
            return "differs", rules.slow_reason
        return "crashes" if "trips the" in rules.slow_reason else "refused", rules.slow_reason

    with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
        return prepare.run(game_class(), job)


def smallest(program, folder, kind):
    """The program without the statements that its verdict doesn't need."""
    for statement in program.statements:
        others = tuple(other for other in program.statements if other != statement)
        smaller = dataclasses.replace(program, statements=others)
        if others and verdict(smaller.load(folder))[0] == kind:
            program = smaller
    return program
