"""Getting a game its table of functions, and keeping a search right when native code gives up."""

import contextlib
import functools
import warnings
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from outplay.compiler import store
from outplay.compiler.budget import Budget, OverBudget, allowed_seconds
from outplay.compiler.build import Builder
from outplay.compiler.compiled import CompiledRules, Program
from outplay.compiler.problems import Unsupported
from outplay.errors import SlowRulesWarning, note_moves
from outplay.game import AnyGame, Estimate, require_game
from outplay.introspect.copying import remember_lasting
from outplay.introspect.objects import attributes
from outplay.introspect.survey import Survey
from outplay.introspect.watching import survey_game
from outplay.rules.bridge.callbacks import Bridge, SharedDataChanged
from outplay.rules.context import Fault
from outplay.rules.outside import OutsideData, leak_error
from outplay.rules.replay import names_of, replay
from outplay.rules.sampling import Sample, Step
from outplay.rules.silence import silenced
from outplay.rules.table import Misfit, Rules, SuppliesRules
from outplay.rules.vetting import vetted_sample
from outplay.support import activity
from outplay.support.locks import COMPILER, holding

Result = TypeVar("Result")

_MOST_KEPT = 64
_MOST_MISFITS = 4
_NOT_WANTED = "compiling was switched off"


@dataclass
class _Entry:
    rules: Rules
    survey: Survey
    """Keeps alive the objects whose ids are in this entry's key."""
    builder: Builder | None = None
    outside: OutsideData | None = None


_entries: OrderedDict[Hashable, _Entry] = OrderedDict()
_constant_names: dict[Hashable, list[tuple[str, ...]]] = {}
_volatile: weakref.WeakKeyDictionary[type, set[str]] = weakref.WeakKeyDictionary()
"""By class, the outside data that play changes harmlessly, and that no fingerprint covers."""
_leaks: weakref.WeakKeyDictionary[type, list[str]] = weakref.WeakKeyDictionary()
"""And the data that it changes to the search's harm, which a second search may not show again."""


