"""Guesses narrower types for a state's fields, which fit the states that were reached and not another."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    Integer,
    Product,
    Record,
    Refined,
    Type,
    Union,
    is_none,
    outline,
)
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import write

_DEEPEST = 6
_MOST_NAMED_KEYS = 16


@dataclass(frozen=True)
class Site:
    """A part of the annotation of one field. Without a class, the annotation is that of the state itself."""

    cls: type | None = None
    field: str = ""
    path: tuple[int, ...] = ()
    """The positions of the type arguments that lead to the part."""

    def inside(self, at: int) -> Site:
        return replace(self, path=(*self.path, at))


@dataclass(frozen=True, eq=False)
class Guess:
    site: Site
    mark: str
    """What to add with `Annotated`: `Total`, a bound on the length, or `ge=` or `lt=` for an `Interval`."""
    condition: str
    """An expression over `state` that says the same."""
    mend: Callable[[Any], Any]
    """Gives a value that fits, and is as like the given one as can be."""
    excludes: bool = True
    """If it does not exclude the state itself, it is the other end of a range that does."""
    needs_proof: bool = False
    """A search that tries only small arguments, or stops early, would pass any such limit."""
    keys: str | None = None
    """The narrower type that the keys need for `Total`, with `{}` for their present one."""


@dataclass(frozen=True)
class _Route:
    """The clauses of a generator over `state`, and the expression that then gives the values at a site."""

    expression: str = "state"
    clauses: tuple[str, ...] = ()

    def then(self, suffix: str) -> _Route:
        return replace(self, expression=self.expression + suffix)

    def items(self, suffix: str = "") -> _Route:
        name = f"item{len(self.clauses)}"
        return _Route(name, (*self.clauses, f"for {name} in {self.expression}{suffix}"))

    def only(self, test: str) -> _Route:
        own = self if self.clauses else _Route(f"({self.expression},)").items()
        return replace(own, clauses=(*own.clauses, f"if {test.format(own.expression)}"))

    def holds(self, test: str) -> str:
        text = test.replace("$", self.expression)
        return f"all({text} {' '.join(self.clauses)})" if self.clauses else text


@dataclass
class _Column:
    described: Type
    routes: list[_Route]
    strange: list[Any]
    reached: list[Any]


def tighter_types(described: Type, stranger: Any, reached: Sequence[Any]) -> list[Guess]:
    columns: dict[Site, _Column] = {}
    _collect(columns, Site(), described, _Route(), [stranger], list(reached), _DEEPEST)
    return [
        replace(guess, condition=" and ".join(route.holds(guess.condition) for route in column.routes))
        for site, column in columns.items()
        for guess in _guesses(site, column)
    ]


def mended(described: Type, value: Any, guesses: Sequence[Guess], site: Site | None = None) -> Any:
    """The value with each part made to fit the guesses about it. The given one is not changed."""
    site = site or Site()
    inside = {each.cls for each in described.walk() if isinstance(each, Record)}
    if not any(g.site.cls in inside or (g.site.cls, g.site.field) == (site.cls, site.field) for g in guesses):
        return value  # A set that is built again may have another order.
    match described:
        case Refined(base):
            return mended(base, value, guesses, site)
        case Union(options):
            fitting = (each for each in options if type(value) in outline(each))
            return mended(next(fitting, ANYTHING), value, guesses, site)
        case Record(cls) if type(value) is cls:
            fields = described.fields.items()
            return described.assemble(
                {name: mended(of, getattr(value, name), guesses, Site(cls, name)) for name, of in fields}
            )
        case Product(items):
            return tuple(mended(of, value[at], guesses, site.inside(at)) for at, of in enumerate(items))
        case Collection(_, element, None):
            value = described.of(mended(element, each, guesses, site.inside(0)) for each in value)
        case Collection(_, _, of) if of is not None:
            value = described.of(
                (key, mended(of, each, guesses, site.inside(1))) for key, each in value.items()
            )
        case Integer():
            pass
        case _:
            return value
    for guess in (each for each in guesses if each.site == site):
        value = guess.mend(value)
    return value


def _items(described: Collection, value: Any) -> Any:
    return value if described.value is None else value.items()


def _collect(
    columns: dict[Site, _Column],
    site: Site,
    described: Type,
    route: _Route,
    strange: list[Any],
    reached: list[Any],
    depth: int,
) -> None:
    """A class's annotation is about all of its instances, wherever they are in the state."""

    def descend(site: Site, part: Type, route: _Route, values: Any) -> None:
        if depth:
            sides = ([item for each in side for item in values(each)] for side in (strange, reached))
            _collect(columns, site, part, route, next(sides), next(sides), depth - 1)

    if isinstance(described, Integer | Collection):
        column = columns.setdefault(site, _Column(described, [], [], []))
        column.routes.append(route)
        column.strange += strange
        column.reached += reached
    match described:
        case Refined(base):
            _collect(columns, site, base, route, strange, reached, depth)
        case Union(options):
            others = [each for each in options if not is_none(each)]
            for option in others:
                if isinstance(option, Record):
                    own = route.only(f"isinstance({{}}, {option.cls.__name__})")
                    descend(site, option, own, lambda each, cls=option.cls: [each] * (type(each) is cls))
                elif len(others) == 1:
                    descend(
                        site, option, route.only("{} is not None"), lambda each: [each] * (each is not None)
                    )
        case Record(cls) if not described.arguments:
            for name, part in described.fields.items():
                descend(
                    Site(cls, name),
                    part,
                    route.then(f".{name}"),
                    lambda each, name=name: [getattr(each, name)],
                )
        case Product(items):
            for at, part in enumerate(items):
                descend(site.inside(at), part, route.then(f"[{at}]"), lambda each, at=at: [each[at]])
        case Collection(_, element, None):
            descend(site.inside(0), element, route.items(), iter)
        case Collection(_, _, value) if value is not None:
            descend(site.inside(1), value, route.items(".values()"), lambda each: each.values())


