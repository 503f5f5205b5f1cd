"""Reads a `TypedDict` into a type."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.lazy import annotations_of, without_picks
from ruleproof.declarations.types.classes import names_around
from ruleproof.declarations.types.model import Deferred, Entries, Opaque, Type, union_of

_QUALIFIERS = ("Required", "NotRequired", "ReadOnly")
_being_read: set[type] = set()


def is_typed_dict(cls: object) -> bool:
    """`typing_extensions` has a class of its own for them."""
    return isinstance(cls, type) and issubclass(cls, dict) and type(cls).__name__ == "_TypedDictMeta"


def read_typed_dict(cls: Any, read: Callable[..., Type]) -> Type | None:
    """None if its annotations name something that is not defined. Where it holds itself, it is read late."""
    if cls in _being_read:
        return Deferred(cls, (dict,), read=lambda: read_typed_dict(cls, read) or Entries(cls, (dict,)))
    names = names_around(cls)
    try:
        with without_picks(cls):
            hints = typing.get_type_hints(cls, localns={cls.__name__: cls}, include_extras=True)
    except (NameError, AttributeError, SyntaxError, TypeError):
        return None
    _being_read.add(cls)
    try:
        # The class itself cannot tell which keys are required where its annotations are quoted.
        bare = {key: _unqualified(each, key in cls.__required_keys__) for key, each in hints.items()}
        fields = {key: read(annotation, namespace=names, depth=0) for key, (annotation, _) in bare.items()}
    finally:
        _being_read.remove(cls)
    required = frozenset(key for key, (_, is_required) in bare.items() if is_required)
    return Entries(cls, (dict,), fields=fields, required=required)


def extensions_of(cls: Any) -> list[type]:
    """The project's TypedDicts that have all the keys of this one, and more."""
    package, keys = cls.__module__.partition(".")[0], annotations_of(cls).keys()
    others = filter(is_typed_dict, dict.__subclasses__())
    near = (each for each in others if each.__module__.partition(".")[0] == package)
    return [each for each in near if annotations_of(each).keys() > keys]


@cache
def keys_of_inputs(described: Entries, read: Callable[[Any], Type]) -> dict[str, Type]:
    """Its own fields, and those of the project's TypedDicts that extend it, which may stand in for it."""
    found = dict(described.fields)
    for wider in map(read, extensions_of(described.annotation)):
        if isinstance(wider, Entries) and wider.required >= described.required:
            for key, each in wider.fields.items():
                if key not in described.fields and _is_listable(each):
                    found[key] = union_of([found[key], each]) if key in found else each
    return found


def keys_left_out(described: Entries, read: Callable[[Any], Type]) -> Iterator[tuple[type, str]]:
    """The further keys of those TypedDicts that no input has, each after the class that declares it."""
    for cls in extensions_of(described.annotation):
        fields = wider.fields if isinstance(wider := read(cls), Entries) else {}
        further = (key for key in annotations_of(cls) if key not in described.fields)
        yield from ((cls, key) for key in further if key not in fields or not _is_listable(fields[key]))


def _is_listable(described: Type) -> bool:
    """Any other type might cost a claim its verdict, though the claim never looks at that key."""
    return not any(isinstance(part, Opaque) for part in described.walk())


def _unqualified(annotation: Any, is_required: bool) -> tuple[Any, bool]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        inner, is_required = _unqualified(arguments[0], is_required)
        return typing.Annotated[inner, *arguments[1:]], is_required
    if (name := getattr(origin, "_name", None)) in _QUALIFIERS:
        return _unqualified(arguments[0], is_required if name == "ReadOnly" else name == "Required")
    return annotation, is_required
