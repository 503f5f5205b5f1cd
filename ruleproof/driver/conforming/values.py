"""Reads a JSON value by the type that the machine declares for it."""

from __future__ import annotations

import contextlib
import json
import math
import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from ruleproof.declarations.types import model
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import ANYTHING, Collection, OneOf, Opaque, Product, Record, Type
from ruleproof.declarations.types.vdm_values import Char, Mark, Truth
from ruleproof.driver.conforming.notation import Notation, named
from ruleproof.driver.conforming.patterns import (
    AnyOf,
    Entries,
    Exactly,
    Fields,
    Members,
    Pattern,
    Rounded,
    unlike,
)
from ruleproof.driver.conforming.spellings import Within, as_path, from_vdm, plain
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.runtime.changes import field_path
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.literals import clipped, read
from ruleproof.runtime.namesakes import written_name

_TAG_KEYS = ("tag", "type", "kind", "class", "_type", "__type__", "__class__", "$type", "@type")
_UNITS: tuple[object, ...] = ({"#tup": []}, {}, None, "U_OF_UNIT", {"tag": "UNIT"})
"""The ways to write the value of a variant that carries nothing."""
_CONCRETE: dict[type, type] = {Sequence: list, Set: frozenset, Mapping: dict}
_WRAPPING_TAGS = ("Some", "bool", "int", "str", "real", "float", "seq", "set", "map", "other")


class Unreadable(Exception):
    """`nearness` is above 0 if the value has the type's outer shape, and higher the more of it fits."""

    def __init__(self, problem: str, nearness: int = 0) -> None:
        super().__init__(problem)
        self.nearness = nearness


def _shown(value: Any) -> str:
    return clipped(json.dumps(value, ensure_ascii=False), 80)


def _names_of(cls: type) -> list[str]:
    return [cls.__name__, written_name(cls), getattr(cls, "__vdm__", cls.__name__)]


def _exact(parts: Iterable[Pattern]) -> list[Any] | None:
    values = [each.value if isinstance(each, Exactly) else _exact for each in parts]
    return None if any(each is _exact for each in values) else values


