"""The ways in which mutable inputs can be one object, each of which is a case of its own.

Sharing shows only where an object is changed or asked for its identity. So the inputs are first taken to be
apart, and places are then joined only with one that some evaluation has touched. Any other joint behaves as
two equal objects do, and those are covered.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from ruleproof import logic
from ruleproof.declarations.types.model import (
    Collection,
    Entries,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Type,
    Union,
    Variable,
    alternatives_in,
    outline,
)
from ruleproof.declarations.types.variables import has_variables
from ruleproof.project.claims.ownership import Chance, Openness, openness_of
from ruleproof.runtime.truncation import as_built_in
from ruleproof.symbolic.datamodel.shapes import Built, Empty, Shape, admits
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Ref

Way = frozenset[frozenset[str]]
"""The groups of places that hold one object, by their names. A place in no group has its object alone."""

APART: Way = frozenset()


@dataclass(frozen=True)
class Holder:
    """A place among the inputs that holds a mutable object. It has the name that a layout gives it."""

    name: str
    described: Type
    openness: Openness = field(default_factory=Openness)
    field_of: tuple[type, str] | None = None
    around: tuple[Holder, ...] = ()
    """The mutable records that it lies in."""
    options: tuple[tuple[str, int], ...] = ()
    """The option of each union that it lies in."""
    is_item: bool = False
    """It lies in a collection or a recursive record, and so stands for any number of places."""

    @property
    def cls(self) -> type:
        [cls] = outline(self.described)
        assert isinstance(cls, type)
        return cls

    def excludes(self, other: Holder) -> bool:
        own = dict(self.options)
        return any(own.get(union, at) != at for union, at in other.options)


def _holders_in(place: Holder, inside: tuple[type, ...] = ()) -> Iterator[Holder]:
    described, name = place.described, place.name
    if not described.holds_mutable:
        return
    if described.is_mutable and isinstance(described, Collection | Record | Entries):
        yield place
    around = (*place.around, place) if described.is_mutable else place.around
    inner = replace(place, around=around, field_of=None, openness=Openness().inside(place.openness))
    parts: list[Holder] = []
    match described:
        case Refined(base):
            parts = [replace(place, described=base)]
        case Variable(constraints=constraints):
            parts = [replace(place, name=f"{name}…", described=each, is_item=True) for each in constraints]
        case Entries(fields=fields):
            parts = [replace(inner, name=f"{name}[{key!r}]", described=each) for key, each in fields.items()]
        case Opaque() if (built_in := as_built_in(described)) is not None:
            parts = [replace(place, described=built_in)]
        case Union(options):
            for at, each in enumerate(options):
                chosen = place.options if place.is_item else (*place.options, (name, at))
                parts.append(replace(place, name=f"{name}|{at}", described=each, options=chosen))
        case Product(items):
            parts = [replace(inner, name=f"{name}[{at}]", described=each) for at, each in enumerate(items)]
        case Collection():
            parts = [replace(inner, name=f"{name}[]", described=e, is_item=True) for e in described.parts()]
        case Record(cls) if cls not in inside:
            for key, each in described.fields.items():
                is_recursive = any(isinstance(part, Record) and part.cls is cls for part in each.walk())
                own = replace(inner, name=f"{name}.{key}", described=each, field_of=(cls, key))
                openness = openness_of(cls, key).inside(place.openness) if each.holds_mutable else Openness()
                parts.append(replace(own, openness=openness, is_item=place.is_item or is_recursive))
            inside = (*inside, cls)
        case Record(cls):  # Its fields have been listed once, and now stand for many.
            rest = (each for each in described.walk() if isinstance(each, Collection | Record | Entries))
            yield from (Holder(f"{name}…", each, is_item=True) for each in rest if each.is_mutable)
    for part in parts:
        yield from _holders_in(part, inside)


def _coincide(a: Type, b: Type) -> Chance:
    """Whether one value is of both types. It surely can be if a type checker takes them to be the same.

    A collection that is of both only while it is empty does not count.
    """
    left, right = alternatives_in(a), alternatives_in(b)
    table = [[_coincide_plainly(x, y) for y in right] for x in left]
    best = [max(row, default=Chance.NEVER) for row in (*table, *zip(*table, strict=True))]
    return max(min(best, default=Chance.NEVER), Chance(any(best)))


def _coincide_plainly(a: Type, b: Type) -> Chance:
    if isinstance(a, Opaque) and isinstance(b, Opaque) and a.annotation == b.annotation:
        return Chance.SURELY
    if isinstance(a, Opaque) or isinstance(b, Opaque):
        return Chance.PERHAPS
    if outline(a).isdisjoint(outline(b)):
        is_named_tuple = any(isinstance(x, Record) and issubclass(x.cls, tuple) for x in (a, b))
        return Chance(is_named_tuple and tuple in outline(a) | outline(b))
    if isinstance(a, OneOf) and isinstance(b, OneOf):
        own, other = set(a.values), set(b.values)
        return Chance.SURELY if own == other else Chance(not own.isdisjoint(other))
    rows = [each.arguments if isinstance(each, Record) else each.parts() for each in (a, b)]
    if type(a) is not type(b) or len(rows[0]) != len(rows[1]):
        return Chance.PERHAPS
    return min(map(_coincide, *rows), default=Chance.SURELY)


class Sharing:
    """The places of one claim's inputs, and what its evaluations have done to them."""

    def __init__(self, parameters: Mapping[str, Type]) -> None:
        self._holders = [each for item in parameters.items() for each in _holders_in(Holder(*item))]
        self.places = {each.name: each for each in self._holders if not each.is_item}
        self.names: dict[Ref, frozenset[str]] = {}
        """The places of each object that a layout has made for some."""

    @property
    def _made(self) -> set[str]:
        return set().union(*self.names.values())

    def _touched(self, refs: Iterable[Ref]) -> set[str]:
        """A record counts as touched with what it holds, since to share the record is to share that."""
        places = (self.places[name] for each in refs for name in self.names.get(each, ()))
        return {each.name for place in places for each in (place, *place.around)}

    def _by_types(self, a: Holder, b: Holder) -> Chance:
        is_possible = a.cls is b.cls and not a.excludes(b)
        return _coincide(a.described, b.described) if is_possible else Chance.NEVER

    def _of_pair(self, a: Holder, b: Holder) -> Chance:
        return min(self._by_types(a, b), a.openness.meets(b.openness))

    def chance_of(self, way: Way) -> Chance:
        return min(self._of_pair(self.places[a], self.places[b]) for a, b in self.pairs_in(way))

    def pairs_in(self, way: Way) -> list[tuple[str, str]]:
        pairs = itertools.combinations(self.places, 2)
        return [pair for pair in pairs if any(group.issuperset(pair) for group in way)]

    def next_to(self, way: Way, refs: Iterable[Ref]) -> Iterator[Way]:
        """The ways that join one more place, or group of places, with one that has been touched."""
        touched, made = self._touched(refs), self._made
        alone = (frozenset([each]) for each in self.places if each in made)
        groups = dict.fromkeys(next((group for group in way if own <= group), own) for own in alone)
        for a, b in itertools.combinations(groups, 2) if touched else ():
            if not touched.isdisjoint(a | b) and self._is_possible(wider := way - {a, b} | {a | b}):
                yield wider

    def _is_possible(self, way: Way) -> bool:
        """A record that is an earlier one has that one's fields, so its own are in no group."""
        later = {name for _, name in self.pairs_in(way)}
        outer = (each.name for group in way for name in group for each in self.places[name].around)
        return later.isdisjoint(outer) and self.chance_of(way) > Chance.NEVER

    def left_out(self, refs: Iterable[Ref]) -> list[type]:
        """The classes of the objects that were touched, and may be one with an item that no way covers."""
        refs, made = list(refs), self._made
        items = [each for each in self._holders if each.is_item or each.name not in made]
        found = {each.cls for each in refs if each not in self.names} & {each.cls for each in items}
        for place in map(self.places.__getitem__, self._touched(refs)):
            found |= {place.cls for each in items if self._of_pair(place, each)}
        return sorted(found, key=lambda each: each.__name__)

    def premises(self, refs: Iterable[Ref]) -> Iterator[str]:
        """What was taken from the text of a class, to rule out a way that the types allow."""
        for a, b in itertools.product(map(self.places.__getitem__, self._touched(refs)), self._holders):
            if a is not b and self._by_types(a, b) and not self._of_pair(a, b):
                for cls, name in (
                    each.field_of for each in (a, b) if each.field_of and not each.openness.takes
                ):
                    is_hidden = not openness_of(cls, name).gives
                    who = "no other code holds" if is_hidden else "it has made for that field"
                    yield f"each {cls.__name__} has in {name} an object that {who}"

    def denial_of(self, way: Way) -> str:
        """The condition that rules this way out, as a precondition would state it."""
        return re.sub(r"\|[0-9]+", "", " or ".join(f"{a} is not {b}" for a, b in self.pairs_in(way)))


