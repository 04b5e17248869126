"""One game's rules: found in the cache, or else compiled, or else bridged; and widened later."""

import functools
import warnings
from collections.abc import Callable

from outplay.compiler import store
from outplay.compiler.budget import Budget, OverBudget
from outplay.compiler.build import Builder
from outplay.compiler.compiled import CompiledRules, Program
from outplay.compiler.problems import Unsupported
from outplay.errors import SlowRulesWarning
from outplay.game import AnyGame, Estimate, layer, require_game
from outplay.introspect.copying import remember_lasting
from outplay.introspect.objects import attributes
from outplay.prepare import leaks
from outplay.prepare.cache import CacheKeys, Entry
from outplay.rules.bridge.callbacks import Bridge
from outplay.rules.outside import OutsideData
from outplay.rules.sampling import Sample, Step
from outplay.rules.silence import silenced
from outplay.rules.table import Rules, SuppliesRules
from outplay.rules.vetting import vetted_sample
from outplay.support import activity
from outplay.support.locks import COMPILER, holding

_MOST_MISFITS = 4
_NOT_WANTED = "compiling was switched off"


class Request:
    def __init__(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> None:
        require_game(game)
        self._game, self._estimate, self._compile = game, estimate, compile
        self._changing: set[str] = set()
        self._misfits = 0
        self._find()

    def _find(self) -> None:
        self._take_survey()
        if not (entry := self._keys.in_memory() or self._on_disk()):
            with holding(COMPILER):
                entry = self._keys.in_memory() or self._new()
        self.entry: Entry = entry

    @property
    def rules(self) -> Rules:
        return self.entry.rules

    def _take_survey(self) -> None:
        self._survey = leaks.survey_of(self._game, self._estimate)
        self._keys = CacheKeys(self._game, self._survey, self._compile)
        remember_lasting(type(self._game), self._survey)

    @activity.loading()
    def _on_disk(self) -> Entry | None:
        if not (stored := self._keys.on_disk()):
            return None
        names, found = stored
        if isinstance(found, Program):
            return self._keep_compiled(CompiledRules(found, self._game, self._estimate), None)
        rules = self._slow_bridge(Sample([], dict.fromkeys(found.tables)), found.reason)
        rules.has_chance = found.has_chance
        return self._keep(rules, names, None)

    def _keep(self, rules: Rules, names: tuple[str, ...], builder: Builder | None) -> Entry:
        self.entry = self._keys.keep(rules, names, builder)
        return self.entry

    def _keep_compiled(self, rules: CompiledRules, builder: Builder | None) -> Entry:
        for hook, complaint in rules.hook_complaints().items():
            if hook != "predicates":  # which PAST speaks of, as nothing else uses it
                warnings.warn(f"{complaint}.", SlowRulesWarning, stacklevel=2)
        if builder:
            self._keys.save(rules.interface.inputs, rules.program)
        return self._keep(rules, rules.interface.inputs, builder)

    def _sample(self) -> Sample:
        with silenced():
            sample, self._changing = vetted_sample(self._game)
        leaks.allow(self._game, self._changing)
        self._take_survey()  # the rules may also have imported more
        return sample

    def _new(self) -> Entry:
        budget = Budget()
        with activity.compiling(f"Compiling the rules of {type(self._game).__name__}"):
            fingerprint, sample = self._keys.fingerprint, self._sample()
            if self._keys.fingerprint != fingerprint and (entry := self._on_disk()):
                return entry
            if not sample.steps:  # the search will meet the same error at once, and report it
                return Entry(self._bridge(sample, "the rules fail at the start"), self._survey)
            if not self._compile:
                return self._keep(self._bridge(sample, _NOT_WANTED), sample.unchanged(), None)
            entry = self._build(sample, budget, lambda: self._builder(sample, None))
            if reason := entry.rules.slow_reason:
                refusal = store.Refusal(reason, tuple(sample.tables), sample.has_chance)
                self._keys.save(sample.unchanged(), refusal)
            return entry

    def _slow_bridge(self, sample: Sample, reason: str) -> Bridge:
        message = (
            f"{reason}. {type(self._game).__name__} runs in CPython, tens of times more slowly."
        )
        warnings.warn(message, SlowRulesWarning, stacklevel=2)
        return self._bridge(sample, reason)

    def _bridge(self, sample: Sample, reason: str) -> Bridge:
        own, uses = attributes(self._game), OutsideData(self._survey, self._game)
        only_read = [name for name in sample.tables if uses.is_only_read(name, own.get(name))]
        return Bridge(self._game, self._estimate, sample, reason, only_read)

    def _builder(self, sample: Sample, old: CompiledRules | None) -> Builder:
        assumptions = old.program.assumptions if old else None
        return Builder(sample, self._estimate, self._survey, assumptions)

    def _build(self, sample: Sample, budget: Budget, *attempts: Callable[[], Builder]) -> Entry:
        """With the first of the builders that succeeds, or else in CPython."""
        outside = OutsideData(self._survey, self._game, self._estimate)
        for attempt in attempts:
            try:
                self._require_compilable()
                builder = attempt()
                with silenced():
                    rules = builder.build(budget)
                self._require_covered(builder, rules)
            except Unsupported as problem:
                reason = str(problem)
            except OverBudget:
                reason = str(budget)
            else:
                self._review(outside)  # checking the code has played more games in CPython
                return self._keep_compiled(rules, builder)
        self._review(outside)
        return self._keep(self._slow_bridge(sample, reason), sample.unchanged(), None)

    def _require_compilable(self) -> None:
        if self._survey.too_deep:
            raise Unsupported(
                "code that reaches too deep to follow, as into a large package,",
                "use the package only outside the game's class",
            )
        if self._misfits > _MOST_MISFITS:
            raise Unsupported("a state that keeps taking new shapes")
        if self._changing:
            raise Unsupported(
                f"changing {', '.join(sorted(self._changing))}, which is outside the game object,",
                "keep it in an attribute of self, or use functools.cache for a cache",
            )

    def _require_covered(self, builder: Builder, rules: CompiledRules) -> None:
        """Code is kept, so it may rest only on what the fingerprint would show a change in."""
        survey = self._keys.survey_with(rules.interface.inputs)
        if survey.too_deep:
            raise Unsupported("a constant that reaches too deep to follow")
        if (thing := survey.first_left_out(builder.code_read)) is not None:
            raise Unsupported(
                f"using {thing.__qualname__}, in which Outplay couldn't see a change,",
                "keep what the rules need of it in a plain constant",
            )

    def watch_outside(self) -> None:
        """Call it before the user's code runs in CPython, and `review_outside` after."""
        entry = self.entry
        entry.outside = entry.outside or OutsideData(self._survey, self._game, self._estimate)
        if isinstance(entry.rules, Bridge):
            entry.rules.tripwire = entry.outside.tripwire(self._survey)

    def review_outside(self) -> bool:
        assert self.entry.outside
        return self._review(self.entry.outside)

    def _review(self, outside: OutsideData) -> bool:
        return leaks.review(self._game, self._estimate, self._survey, outside)

    def resume(self) -> None:
        """After the tripwire has stopped a job."""
        assert self.entry.outside
        if self.review_outside():
            self._find()
        else:
            self.entry.outside.drop_tripwire()

    def widen(
        self, old: Rules, fault_code: int | None, steps: list[Step], misfit: AnyGame = None
    ) -> None:
        """Replace the rules with ones that get past a fault, or have room for a position."""
        failed = self.entry
        description = f"Compiling wider rules for {type(self._game).__name__}"
        with holding(COMPILER), activity.compiling(description):
            if failed.rules is not old:  # another thread has been here first
                return
            self._misfits += fault_code is None
            budget, sample, rules = Budget(), self._sample(), failed.rules
            if not isinstance(rules, CompiledRules):
                failed.rules = self._bridge(Sample(sample.lines, {}), rules.slow_reason or "")
                failed.rules.origin = rules.origin
                return
            sample.lines[0] = sample.lines[0] or [Step(self._game, 0)]

            # A sample's first position has been asked for its moves, which it may have kept.
            start = [Step(sample.copy(self._game), 0)] if fault_code is None else []
            if misfit is not None and misfit is not self._game:
                start.append(Step(sample.copy(misfit), 0))

            def afresh() -> Builder:
                builder = self._builder(sample, rules)
                builder.add(start)
                return builder

            def wider() -> Builder:
                builder = failed.builder or afresh()
                if fault_code is None:
                    builder.add([*sample.steps, *start])
                else:
                    builder.learn(rules, fault_code, steps)
                return builder

            # Room for two starts makes state of any table that they differ in, which may not fit.
            attempts = [wider, afresh] if fault_code is None and failed.builder else [wider]
            failed.rules = self._build(sample, budget, *attempts).rules
            failed.rules.origin = rules.origin


class SuppliedRequest:
    """Like `Request`, for a game that fills the table itself."""

    def __init__(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> None:
        supplier = layer(game, SuppliesRules)
        assert supplier
        self._ask = functools.partial(supplier._rules, game, estimate, compile)
        self.rules = self._ask()

    def watch_outside(self) -> None:
        pass

    def review_outside(self) -> bool:
        return False

    def widen(
        self, old: Rules, fault_code: int | None, steps: list[Step], misfit: AnyGame = None
    ) -> None:
        self.rules = self._ask()
        assert self.rules is not old, "native code stopped where CPython found nothing wrong"
