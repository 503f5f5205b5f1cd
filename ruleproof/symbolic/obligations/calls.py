"""The calls of an operation to try in a state: some arguments are listed, and others drawn from the state."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
    outline,
)
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime import monitor
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import Values, listed_values
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import write
from ruleproof.runtime.truncation import truncated
from ruleproof.symbolic.datamodel.likeness import may_stand_for_another
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space, parameter_types
from ruleproof.symbolic.obligations.clauses import Clause
from ruleproof.symbolic.obligations.sources import Source, offered_by, sources_of
from ruleproof.symbolic.state.classes import has_plain_equality
from ruleproof.symbolic.state.values import Refusal

Row = tuple[Any, ...]
LONGEST_RANGE = 512
"""A wider range of integers is not drawn from."""

_MOST_LISTED = 256
"""A parameter with more values than this is drawn where it can be."""

_PLAIN = (Integer, Bool, Text, OneOf, Product, Union, Refined, Record, Collection)


class NotDrawn(Exception):
    """A source cannot be relied on in some state, so the operation's arguments must be listed."""

    def __init__(self, operation: Operation, reason: str) -> None:
        super().__init__(reason)
        self.operation = operation


@dataclass(frozen=True)
class Calls:
    claim: MachineClaim
    operation: Operation
    listed: ArgumentSpace
    """It has a placeholder for each parameter that has a source."""
    sources: Sequence[Source] = ()

    @property
    def drawn(self) -> dict[str, Type]:
        return {name: self.operation.parameters[name] for source in self.sources for name in source.names}

    @property
    def doubts(self) -> tuple[str, ...]:
        """What may leave out an enabled call. A game is played by its moves, but a refinement is not."""
        return *self.listed.cuts, *("the moves that moves= offers" for each in self.sources if each.is_rows)

    @property
    def can_be_listed(self) -> bool:
        """Whether a search can do without the sources, and try all values or the integers near zero."""
        try:
            is_whole = not argument_space(self.claim, self.operation).cuts
        except Refusal:
            return False
        return is_whole or all(isinstance(each, Integer) for each in self.drawn.values())

    def rows(self, state: Any) -> list[Row] | ArgumentSpace:
        """The arguments to try in CPython, which include all that are enabled. Raises `NotDrawn`."""
        if not self.sources:
            return self.listed
        if self.claim.override_of(self.operation.function, type(state)):
            raise NotDrawn(self.operation, f"a {type(state).__name__} overrides it")
        state = self.claim.private(state)
        named = (self.operation.named(state, row) for row in self.listed)
        whole = (each for known in named for each in self._completed(known, self.sources))
        return [tuple(known[name] for name in self.operation.parameters) for known in whole]

    def _completed(self, known: Mapping[str, Any], sources: Sequence[Source]) -> Iterator[Mapping[str, Any]]:
        if not sources:
            yield known
            return
        source, *later = sources
        try:
            rows = monitor.monitored(self._values, source, known)
        except NotDrawn:
            raise
        except (Exception, NotExecutable) as error:
            raise NotDrawn(self.operation, f"{source.text} fails: {describe(error)}") from None
        for row in rows:
            yield from self._completed({**known, **dict(zip(source.names, row, strict=True))}, later)

    def _values(self, source: Source, known: Mapping[str, Any]) -> list[Row]:
        if not all(each.run(known) for each in source.guards):
            return []
        operands = [each.run(known) if isinstance(each, Clause) else each for each in source.operands]
        if source.clause is not None and type(operands[0]) not in source.collections:
            raise NotDrawn(self.operation, f"{source.text} asks a {type(operands[0]).__name__}")
        found = source.gather(*operands)
        if isinstance(found, range) and found[LONGEST_RANGE:]:
            raise NotDrawn(self.operation, f"{source.text} allows more than {LONGEST_RANGE} values")
        rows = [each if source.is_rows else (each,) for each in found]
        fits = checker(_row_type(self.operation, source))
        if not (source.is_rows or isinstance(found, range)):
            whole = operands[0] if source.pattern is not None else ()
            if may_stand_for_another(whole) or _may_miss_a_value(found, self.drawn[source.names[0]]):
                raise NotDrawn(
                    self.operation, f"{source.text} may be true of a value that is only equal to an item"
                )
        fitting = [row for row in rows if fits(row)]
        return fitting if isinstance(found, range) else sorted(fitting, key=write)


