"""The arguments to try for a call of which a log gives some, and whether those are all that could fit."""

from __future__ import annotations

import contextlib
import inspect
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Type
from ruleproof.driver.conforming.entries import Call
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime import monitor
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import MOST_CANDIDATES, listed_values
from ruleproof.runtime.literals import fields_of
from ruleproof.runtime.plain_data import data_of
from ruleproof.runtime.truncation import truncated
from ruleproof.symbolic.obligations.arguments import REACH, ArgumentSpace, parameter_types
from ruleproof.symbolic.obligations.calls import Calls, NotDrawn, calls_of, enabled_actions
from ruleproof.symbolic.state.values import Refusal

_MOST_GUESSES = 400


class Rows(NamedTuple):
    rows: list[tuple[Any, ...]]
    open: Sequence[str] = ()
    """The parameters of which only some values are tried."""


def is_valid(value: Any, expected: Type) -> bool:
    try:
        monitor.monitored(monitor.check_deeply, value)
        return checker(expected)(value)
    except Exception:
        return False


def parts_of(value: Any) -> Iterator[Any]:
    """A value, and all that is inside it."""
    pending, seen = [value], set()
    while pending:
        if id(part := pending.pop()) not in seen:
            seen.add(id(part))
            yield part
            if is_record(type(part)):
                pending += fields_of(part).values()
            elif isinstance(part, Mapping):
                pending += [*part, *part.values()]
            elif hasattr(part, "__len__") and hasattr(part, "__iter__") and not isinstance(part, str | range):
                pending += part


def guesses(state: Any, logged: Sequence[Any]) -> list[Any]:
    """Values that a missing argument may well have: those in the two states, and how far numbers move."""
    before, after = list(parts_of(state)), list(parts_of(logged))[1:]
    old, new = ({each for each in parts if type(each) is int} for parts in (before, after))
    pairs = itertools.islice(itertools.product(sorted(new - old), sorted(old)), _MOST_GUESSES)
    return [*after, *before, *(each for a, b in pairs for each in (a - b, b - a))]


@cache
def _column(claim: MachineClaim, call: Call, name: str) -> tuple[tuple[Any, ...], bool]:
    """The values of a parameter in any state, and whether they are all that the log allows."""
    pattern = call.arguments.get(name)
    if pattern is not None and (given := pattern.completions()) is not None:
        return tuple(given), True
    described = parameter_types(claim, call.operation)[name]
    values = listed_values(described)
    is_complete = values is not None and not any(limits_of_inputs(described))
    for reach in range(REACH, 0, -1):
        values = listed_values(truncated(described, reach)) if values is None else values
    default = call.operation.declaration.signature.parameters[name].default
    if not is_complete and is_valid(default, described) and default is not inspect.Parameter.empty:
        values = (default, *(values or ()))
    return tuple(each for each in values or () if pattern is None or pattern.matches(each)), is_complete


def _is_barred(call: Call, state: Any, columns: Mapping[str, Sequence[Any]]) -> bool:
    """Whether a precondition is false that needs only the state and the arguments that have one value."""
    known = {name: each[0] for name, each in columns.items() if len(each) == 1}
    known[call.operation.state_name] = state
    groups = call.operation.declaration.contracts.alternatives
    for each in groups[0] if len(groups) == 1 else ():
        with contextlib.suppress(Exception, NotExecutable):
            if not monitor.monitored(each.function, **{name: known[name] for name in each.parameters}):
                return True
    return False


def rows_for(claim: MachineClaim, call: Call, state: Any, guessed: Sequence[Any] = ()) -> Rows:
    """A parameter that has too many values gets a few small ones, and those of `guessed` that suit it."""
    operation, types = call.operation, call.operation.parameters

    def is_allowed(row: Sequence[Any]) -> bool:
        return all(
            call.arguments[name].matches(each)
            for name, each in zip(types, row, strict=True)
            if name in call.arguments
        )

    is_given = all(
        name in call.arguments and call.arguments[name].completions() is not None for name in types
    )
    if claim.offers_moves and not is_given:
        offered = (each for each in enabled_actions(claim, state) if each.operation == operation.function)
        return Rows([each.arguments for each in offered if is_allowed(each.arguments)])
    if not is_given and (drawing := _drawing(claim, operation)) is not None:
        listed, unsure = _space(claim, call, state, guessed, drawing.drawn.keys())
        with contextlib.suppress(NotDrawn):
            rows = replace(drawing, listed=listed).rows(state) if listed.count <= MOST_CANDIDATES else None
            if rows is not None:
                return Rows(list(filter(is_allowed, rows)), unsure)
    space, unsure = _space(claim, call, state, guessed)
    return Rows(list(itertools.islice(space, MOST_CANDIDATES)), unsure)


@cache
def _drawing(claim: MachineClaim, operation: Operation) -> Calls | None:
    """How some arguments are drawn from the state, if any are."""
    with contextlib.suppress(Refusal):
        return calls if (calls := calls_of(claim, operation)).sources else None
    return None


def _space(
    claim: MachineClaim, call: Call, state: Any, guessed: Sequence[Any], drawn: Collection[str] = ()
) -> tuple[ArgumentSpace, list[str]]:
    """Gives also the parameters that lack some values. Those that are `drawn` get a placeholder."""
    types = call.operation.parameters
    found = {name: _column(claim, call, name) for name in types if name not in drawn}
    columns = {name: values for name, (values, _) in found.items()}
    sure = {name: values for name, (values, is_complete) in found.items() if is_complete}
    for name in (unsure := [name for name in columns if name not in sure]):
        pattern = call.arguments.get(name)
        suited = (e for e in guessed if is_valid(e, types[name]) and (pattern is None or pattern.matches(e)))
        columns[name] = tuple({data_of(each): each for each in (*suited, *columns[name])}.values())
    space = ArgumentSpace(tuple(columns.get(name, (None,)) for name in types))
    if space.count > MOST_CANDIDATES:
        unsure = [name for name, each in columns.items() if len(each) > 1 or name in unsure]
    is_overridden = claim.override_of(call.operation.function, type(state))
    return space, [] if unsure and not is_overridden and _is_barred(
        call, claim.private(state), sure
    ) else unsure
