"""Random play on the unchanged code. Its states and enabled calls are where inputs are drawn from."""

from __future__ import annotations

import contextlib
import io
import itertools
import pickle
import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from ruleproof.budget import OutOfTime
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.classes import is_record
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.timeouts import within
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.literals import fields_of, write
from ruleproof.symbolic.obligations.calls import enabled_actions

FAILURES = (Exception, SystemExit, OutOfTime, NotExecutable)
_PLAY_SECONDS, _MOST_PLAYS, _LONGEST_PLAY = 1.0, 60, 300
_MOST_EXAMPLES = 50
_ENDINGS = 0.15
"""The share of the scenes that are drawn from the last steps of a play, where a game is decided."""


class Scene(NamedTuple):
    """Values that belong together: a state with its enabled calls, or the input of a claim."""

    values: Sequence[Any]
    calls: Sequence[Mapping[str, Any]]


class Play(NamedTuple):
    machine: MachineClaim
    initial: int
    states: list[Any]
    enabled: list[list[Action]]
    taken: list[Action]

    def scene(self, at: int) -> Scene:
        named = (
            dict(zip(self.machine.operation_of(each).parameters, each.arguments, strict=True))
            for each in self.enabled[at]
        )
        return Scene(list(parts_of(self.states[at])), list(named))


def parts_of(value: Any, depth: int = 3) -> Iterator[Any]:
    yield value
    if depth and (is_record(type(value)) or (isinstance(value, tuple | list) and len(value) < 8)):
        for part in fields_of(value).values() if is_record(type(value)) else value:
            yield from parts_of(part, depth - 1)


def scene_of(arguments: Mapping[str, Any]) -> Scene:
    return Scene([part for each in arguments.values() for part in parts_of(each)], [arguments])


@cache
def plays_of(machine: MachineClaim, seed: int) -> list[Play]:
    """No contract is checked, which is ten times as quick. An input is checked before it counts."""
    chance, end, plays = random.Random(seed), time.process_time() + _PLAY_SECONDS, list[Play]()

    def extend(play: Play) -> None:
        state = machine.initials[play.initial]
        while len(play.taken) < _LONGEST_PLAY and time.process_time() < end:
            play.enabled.append(actions := enabled_actions(machine, state))
            play.states.append(state)
            if not actions:
                return
            action = chance.choice(actions)
            state = machine.advance(state, machine.operation_of(action), action.arguments)
            play.taken.append(action)

    while len(plays) < _MOST_PLAYS and time.process_time() < end:
        plays.append(Play(machine, chance.randrange(len(machine.initials)), [], [], []))
        with contextlib.suppress(*FAILURES), monitor.unchecked():
            within(3 * _PLAY_SECONDS, partial(extend, plays[-1]))
    return [each for each in plays if each.states]


@cache
def plays_for(config: Configuration, claim: FunctionClaim, seed: int) -> list[Play]:
    """The plays of the machines whose states have a part that the function takes."""
    spec = config.original()
    wanted = {str(each) for each in claim.parameters.values() if not each.is_scalar or each.parts()}
    return [
        play
        for module in config.modules
        for machine in claims_of(spec.module(module)).values()
        if isinstance(machine, MachineClaim) and not machine.meant_to_fail
        if wanted & set(map(str, machine.state_type.walk()))
        for play in plays_of(machine, seed)
    ]


@cache
def examples_in(config: Configuration) -> list[Scene]:
    """The inputs that the theorems give as `examples=`. They are often those that random play misses."""
    spec, found = config.original(), dict[str, Scene]()
    for claim in (each for module in config.modules for each in claims_of(spec.module(module)).values()):
        if isinstance(claim, FunctionClaim):
            for row in itertools.islice(claim.examples(), _MOST_EXAMPLES):
                large = [write(each) for name, each in row.items() if not claim.parameters[name].is_scalar]
                found.setdefault(repr(large or row), scene_of(row))
    return list(found.values())


def random_scene(plays: Sequence[Play], chance: random.Random) -> Scene:
    if not plays:
        return Scene((), ())
    play = chance.choice(plays)
    steps = range(len(play.states))
    return play.scene(chance.choice(steps[-2:] if chance.random() < _ENDINGS else steps))


class _Mover(pickle.Unpickler):
    def __init__(self, data: bytes, package: str) -> None:
        super().__init__(io.BytesIO(data))
        self._package = package

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(SPEC_PREFIX):
            module = f"{self._package}.{module.partition('.')[2]}"
        return super().find_class(module, name)


def moved(values: Iterable[Any], package: str) -> list[Any]:
    """Copies of the values, made of the classes of another copy of the project. It raises if one has none."""
    return _Mover(pickle.dumps(list(values)), package).load()  # type: ignore[no-any-return]