def _may_miss_a_value(items: Iterable[Any], described: Type) -> bool:
    """Whether a value of the type may be equal to one of the items, and yet be another value."""
    fits, (samples, are_unlike) = checker(described), _samples(described)
    others = [each for each in items if not (fits(each) or _is_of_another_class(each, described))]
    return are_unlike or (bool(others) and (not samples or may_stand_for_another([*others, *samples])))


def _is_of_another_class(item: object, described: Type) -> bool:
    cls = type(item)
    return dataclasses.is_dataclass(cls) and has_plain_equality(cls) and cls not in outline(described)


@cache
def _samples(described: Type) -> tuple[Values, bool]:
    values = listed_values(truncated(described, 1)) or ()
    samples = values[:: 1 + len(values) // _MOST_LISTED]
    return samples, may_stand_for_another(samples)


@cache
def _row_type(operation: Operation, source: Source) -> Type:
    return Product(tuple(operation.parameters[name] for name in source.names))


def is_plain(described: Type) -> bool:
    """Whether equal values of the type are alike, so that one of them can stand for the others."""
    return not described.holds_mutable and all(
        isinstance(each, _PLAIN) and (not isinstance(each, Record) or has_plain_equality(each.cls))
        for each in described.walk()
    )


@cache
def calls_of(claim: MachineClaim, operation: Operation, *, draws: bool = True) -> Calls:
    """Raises `Refusal` if some parameter can neither be drawn nor listed, even in part."""
    if not draws:
        return Calls(claim, operation, argument_space(claim, operation))
    wanted = {
        name: each
        for name, each in parameter_types(claim, operation).items()
        if ((values := listed_values(each)) is None or len(values) > _MOST_LISTED) and is_plain(each)
    }
    found = None
    with contextlib.suppress(Refusal):
        found = _with_sources(claim, operation, sources_of(operation, wanted) if wanted else [])
    moves = claim.machine.moves if isinstance(claim.machine, Game) else None
    if moves and (found is None or found.listed.cuts) and all(map(is_plain, operation.parameters.values())):
        return _with_sources(claim, operation, [offered_by(moves, operation)])
    return found or calls_of(claim, operation, draws=False)


def _with_sources(claim: MachineClaim, operation: Operation, sources: Sequence[Source]) -> Calls:
    drawn = frozenset(name for each in sources for name in each.names)
    listed = argument_space(claim, operation, drawn) if drawn else argument_space(claim, operation)
    return Calls(claim, operation, listed, sources)


def rows_in(
    claim: MachineClaim, operation: Operation, state: Any
) -> tuple[Sequence[Row] | ArgumentSpace, tuple[str, ...]]:
    """The arguments to try in a state, and what is left out of them. Raises `Refusal`."""
    calls = calls_of(claim, operation)
    try:
        return calls.rows(state), calls.listed.cuts
    except NotDrawn:
        return (space := argument_space(claim, operation)), space.cuts


def enabled_actions(claim: MachineClaim, state: Any) -> list[Action]:
    """The calls whose preconditions hold in a state. It raises whatever a precondition raises."""
    if isinstance(claim.machine, Game) and claim.machine.moves is not None:
        return list(claim.machine.moves(state))
    return [
        Action(operation.function, arguments)
        for operation in claim.operations
        for arguments in rows_in(claim, operation, state)[0]
        if claim.is_enabled(state, operation, arguments)
    ]
