"""Looks for an input on which a claim fails with a mutant, by running the claims in CPython.

Inputs come from earlier kills and from random play. One that gets closer to showing the mutant is kept,
varied, and offered to the other claims. Most runs skip the contracts and types, which are checked where the
mutant has made a difference. Nothing here is trusted: what it finds is replayed on an untouched copy.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import OutOfTime
from ruleproof.declarations.types.model import Collection, Record, Type
from ruleproof.engines.sample.drawing.places import Place, fields_of, fits, form_of, made_of, parts_of
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.engines.sample.examples import examples_of
from ruleproof.language.errors import NotExecutable
from ruleproof.mutation.examples import CALL_SECONDS, CHECKED_SECONDS, Arguments, is_valid, passes, values_of
from ruleproof.mutation.scenes import Play, Scene, moved, random_scene, scene_of
from ruleproof.mutation.timeouts import Allowance, within
from ruleproof.mutation.watching import PROBE, Progress, spread_between
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import write_arguments

Row = dict[str, Any]
"""Arguments by name. They are drawn, varied and kept with the original's classes."""

_SETBACKS = (Exception, SystemExit, NotExecutable)
_MOST_KEPT, _MOST_SUGGESTED, _MOST_FALSE_ALARMS, _MOST_HANGS = 30, 6, 3, 2
_RUNS_WITHOUT_PLAY = 100
"""A claim whose inputs no machine supplies is mostly quick to prove, so it gets few runs."""
_CHECKED = 10
"""One run in so many checks the contracts in any case, since only a contract may reach the mutant."""
_VARYING = 0.6
"""The share of the inputs that are variations."""
_MOST_SHARED = 3


class Patience(NamedTuple):
    """Seconds of processor time. A search gets the most only once the mutant has changed some result."""

    least: float
    most: float

    def times(self, share: float) -> Patience:
        return Patience(self.least * share, self.most * share)


class Chore(NamedTuple):
    """Slow work on an input, with the share of a search's time that it may take."""

    share: float
    slowdown: int
    """About how many plain runs it costs."""


_TRACING, _TYPING = Chore(0.35, 4), Chore(0.15, 10)


@dataclass(eq=False)
class Target:
    """One claim, with and without the mutant."""

    job: int
    original: FunctionClaim
    claim: FunctionClaim
    plays: Sequence[Play]
    packages: tuple[str, str]
    """Those of the original and of the mutant."""
    examples: list[Scene]
    """Those that it has not been run on yet."""
    seconds: float = 0.0
    runs: int = 0
    false_alarms: int = 0
    needs_contracts: bool = False
    kept: dict[int, deque[tuple[Row, Scene]]] = field(
        default_factory=lambda: defaultdict(partial(deque, maxlen=_MOST_KEPT))
    )
    """The latest inputs at each degree of progress, each with the scene that it came from."""
    suggested: deque[tuple[Row, Scene]] = field(default_factory=partial(deque, maxlen=10 * _MOST_SUGGESTED))

    @property
    def progress(self) -> int:
        return max(self.kept, default=0)

    @property
    def is_open(self) -> bool:
        most = _RUNS_WITHOUT_PLAY if self.claim.parameters else 1
        is_costly = bool(self.plays or self.claim.effort.split or self.claim.effort.is_slow)
        return self.false_alarms < _MOST_FALSE_ALARMS and (is_costly or self.runs < most)


class Hinted(NamedTuple):
    """An input of a job that has shown a mutant, or has come close."""

    job: int
    scene: Scene
    is_own: bool
    """It has shown this very mutant, in an earlier run."""


class Lead(NamedTuple):
    """The closest that a search has come with one claim."""

    progress: int
    arguments: Arguments
    function: str | None = None


@dataclass
class Searched:
    failure: tuple[int, Arguments] | None = None
    """A job and an input on which it has failed, while the original has passed."""
    hangs: list[tuple[int, Arguments]] = field(default_factory=list)
    """The jobs that have not ended, each with its input."""
    leads: dict[int, Lead] = field(default_factory=dict)
    runs: int = 0


class _Found(BaseException):
    pass


