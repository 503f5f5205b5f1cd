"""Tests a contract or a theorem: on all inputs if they are few, and else by a search and on larger ones."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from random import Random
from typing import Any

from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.declarations.types.model import Record, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.engines.sample.examples import examples_of, require_drawable
from ruleproof.engines.sample.growing import LONGEST, Grower, Scale, can_be_large, can_be_long, levels_for
from ruleproof.engines.sample.guard import SMALL, Guard, TooCostly
from ruleproof.engines.sample.guided.search import Effort, Search
from ruleproof.engines.sample.inputs import Inputs, kinds_of_input, sharing_inputs
from ruleproof.engines.sample.narrowing import narrowed_types
from ruleproof.engines.sample.solved import solutions
from ruleproof.engines.sample.trials import MOST_RETRIED, Trial
from ruleproof.engines.sample.walks import random_runs
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.enumeration import is_finite, listed_values
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

EXAMPLES = 100
MAY_NEVER_END = "may never end"
_FEWEST = 15
"""`tested` needs so many different inputs, unless there are no more."""
_MOST_LISTED = 2000
_PATIENCE, _LINES_FOR_SEARCHING = 500, 4_000_000
_RUNS_FOR_STATES = 12
_DRAWS_PER_LEVEL = 3
_LONGEST_IN_A_MIX = 50
_LINES_FOR_GROWING = _LINES_FOR_SHRINKING = 8_000_000

Arguments = Mapping[str, Any]


def _reachable_states(
    machines: Sequence[MachineClaim], deadline: Deadline, seed: int
) -> dict[type, list[Any]]:
    """Early states come first, so that shrinking moves toward the start."""
    found: dict[type, list[Any]] = {}
    for machine in machines:
        if isinstance(machine.state_type, Record):
            runs = random_runs(machine, _RUNS_FOR_STATES, deadline, seed)
            states = [run[at] for at in range(max(map(len, runs))) for run in runs if at < len(run)]
            for record in (each for state in states for each in _records_in(state)):
                found.setdefault(type(record), []).append(record)
    return found


def _records_in(value: Any) -> Iterator[Any]:
    """Yield a state and the immutable records among its fields, such as a game's position."""
    yield value
    for each in fields(value) if is_dataclass(value) else ():
        if is_dataclass(part := getattr(value, each.name)) and part.__dataclass_params__.frozen:  # type: ignore[union-attr]
            yield from _records_in(part)


def _scales(
    types: dict[str, Type], levels: Sequence[int], chance: Random, is_spent: Callable[[], bool]
) -> Iterator[dict[str, Scale]]:
    """At each level, one argument grows in one respect, and then all of them do.

    So the guard learns which of them are costly, and the others can go on growing.
    """
    long = [name for name, each in types.items() if can_be_long(each)]
    large = [name for name, each in types.items() if can_be_large(each)]
    latest = 0
    yield from [{}] * SMALL * bool(long or large)
    for at, level in enumerate(levels):
        if is_spent() and level < 3 * latest:
            continue
        latest, grown = level, long * (level <= LONGEST and not is_spent())
        alone = [{name: Scale(length=level)} for name in grown]
        alone += [{name: Scale(number=level)} for name in large]
        yield from alone * (1 if is_spent() else _DRAWS_PER_LEVEL)
        if len(alone) > 1 and not is_spent():
            yield from [dict.fromkeys(grown, Scale(length=level))] * _DRAWS_PER_LEVEL * (len(grown) > 1)
            yield from [dict.fromkeys(types, Scale(level if grown else SMALL, level))] * _DRAWS_PER_LEVEL
            lengths = [each for each in levels[: at + 1] if each <= _LONGEST_IN_A_MIX]
            yield {name: Scale(chance.choice(lengths), chance.choice(levels[: at + 1])) for name in types}


