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
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import OutOfTime
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.engines.sample.drawing.places import Place, fits, form_of, made_of, parts_of
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.engines.sample.examples import examples_of
from ruleproof.language.errors import NotExecutable
from ruleproof.mutation.examples import CALL_SECONDS, Arguments, is_valid, passes, values_of
from ruleproof.mutation.scenes import Play, Scene, moved, random_scene, scene_of
from ruleproof.mutation.timeouts import within
from ruleproof.mutation.watching import PROBE, Progress, spread_between
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import write_arguments

Row = dict[str, Any]
_SETBACKS = (Exception, SystemExit, NotExecutable)
_MOST_KEPT, _MOST_SUGGESTED, _MOST_FALSE_ALARMS, _MOST_HANGS = 30, 6, 3, 2
_RUNS_WITHOUT_PLAY = 100
"""A claim whose inputs no machine supplies is mostly quick to prove, so it gets few runs."""
_CHECKED = 10
"""One run in so many is checked in full, since only a contract may reach the mutant."""
_TRACING, _VARYING = 0.35, 0.6
"""The share of the time that tracing may take, and that of the inputs which are variations."""


@dataclass(eq=False)
class Target:
    """One claim, with and without the mutant."""

    job: int
    original: FunctionClaim
    claim: FunctionClaim
    plays: Sequence[Play]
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


class Lead(NamedTuple):
    """The closest that a search has come with one claim."""

    progress: int
    arguments: Arguments
    function: str | None = None


@dataclass
class Searched:
    suspects: list[tuple[int, Arguments]] = field(default_factory=list)
    """The jobs that have failed or have not ended, each with its input."""
    leads: dict[int, Lead] = field(default_factory=dict)
    runs: int = 0


class _Found(BaseException):
    pass


