"""A digest of all that some values refer to, taken from the objects as they are after import.

So it follows a constant however it was computed, from the environment or from a file, and it does not change
with a comment, a moved line or a function that is never reached. What is not understood has no digest.
"""

from __future__ import annotations

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ruleproof.declarations.contracts import check_events
from ruleproof.declarations.inheritance import is_called_unbound
from ruleproof.declarations.sources import definition_of, modules_in, stable_module_name
from ruleproof.declarations.types.annotations import inferred_fields, record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Record, alternatives_in, is_frozen
from ruleproof.declarations.types.typed_dicts import extensions_of, is_typed_dict
from ruleproof.declarations.typing_only import FOR_ANNOTATIONS
from ruleproof.graphs import reachable
from ruleproof.language.maps import Map
from ruleproof.project import references as graph
from ruleproof.project.constancy.accesses import Access
from ruleproof.project.constancy.fields import exposure_of
from ruleproof.project.constancy.objects import Namespace, Owner, Role, home_of, is_bound, is_users_namespace
from ruleproof.project.constancy.program import has_loaded_instances, of_bound, of_contents, program_around
from ruleproof.project.mentions import in_definition, words_in
from ruleproof.project.outside import leads_outside
from ruleproof.project.references import Link, Reference

_PLAIN = (type(None), type(...), type(NotImplemented), bool, float, complex, str, bytes, range)
_READ_FROM_OUTSIDE = (Link.GLOBAL, Link.MENTION, Link.LOCAL, Link.MEMBER)


class NotDigestible(Exception):
    """Something that the values depend on cannot be digested."""


class Digest(NamedTuple):
    meaning: str
    layout: str
    """A digest of the lines on which the functions stand. Only the wording of a result depends on it."""
    leads_outside: bool = False
    """A call may read a file, say, which no digest shows."""


class _Node(NamedTuple):
    own: Digest
    children: list[object]


class _Data(NamedTuple):
    """An immutable value as text, with the classes in it by their names."""

    text: str
    classes: dict[str, type]


class Dependencies:
    """Remembers each object, so the claims of one run pay once for what they share."""

    def __init__(self, package: str) -> None:
        self.package = package
        self._nodes: dict[int, tuple[object, _Node]] = {}
        self._digests: dict[tuple[int, ...], Digest] = {}
        self._flattened: dict[int, tuple[object, _Data | None]] = {}

    def digest(self, roots: Iterable[object]) -> Digest:
        roots = tuple(roots)
        if (key := tuple(map(id, roots))) not in self._digests:
            self._digests[key] = self._digest(roots)
        return self._digests[key]

    def _digest(self, roots: tuple[object, ...]) -> Digest:
        """The objects are numbered, so that the digest also tells which of them are one."""
        found: list[object] = [roots]
        numbers, lines, places = {id(roots): 0}, [], []
        for value in found:
            if id(value) not in self._nodes:
                self._nodes[id(value)] = value, self._node(value)
            own, children = self._nodes[id(value)][1]
            for child in children:
                if numbers.setdefault(id(child), len(found)) == len(found):
                    found.append(child)
            lines.append(f"{own.meaning} {[numbers[id(child)] for child in children]}")
            places.append(own.layout)
        is_open = any(self._nodes[id(each)][1].own.leads_outside for each in found)
        return Digest(_hashed("\n".join(lines)), _hashed("\n".join(places)), is_open)

    def _node(self, value: Any) -> _Node:
        """Data goes into the node itself, since whether two equal values are one object is an accident."""
        references = (*graph.references(value), *_admitted_by(value))
        parts = [part for each in references for part in self._parts(value, each)]
        if isinstance(value, set | frozenset):
            parts.sort(key=lambda each: (each[0], (self._data(each[1]) or (_stable_name(each[1]),))[0]))
        label, layout, _ = _label(value)
        texts, children = [label], list[object]()
        for text, part in parts:
            if (data := self._data(part)) is not None:
                text += data.text
                children += (cls for _, cls in sorted(data.classes.items()) if cls is not tuple)
            elif type(part) is tuple:
                text += f"({len(part)})"
                parts += (("", each) for each in part)
            else:
                children.append(part)
            texts.append(text)
        return _Node(Digest(_hashed(repr(texts)), layout, leads_outside(value)), children)

    def _parts(self, owner: Any, reference: Reference) -> Iterator[tuple[str, object]]:
        link, name, value = reference
        if link is Link.UNKNOWN:
            raise NotDigestible
        # Any module of the project can change whether the evaluator may take a value for a constant.
        change = None
        if link in _READ_FROM_OUTSIDE and (home := _namespace_of(owner)) and is_users_namespace(home):
            is_captured = link is Link.LOCAL and name in owner.__code__.co_freevars
            change = (is_captured and program_around(home).of_captured(owner, name)) or of_contents(
                home, value
            )
        if change is None and is_bound(value):
            change = of_bound(value)
        yield f"{link.name} {name!r} {change} ", value
        if isinstance(value, str) and link in (Link.GLOBAL, Link.MENTION, Link.TYPE):
            yield from (("meant ", each) for each in self._resolve_quoted(value))

    def _data(self, value: Any) -> _Data | None:
        if (cls := type(value)) is int or cls in _PLAIN:
            return _Data(hex(value) if cls is int else repr(value), {})
        if id(value) not in self._flattened:
            self._flattened[id(value)] = value, None
            self._flattened[id(value)] = value, self._flatten(value)
        return self._flattened[id(value)][1]

    def _flatten(self, value: Any) -> _Data | None:
        texts, classes = [], {_stable_name(cls := type(value)): cls}
        if (parts := _immutable_parts(value)) is None or "<locals>" in cls.__qualname__:
            return None
        for data in map(self._data, parts):
            if data is None or any(
                classes.setdefault(n, each) is not each for n, each in data.classes.items()
            ):
                return None
            texts.append(data.text)
        return _Data(
            _hashed(repr((_stable_name(cls), sorted(texts) if cls is frozenset else texts))), classes
        )

    def _resolve_quoted(self, text: str) -> list[object]:
        """A name in quotes is looked up where the annotation is used, which may be in any module."""

        def quoted_by(word: str) -> list[str]:
            return sorted(words_in(" ".join(e for e in self._globals.get(word, ()) if isinstance(e, str))))

        words = reachable(sorted(words_in(text)), quoted_by)
        return [each for word in words for each in self._globals.get(word, ())]

    @cached_property
    def _globals(self) -> dict[str, list[object]]:
        found = defaultdict(list)
        for names in map(vars, modules_in(self.package)):
            for name, value in (*names.items(), *names.get(FOR_ANNOTATIONS, {}).items()):
                found[name].append(value)
        return found