class _Request:
    """One game, looked up among the rules already made: in memory, then on disk."""

    def __init__(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> None:
        require_game(game)
        self._game, self._estimate, self._compile = game, estimate, compile
        self._changing: set[str] = set()
        self._misfits = 0
        self._find()

    def _find(self) -> None:
        if names := _leaks.get(type(self._game)):
            raise leak_error(type(self._game).__name__, names)
        self._take_survey()
        if not (entry := self._in_memory() or self._on_disk()):
            with holding(COMPILER):
                entry = self._in_memory() or self._new()
        self.entry: _Entry = entry

    @property
    def rules(self) -> Rules:
        return self.entry.rules

    def _take_survey(self) -> None:
        cls = type(self._game)
        self._survey = survey_game(self._game, self._estimate, _volatile.get(cls, ()))
        self._fingerprint = self._survey.digest()
        self._family = (self._fingerprint, self._compile, *map(id, self._survey.landmarks))
        remember_lasting(cls, self._survey)

    def _with_constants(self, names: Sequence[str]) -> tuple[Survey, Hashable]:
        survey = self._survey.extended(self._game, names)
        return survey, (
            survey.digest(),
            self._compile,
            allowed_seconds(),
            *map(id, survey.landmarks),
        )

    def _in_memory(self) -> _Entry | None:
        for names in _constant_names.get(self._family, ()):
            with contextlib.suppress(KeyError):
                _entries.move_to_end(key := self._with_constants(names)[1])
                return _entries[key]
        return None

    def _on_disk(self) -> _Entry | None:
        is_wanted = self._compile and not self._survey.too_deep
        for names in store.load_constant_names(self._fingerprint) if is_wanted else ():
            survey = self._with_constants(names)[0]
            found = store.load(survey.digest(), survey.landmarks)
            if isinstance(found, store.Refusal):
                rules = self._slow_bridge(Sample([], dict.fromkeys(found.tables)), found.reason)
                rules.has_chance = found.has_chance
                return self._keep(rules, names, None)
            if found:
                return self._keep_compiled(CompiledRules(found, self._game, self._estimate), None)
        return None

    def _keep(self, rules: Rules, names: tuple[str, ...], builder: Builder | None) -> _Entry:
        survey, key = self._with_constants(names)
        _entries[key] = self.entry = _Entry(rules, survey, builder)
        others = [other for other in _constant_names.get(self._family, ()) if other != names]
        _constant_names[self._family] = [names, *others]
        if len(_entries) > _MOST_KEPT:
            _entries.popitem(last=False)
        return self.entry

    def _keep_compiled(self, rules: CompiledRules, builder: Builder | None) -> _Entry:
        for hook, complaint in rules.hook_complaints().items():
            if hook != "predicates":  # which PAST speaks of, as nothing else uses it
                warnings.warn(f"{complaint}.", SlowRulesWarning, stacklevel=2)
        if builder:
            self._store(rules.interface.inputs, rules.program)
        return self._keep(rules, rules.interface.inputs, builder)

    def _store(self, names: tuple[str, ...], outcome: Program | store.Refusal) -> None:
        survey = self._with_constants(names)[0]
        store.save(self._fingerprint, names, survey.digest(), survey.landmarks, outcome)

    def _sample(self) -> Sample:
        with silenced():
            sample, self._changing = vetted_sample(self._game)
        _volatile.setdefault(type(self._game), set()).update(self._changing)
        self._take_survey()  # the rules may also have imported more
        return sample

    def _new(self) -> _Entry:
        budget = Budget()
        with activity.compiling(f"Compiling the rules of {type(self._game).__name__}"):
            fingerprint, sample = self._fingerprint, self._sample()
            if self._fingerprint != fingerprint and (entry := self._on_disk()):
                return entry
            if not sample.steps:  # the search will meet the same error at once, and report it
                return _Entry(self._bridge(sample, "the rules fail at the start"), self._survey)
            if not self._compile:
                return self._keep(self._bridge(sample, _NOT_WANTED), sample.unchanged(), None)
            entry = self._build(sample, budget, lambda: self._builder(sample, None))
            if reason := entry.rules.slow_reason:
                refusal = store.Refusal(reason, tuple(sample.tables), sample.has_chance)
                self._store(sample.unchanged(), refusal)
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

    def _build(self, sample: Sample, budget: Budget, *attempts: Callable[[], Builder]) -> _Entry:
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
                self._changes(outside)  # checking the code has played more games in CPython
                return self._keep_compiled(rules, builder)
        self._changes(outside)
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
        survey = self._with_constants(rules.interface.inputs)[0]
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
        """Whether outside data has changed harmlessly. Raises `RulesError` if it did harm."""
        assert self.entry.outside
        changed = self._changes(self.entry.outside)
        _volatile.setdefault(type(self._game), set()).update(changed)
        return bool(changed)

    def _changes(self, outside: OutsideData) -> set[str]:
        cls = type(self._game)
        later = survey_game(self._game, self._estimate, self._survey.volatile)
        changed = set() if later.digest() == self._fingerprint else outside.changed_in(later)
        if not any(map(outside.may_be_changed_by_play, changed)):
            return set()
        if leaks := list(filter(outside.leaks, changed)):
            _leaks[cls] = leaks
            raise leak_error(cls.__name__, leaks)
        return changed

    def resume(self) -> None:
        """After the tripwire has stopped a job."""
        assert self.entry.outside
        if self.review_outside():
            self._find()
        else:
            self.entry.outside.drop_tripwire()

    def widen(self, old: Rules, fault_code: int | None, steps: list[Step]) -> None:
        """Replace the rules with ones that get past a fault, or have room for this position."""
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


class _Supplied:
    """Like `_Request`, for a game that fills the table itself."""

    def __init__(self, game: SuppliesRules, estimate: Estimate | None, compile: bool) -> None:
        self._ask = functools.partial(game._rules, estimate, compile)
        self.rules = self._ask()

    def watch_outside(self) -> None:
        pass

    def review_outside(self) -> bool:
        return False

    def widen(self, old: Rules, fault_code: int | None, steps: list[Step]) -> None:
        self.rules = self._ask()
        assert self.rules is not old, "native code stopped where CPython found nothing wrong"


def _request(game: AnyGame, estimate: Estimate | None, compile: bool) -> _Request | _Supplied:
    return (_Supplied if isinstance(game, SuppliesRules) else _Request)(game, estimate, compile)


def rules_for(game: AnyGame, *, estimate: Estimate | None = None, compile: bool = True) -> Rules:
    """The same object for as long as the rules, and the constants in `game`, are the same."""
    return _request(game, estimate, compile).rules


def run(
    game: AnyGame,
    job: Callable[[Rules], Result],
    *,
    estimate: Estimate | None = None,
    compile: bool = True,
) -> Result:
    """`job(rules)`, started again with wider rules for as long as a guess in them proves wrong.

    If the user's rules are at fault, their exception is raised with the moves that led to it.
    """
    request = _request(game, estimate, compile)
    while True:
        rules = request.rules
        if rules.calls_python:
            request.watch_outside()
        try:
            with rules.in_use():
                result = job(rules)
        except Misfit:
            code, moves = None, []
        except Fault as fault:
            code, moves = fault.code, [rules.move_value(move) for move in fault.trail]
        else:
            if rules.calls_python:
                request.review_outside()
            return result
        # Outside the handler, so that the user's exception isn't chained to ours.
        failure = rules.failure if code is not None and isinstance(rules, Bridge) else None
        if isinstance(failure, SharedDataChanged) and isinstance(request, _Request):
            request.resume()
            continue
        request.watch_outside()
        try:
            steps = [] if code is None else replay(game, moves, estimate)
        finally:
            request.review_outside()  # a leak is the cause of any error that follows from it
        if failure:
            note_moves(failure, names_of(game, moves))
            raise failure
        request.widen(rules, code, steps)
