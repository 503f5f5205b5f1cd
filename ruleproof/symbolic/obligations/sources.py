"""Where a precondition says that an argument comes from, as in `m in s.sent` or `0 <= i < len(s.frames)`.

A search then tries only those values, and misses no call that is enabled. It still evaluates the whole
precondition on each, so a source may well have too many.
"""

from __future__ import annotations

import ast
import inspect
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import eq, ge, gt, ne
from typing import Any

from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Integer, Type, is_named_tuple
from ruleproof.language.maps import Map
from ruleproof.project.claims.subjects import Operation
from ruleproof.symbolic.obligations import candidates
from ruleproof.symbolic.obligations.clauses import Clause, clauses_of
from ruleproof.symbolic.state.classes import generating_dataclass, has_plain_equality

COLLECTIONS = frozenset(
    {set, frozenset, dict, Map, list, tuple, range, deque, defaultdict, OrderedDict, Counter}
    | {type(getattr({}, view)()) for view in ("keys", "values", "items")}
)
"""For these, `in` is true exactly of what a loop over them gives."""

_LOWER, _UPPER = {ast.GtE: 0, ast.Gt: 1}, {ast.LtE: 1, ast.Lt: 0}
"""What to add to `x` in `p >= x` and so on, to get an end of a `range`."""

_ON_ZERO: dict[type, Callable[[int, int], bool]] = {ast.Gt: gt, ast.GtE: ge, ast.NotEq: ne, ast.Eq: eq}
_MIRRORED: dict[type, type] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
}


@dataclass(frozen=True, eq=False)
class Source:
    """`gather(*operands)` is a set or a range, with each value of some parameters that can enable a call."""

    names: tuple[str, ...]
    gather: Callable[..., Any]
    operands: tuple[Any, ...]
    """Each is a `Clause` to evaluate, or a constant."""
    clause: Clause | None = None
    """The `p in collection` that it comes from, whose collection is then the first operand."""
    earlier: tuple[Clause, ...] = ()
    """The clauses that are evaluated before it."""
    guards: tuple[Clause, ...] = ()
    """Those of them that need none of its values, nor those of a later source."""
    pattern: Clause | None = None
    """What is looked for in the collection, if that is more than a parameter."""

    collections: frozenset[type] = COLLECTIONS
    """The classes of collection for which the clause is false of all but their items."""
    is_exact: bool = False
    """Whether the clause is true of each value."""

    @property
    def is_rows(self) -> bool:
        """Whether each value is a tuple with an item for each name."""
        return self.gather is candidates.offered

    @property
    def text(self) -> str:
        node = self.clause and self.clause.node
        return (
            f"`{ast.unparse(node)}`"
            if node
            else "moves="
            if self.is_rows
            else f"the condition on {self.names[0]}"
        )


def offered_by(moves: Callable[..., Any], operation: Operation) -> Source:
    """The arguments in the actions that a game offers."""
    call = Clause(moves, {next(iter(inspect.signature(moves).parameters)): operation.state_name}, None)
    return Source(tuple(operation.parameters), candidates.offered, (call, operation.function))


def sources_of(operation: Operation, wanted: Mapping[str, Type]) -> list[Source]:
    """Sources for some of these parameters. Each needs only the other parameters and earlier sources."""
    clauses, left = clauses_of(operation), dict(wanted)
    while True:
        found = list(_sources(clauses, left))
        # A parameter without a source is listed, and so the sources of others may use it.
        if not (lacking := [name for name in left if all(name not in each.names for each in found)]):
            return found
        del left[lacking[-1]]


def _sources(clauses: Sequence[Clause], wanted: Mapping[str, Type]) -> Iterator[Source]:
    left = dict(wanted)
    for at, clause in enumerate(clauses):
        for name, described in list(left.items()):
            found = (
                _by_membership(clause, name, left)
                or _by_count(clause, name, left)
                or _by_bounds(clauses[: at + 1], name, described, left)
            )
            if found is not None:
                guards = tuple(each for each in clauses[:at] if each.mentions.isdisjoint(left))
                yield replace(found, earlier=tuple(clauses[:at]), guards=guards)
                del left[name]