class Reader:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation

    def read(self, value: Any, expected: Type, path: str, *, is_written: bool = False) -> Pattern:
        """A string may hold the value as a report writes it. With `is_written` that reading comes first."""
        if isinstance(value, dict) and len(value) == 1:
            if "#bigint" in value:
                value = plain(value)
            elif isinstance(value.get("#unserializable"), str):
                value, is_written = value["#unserializable"], True
        if is_written and isinstance(value, str) and (found := self._written(value, expected, path)):
            return found
        try:
            return self._of_any(value, model.alternatives_in(expected), expected, path)
        except Unreadable:
            if isinstance(value, str) and (found := self._written(value, expected, path)):
                return found
            raise

    def _written(self, text: str, expected: Type, path: str) -> Pattern | None:
        with contextlib.suppress(Exception):
            if checker(expected)(value := read(text, expected)):
                return Exactly(value)
        with contextlib.suppress(ValueError, RecursionError, Unreadable):
            converted = from_vdm(text) if self._notation.is_vdm else json.loads(text)
            return self._of_any(converted, model.alternatives_in(expected), expected, path)
        return None

    def _wrong(self, value: Any, expected: Type, path: str, hint: str = "") -> Unreadable:
        wanted = clipped(self._notation.type(expected), 120)
        return Unreadable(f"{path or 'the state'} is {_shown(value)}, but its type is {wanted}{hint}")

    def _of_any(self, value: Any, options: list[Type], expected: Type, path: str) -> Pattern:
        if isinstance(value, dict) and (tagged := self._tagged(value, options, expected, path)):
            return tagged
        found, failures = [], []
        for option in options:
            try:
                if (pattern := self._of_one(value, option, path)) is not None:
                    found.append(pattern)
            except Unreadable as failure:
                failures.append(failure)
        if found:
            return found[0] if len(found) == 1 else AnyOf(found)
        if failures:
            raise max(failures, key=lambda each: each.nearness)
        words = [word for each in options for word in _words_for(each)]
        hint = f". {suggestion(value, words)}" if words and isinstance(value, str) else ""
        raise self._wrong(value, expected, path, hint if "Did you" in hint else "")

    def _tagged(
        self, value: dict[str, Any], options: list[Type], expected: Type, path: str
    ) -> Pattern | None:
        """A value that names its alternative: `{"type": T, …}`, `{T: {…}}`, or ITF's variant."""
        records = {name: each for each in options if isinstance(each, Record) for name in _names_of(each.cls)}
        if any(isinstance(each, Opaque) for each in options) and not records:
            return None
        fields = {name for each in records.values() for name in each.fields}
        if len(value) == 1 and (only := next(iter(value))) in records and only not in fields:
            return self._payload(value[only], records[only], path)
        key = next(
            (each for each in _TAG_KEYS if isinstance(value.get(each), str) and each not in fields), None
        )
        is_variant = value.keys() == {"tag", "value"} and isinstance(value["tag"], str)
        if key is None and not (is_variant and (value["tag"] in records or value["tag"] in _WRAPPING_TAGS)):
            return None
        tag, rest = (
            value[key or "tag"],
            {name: each for name, each in value.items() if name != (key or "tag")},
        )
        if (name := named(tag, records)) is not None:
            return self._payload(value["value"] if is_variant else rest, records[name], path)
        if is_variant:
            enums = {
                name for e in options if isinstance(e, OneOf) for v in e.values for name in _names_of(type(v))
            }
            with contextlib.suppress(Unreadable):
                if value["value"] in _UNITS and tag not in _WRAPPING_TAGS:
                    return self._of_any(
                        None if tag == "None" and "NoneType" in enums else tag, options, expected, path
                    )
            if tag in _WRAPPING_TAGS or tag in enums:
                return self.read(value["value"], expected, path)
        if records and not any(isinstance(each, Collection | Opaque) for each in options):
            raise Unreadable(f"{path or 'the state'} cannot be a {tag}. {suggestion(tag, records)}", 1)
        return None

    def _payload(self, value: Any, record: Record, path: str) -> Pattern:
        try:
            if (found := self._record({} if value in _UNITS else value, record, path)) is not None:
                return found
        except Unreadable:
            if len(record.fields) != 1 or (
                isinstance(value, dict) and not value.keys() & {"#set", "#map", "#tup"}
            ):
                raise
        if len(record.fields) != 1:
            raise self._wrong(value, record, path)
        return self.fields(dict.fromkeys(record.fields, value), record, path)

    def _of_one(self, value: Any, option: Type, path: str) -> Pattern | None:
        """Gives None if the value has another shape. A number outside its bounds is left not to match."""
        match option:
            case model.Bool():
                return Exactly(value) if isinstance(value, bool) else None
            case model.Integer():
                is_whole = type(value) is int or (type(value) is float and value.is_integer())
                return Exactly(int(value)) if is_whole else None
            case model.Text():
                return Exactly(value) if isinstance(value, str) else None
            case OneOf(members):
                return _member(value, members)
            case Record():
                return self._record(value, option, path)
            case Product(items):
                return self._tuple(value, option, items, path)
            case Collection(_, key, image) if image is not None:
                return self._map(value, option, key, image, path)
            case Collection():
                return self._items(value, option, path)
            case model.Deferred() if not isinstance(option, model.Unresolved):
                return self.read(value, option.known, path)
            case Opaque(_, [cls], element, image) if element is not None and cls in _CONCRETE:
                return self._of_one(value, Collection(_CONCRETE[cls], element, image), path)
        assert isinstance(option, Opaque)
        return self._opaque(value, option)

    def _record(self, value: Any, record: Record, path: str) -> Pattern | None:
        if isinstance(value, str):
            if record.cls is Char:
                return Exactly(Char.of(value)) if len(value) == 1 else None
            return self.fields({}, record, path) if named(value, set(_names_of(record.cls))) else None
        if (items := _listed(value, "#tup")) is not None:
            is_complete = len(items) == len(record.fields)
            return (
                self.fields(dict(zip(record.fields, items, strict=True)), record, path)
                if is_complete
                else None
            )
        is_object = isinstance(value, dict) and not any(each.startswith("#") for each in value)
        return self.fields(value, record, path) if is_object else None

    def fields(self, value: Mapping[str, Any], record: Record, path: str) -> Pattern:
        parts, given = (
            [],
            [(key, each) if key in record.fields else as_path(key, each) for key, each in value.items()],
        )
        names = [named(key, record.fields) for key, _ in given]
        nearness = 1 + len(names) - names.count(None)
        for name, (key, each) in zip(names, given, strict=True):
            if name is None:
                hint = suggestion(key, map(self._notation.name, record.fields))
                owner = f"{path}, as {self._notation.type(record)}," if path else "the state"
                raise Unreadable(f"{owner} has no field {key}. {hint}", nearness)
            try:
                parts.append((name, self.read(each, record.fields[name], field_path(path, key))))
            except Unreadable as failure:
                raise Unreadable(str(failure), nearness) from None
        values = _exact(each for _, each in parts)
        if values is None or not len(parts) == len(set(names)) == len(record.fields):
            return Fields(record, parts)
        if not record.derives_fields:
            return Exactly(
                record.assemble({name: each for (name, _), each in zip(parts, values, strict=True)})
            )
        made = Fields(record, parts).completions()  # The constructor may refuse them, or add to them.
        return Exactly(made[0]) if made else Fields(record, parts)

    def _position(self, value: Within, path: str) -> tuple[int, Any]:
        [(key, part)] = value.items()
        if not re.fullmatch(r"[0-9]{1,9}", key):
            raise Unreadable(f"{path} is a sequence, and {key} is no position in it", 1)
        return int(key) - self._notation.is_vdm, part

    def _tuple(self, value: Any, product: Product, types: Sequence[Type], path: str) -> Pattern | None:
        is_marked = any(isinstance(each, OneOf) and each.values == (Mark.mk_,) for each in types[:1])
        if isinstance(value, Within):
            at, part = self._position(value, path)
            if not 0 <= (at := at + is_marked) < len(types):
                return None
            return Entries(product, [(at, self.read(part, types[at], f"{path}[{at}]"))], is_whole=False)
        if (items := _listed(value, "#tup")) is not None and is_marked and len(items) == len(types) - 1:
            items = [Mark.mk_.name, *items]
        if items is None or len(items) != len(types):
            return None
        parts = [(at, self.read(each, types[at], f"{path}[{at}]")) for at, each in enumerate(items)]
        return _whole(Entries(product, parts))

    def _items(self, value: Any, collection: Collection, path: str) -> Pattern | None:
        element = collection.element
        if isinstance(value, Within) and collection.is_sequence:
            at, part = self._position(value, path)
            return Entries(collection, [(at, self.read(part, element, f"{path}[{at}]"))], is_whole=False)
        is_text = isinstance(value, str) and collection.is_sequence and Char in model.outline(element)
        if (
            items := list(value) if is_text else _listed(value, "#tup" if collection.is_sequence else "#set")
        ) is None:
            return None
        parts = [self.read(each, element, f"{path}[{at}]") for at, each in enumerate(items)]
        if collection.is_sequence:
            return _whole(Entries(collection, list(enumerate(parts))))
        distinct = list({each.data if isinstance(each, Exactly) else each: each for each in parts}.values())
        values = _exact(distinct)
        with contextlib.suppress(TypeError):  # A record that was assembled may not be hashable.
            if values is not None and len(whole := collection.of(values)) == len(values):
                return Exactly(whole)
        return Members(collection, distinct)

    def _map(self, value: Any, collection: Collection, keys: Type, images: Type, path: str) -> Pattern | None:
        pairs = _listed(value, "#map")
        if pairs is None and isinstance(value, dict) and not value.keys() & {"#set", "#tup"}:
            pairs = list(map(list, value.items()))
        if pairs is None or not all(isinstance(each, list) and len(each) == 2 for each in pairs):
            return None
        if keys is ANYTHING:
            return _Untyped(value, self)
        parts = {}
        for key, part in pairs:
            found = self.read(key, keys, f"a key of {path or 'the state'}")
            if isinstance(
                found, AnyOf
            ):  # Of a record that is given whole and one that is not, the first is meant.
                found = next((each for each in found.options if isinstance(each, Exactly)), found)
            if not isinstance(found, Exactly) or found.data in parts:
                raise Unreadable(f"give the key {_shown(key)} of {path or 'the state'} whole, and once", 1)
            parts[found.data] = found.value, self.read(part, images, self._notation.entry(path, found.value))
        entries = Entries(collection, list(parts.values()), not isinstance(value, Within))
        if (
            collection.is_total
            and parts
            and entries.is_whole
            and isinstance(whole := _whole(entries), Exactly)
        ):
            return (
                whole
                if checker(collection)(whole.value)
                else Entries(collection, entries.parts, is_whole=False)
            )
        return (
            Entries(collection, entries.parts, is_whole=False)
            if collection.is_total and parts
            else _whole(entries)
        )

    def _opaque(self, value: Any, option: Opaque) -> Pattern | None:
        cls: Any = option.annotation
        is_number = type(value) in (int, float)
        if option.is_rational and type(value) is float:
            return Rounded(value) if math.isfinite(value) else None
        if cls is float:
            return Exactly(value) if is_number else None
        if (
            not isinstance(cls, type)
            or cls in (object, Any)
            or (issubclass(cls, Iterable) and cls is not bytes)
        ):
            return _Untyped(value, self)
        with contextlib.suppress(ValueError, TypeError, ArithmeticError):
            if cls is Fraction and (is_number or re.fullmatch(r"-?[0-9]+[/.]?[0-9]*", value)):
                return Exactly(Fraction(value))
            if cls is Decimal and (is_number or isinstance(value, str)):
                return Exactly(Decimal(str(value)))
            if hasattr(cls, "fromisoformat"):
                return Exactly(cls.fromisoformat(value))
            if cls is bytes and isinstance(value, str) and not re.match("b['\"]", value):
                return Exactly(value.encode())
            is_parsed = cls.__module__.partition(".")[0] in ("uuid", "pathlib", "ipaddress")
            if (is_parsed and isinstance(value, str)) or issubclass(cls, (Enum, type(value))):
                return Exactly(option.classes[0](value))
        return None


