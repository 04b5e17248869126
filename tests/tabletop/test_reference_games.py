"""The reference card, bidding and team games, with only their hooks added."""

import collections
import importlib

import pytest

import outplay

pytestmark = pytest.mark.filterwarnings("error::outplay.SlowRulesWarning")


@pytest.fixture
def reference(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "tabletop")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return importlib.import_module


def test_one_deal(shared, tmp_path):
    file, store = shared / "tabletop/one_deal.py", tmp_path / "run.db"
    first = outplay.study(file, games=60, jobs=1, store=store)
    assert first == outplay.study(file, games=60, jobs=1)
    low, high = outplay.study(file, games=200, jobs=1, store=store).seats[0].score.interval
    assert 0.1 < low < 45 / 252 < high < 0.3
    assert first.exact is None
    assert outplay.Store(store).replay(7).positions[-1].is_over()


def test_mixed_kif(shared):
    game = outplay.load(shared / "tabletop/mixed.kif")
    moves = collections.Counter(
        outplay.MCTS(playouts=5000, seed=s).choose(game) for s in range(200)
    )
    assert 25 <= moves["up"] <= 55
    assert outplay.solve(game).payoffs[0] == pytest.approx(36, abs=0.01)


def test_the_auction_is_fair(reference):
    class Auction(reference("auction").Auction):
        player = outplay.SIMULTANEOUS

        def moves_of(self, player):
            return sorted(self.hands[player])

        def play_joint(self, bids):
            prize = self.prizes.pop()
            for hand, bid in zip(self.hands, bids, strict=True):
                hand.remove(bid)
            unique = [bid for bid in bids if bids.count(bid) == 1]
            if unique:
                self.scores[bids.index(max(unique))] += prize

    assert outplay.study(Auction, games=200, jobs=1).fairness != "edge"
    assert outplay.solve(Auction(cards=4)).margin == pytest.approx(0, abs=1e-3)


def test_the_rest_compile_and_pass_the_check(reference):
    class Whist(reference("whist").Whist):
        teams = ((0, 2), (1, 3))

        def observation(self, player):
            return tuple(self.hands[player]), tuple(self.trick), tuple(self.tricks)

        def redeal(self, player):
            outplay.mix(*(hand for seat, hand in enumerate(self.hands) if seat != player))

    class Letters(reference("letters").Letters):
        def observation(self, player):
            return self.hands[player], self.discards, self.alive, self.protected

        def redeal(self, player):
            burnt = [self.burnt]
            others = (hand for seat, hand in enumerate(self.hands) if seat != player)
            outplay.mix(self.deck, burnt, *others)
            self.burnt = burnt[0]

    class Boomtown(reference("boomtown").Boomtown):
        def redeal(self, player):
            outplay.mix(self.deck)

    class Firefight(reference("firefight").Firefight):
        teams = ((0, 1),)

    for cls in Whist, Letters, Boomtown, Firefight:
        report = outplay.check(game := outplay.load(cls, deal=0), games=2)
        assert (report.problems, report.warnings, report.slow_reason) == ([], [], None)
        assert outplay.MCTS(playouts=2000).analyze(game).compiled
