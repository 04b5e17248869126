from urllib.parse import urlencode

import pytest
from browsing import serving
from playwright.sync_api import expect

from outplay.web.app import create_app
from outplay.web.catalogue import Catalogue

RULES = '''
class Heap:
    """<img src=x> Take one or two."""

    def __init__(self, stones=3):
        self.stones, self.player = stones, 0

    def legal_moves(self):
        return [n for n in (1, 2) if n <= self.stones]

    def play(self, move):
        self.stones -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.stones == 0

    def payoff(self, player):
        return int(player != self.player)

    def move_name(self, move):
        return f"<b>take, & {move}%</b>"

    def __str__(self):
        return f"<script>alert({self.stones})</script>"


class Faulty(Heap):
    def play(self, move):
        Heap.play(self, move)
        self.ratio = 1 // self.stones

    def move_name(self, move):
        return f"t{move}"


class Slow(Heap):
    def is_over(self):
        return eval("self.stones == 0")


class Drawn(Heap):
    """Both moves take the same clicks."""

    def board_rows(self):
        return [["<i>", None, self.stones]]

    def move_cells(self, move):
        return [(0, 2), (0, 0)]


class Last:
    def choose(self, game):
        return list(game.legal_moves())[-1]
'''


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "heaps.py"
    path.write_text(RULES)
    return path


@pytest.fixture(scope="module")
def app(rules):
    games = [f"{rules}:Heap", f"{rules}:Faulty", f"{rules}:Slow:stones=9000", f"{rules}:Drawn"]
    return create_app(Catalogue(games, [f"{rules}:Last"]))


@pytest.fixture(scope="module")
def server(app):
    with serving(app) as address:
        yield address


@pytest.fixture
def visit(page, server):
    """Opens the trees page at an address."""

    def go(**address):
        page.goto(f"{server}/trees#{urlencode(address)}")
        expect(page.locator("#views")).to_have_attribute("aria-busy", "false")

    return go
