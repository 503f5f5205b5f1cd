"""The names under which classes are written, which tell apart those of one name that a claim mixes."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum

from ruleproof.caching import cache
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.classes import built_in_base, family_of
from ruleproof.declarations.types.model import OneOf, Opaque, Record, Type
from ruleproof.graphs import reachable

_mixed: set[type] = set()


def classes_in(described: Type) -> Iterator[type]:
    """The records and enums that a value of the type may hold."""
    for part in described.walk():
        if isinstance(part, Record):
            yield part.cls
        elif isinstance(part, Opaque) and built_in_base(part.classes[0]):
            yield from family_of(part.classes[0])
        elif isinstance(part, OneOf):
            yield from dict.fromkeys(type(value) for value in part.values if isinstance(value, Enum))


def tell_apart(types: Iterable[Type]) -> None:
    """From now on, write the classes that share a name among these types under their long names."""
    by_name = defaultdict[str, set[type]](set)
    for cls in (cls for each in types for cls in classes_in(each)):
        by_name[cls.__name__].add(cls)
    _mixed.update(cls for classes in by_name.values() if len(classes) > 1 for cls in classes)


def written_name(cls: type) -> str:
    return long_name(cls) if cls in _mixed else cls.__name__


@cache
def long_name(cls: type) -> str:
    """An identifier for this class alone, which is the same in each process that loads the project."""
    names = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    name = next((name for name, value in names.items() if value is cls), None)
    if name is None:
        name = cls.__qualname__.replace("<locals>.", "")
        if "<locals>" in cls.__qualname__ or cls.__qualname__ in names:  # A factory may have made several.
            loaded = reachable([object], type.__subclasses__)
            named = (each for each in loaded if each.__qualname__ == cls.__qualname__)
            alike: list[type] = [each for each in named if each.__module__ == cls.__module__]
            name += f".{alike.index(cls) + 1}"
    module = re.sub(rf"^{SPEC_PREFIX}\d+\.", "", cls.__module__)
    return re.sub(r"\W|^(?=\d)", "_", f"{module}.{name}")
