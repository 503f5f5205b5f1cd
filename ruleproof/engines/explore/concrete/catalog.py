"""Which of CPython's values have a compiled form, and their translation to bytes and back."""

from __future__ import annotations

import dataclasses
import enum
import hashlib
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any

from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.engines.explore.concrete.runtime import words
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.language.maps import Map
from ruleproof.runtime.conformance import has_valid_fields
from ruleproof.symbolic.state import members

_HEADS: dict[type, int] = {
    tuple: words.TUPLE, list: words.LIST, frozenset: words.FROZENSET, set: words.SET,
    dict: words.DICT, Map: words.MAP,
}  # fmt: skip
_COLLECTIONS = {head: cls for cls, head in _HEADS.items()}
_HARMLESS = {"__str__", "__repr__", "__format__"}
"""Compiled code never reaches these special methods, so a class may have its own."""
_MOST_BYTES = 1 << 24
MISSING = object()


@dataclass(frozen=True)
class Layout:
    """That of a frozen dataclass or a named tuple."""

    cls: type
    head: int
    fields: tuple[str, ...]


class Catalog:
    def __init__(self, checks_types: bool) -> None:
        self.checks_types = checks_types
        self.atoms: list[Any] = [None]
        self.layouts: dict[type, Layout] = {}
        self.texts = {words.EMPTY_TEXT: ""}
        self.is_sealed = False
        """Code has been generated for the known classes and functions, so no more can be added."""
        self._words = {id(None): words.NONE, id(False): words.FALSE, id(True): words.TRUE}
        self._guards: dict[object, Callable[[], bool]] = {}

    @property
    def is_current(self) -> bool:
        """Whether all that the code took from the loaded modules is still as it was."""
        return all(each() for each in self._guards.values())

    def read(self, holder: Mapping[str, Any], name: str) -> Any:
        """Give an entry of a namespace, or `MISSING`, and watch it from now on."""
        value = holder.get(name, MISSING)
        self.guard((id(holder), name), lambda: holder.get(name, MISSING) is value)
        return value

    def member(self, cls: type, name: str) -> Any:
        """As `read`, for what a class has or inherits."""
        found = (self.read(vars(base), name) for base in cls.__mro__)
        return next((each for each in found if each is not MISSING), MISSING)

    def guard(self, key: object, holds: Callable[[], bool]) -> None:
        self._guards.setdefault(key, holds)

    def layout(self, cls: type) -> Layout:
        if cls not in self.layouts:
            self._require_open(cls)
            flags, fields = _shape_of(cls)
            self.layouts[cls] = Layout(cls, flags | len(self.layouts) << words.CLASS_SHIFT, fields)
        return self.layouts[cls]

    def word(self, value: Any) -> int | None:
        """Give the word of a value that is no object."""
        if (known := self._words.get(id(value))) is not None:
            return known
        if type(value) is int:
            if not -1 << 62 <= value < 1 << 62:
                raise NotCompiled("an integer of more than 63 bits")
            return value << 1 | 1
        if type(value) is str:
            if self.texts.setdefault(word := _word_of_text(value), value) != value:
                raise NotCompiled("two strings with the same hash")
            return word
        if isinstance(value, enum.Enum | FunctionType):
            self._require_open(cls := type(value))
            for each in (value,) if cls is FunctionType else _members_of(cls):
                self._words[id(each)] = len(self.atoms) << 3 | words.ATOM
                self.atoms.append(each)
            if id(value) not in self._words:
                raise NotCompiled(f"a {cls.__name__} that is not one of its members")
            return self._words[id(value)]
        return None

    def _require_open(self, cls: type) -> None:
        if self.is_sealed:
            raise NotCompiled(f"a {cls.__name__} that the compiled code has not met")

    def flat(self, value: Any, depth: int = words.DEEPEST) -> bytes:
        if (word := self.word(value)) is not None:
            return _leb128(word)
        if depth == 0:
            raise NotCompiled("a value that is nested very deeply")
        if (cls := type(value)) in _HEADS:
            head, length, parts = _HEADS[cls], len(value), _parts_of(value)
            if head & words.MUTABLE and not self.is_sealed:
                self.guard(id(value), lambda: _are_the_same(parts, _parts_of(value)))
        else:
            layout = self.layout(cls)
            head, length, parts = layout.head, len(layout.fields), [getattr(value, x) for x in layout.fields]
            if not getattr(value, "__dict__", {}).keys() <= set(layout.fields):
                raise NotCompiled(f"a {cls.__name__} with attributes besides its fields")
            if self.checks_types and not (has_valid_fields(value) and _is_immutable(value)):
                raise NotCompiled(f"a {cls.__name__} whose fields can change, or are not within their types")
        data = b"".join([_leb128(head), _leb128(length), *[self.flat(each, depth - 1) for each in parts]])
        if len(data) > _MOST_BYTES:
            raise NotCompiled("a very large value")
        return data

    def flat_tuple(self, *items: bytes) -> bytes:
        return b"".join([_leb128(words.TUPLE), _leb128(len(items)), *items])

    def value(self, data: bytes) -> Any:
        return self._value(_numbers(data), list(self.layouts.values()))

    def _value(self, numbers: Iterator[int], layouts: list[Layout]) -> Any:
        word = next(numbers)
        if word & 1:
            return (word - (word >> 63 << 64)) >> 1
        if word & 7:
            tag = word & 7
            return self.atoms[word >> 3] if tag == words.ATOM else self.texts.get(word, word == words.TRUE)
        count = next(numbers) << bool(word & words.MAPPING)
        parts = [self._value(numbers, layouts) for _ in range(count)]
        if word & words.RECORD:
            return _assembled(layouts[word >> words.CLASS_SHIFT], parts)
        if word not in _COLLECTIONS:
            raise NotCompiled("a bound method, or a dict whose order is not known")
        is_mapping = word & words.MAPPING
        return _COLLECTIONS[word](zip(parts[::2], parts[1::2], strict=True) if is_mapping else parts)


