"""What a proof takes for granted of the inputs whose types say less than their classes do."""

from __future__ import annotations

from collections import abc
from collections.abc import Iterable, Iterator

from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.model import Entries, Record, Type
from ruleproof.declarations.types.settings import class_of_values
from ruleproof.declarations.types.typed_dicts import keys_left_out
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Ref
from ruleproof.symbolic.values.unbounded.abstract import law_of, protocol_of


def premises_of_types(types: Iterable[Type], limits: Limits) -> Iterator[str]:
    for part in (part for each in types for part in each.walk()):
        if isinstance(part, Entries):
            yield f"each {part} among the inputs has only keys that the project's TypedDicts declare"
            for cls, key in keys_left_out(part, type_of):
                yield f"no {part} among the inputs has the key {key!r} of {cls.__name__}"
        elif isinstance(part, Record):
            for name, each in part.fields.items():
                if (made := class_of_values(each)) is not None:
                    yield f"each value of {part}.{name} is the {made.__name__} that its factory makes"
        elif limits.is_any_size and (protocol := protocol_of(part)):
            yield law_of(protocol)


def limits_of_protocols(types: Iterable[Type], changed: Iterable[Ref]) -> Iterator[str]:
    """An abstract collection may be any other input, or a view of one, and two iterables may be one."""
    found = [protocol for each in types for protocol in _protocols_in(each, ())]
    if found and any(hasattr(each.cls, "__iter__") or hasattr(each.cls, "__getitem__") for each in changed):
        yield f"what the call changes is no {found[0].__name__} among the inputs"
    if found.count(abc.Iterable) > 1:
        yield "each Iterable among the inputs is an object of its own"


def _protocols_in(described: Type, around: tuple[Type, ...]) -> Iterator[type]:
    """One for each place, though several places may share one type."""
    if protocol := protocol_of(described):
        yield protocol
    if described not in around and any(map(protocol_of, described.walk())):
        for part in described.parts():
            yield from _protocols_in(part, (*around, described))
