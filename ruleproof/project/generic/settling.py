"""Whether what a deferred statement can reach is the same after the import as it was in its own place."""

from __future__ import annotations

import ast
import builtins
from abc import ABCMeta
from collections.abc import Container, Iterable, Mapping
from enum import Enum
from types import FunctionType
from typing import Any

from ruleproof.declarations.deferred import definitions_in
from ruleproof.declarations.sources import definition_of
from ruleproof.project.constancy.objects import SCALARS
from ruleproof.project.mentions import mentions_in
from ruleproof.project.references import Link, Reference, looked_up, references

_READ = (Link.GLOBAL, Link.LOCAL, Link.MEMBER, Link.CONTRACT, Link.PART)
_COLLECTIONS = (dict, frozenset, list, set, tuple)


class Surroundings:
    """All that some statements can reach at this moment.

    A deferred value may hold whatever an `earlier` statement could reach, so that counts too.
    """

    def __init__(
        self, body: list[ast.stmt], namespace: Mapping[str, Any], earlier: Surroundings | None
    ) -> None:
        self._namespace, self._mentions = namespace, mentions_in(body)
        self._first = self._roots()
        self._held: dict[int, tuple[object, list[Reference]]] = {}
        pending = [each.value for each in self._first]
        pending += (each for each, _ in earlier._held.values()) if earlier else ()
        for value in pending:
            if type(value) not in SCALARS and id(value) not in self._held:
                self._held[id(value)] = value, _inside(value)
                pending += (each.value for each in references(value) if each.link is not Link.MENTION)
                pending += value.__members__.values() if _is_an_enum(value) else ()
        functions = (each for each, _ in self._held.values() if isinstance(each, FunctionType))
        texts = [*body, *filter(None, map(definition_of, functions))]
        self.catches = any(isinstance(each, ast.Try | ast.With) for text in texts for each in ast.walk(text))
        """Whether an exception may be caught."""
        self._kin = self._virtual_subclasses()

    def _virtual_subclasses(self) -> list[bool]:
        """`register` changes these, and leaves no trace in either class."""
        held = [each for each, _ in self._held.values()]
        classes = [each for each in (*SCALARS, *_COLLECTIONS, *held) if isinstance(each, type)]
        abstract = (each for each in classes if type(each) is ABCMeta)
        return [issubclass(each, base) for base in abstract for each in classes]

    def _roots(self) -> list[Reference]:
        return _read(looked_up(self._namespace, self._mentions, self._mentions))

    def reads_only(self, allowed: Container[object]) -> bool:
        """Whether each global that it names is a number or a text, or a built-in among those allowed."""
        defined = definitions_in(self._namespace)
        found = (
            self._namespace.get(x, vars(builtins).get(x)) for x in self._mentions.names if x not in defined
        )
        return all(type(each) in SCALARS or (callable(each) and each in allowed) for each in found)

    def change(self) -> str | None:
        """Name something that has changed since."""
        now = [(self._first, self._roots(), "")]
        now += [(was, _inside(each), getattr(each, "__name__", "")) for each, was in self._held.values()]
        for was, later, owner in now:
            if (name := self._difference(was, later)) is not None:
                return name or owner or "a collection"
        return None if self._virtual_subclasses() == self._kin else "an abstract class"

    def _difference(self, was: list[Reference], now: list[Reference]) -> str | None:
        """A function may name a later global. To read that too early fails, unless the error is caught."""
        known = {each.name for each in was} | vars(builtins).keys()
        now = [each for each in now if each.link is not Link.GLOBAL or each.name in known or self.catches]
        for old, new in zip(was, now, strict=False):
            if old[:2] != new[:2] or old.value is not new.value:
                return new.name
        return None if len(was) == len(now) else max(was, now, key=len)[-1].name


def _is_an_enum(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Enum)


def _read(found: Iterable[Reference]) -> list[Reference]:
    return [each for each in found if each.link in _READ]


def _inside(value: object) -> list[Reference]:
    """An enum lists a copy of the attributes of each member, and so its members are asked themselves."""
    return [each for each in _read(references(value)) if not (each.link is Link.PART and _is_an_enum(value))]