class _Test:
    """The test of a claim on one kind of input."""

    def __init__(
        self,
        inputs: Inputs,
        known: Mapping[type, Sequence[Any]],
        deadline: Deadline,
        seed: int,
        count: int | None = None,
    ) -> None:
        """`count` is the number of inputs, if the user gives one."""
        self._count, self.fewest = count, min(_FEWEST, count or _FEWEST)
        self.trial, self._known, self._chance = Trial(inputs, deadline, Guard(deadline)), known, Random(seed)
        self._types = dict(inputs.types)
        self._search = Search(self.trial, Variations(self._chance, examples_of, known))
        self.has_tried_all = False

    def search(self, leads: Sequence[Arguments], effort: float) -> None:
        if not self._is_listed():
            wanted = Effort(EXAMPLES, int(_PATIENCE * effort), _LINES_FOR_SEARCHING * effort)
            if self._count is not None:  # Some of the inputs are left for growing.
                wanted = wanted._replace(most_inputs=max(self.fewest, self._count - self._count // 4))
            self._search.run(self.trial.inputs.rows_like(leads), wanted)

    @property
    def _has_enough(self) -> bool:
        return self._count is not None and len(self.trial.passed) >= self._count

    @property
    def is_starved(self) -> bool:
        """Whether the preconditions have let too few inputs through."""
        trial = self.trial
        return trial.failing is None and len(trial.passed) < (1 if self.has_tried_all else self.fewest)

    def run(self, leads: Sequence[Arguments], effort: float) -> None:
        trial = self.trial
        self.search(leads, effort)
        if self.is_starved and not (self.has_tried_all or trial.given_up):
            found = solutions(
                trial.claim, self.fewest - len(trial.passed) * bool(self._count), trial.deadline
            )
            if any(map(trial.fails, rows := trial.inputs.rows_like(found.inputs))):
                return
            self.has_tried_all = found.are_all and all(map(trial.has_passed, rows))
            if rows and not self.has_tried_all:
                self.search(found.inputs, effort)
        if trial.failing is None and trial.can_grow and not self.has_tried_all:
            self._grow(effort)
        if (
            self._count
            and trial.failing is None
            and not (self.has_tried_all or self.is_starved or trial.guard.endless)
        ):
            self._search.run((), Effort(self._count, _PATIENCE, math.inf, self._count))

    def _is_listed(self) -> bool:
        """Try every input, if they are few. Free choices get a few turns each."""
        if not all(map(is_finite, self._types.values())):
            return False
        columns = [listed_values(each) for each in self._types.values()]
        if math.prod(math.inf if each is None else len(each) for each in columns) > (
            self._count or _MOST_LISTED
        ):
            return False
        rows, trial = list(itertools.product(*(each or () for each in columns))), self.trial
        for at, row in enumerate(itertools.cycle(rows)):
            is_over = at >= (max(len(rows), EXAMPLES) if trial.has_chosen else len(rows))
            if is_over or trial.fails(row, self._chance.randrange(MOST_RETRIED), retries=0):
                break
        self.has_tried_all = trial.failing is None and not trial.given_up
        return True

    def _grow(self, effort: float) -> None:
        trial, guard, chance = self.trial, self.trial.guard, self._chance
        grower, levels = (
            Grower(chance, partial(examples_of, known=self._known)),
            levels_for(trial.inputs.roots),
        )
        # Each call in a recipe is checked, so large objects cost far more than large lists.
        most = guard.spent + _LINES_FOR_GROWING * (effort / 4 if trial.inputs.has_recipes else 1)
        for scales in _scales(self._types, levels, chance, lambda: guard.spent > most):
            if self._has_enough:
                return
            asked = {
                (name, f"asked {at}"): float(n) for name in scales for at, n in enumerate(scales[name][:2])
            }
            try:  # Invariants and predicates run on a value while it is made.
                make = partial(grower.arguments, self._types, scales)
                drawn = guard.run(make, {key: n for key, n in asked.items() if n > SMALL})
            except (Exception, TooCostly):
                continue
            if trial.fails(tuple(drawn.values()), chance.randrange(MOST_RETRIED)):
                return

    @property
    def finding(self) -> Finding:
        trial, count = self.trial, len(self.trial.passed)
        if trial.guard.endless:
            return Finding(
                Verdict.UNKNOWN, f"{trial.claim.subject}({trial.guard.endless[0]}) {MAY_NEVER_END}"
            )
        if not count:
            why = "met the invariants and the preconditions" + " and returned" * trial.claim.needs_a_return
            return Finding(Verdict.UNKNOWN, f"no {'' if self.has_tried_all else 'random '}input {why}")
        if self.has_tried_all:
            return Finding(Verdict.TESTED, f"all {count:,} inputs" if count > 1 else "its one input")
        if count < self.fewest:
            few = f"only {count} input{'s' * (count > 1)}"
            why = (
                "could be run in time"
                if trial.given_up > count
                else "that met the preconditions could be found"
            )
            return Finding(Verdict.UNKNOWN, f"{few} {why}, which is too few for `tested`")
        return Finding(Verdict.TESTED, trial.extent)


def sample_function(
    claim: FunctionClaim,
    machines: Sequence[MachineClaim],
    budget: Budget,
    seed: int,
    leads: Sequence[Arguments] = (),
    count: int | None = None,
) -> Finding:
    """`leads` are inputs to start from, such as those on which the prover met code that it does not model."""
    deadline = budget.deadline
    try:
        if claim.has_starred_receiver:
            raise Refusal("a method that takes its object among *args cannot be tested; name `self`")
        kinds = kinds_of_input(claim, narrowed_types(claim, deadline))
        require_drawable(kinds[0].types.values())
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), claim.place).text)
    known = _reachable_states(machines, deadline, seed)
    tests = [_Test(each, known, deadline, seed, count) for each in kinds]
    for test in tests:
        try:
            test.run(leads, budget.effort)
            if test is tests[0] and test.is_starved and (sharing := sharing_inputs(kinds[0])):
                (test := _Test(sharing, known, deadline, seed, count)).run((), budget.effort)
                tests[0] = max(tests[0], test, key=lambda each: len(each.trial.passed))
        except NotExecutable as problem:
            return Finding(Verdict.UNSUPPORTED, str(problem))
        except OutOfTime:
            if test.trial.failing is None and len(tests[0].trial.passed) < tests[0].fewest:
                return Finding(Verdict.UNKNOWN, deadline.reason)
        if test.trial.failing is not None:
            return test.trial.refutation(_LINES_FOR_SHRINKING)
    return tests[0].finding


def failure_by_search(
    claim: FunctionClaim, leads: Sequence[Arguments], deadline: Deadline, effort: float, seed: int
) -> Finding | None:
    """The search alone, for a prover that has given up. Finding nothing says nothing."""
    with contextlib.suppress(Refusal):
        for inputs in kinds_of_input(claim):
            require_drawable(inputs.types.values())
            test = _Test(inputs, {}, deadline, seed)
            with contextlib.suppress(OutOfTime, NotExecutable):
                test.search(leads, effort)
            if test.trial.failing is not None:
                return test.trial.refutation(_LINES_FOR_SHRINKING)
    return None
