"""A few values of a type, for where none can be put together. Only unusual types need Hypothesis."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any

from ruleproof.declarations.types.model import Collection, Entries, Opaque, Type
from ruleproof.engines.sample.drawing.scalars import class_of_scalar
from ruleproof.engines.sample.drawing.variations import Variations
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.monitor import check_deeply, monitored
from ruleproof.runtime.truncation import as_built_in

if TYPE_CHECKING:
    from ruleproof.engines.sample.strategies import Strategies

_DRAWS = 60


@cache
def _strategies() -> Strategies:
    from ruleproof.engines.sample.strategies import Strategies

    return Strategies()


def _is_unusual(described: Type) -> bool:
    is_plain = not isinstance(described, Opaque) or isinstance(described, Entries)
    return not (is_plain or class_of_scalar(described) or as_built_in(described))  # type: ignore[arg-type]


def require_drawable(types: Iterable[Type]) -> None:
    """Raises `Refusal`."""
    for part in (part for each in types for part in each.walk()):
        if _is_unusual(part) or (isinstance(part, Collection) and part.is_total):
            _strategies().of(part)


def examples_of(described: Type, known: Mapping[type, Sequence[Any]] | None = None) -> Sequence[Any]:
    """They are always the same ones. `known` has values of records, such as the states of a machine."""
    return (known or {}).get(getattr(described, "cls", object)) or _drawn(described)


@cache
def _drawn(described: Type) -> Sequence[Any]:
    if _is_unusual(described):
        return _strategies().examples(described)
    variations, found = Variations(Random(0), lambda each: _drawn(each) if _is_unusual(each) else (), {}), []
    for at in range(_DRAWS):
        with contextlib.suppress(Exception):
            monitored(check_deeply, value := variations.fresh(described, at % 6))
            found += [value] * checker(described)(value)
    return found