def _is_immutable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _are_the_same(old: list[Any], new: list[Any]) -> bool:
    return len(old) == len(new) and all(map(operator.is_, old, new))


def _parts_of(collection: Any) -> list[Any]:
    if isinstance(collection, dict | Map):
        keys = sorted(collection, key=_sort_key) if type(collection) is Map else list(collection)
        return [each for key in keys for each in (key, collection[key])]
    return list(collection) if isinstance(collection, tuple | list) else sorted(collection, key=_sort_key)


def _sort_key(value: Any) -> tuple[Any, ...]:
    """Atoms are numbered as they are met, which must not depend on the seed of Python's hashes."""
    cls = type(value)
    if cls in (int, str):
        return cls.__name__, value
    if isinstance(value, tuple | frozenset | Map):
        return cls.__name__, (), *map(_sort_key, _parts_of(value))
    if dataclasses.is_dataclass(cls) and not isinstance(value, enum.Enum):
        return cls.__name__, (), *(_sort_key(getattr(value, x.name)) for x in dataclasses.fields(cls))
    return (f"{cls.__name__} {getattr(value, '__qualname__', getattr(value, '_name_', value is True))}",)


def _assembled(layout: Layout, parts: list[Any]) -> Any:
    if issubclass(layout.cls, tuple):
        return tuple.__new__(layout.cls, parts)
    instance: Any = object.__new__(layout.cls)
    for name, part in zip(layout.fields, parts, strict=True):
        object.__setattr__(instance, name, part)
    return instance


def _require_plain(cls: type, *allowed: str) -> None:
    own = (
        name
        for name in sorted(members.METHODS | members.HOOKS)
        if name not in _HARMLESS and name not in allowed and any(name in vars(base) for base in cls.__mro__)
        if members.origin_of(cls, name) is not members.Origin.PYTHON
    )
    for name in (*own, *members.unlisted_in(cls)):
        raise NotCompiled(f"{cls.__name__} with its own {name}")
    if not members.has_listed_metaclass(cls):
        raise NotCompiled(f"{cls.__name__} with its own metaclass")


def _members_of(cls: Any) -> list[enum.Enum]:
    if any(base not in (enum.Enum, object) and is_library(base.__module__) for base in cls.__mro__):
        raise NotCompiled(f"{cls.__name__}, which is not a plain Enum")
    _require_plain(cls, "__init__")
    return list(cls)


def _shape_of(cls: Any) -> tuple[int, tuple[str, ...]]:
    """Give the flags of a record's head, and its fields."""
    if is_named_tuple(cls) and "_fields" in vars(cls):
        _require_plain(cls)
        return words.RECORD | words.SEQUENCE, cls._fields
    if "__dataclass_fields__" not in vars(cls) or not is_frozen(cls):
        raise NotCompiled(f"a value of the class {cls.__name__}")
    _require_plain(cls, "__post_init__")
    options, fields = cls.__dataclass_params__, dataclasses.fields(cls)
    names = tuple(each.name for each in fields)
    bases = (x for x in cls.__mro__[1:-1] if is_library(x.__module__) and not dataclasses.is_dataclass(x))
    if (
        not (options.init and options.eq and all(each.compare and each.hash is None for each in fields))
        or cls.__hash__ is None
        or signature_of(cls).parameters.keys() != set(names)
        or any(base.__name__ not in ("Generic", "ABC", "DBC") for base in bases)
    ):
        raise NotCompiled(f"{cls.__name__}, which is not made and compared by just its fields")
    return words.RECORD | words.SORTABLE * options.order, names


@lru_cache(1 << 12)
def _word_of_text(text: str) -> int:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    return (int.from_bytes(digest[:7], "little") + 1) << 3 | words.TEXT if text else words.EMPTY_TEXT


@lru_cache(1 << 12)
def _leb128(word: int) -> bytes:
    word %= 1 << 64
    return bytes([word & 127 | 128]) + _leb128(word >> 7) if word >> 7 else bytes([word])


def _numbers(data: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield value
            value = shift = 0