def _admitted_by(cls: object) -> Iterator[Reference]:
    """The classes that have a part in this one's inputs, though its own text need not mention them."""
    if not (isinstance(cls, type) and graph.is_users_class(cls)):
        return
    if is_typed_dict(cls):
        yield from (Reference(Link.RELATIVE, "extension", each) for each in extensions_of(cls))
    elif is_record(cls):
        record = record_type(cls)
        for name in sorted(inferred_fields(record)):
            held = (each for each in alternatives_in(record.fields[name]) if isinstance(each, Record))
            yield from (Reference(Link.RELATIVE, name, each.cls) for each in held)


def _found_elsewhere(cls: type, file: str) -> tuple[object, ...]:
    """What the rest of the project does with a record, apart from the assignments that may reach it."""
    record, names = record_type(cls), {name for base in cls.__mro__ for name in vars(base)}
    return (
        exposure_of(cls)[:-1],
        has_loaded_instances(cls),
        [stable_module_name(str(record.fields[name])) for name in sorted(inferred_fields(record))],
        [name for name, each in record.fields.items() if getattr(each, "setting", None)],
        sorted(name for name in names if is_called_unbound(cls, name, file)),
    )


def _immutable_parts(value: Any) -> Iterable[object] | None:
    cls = type(value)
    if isinstance(value, Enum):
        return value.name, value.value if isinstance(value.value, int) else None
    if cls is re.Pattern:
        return value.pattern, value.flags
    if cls is Map or cls is frozenset or (isinstance(value, tuple) and not hasattr(value, "__dict__")):
        return list(value.items() if cls is Map else value)
    return graph.attributes_of(value).items() if is_frozen(cls) and not isinstance(value, tuple) else None


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _stable_name(value: Any) -> str:
    return stable_module_name(f"{getattr(value, '__module__', '')}.{getattr(value, '__qualname__', '')}")


def _namespace_of(owner: Any) -> Namespace | None:
    if isinstance(owner, FunctionType):
        return owner.__globals__
    return vars(owner) if isinstance(owner, ModuleType) else home_of(Owner(Role.CLASS, owner))


def _label(value: Any) -> Digest:
    """Describe an object apart from what it refers to."""
    if isinstance(value, FunctionType):
        return _function_label(value)
    if isinstance(value, ModuleType):
        return Digest(stable_module_name(value.__name__), "")
    label = _stable_name(type(value))
    if isinstance(value, (type, *graph.WRAPPERS)) or graph.is_annotation(value):
        label += _stable_name(value)
    elif graph.is_constant_of_a_library(value):
        label = repr(value)
    if isinstance(value, type) and graph.is_users_class(value):
        inferred = inferred_fields(record_type(value)) if is_record(value) else {}
        label += repr((sorted(inferred), check_events(value)))
        if (home := _namespace_of(value)) and is_users_namespace(home):
            label += repr(_found_elsewhere(value, str(home.get("__file__")))) if is_record(value) else ""
            written = program_around(home).attributes.writes_to_class(value)
            return Digest(label + _described(written), repr([each.place for each in written]))
    return Digest(label, "")


def _function_label(function: FunctionType) -> Digest:
    home, code = function.__globals__.get("__name__"), function.__code__
    if graph.is_installed(home):
        return Digest(f"{home} {code.co_qualname}", "")
    if (definition := definition_of(function)) is None:
        return Digest(_stable_name(function), "")
    words, text = in_definition(definition).words, _digest_of_text(definition)
    written = program_around(function.__globals__).attributes.writes_to_any_owner(words)
    layout = code.co_filename + text.layout + repr([each.place for each in written])
    return Digest(f"{_stable_name(function)} {text.meaning} {_described(written)}", layout)


def _described(writes: list[Access]) -> str:
    return repr(sorted({each.description for each in writes}))


@cache
def _digest_of_text(definition: ast.AST) -> Digest:
    lines = [getattr(each, "lineno", 0) for each in ast.walk(definition)]
    return Digest(_hashed(ast.dump(definition)), _hashed(repr(lines)))