class Search:
    def __init__(self, targets: Sequence[Target], is_blind: bool, seed: str) -> None:
        """It `is_blind` if the import has run the change, so that the probe tells nothing."""
        self._targets, self._is_blind = targets, is_blind
        self._chance = Random(seed)
        for target in targets:
            target.examples = [
                each for each in target.examples if any(map(partial(_suits, target), each.values))
            ]
        self._variations = Variations(self._chance, examples_of, {})
        self._result, self._allowance = Searched(), Allowance(0)
        self._current: tuple[Target, Row] | None = None
        self._is_valid: Callable[[], bool] = bool
        self._seconds = self._run_seconds = 0.0
        """The most that the search may take, and what its latest plain run took."""
        self._spent: dict[Chore, float] = defaultdict(float)
        self._spread_to: dict[Target, tuple[int, str]] = {}

    def run(self, hints: Sequence[Hinted], patience: Patience) -> Searched:
        self._seconds = patience.most
        steps = itertools.chain(self._hinted(hints), self._scheduled(patience))
        PROBE.compares = True
        with contextlib.suppress(_Found):
            for _ in range(_MOST_HANGS):
                try:
                    self._allowance.renew(CALL_SECONDS)
                    within(self._allowance, partial(self._take, steps))
                    break
                except OutOfTime:
                    if self._current is not None:
                        target, row = self._current
                        target.false_alarms = _MOST_FALSE_ALARMS
                        self._result.hangs.append((target.job, write_arguments(row)))
        for target in (each for each in self._targets if each.kept):
            with contextlib.suppress(*_SETBACKS):
                arguments = write_arguments(target.kept[target.progress][-1][0])
                function = self._spread_to.get(target, (0, None))[1]
                self._result.leads[target.job] = Lead(target.progress, arguments, function)
        return self._result

    def _hinted(self, hints: Sequence[Hinted]) -> Iterator[tuple[Target, Hinted | None]]:
        """Each hint goes to its own claim, and the first few then to the others. Suggestions go first."""
        own = ((target, hint) for hint in hints for target in self._targets if hint.job == target.job)
        others = (
            (target, hint)
            for hint, target in itertools.product(hints[:_MOST_SHARED], self._targets)
            if hint.job != target.job and any(map(partial(_suits, target), hint.scene.values))
        )
        for target, hint in itertools.chain(own, others):
            yield target, hint
            while target.suggested:
                yield target, None

    def _scheduled(self, patience: Patience) -> Iterator[tuple[Target, Hinted | None]]:
        """Each claim gets time in proportion to how close it has come."""
        started = time.process_time()
        while targets := [each for each in self._targets if each.is_open]:
            has_spread = any(each.progress >= Progress.SPREAD for each in targets)
            if time.process_time() >= started + (patience.most if has_spread else patience.least):
                return
            yield min(targets, key=lambda each: each.seconds / (1 + min(each.progress, 4)) ** 1.5), None

    def _take(self, steps: Iterator[tuple[Target, Hinted | None]]) -> None:
        for target, hint in steps:
            started, self._current = time.process_time(), None
            self._allowance.renew(CHECKED_SECONDS)
            target.runs += 1
            with contextlib.suppress(*_SETBACKS):
                self._step(target, hint)
            target.seconds += time.process_time() - started

    def _step(self, target: Target, hint: Hinted | None) -> None:
        chance, is_suggested = self._chance, hint is None and bool(target.suggested)
        is_own, PROBE.progress = hint is not None and hint.is_own, Progress.NONE
        if is_suggested:
            row, scene = target.suggested.pop()
        elif hint is None and target.kept and chance.random() < _VARYING:
            degrees = sorted(target.kept, reverse=True)
            row, scene = chance.choice(
                target.kept[degrees[min(int(chance.expovariate(1)), len(degrees) - 1)]]
            )
            row = self._varied(target, row, scene)
        elif hint is None and target.examples and chance.random() < 0.5:
            scene = target.examples.pop(chance.randrange(len(target.examples)))
            row = self._drawn(target, scene, is_exact=True)
        else:
            scene = hint.scene if hint else random_scene(target.plays, chance)
            row = self._drawn(target, scene, is_exact=hint is not None)
        with monitor.unchecked():
            new = _moved(row, target.claim, target.packages[1])
        self._current, self._is_valid = (target, row), cache(partial(_is_nearly_valid, target.claim, new))
        if (progress := self._tried(target, new, is_own=is_own)) is None:
            return
        self._result.runs += 1
        is_promising = progress >= Progress.INFECTED or self._is_blind
        if is_promising and not is_suggested and self._has_time_for(_TRACING) and self._is_valid():
            progress = max(progress, self._traced_progress(target, row, new, scene))
        is_worth_keeping = progress >= target.progress or chance.random() < 0.2
        if progress and is_worth_keeping and self._is_valid():
            target.kept[progress].append((row, scene))

    def _tried(self, target: Target, row: Row, *, is_own: bool) -> int | None:
        """Give the progress of a run, or None if the row is no input. A real failure ends the search."""
        self._allowance.renew(2 * CALL_SECONDS)
        with monitor.unchecked():
            if not target.claim.admits(row):
                return None
            started, has_failed = time.process_time(), _fails(target.claim, row)
        self._run_seconds = time.process_time() - started
        self._allowance.renew(CHECKED_SECONDS)
        progress = PROBE.progress
        is_promising = progress >= Progress.INFECTED or (self._is_blind and target.claim.theorem is None)
        is_due = is_own or target.needs_contracts or target.runs % _CHECKED == 1
        if not (has_failed or is_promising or is_due):
            return progress
        if not self._is_valid():
            return None
        if not has_failed:
            with monitor.importing():
                has_failed = _fails(target.claim, row)
            target.needs_contracts |= PROBE.progress > progress
        is_typed = is_own or ((PROBE.progress or self._is_blind) and self._has_time_for(_TYPING))
        if has_failed or is_typed:
            with self._timed(_TYPING):
                self._confirm(target, row)
        return PROBE.progress

    def _confirm(self, target: Target, row: Row) -> None:
        """The probe stands aside, since the original expression that it runs may have effects."""
        PROBE.compares = False
        try:
            if _fails(target.claim, row) and is_valid(target.claim, row):
                target.false_alarms += 1
                if passes(target.original, arguments := write_arguments(row), CHECKED_SECONDS):
                    self._result.failure = target.job, arguments
                    raise _Found
        finally:
            PROBE.compares = True

    def _has_time_for(self, chore: Chore) -> bool:
        return self._spent[chore] + chore.slowdown * self._run_seconds <= chore.share * self._seconds

    @contextlib.contextmanager
    def _timed(self, chore: Chore) -> Iterator[None]:
        started = time.process_time()
        try:
            yield
        finally:
            self._spent[chore] += time.process_time() - started

    def _traced_progress(self, target: Target, row: Row, new: Row, scene: Scene) -> int:
        """Where results differ, what they differ by is suggested as an argument, such as a move to try."""
        PROBE.compares = False
        try:
            with (
                self._timed(_TRACING),
                monitor.importing() if target.needs_contracts else monitor.unchecked(),
            ):
                sides = (target.original, row), (target.claim, new)
                spread = spread_between(*(partial(each.run, _own(each, values)) for each, values in sides))
        finally:
            PROBE.compares = True
        if spread is None:
            return Progress.NONE
        is_news = spread.progress >= target.progress
        self._spread_to[target] = max(
            self._spread_to.get(target, (0, "")), (spread.progress, spread.function)
        )
        if is_news:
            self._suggest(target, row, scene, spread.old, spread.new)
        return spread.progress

    def _suggest(self, source: Target, row: Row, scene: Scene, old: list[Any], new: list[Any]) -> None:
        chance, shared = self._chance, scene_of(row)
        for name in (name for name, each in source.original.parameters.items() if each.is_scalar):
            with monitor.unchecked():
                gained = moved(filter(partial(_fits, source.claim, name), new), source.packages[0])
            values = [*gained, *filter(partial(_fits, source.original, name), old)]
            source.suggested.append((row | self._redrawn(source, scene, [name]), scene))
            for value in chance.sample(values, min(len(values), _MOST_SUGGESTED)):
                source.suggested.append((row | {name: value}, scene))
        other = chance.choice([each for each in self._targets if each.packages == source.packages])
        if other is not source and not other.suggested:
            given = self._picked(other.original.parameters, shared, is_exact=True)
            lacking = [name for name in other.claim.parameters if name not in given]
            if all(other.claim.parameters[name].is_scalar for name in lacking):
                other.suggested.append((given | self._redrawn(other, scene, lacking), scene))

    def _picked(self, types: Mapping[str, Type], scene: Scene, *, is_exact: bool) -> Row:
        """Values of a scene for some of the parameters. Small ones come from one of its calls."""
        chance, row = self._chance, Row()
        call = chance.choice(scene.calls) if scene.calls else {}
        for name, described in types.items():
            if described.is_scalar and not is_exact and chance.random() < 0.2:
                continue
            if name in call and fits(call[name], described):
                row[name] = call[name]
                continue
            pool = (*call.values(), *scene.values)
            if fitting := [each for each in pool if fits(each, described) and type(each) not in (int, bool)]:
                row[name] = chance.choice(fitting)
        return row

    def _redrawn(self, target: Target, scene: Scene, names: Sequence[str], *, is_exact: bool = False) -> Row:
        """A call that is enabled elsewhere is a likely near miss."""
        chance, types = self._chance, {name: target.original.parameters[name] for name in names}
        row = self._picked(types, scene, is_exact=is_exact)
        if len(row) < len(types) and target.plays and chance.random() < 0.6:
            lacking = {name: each for name, each in types.items() if name not in row}
            row |= self._picked(lacking, random_scene(target.plays, chance), is_exact=True)
        fresh = partial(self._variations.fresh, size=chance.randint(1, 6))
        with monitor.unchecked():
            return {name: row[name] if name in row else fresh(types[name]) for name in names}

    def _drawn(self, target: Target, scene: Scene, *, is_exact: bool) -> Row:
        return self._redrawn(target, scene, list(target.claim.parameters), is_exact=is_exact)

    def _varied(self, target: Target, row: Row, scene: Scene) -> Row:
        chance, types = self._chance, target.original.parameters
        small = [name for name, each in types.items() if each.is_scalar]
        if small and chance.random() < 0.2:
            return row | self._redrawn(target, scene, small)
        row = dict(row)
        with monitor.unchecked():
            for _ in range(chance.choice([1, 1, 2, 3, 5])):
                [name] = chance.choices(list(types), [1 if each.is_scalar else 8 for each in types.values()])
                row[name] = self._changed(row[name], types[name])
        return row

    def _changed(self, value: Any, declared: Type) -> Any:
        """Change one part. Unlike `Variations.changed`, this does not first list all the places."""
        chance, form = self._chance, form_of(value, declared)
        parts, odds = parts_of(value, form), chance.random()
        is_fixed = not isinstance(form, Collection) or form.is_total or form.length.low == form.length.high
        if not parts or odds < (0.03 if is_fixed else 0.6):
            return self._variations.varied(Place(value, declared, form))
        values = [each for each, _ in parts]
        [at] = chance.choices(
            range(len(parts)), [1 if each.is_scalar else _size(part) for part, each in parts]
        )
        other = chance.randrange(len(parts))
        if isinstance(form, Collection) and form.value is None and odds > 0.7:
            values[at], values[other] = values[other], values[at if odds > 0.85 else other]
        else:
            values[at] = self._changed(*parts[at])
        return made_of(values, form, value)


