"""From the deals of a game to an equilibrium: measure the tree, build it, and iterate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outplay.engine.equilibrium.cfr import Cfr
from outplay.engine.equilibrium.sequence_form import (
    DEEPEST,
    MOST_INFORMATION_SETS,
    Excess,
    InformationSet,
    SequenceForm,
)
from outplay.engine.key_index import BYTES_A_KEY
from outplay.engine.threads import ThreadPool
from outplay.errors import UnsuitedSearch
from outplay.game import AnyGame
from outplay.native.kernel import Kernel
from outplay.rules.context import Fault, Left
from outplay.rules.table import Rules

MOST_HISTORIES, _MOST_BRIDGED_HISTORIES = 100_000_000, 2_000_000
TOLERANCE = 1e-4
"""Of the range of the payoffs."""

_PROBES, _BRIDGED_PROBES = 400, 20
_MOST_DEALS_PROBED = 8
_DOUBT = 3  # a guess from probes may be this far out
_STEPS_BETWEEN_CHECKS, _FEWEST_ITERATIONS, _MOST_ITERATIONS = 10_000_000, 10, 20_000

_KERNEL = Kernel(
    "the equilibrium solver", SequenceForm.probe, SequenceForm.add_deal, Cfr.iterate, Cfr.assess
)


class Deal(NamedTuple):
    game: AnyGame
    odds: float


class EquilibriumRun:
    """`run` is for the pool's thread."""

    def __init__(self, rules: Rules, sides: list[int], by_seat: bool, memory: int) -> None:
        """`sides` has the player of each agent: of each seat, or else of each player."""
        _KERNEL.load()
        self.pool = ThreadPool(rules, 1)
        self._line, self._sides = self.pool.lines[0], sides
        most = MOST_HISTORIES if rules.compiled else _MOST_BRIDGED_HISTORIES
        endings = max(memory // (BYTES_A_KEY + 8 * len(sides) + 16), 1)
        self.form = SequenceForm(self._line, by_seat, most, min(endings, most))
        self.cfr: Cfr | None = None
        self.status = "listing the game's tree"

    @property
    def exploitability(self) -> float:
        """The mean of what the sides could gain."""
        assert self.cfr
        return self.cfr.gain / self._line.players

    def run(self, deals: Sequence[Deal], target: float | None) -> None:
        size = self._guess_size(deals)
        if size > _DOUBT * self.form.most_histories:
            raise self._too_large(Excess.HISTORIES, size)
        try:
            for number, deal in enumerate(deals):
                self.form.odds = deal.odds
                self._call_at(deal, SequenceForm.add_deal, number)
        except Left as left:
            if left.code not in list(Excess):
                raise
            raise self._too_large(Excess(left.code), size) from None
        form = self.form
        cfr = self.cfr = Cfr(form, self._line, self._sides)
        target = target or TOLERANCE * (form.highest - form.lowest)
        steps = form.ending_index.count + form.sequences
        batch = min(max(_STEPS_BETWEEN_CHECKS // steps, _FEWEST_ITERATIONS), _MOST_ITERATIONS)
        rounding = 1e-12 * max(abs(form.lowest), abs(form.highest))
        while not cfr.iterations or self.exploitability > max(target, rounding):
            self._line.context.call(_KERNEL[Cfr.iterate], cfr.address, batch)
            self.assess()
            self.status = f"exploitability {self.exploitability:.2g}"

    def assess(self) -> None:
        assert self.cfr
        self._line.context.call(_KERNEL[Cfr.assess], self.cfr.address)

    def information_sets(self) -> Iterator[InformationSet]:
        return map(self.form.sets.at, range(self.form.set_index.count))

    def _call_at(self, deal: Deal, method: object, *arguments: int, times: int = 1) -> None:
        line = self._line
        try:
            line.start(deal.game)
            turn = line.root_turn()
            for _ in range(times):
                line.context.call(_KERNEL[method], self.form.address, turn, *arguments)  # type: ignore[index]
        except Fault as fault:
            fault.root = deal.game
            raise

    def _guess_size(self, deals: Sequence[Deal]) -> float:
        probed = deals[:: -(-len(deals) // _MOST_DEALS_PROBED)]
        times = -(-(_PROBES if self.pool.rules.compiled else _BRIDGED_PROBES) // len(probed))
        for deal in probed:
            self._call_at(deal, SequenceForm.probe, times=times)
        return self.form.guess / (times * len(probed)) * len(deals)

    def _too_large(self, excess: Excess, size: float) -> UnsuitedSearch:
        form = self.form
        size = max(size, form.histories)
        histories = f"about {size:.2g} histories" if size < 1e300 else "over 1e+300 histories"
        slow = "" if self.pool.rules.compiled else " for rules that don't compile"
        cause = {
            Excess.HISTORIES: f"it has {histories}, and the limit{slow} is {form.most_histories:,}",
            Excess.INFORMATION_SETS: (
                f"it has {histories}, in over {MOST_INFORMATION_SETS:,} information sets, "
                "which is the limit"
            ),
            Excess.ENDINGS: f"its {histories} don't fit in memory",
            Excess.DEPTH: f"play can go on for over {DEEPEST:,} plies",
        }[excess]
        return UnsuitedSearch(
            f"this game is too large for an equilibrium to be found: {cause}. Solve a smaller "
            "version of it, or use mcts or auto"
        )
