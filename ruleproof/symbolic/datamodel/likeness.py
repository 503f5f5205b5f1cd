"""When it matters which of several values comes first, although they are only compared with each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction

from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.classes import has_plain_equality
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Value, is_scalar, lifted, nominal_class_of

_FAMILIES = (int | float | Fraction | Decimal, str, tuple)
"""Values of two classes in one of these can be equal. Any two in the first or the second have an order."""


def _columns(values: Iterable[Value]) -> Iterator[set[type]]:
    """The classes of the values; and then, for each place inside them, those that `==` and `<` meet there."""
    options = {id(each): each for value in values for each in options_of(value)}.values()
    yield set(map(nominal_class_of, options))
    inside = defaultdict(list)
    for option in options:
        if _is_immutable(nominal_class_of(option)) and not is_scalar(nominal_class_of(option)):
            for place, part in form.places() if isinstance(form := lifted(option), Kind) else ():
                inside[place].append(part)
    anywhere = inside.pop(None, [])
    for parts in inside.values() or [[]] * bool(anywhere):
        yield from _columns([*parts, *anywhere])


def _is_immutable(cls: type) -> bool:
    return cls.__hash__ is not None and has_plain_equality(cls)


def may_be_equal_but_unlike(values: Iterable[Value]) -> bool:
    """Whether two of them might be equal and yet be told apart, as 1 and True can, or two lists."""
    return any(
        not classes.isdisjoint((float, Decimal))
        or not all(map(_is_immutable, classes))
        or any(sum(issubclass(cls, family) for cls in classes) > 1 for family in _FAMILIES)
        for classes in _columns(values)
    )


def may_stand_for_another(values: Iterable[Value]) -> bool:
    """As `may_be_equal_but_unlike`, but it knows that named tuples of different lengths are never equal."""
    options = [each for value in values for each in options_of(value)]
    groups = defaultdict(list)
    for each in options:
        groups[
            len(getattr(cls, "_fields", ())) if issubclass(cls := nominal_class_of(each), tuple) else 0
        ].append(each)
    plain = groups.pop(0, [])
    return any(may_be_equal_but_unlike([*plain, *each]) for each in groups.values() or [[]])


def may_be_partly_ordered(values: Iterable[Value]) -> bool:
    """Whether `<` might raise on only some pairs of them, as on `(1, None)`, `(1, 2)` and `(2, 0)`."""
    outer, *inner = _columns(values)
    return not all(map(_is_immutable, outer)) or not all(
        any(all(issubclass(cls, family) for cls in classes) for family in _FAMILIES) for classes in inner
    )