def _listed(value: Any, key: str) -> list[Any] | None:
    """The items of an array, or of ITF's form with this key."""
    items = value[key] if isinstance(value, dict) and value.keys() == {key} else value
    return items if isinstance(items, list) else None


def _whole(entries: Entries) -> Pattern:
    values = _exact(each for _, each in entries.parts) if entries.is_whole else None
    if values is None or len(built := entries.built(values)) != len(values):  # A full deque drops items.
        return entries
    return Exactly(built)


def _words_for(option: Type) -> list[str]:
    if isinstance(option, OneOf):
        return [str(getattr(each, "name", each)) for each in option.values if isinstance(each, Enum | str)]
    return [option.cls.__name__] if isinstance(option, Record) else []


def _member(value: Any, members: Sequence[Any]) -> Pattern | None:
    """An enum's member goes by its value or its name. A string that could be either is read as both."""

    def is_it(member: Any) -> bool:
        own = plain(value)
        if isinstance(member, Truth):
            return own is (member is Truth.true) or own == member.name
        content = member.value if isinstance(member, Enum) else member
        content = list(content) if type(content) is tuple and type(own) is list else content
        is_equal = content == own and isinstance(content, bool) == isinstance(own, bool)
        return is_equal or (isinstance(member, Enum) and member.name == own)

    found = list(filter(is_it, members))
    if not found and isinstance(value, str):
        words = {str(getattr(each, "name", each)): each for each in members if isinstance(each, Enum | str)}
        # Apalache writes a value of an uninterpreted type as `red_OF_COLOR`.
        name = named(re.sub(r"_OF_[A-Z_0-9]+$", "", value), words)
        found = [words[name]] if name is not None else []
    if not found and type(value) is int and all(type(each) is int for each in members):
        found = [value]
    if not found and tuple(members) == (None,) and value == {"#tup": []}:
        found = [None]
    return AnyOf(list(map(Exactly, found))) if len(found) > 1 else Exactly(found[0]) if found else None


