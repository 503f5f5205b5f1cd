"""How a value is made for a parameter that is no data: a callable, a path, a stream or a `Random`."""

from __future__ import annotations

import collections.abc
import io
import pathlib
import random
import typing
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.annotations import read_type
from ruleproof.declarations.types.model import (
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Text,
    Type,
    Unresolved,
)
from ruleproof.logic.domain import Domain
from ruleproof.project.makers import Maker, class_in
from ruleproof.runtime.tabled import Tabled

_MOST_CASES = 6
_TEXT_STREAM = Maker("io.StringIO", io.StringIO, {"text": Text()}, by_position=1)
_BYTE_STREAM = Maker("io.BytesIO", io.BytesIO, {"content": read_type(bytes, {})}, by_position=1)
_MAKERS: list[tuple[tuple[Any, ...], Maker]] = [
    ((random.Random,), Maker("random.Random", random.Random, {"seed": Integer(Domain(0, 9999))}, 1)),
    ((typing.TextIO, typing.IO[str], io.StringIO, io.TextIOBase), _TEXT_STREAM),
    ((typing.BinaryIO, typing.IO[bytes], io.BytesIO), _BYTE_STREAM),
    *(
        ((each,), Maker(each.__name__, each, {"text": Text()}, by_position=1))
        for each in (pathlib.Path, pathlib.PurePath, pathlib.PurePosixPath, pathlib.PureWindowsPath)
    ),
]
FILE_METHODS = frozenset(dir(pathlib.Path)) - frozenset(dir(pathlib.PurePath))
"""What a `Path` can do to the file system."""


@cache
def stand_in_for(described: Type) -> Maker | None:
    if type(described) is not Opaque:
        return None
    annotation = described.annotation
    if (typing.get_origin(annotation) or annotation) is collections.abc.Callable:
        return _function(*(typing.get_args(annotation) or (..., Any)))
    return next((maker for annotations, maker in _MAKERS if annotation in annotations), None)


def _function(parameters: Any, returned: Any) -> Maker | None:
    """It tells its arguments apart by `==`, so it is constant if they are objects of the project's."""
    result = read_type(returned, {})
    if any(isinstance(each, Unresolved) for each in result.walk()):
        return None
    taken = tuple(read_type(each, {}) for each in parameters) if isinstance(parameters, list) else ()
    is_told = bool(taken) and all(_has_equals(part) for each in taken for part in each.walk())
    case = Product((Product(taken if is_told else ()), result))
    table = {
        "arity": OneOf((len(taken) if isinstance(parameters, list) else None,)),
        "cases": Collection(tuple, case, length=Domain(0, _MOST_CASES * is_told)),
        "otherwise": result,
    }
    return Maker("lambda", Tabled, table)


def _has_equals(described: Type) -> bool:
    if (cls := class_in(described)) is not None:
        return cls.__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
    return stand_in_for(described) is None and not isinstance(described, Unresolved)