def _guesses(site: Site, column: _Column) -> Iterator[Guess]:
    described, strange, reached = column.described, column.strange, column.reached
    if not (strange and reached):
        return
    if isinstance(described, Integer):
        yield from _bounds(site, described, strange, reached)
    elif isinstance(described, Collection):
        if described.value is not None and (total := _total(site, described, strange, reached)):
            yield total
        else:
            yield from _lengths(site, described, list(map(len, strange)), reached)


def _bounds(site: Site, described: Integer, strange: list[int], reached: list[int]) -> Iterator[Guess]:
    """The counterexample is as small as can be, so a bound that just excludes it is likely the true one."""
    low, high = min(reached), max(reached)
    below, above = [each for each in strange if each < low], [each for each in strange if each > high]
    if not (below or above):
        return
    least = max(max(below) + 1, min(low, 0)) if below else min(low, 0)
    if least > described.domain.low:
        yield Guess(
            site,
            f"ge={least}",
            f"$ >= {least}",
            partial(max, least),
            bool(below),
            needs_proof=least not in (0, 1),
        )
    limit = min(above, default=high + 1)
    if limit <= described.domain.high:
        yield Guess(
            site, f"lt={limit}", f"$ < {limit}", partial(min, limit - 1), bool(above), needs_proof=True
        )


def _lengths(site: Site, described: Collection, strange: list[int], reached: list[Any]) -> Iterator[Guess]:
    low, high = min(map(len, reached)), max(map(len, reached))

    def resized(least: int, most: float, value: Any) -> Any:
        items = [item for each in (value, reached[0]) for item in _items(described, each)]
        size = min(max(len(value), least), most)
        return next(each for at in range(len(items) + 1) if len(each := described.of(items[:at])) == size)

    if low == high > 0 and set(strange) != {low}:
        yield Guess(site, f"Len({low}, {low})", f"len($) == {low}", partial(resized, low, low))
    if shorter := [each + 1 for each in strange if each < low]:
        least = max(shorter)
        yield Guess(site, f"MinLen({least})", f"len($) >= {least}", partial(resized, least, math.inf))
    if longer := [each - 1 for each in strange if each > high > 0]:
        most = min(longer)
        yield Guess(site, f"MaxLen({most})", f"len($) <= {most}", partial(resized, 0, most), needs_proof=True)


def _total(site: Site, described: Collection, strange: list[Any], reached: list[Any]) -> Guess | None:
    keys = set(reached[0])
    if not keys or any(set(each) != keys for each in reached) or all(set(each) == keys for each in strange):
        return None

    def completed(value: Any) -> Any:
        return described.of((key, value.get(key, usual)) for key, usual in reached[0].items())

    guess, listed = (
        Guess(site, "Total", f"len($) == {len(keys)}", completed),
        listed_values(described.element),
    )
    if listed is not None and keys == set(listed):
        return guess
    with contextlib.suppress(TypeError, ValueError):
        if listed is not None and keys == {(a, b) for a, b in listed if a != b}:
            narrower = "Annotated[{}, Predicate(lambda pair: pair[0] != pair[1])]"
            return replace(guess, condition=f"{guess.condition} and all(a != b for a, b in $)", keys=narrower)
    names = sorted(map(write, keys))
    if set(map(type, keys)) == {int} and all(b == a + 1 for a, b in itertools.pairwise(sorted(keys))):
        narrower = f"Annotated[{{}}, Interval(ge={min(keys)}, lt={max(keys) + 1})]"
    elif set(map(type, keys)) <= {int, str} and len(keys) <= _MOST_NAMED_KEYS:
        narrower = f"Literal[{', '.join(names)}]"
    else:
        return None
    has_each = f"all(key in $ for key in ({', '.join(names)},))"
    return replace(guess, condition=f"{guess.condition} and {has_each}", keys=narrower)