def _by_membership(clause: Clause, name: str, unknown: Mapping[str, Type]) -> Source | None:
    match clause.node:
        case ast.Compare(sought, [ast.In()], [node]) if clause.part(node).mentions.isdisjoint(unknown):
            collection = clause.part(node)
        case _:
            equal = (other for relation, other in _relations(clause, name, unknown) if relation is ast.Eq)
            return next((Source((name,), candidates.only, (each,)) for each in equal), None)
    if clause.parameter(sought) == name:
        return Source((name,), candidates.members, (collection,), clause, is_exact=True)
    if (found := _place_in(clause, sought, name)) is None:
        return None
    return Source((name,), found[0], (collection, *found[1:]), clause, pattern=clause.part(sought))


def _by_count(clause: Clause, name: str, unknown: Mapping[str, Type]) -> Source | None:
    """A bag is asked with `bag[m] > 0` or `bag.get(m, 0) > 0`, which is false of a key that it lacks."""
    match clause.node:
        case ast.Compare(count, [operator], [ast.Constant(int(limit))]) if type(operator) in _ON_ZERO:
            if _ON_ZERO[type(operator)](0, limit):
                return None
        case count:
            pass
    match count:
        case ast.Subscript(bag, key):
            classes = frozenset[type]({Counter})
        case ast.Call(ast.Attribute(bag, "get"), [key, ast.Constant(0)], []):
            classes = frozenset({dict, Map, defaultdict, Counter})
        case _:
            return None
    if clause.parameter(key) != name or not clause.part(bag).mentions.isdisjoint(unknown):
        return None
    return Source((name,), candidates.members, (clause.part(bag),), clause, collections=classes)


def _place_in(clause: Clause, pattern: ast.expr, name: str) -> tuple[Any, ...] | None:
    """How to take the parameter's value from a tuple or a record that is written with it as a part."""
    if any(isinstance(each, ast.Starred) for each in ast.iter_child_nodes(pattern)):
        return None
    match pattern:
        case ast.Tuple(items) if name in (names := list(map(clause.parameter, items))):
            return candidates.items_at, len(names), names.index(name)
        case ast.Call(callee, given, named) if _only_stores(cls := clause.outside(callee)):
            fields = list(inspect.signature(cls).parameters)
            parts = [*zip(fields, given, strict=False), *((each.arg, each.value) for each in named)]
            for field in (field for field, part in parts if field and clause.parameter(part) == name):
                if is_named_tuple(cls):
                    return candidates.items_at, len(fields), fields.index(field)
                return candidates.fields_of, cls, field
    return None


def _only_stores(cls: object) -> bool:
    """Whether it is a record whose constructor only stores its arguments, and whose `==` compares all."""
    if not (isinstance(cls, type) and is_record(cls) and has_plain_equality(cls)):
        return False
    is_generated = "_fields" in vars(cls) if is_named_tuple(cls) else generating_dataclass(cls, "__init__")
    record = record_type(cls)
    is_plain = bool(is_generated) and not record.derives_fields and not hasattr(cls, "__post_init__")
    return is_plain and set(inspect.signature(cls).parameters) == set(record.fields)


def _relations(clause: Clause, name: str, unknown: Mapping[str, Type]) -> Iterator[tuple[type, Clause]]:
    """The clause as `name relation other`, if the other side is known."""
    match clause.node:
        case ast.Compare(left, [operator], [right]) if (relation := type(operator)) in _MIRRORED:
            for own, how, other in (left, relation, right), (right, _MIRRORED[relation], left):
                if clause.parameter(own) == name and clause.part(other).mentions.isdisjoint(unknown):
                    yield how, clause.part(other)


def _by_bounds(
    clauses: Sequence[Clause], name: str, described: Type, unknown: Mapping[str, Type]
) -> Source | None:
    """At least one end is in a clause. The other may be in the type."""
    if not isinstance(described, Integer):
        return None
    relations = [each for clause in clauses for each in _relations(clause, name, unknown)]
    lows: list[tuple[Any, int]] = [(other, _LOWER[how]) for how, other in relations if how in _LOWER]
    highs: list[tuple[Any, int]] = [(other, _UPPER[how]) for how, other in relations if how in _UPPER]
    low, high, _ = described.domain
    if not (lows or highs):
        return None
    lows += [(low, 0)] * isinstance(low, int)
    highs += [(high, 1)] * isinstance(high, int)
    if not (lows and highs):
        return None
    return Source((name,), candidates.between, (lows[0][0], highs[0][0], lows[0][1], highs[0][1]))