class Search:
    def __init__(
        self, targets: Sequence[Target], packages: tuple[str, str], is_blind: bool, seed: str
    ) -> None:
        """`packages` are the original's and the mutant's. It `is_blind` if the import has run the change."""
        self._targets, self._packages, self._is_blind = targets, packages, is_blind
        self._chance = Random(seed)
        self._variations = Variations(self._chance, examples_of, {})
        self._result, self._beats = Searched(), [0]
        self._current: tuple[Target, Row] | None = None
        self._traced = 0.0
        self._spread_to: dict[Target, tuple[int, str]] = {}

    def run(self, hints: Sequence[tuple[int | None, Scene]], seconds: float) -> Searched:
        """The hints are inputs that have shown other mutants, each with its job, and are all tried."""
        steps = itertools.chain(self._hinted(hints), self._scheduled(seconds))
        PROBE.compares = True
        with contextlib.suppress(_Found):
            for _ in range(_MOST_HANGS):
                try:
                    within(2 * CALL_SECONDS, partial(self._take, steps), self._beats)
                    break
                except OutOfTime:
                    if self._current is not None:
                        self._suspect(*self._current)
        for target in (each for each in self._targets if each.kept):
            with contextlib.suppress(*_SETBACKS):
                arguments = write_arguments(target.kept[target.progress][-1][0])
                function = self._spread_to.get(target, (0, None))[1]
                self._result.leads[target.job] = Lead(target.progress, arguments, function)
        return self._result

    def _hinted(self, hints: Sequence[tuple[int | None, Scene]]) -> Iterator[tuple[Target, Scene | None]]:
        for is_own in (True, False):
            for (job, scene), target in itertools.product(hints, self._targets):
                if (job == target.job) == is_own and any(map(partial(_suits, target), scene.values)):
                    yield target, scene

    def _scheduled(self, seconds: float) -> Iterator[tuple[Target, Scene | None]]:
        """Each claim gets time in proportion to how close it has come."""
        end = time.process_time() + seconds
        while time.process_time() < end and (targets := [each for each in self._targets if each.is_open]):
            yield min(targets, key=lambda each: each.seconds / (1 + min(each.progress, 4)) ** 1.5), None

    def _take(self, steps: Iterator[tuple[Target, Scene | None]]) -> None:
        for target, hint in steps:
            started, self._current = time.process_time(), None
            self._beats[0] += 1
            target.runs += 1
            with contextlib.suppress(*_SETBACKS):
                self._step(target, hint)
            target.seconds += time.process_time() - started

    def _step(self, target: Target, hint: Scene | None) -> None:
        chance, is_suggested = self._chance, hint is None and bool(target.suggested)
        PROBE.progress = Progress.NONE
        if is_suggested:
            row, scene = target.suggested.pop()
        elif hint is None and target.kept and chance.random() < _VARYING:
            degrees = sorted(target.kept, reverse=True)
            row, scene = chance.choice(
                target.kept[degrees[min(int(chance.expovariate(1)), len(degrees) - 1)]]
            )
            row = self._varied(target, row, scene)
        else:
            scene = hint or random_scene(target.plays, chance)
            row = self._drawn(target, scene, is_exact=hint is not None)
        self._current = target, row
        is_checked = hint is not None or target.needs_contracts or target.runs % _CHECKED == 1
        if (progress := self._tried(target, row, is_checked)) is None:
            return
        self._result.runs += 1
        is_promising = progress >= Progress.INFECTED or self._is_blind
        if is_promising and not is_suggested and self._has_time_to_trace():
            progress = max(progress, self._traced_progress(target, row, scene))
            if progress >= Progress.SPREAD and not is_checked:
                self._tried(target, row, is_checked=True)
        if progress and is_valid(target.claim, row):
            target.kept[progress].append((row, scene))

    def _tried(self, target: Target, row: Row, is_checked: bool) -> int | None:
        """Give the progress of a run, or None if the row is no input. A real failure ends the search."""
        try:
            with monitor.unchecked():
                if not target.claim.admits(row):
                    return None
                target.claim.run(_own(target.claim, row))
            has_failed = False
        except _SETBACKS:
            has_failed = True
        progress = PROBE.progress
        is_due = progress >= Progress.INFECTED and self._chance.random() < 1 / 3
        if has_failed or is_checked or is_due:
            if not is_valid(target.claim, row):
                return None
            try:
                target.claim.run(_own(target.claim, row))
            except _SETBACKS:
                self._confirm(target, row)
            target.needs_contracts |= PROBE.progress > progress and not has_failed
        return PROBE.progress

    def _confirm(self, target: Target, row: Row) -> None:
        """The probe runs the original expression too, whose effects may be the cause of the failure."""
        target.false_alarms += 1
        PROBE.compares = False
        try:
            target.claim.run(_own(target.claim, row))
        except _SETBACKS:
            if passes(target.original, write_arguments(row)):
                self._suspect(target, row)
                raise _Found from None
        finally:
            PROBE.compares = True

    def _suspect(self, target: Target, row: Row) -> None:
        target.false_alarms = _MOST_FALSE_ALARMS
        self._result.suspects.append((target.job, write_arguments(row)))

    def _has_time_to_trace(self) -> bool:
        return self._traced <= _TRACING * sum(each.seconds for each in self._targets)

    def _traced_progress(self, target: Target, row: Row, scene: Scene) -> int:
        """Where results differ, what they differ by is suggested as an argument, such as a move to try."""
        started, PROBE.compares = time.process_time(), False
        try:
            with monitor.unchecked():
                old = self._moved(row, target.original, self._packages[0])
            with contextlib.nullcontext() if target.needs_contracts else monitor.unchecked():
                runs = (
                    partial(each.run, values)
                    for each, values in ((target.original, old), (target.claim, _own(target.claim, row)))
                )
                spread = spread_between(*runs)
        finally:
            PROBE.compares = True
            self._traced += time.process_time() - started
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
        for name in (name for name, each in source.claim.parameters.items() if each.is_scalar):
            with monitor.unchecked():
                lost = moved(filter(partial(_fits, source.original, name), old), self._packages[1])
            values = [*lost, *filter(partial(_fits, source.claim, name), new)]
            source.suggested.append((row | self._redrawn(source, scene, [name]), scene))
            for value in chance.sample(values, min(len(values), _MOST_SUGGESTED)):
                source.suggested.append((row | {name: value}, scene))
        other = chance.choice(self._targets)
        if other is not source and not other.suggested:
            given = self._picked(other.claim.parameters, shared, is_exact=True)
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
        """The scene is one of the original's. A call that is enabled elsewhere is a likely near miss."""
        chance, types = self._chance, {name: target.original.parameters[name] for name in names}
        row = self._picked(types, scene, is_exact=is_exact)
        if len(row) < len(types) and target.plays and chance.random() < 0.6:
            lacking = {name: each for name, each in types.items() if name not in row}
            row |= self._picked(lacking, random_scene(target.plays, chance), is_exact=True)
        with monitor.unchecked():
            row = self._moved(row, target.claim, self._packages[1])
        fresh = partial(self._variations.fresh, size=chance.randint(1, 6))
        return {name: row[name] if name in row else fresh(target.claim.parameters[name]) for name in names}

    def _drawn(self, target: Target, scene: Scene, *, is_exact: bool) -> Row:
        return self._redrawn(target, scene, list(target.claim.parameters), is_exact=is_exact)

    def _moved(self, row: Row, claim: FunctionClaim, package: str) -> Row:
        try:
            return dict(zip(row, moved(row.values(), package), strict=True))
        except Exception:  # A class that is defined in a function does not pickle.
            return values_of(write_arguments(row), {name: claim.parameters[name] for name in row})

    def _varied(self, target: Target, row: Row, scene: Scene) -> Row:
        chance, types = self._chance, target.claim.parameters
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


def _size(value: Any) -> int:
    return 2 + min(len(value), 16) if hasattr(value, "__len__") else 16


def _fits(claim: FunctionClaim, name: str, value: Any) -> bool:
    return fits(value, claim.parameters[name])


def _suits(target: Target, value: Any) -> bool:
    return any(fits(value, each) for each in target.original.parameters.values())


def _own(claim: FunctionClaim, row: Row) -> Row:
    return copy.deepcopy(row) if claim.mutable_parameters else row