@dataclass(kw_only=True)
class SharingLayout(Layout):
    """Lays out one object for each group of places."""

    sharing: Sharing
    way: Way = APART
    _made: dict[frozenset[str], _Object] = field(default_factory=dict)

    def shape(self, described: Type, name: str, *, is_outermost: bool = False) -> Shape:
        place = self.sharing.places.get(name)
        if place is None or not isinstance(described, Collection | Record | Entries):
            return super().shape(described, name, is_outermost=is_outermost)
        group = next((each for each in self.way if name in each), None)
        if group is None:
            return _Object(self.sharing, frozenset([name]), super().shape(described, name))
        if group not in self._made:
            types = (each.described for each in self.sharing.places.values() if each.name in group)
            known = (each for each in types if has_variables(described) and not has_variables(each))
            self._made[group] = _Object(self.sharing, group, super().shape(next(known, described), name))
            return _Shared(self._made[group], described, is_first=True)
        return _Shared(self._made[group], described, is_first=False)


class _Object(Shape):
    def __init__(self, sharing: Sharing, group: frozenset[str], content: Shape) -> None:
        self.sharing, self.group, self.parts = sharing, group, [content]
        self.built: Built | None = None

    def build(self, ev: Evaluator) -> Built:
        self.built = value, _ = self.parts[0].build(ev)
        if isinstance(value, Ref):
            self.sharing.names[value] = self.group
        return self.built


class _Shared(Shape):
    """One of the places of an object, which must be within the type of each."""

    def __init__(self, shared: _Object, described: Type, *, is_first: bool) -> None:
        self.shared, self.described, self.parts = shared, described, [shared] * is_first

    def build(self, ev: Evaluator) -> Built:
        if (built := self.shared.build(ev) if self.parts else self.shared.built) is None:
            raise Empty
        value, valid = built
        return value, logic.both(valid, admits(ev, lambda: fits(ev, value, self.described)))
