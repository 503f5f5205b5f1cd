"""The marks in `Annotated`, which narrow a type. The prover evaluates the predicates here."""

from __future__ import annotations

import dataclasses
import enum
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import annotated_types as marks

from ruleproof.declarations.sources import Place, name_of
from ruleproof.declarations.types.model import (
    ANY_INTEGER,
    ANY_LENGTH,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Record,
    Refined,
    Type,
    Unchecked,
    Union,
    Unresolved,
    is_none,
    union_of,
)
from ruleproof.declarations.types.vdm_values import Invariant
from ruleproof.language.errors import RuleproofError
from ruleproof.language.machines import Symmetric
from ruleproof.language.maps import Total
from ruleproof.logic.domain import Domain


def is_narrowed(described: Type) -> bool:
    """Whether the type may say more of a value than its class. A record checks its own fields."""
    match described:
        case Integer(domain):
            return domain != ANY_INTEGER
        case OneOf(values):
            return any(each is not None and not _has_every_member(values, type(each)) for each in values)
        case Record():
            return any(map(is_narrowed, described.arguments))
        case Collection() if described.length != ANY_LENGTH or described.is_total:
            return True
    return isinstance(described, Refined | Unresolved) or any(map(is_narrowed, described.parts()))


def _has_every_member(values: tuple[object, ...], cls: type) -> bool:
    return issubclass(cls, enum.Enum) and set(cls) <= set(values)


def unless_narrowed(plain: Opaque, hidden: Iterable[Type]) -> Type:
    """`plain` checks none of the `hidden` types, which will do only if they have no bounds."""
    return Unchecked(plain.annotation, read=lambda: plain) if any(map(is_narrowed, hidden)) else plain


def flattened(metadata: Iterable[object]) -> Iterator[object]:
    for each in metadata:
        if isinstance(each, marks.GroupedMetadata):
            yield from flattened(each)
        elif type(each).__name__ == "FieldInfo" and type(each).__module__ == "pydantic.fields":
            yield from flattened(each.metadata)  # type: ignore[attr-defined]
        else:
            yield each


_BOUNDS: dict[type, tuple[str, Callable[[Any, Any], object], Callable[[Any], Domain]]] = {
    marks.Ge: ("ge", operator.le, lambda limit: Domain(low=math.ceil(limit))),
    marks.Gt: ("gt", operator.lt, lambda limit: Domain(low=math.floor(limit) + 1)),
    marks.Le: ("le", operator.ge, lambda limit: Domain(high=math.floor(limit))),
    marks.Lt: ("lt", operator.gt, lambda limit: Domain(high=math.ceil(limit) - 1)),
}
"""For each bound: the field that has its limit, how the limit compares with a value, and its integers."""


class BadMark(RuleproofError):
    """A mark does not suit its type. Only the reader of the annotation knows where that stands."""

    def at(self, place: Place) -> RuleproofError:
        file = Path(place.file)
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        return RuleproofError(f"{shown}:{place.line}: {self}")


def constrained(base: Type, mark: object) -> Type:
    if isinstance(mark, Invariant):
        return Refined(base, mark.holds, name_of(mark.holds))
    if isinstance(base, Union):
        return union_of(each if is_none(each) else constrained(each, mark) for each in base.options)
    if isinstance(base, Refined):
        return dataclasses.replace(base, base=constrained(base.base, mark))
    if type(mark) in _BOUNDS:
        name, compare, domain = _BOUNDS[type(mark)]
        limit = getattr(mark, name)
        if isinstance(base, Integer) and isinstance(limit, int | float) and abs(limit) != math.inf:
            return dataclasses.replace(base, domain=base.domain.meet(domain(limit)))
        return Refined(base, partial(compare, limit), repr(mark))
    if isinstance(mark, marks.MinLen | marks.MaxLen):
        length = Domain(mark.min_length) if isinstance(mark, marks.MinLen) else Domain(0, mark.max_length)
        if isinstance(base, Collection):
            return dataclasses.replace(base, length=base.length.meet(length))
        return Refined(base, partial(has_length, length.low, length.high), repr(mark))
    if mark is Total and isinstance(base, Collection) and base.value is not None:
        return dataclasses.replace(base, is_total=True)
    if mark is Symmetric:
        if not isinstance(base, Integer | OneOf):
            raise BadMark(f"Symmetric marks a range of integers, an Enum or a Literal, not {base}")
        return dataclasses.replace(base, is_symmetric=True)
    if isinstance(mark, marks.MultipleOf):
        return Refined(base, partial(is_multiple, mark.multiple_of), repr(mark))
    if isinstance(mark, marks.Predicate):
        return Refined(base, mark.func, name_of(mark.func))
    return base if _is_remark(mark) else Unchecked(f"Annotated[{base}, {mark!r}]", read=lambda: base)


def _is_remark(mark: object) -> bool:
    """Whether the mark is known to say nothing of the values. Any other may be some library's bound."""
    is_plain = mark is None or mark is Total or isinstance(mark, str | int | enum.Enum | marks.Unit)
    return is_plain or type(mark).__name__ in ("Doc", "DocInfo", "deprecated", "Strict")


def has_length(least: int, most: int, value: Any) -> bool:
    return least <= len(value) <= most


def is_multiple(divisor: Any, value: Any) -> bool:
    return bool(value % divisor == 0)


def is_subclass(base: type, value: Any) -> bool:
    return issubclass(value, base)