def _type_like(value: Any) -> Type:
    """A type for the outermost layer of a value."""
    cls = type(value)
    if isinstance(value, Enum) or value is None:
        return OneOf((value,))
    if cls in (bool, int, str):
        return {bool: model.Bool(), int: model.Integer(), str: model.Text()}[cls]
    if is_record(cls):
        return record_type(cls)
    if isinstance(value, Mapping):
        keys = tuple(OneOf((key,)) if isinstance(key, Enum) else _key_like(key) for key in value)
        return Collection(dict, model.Union(keys or (model.Text(),)), ANYTHING)
    if isinstance(value, tuple | list | deque | set | frozenset):
        return Collection(frozenset if isinstance(value, set | frozenset) else tuple, ANYTHING)
    return Opaque(cls, (cls,))


def _key_like(key: Any) -> Type:
    return Product(tuple(map(_key_like, key))) if type(key) is tuple else _type_like(key)


@dataclass(frozen=True, eq=False)
class _Untyped(Pattern):
    """A value whose type says too little. It is read by the class of each value that it is compared with."""

    content: Any
    reader: Reader

    def _against(self, value: Any) -> Pattern | None:
        content, like = self.content, _type_like(value)
        if (
            isinstance(content, str)
            and not isinstance(value, Enum)
            and isinstance(like, model.Bool | model.Integer | OneOf)
        ):
            return None
        try:
            found = self.reader.read(content, like, "")
        except (Unreadable, RuleproofError):
            return None
        return Exactly(plain(content)) if isinstance(found, _Untyped) else found

    def matches(self, value: Any) -> bool:
        return (found := self._against(value)) is not None and found.matches(value)

    def objections(self, path: str, value: Any, notation: Notation) -> list[str]:
        found = self._against(value)
        return (
            found.objections(path, value, notation)
            if found
            else unlike(path, value, notation, _shown(self.content))
        )

    def completions(self) -> Sequence[Any]:
        return [plain(self.content)]