@cache
def read_fields(claim: FunctionClaim) -> None:
    """The bounds of a record's fields take long to find, so a worker does that before it forks."""
    for part in (part for each in claim.parameters.values() for part in each.walk()):
        if isinstance(part, Record):
            with contextlib.suppress(*_SETBACKS):
                fields_of(part)


def _moved(row: Row, claim: FunctionClaim, package: str) -> Row:
    try:
        return dict(zip(row, moved(row.values(), package), strict=True))
    except Exception:  # A class that is defined in a function does not pickle.
        return values_of(write_arguments(row), claim.parameters)


def _fails(claim: FunctionClaim, row: Row) -> bool:
    try:
        claim.run(_own(claim, row))
    except _SETBACKS:
        return True
    return False


def _is_nearly_valid(claim: FunctionClaim, row: Row) -> bool:
    """The invariants and preconditions hold. The types of the calls that they make are not checked."""
    with monitor.importing():
        return is_valid(claim, row)


def _size(value: Any) -> int:
    return 2 + min(len(value), 16) if hasattr(value, "__len__") else 16


def _fits(claim: FunctionClaim, name: str, value: Any) -> bool:
    return fits(value, claim.parameters[name])


def _suits(target: Target, value: Any) -> bool:
    return any(fits(value, each) for each in target.original.parameters.values())


def _own(claim: FunctionClaim, row: Row) -> Row:
    return copy.deepcopy(row) if claim.mutable_parameters else row
