"""Whole games, each in a style of its own, written before their author had seen the compiler."""

import copy
import random
from pathlib import Path

import pytest

import outplay
from outplay import prepare
from outplay.native.memory import Block
from outplay.rules.context import Context

GAMES = sorted(Path(__file__).with_name("styles").glob("*.py"))


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_it_compiles_and_offers_cpythons_moves(path):
    start = outplay.load(str(path))

    def follow(rules):
        assert rules.slow_reason is None
        game, dice = copy.deepcopy(start), random.Random(2024)
        context, state, codes = Context(), Block(rules.table.state_size), Block(1 << 16)
        rules.write_state(game, state.address)
        ply = 0
        while not game.is_over():
            moves = list(game.legal_moves())
            count = context.call(rules.table.moves, state.address, codes.address)
            offered = [rules.move_value(codes.integers[n]) for n in range(count)]
            assert offered == moves
            chosen = dice.randrange(count)
            context.trail[ply], context.fields.trail_length = codes.integers[chosen], ply + 1
            context.call(rules.table.play, state.address, codes.integers[chosen])
            game.play(moves[chosen])
            ply += 1

    prepare.run(start, follow)
