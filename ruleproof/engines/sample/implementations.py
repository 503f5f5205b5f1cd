"""A Python object that makes the same calls as a machine, and must give what the machine allows."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ruleproof.declarations.sources import name_of
from ruleproof.declarations.types.classes import is_record
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.outcomes import NO_RESULT, Outcome, outcome_of
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.choices import all_picks
from ruleproof.runtime.literals import brief, fields_of, write
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.plain_data import data_of, differences
from ruleproof.symbolic.obligations.state_keys import state_key

_MOST_STATES = 1000
_MOST_SHOWN = 10


@dataclass(frozen=True)
class Implementation:
    claim: MachineClaim
    factory: Callable[..., Any]
    retrieve: Callable[[Any], Any] | None

    def __post_init__(self) -> None:
        if not callable(self.factory):
            raise RuleproofError("implementation= takes a class, or a function that makes a new object")
        if not (self.retrieve is None or callable(self.retrieve)):
            raise RuleproofError("retrieve= takes a function from the object to the machine's state")

    @property
    def takes_the_state(self) -> bool:
        try:
            inspect.signature(self.factory).bind()
        except TypeError:
            return True
        except ValueError:  # A built-in class may have no signature.
            pass
        return False


class Pairing:
    """One object, and the machine's states that agree with all that it has shown so far.

    There are several only if the machine has a choice, and the object has not yet shown which it made.
    """

    def __init__(self, implementation: Implementation, initial: Any) -> None:
        self._claim, self._retrieve = implementation.claim, implementation.retrieve
        is_told = implementation.takes_the_state
        self._object = implementation.factory(*[copy.deepcopy(initial)] * is_told)
        for name in (name_of(each.function) for each in self._claim.operations):
            if not callable(getattr(self._object, name, None)):
                hint = suggestion(name, (each for each in dir(self._object) if not each.startswith("_")))
                raise RuleproofError(f"{type(self._object).__name__} has no method {name}. {hint}")
        starts = [initial] if is_told else self._claim.initials
        self.states: list[Any] = []
        self._calls: list[str] = []
        self._keep(list(map(Outcome, starts)), None, None)

    def allows(self, operation: Operation, arguments: Sequence[Any]) -> bool:
        """Whether a call that is enabled in the first state is enabled whichever the object is in."""
        return all(self._claim.is_enabled(each, operation, arguments) for each in self.states[1:])

    def step(self, operation: Operation, arguments: Sequence[Any]) -> tuple[Any, Any]:
        """Makes the call on both. Gives the new first state, after the one that it comes from."""
        allowed, sources, is_partial = [], {}, False
        for state in self.states:
            for picks in all_picks(most=_MOST_STATES):
                with picks:
                    allowed.append(outcome_of(self._claim, state, operation, arguments))
                sources[id(allowed[-1].state)] = state
                is_partial |= picks.is_partial
        method, result, raised = getattr(self._object, name_of(operation.function)), None, None
        named = dict(zip(operation.parameters, copy.deepcopy(arguments), strict=True))
        signature = operation.declaration.signature.parameters
        keywords = {name: named.pop(name) for name in list(named) if _is_keyword(signature[name])}
        try:
            result = MONITOR.drain(MONITOR.awaited(lambda: method(*named.values(), **keywords)))
        except Exception as error:
            raised = error
        call = f"{operation.name}({', '.join(map(brief, arguments))})"
        self._calls.append(call)
        try:
            self._keep(allowed, result, raised)
        except AssertionError:
            if not is_partial:
                raise
            raise RuleproofError(
                f"{call} has too many choices to find the one that the object made"
            ) from None
        return sources[id(self.states[0])], self.states[0]

    def _keep(self, allowed: list[Outcome], result: Any, raised: Exception | None) -> None:
        when = f"after {self._calls[-1]}" if self._calls else "at the start"
        seen = self._retrieve(self._object) if self._retrieve else None
        found = [[*_in_ending(each, result, raised), *self._in_state(each.state, seen)] for each in allowed]
        fitting = (each.state for each, problems in zip(allowed, found, strict=True) if not problems)
        self.states = list({state_key(each): each for each in fitting}.values())
        if len(self.states) > _MOST_STATES:
            raise RuleproofError(
                f"{when}, over {_MOST_STATES:,} states are possible; let retrieve= tell which"
            )
        if not self.states:
            nearest = f", in the nearest of its {len(allowed)} choices" * (len(allowed) > 1)
            head = f"{when}, {type(self._object).__name__} differs from {self._claim.name}{nearest}:"
            told = "\n  ".join([head, *min(found, key=len)[:_MOST_SHOWN]])
            raise AssertionError(
                told + f"\nthe calls: {', '.join(self._calls)}" * bool(self._calls)
            ) from raised

    def _in_state(self, state: Any, seen: Any) -> Iterator[str]:
        if self._retrieve is None:
            return
        if not (is_record(type(state)) and isinstance(seen, Mapping)):
            yield from _in_value("", state, seen)
            return
        fields = fields_of(state)
        for name, value in seen.items():
            if name not in fields:
                hint = suggestion(str(name), fields)
                raise RuleproofError(f"retrieve= gives {name!r}, which is no field of the state. {hint}")
            yield from _in_value(name, fields[name], value)


def _is_keyword(parameter: inspect.Parameter) -> bool:
    return parameter.kind is parameter.KEYWORD_ONLY


def _in_value(path: str, expected: Any, found: Any) -> Iterator[str]:
    if data_of(expected) != data_of(found):
        told = differences(write(found), write(expected), path=path)
        yield from (each.contrast("the object", "the machine") for each in told)
        if not told:
            yield f"{path or 'the state'} is written alike, {brief(found)}, but is not equal"


def _in_ending(allowed: Outcome, result: Any, raised: Exception | None) -> Iterator[str]:
    expected = None if allowed.raised is None else type(allowed.raised).__name__
    if raised is None and expected is None:
        yield from () if allowed.result is NO_RESULT else _in_value("the result", allowed.result, result)
    elif raised is None:
        yield f"the object returns {brief(result)}, and the machine raises {expected}"
    elif expected not in [each.__name__ for each in type(raised).__mro__]:
        ending = f"raises {expected}" if expected else "returns"
        yield f"the object raises {raised!r}, and the machine {ending}"
