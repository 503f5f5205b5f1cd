"""Whether code can be run on inputs of the toolkit's choice, when all that a user asked for is a proof.

Nobody expects a proof to write files, say. So the code may reach only the libraries that compute, or that
read nothing more than the clock or a random number.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Iterable
from types import FunctionType, ModuleType
from typing import Any

from ruleproof.declarations.sources import definition_of
from ruleproof.project.mentions import REFLECTION, in_definition
from ruleproof.project.outside import is_self_contained, leads_outside
from ruleproof.project.references import Link, is_installed, references

_HARMLESS = {
    *("attr", "attrs", "calendar", "datetime", "difflib", "ipaddress", "pydantic", "pydantic_core", "random"),
    *("regex", "secrets", "time", "uuid"),
}
_PLAIN = (type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes, range, object)
_MOST_OBJECTS = 50_000


def may_have_effects(roots: Iterable[object], excused: Container[str] = ()) -> bool:
    """The caller has seen to it that the `excused` libraries do no harm."""
    found = [each for each in roots if each is not None]
    seen = set(map(id, found))
    for value in found:
        if (library := _library_of(value)) in _HARMLESS or (library and library in excused):
            parts = [getattr(value, "__wrapped__", None)] if isinstance(value, FunctionType) else []
        else:
            listed = list(references(value))
            is_hidden = any(each.link is Link.UNKNOWN for each in listed) and not _is_plain(value)
            if is_hidden or leads_outside(value) or len(found) > _MOST_OBJECTS:
                return True
            parts = [each.value for each in listed if type(each.value) not in _PLAIN]
        fresh = {id(each): each for each in parts if id(each) not in seen and each is not None}
        seen |= fresh.keys()
        found += fresh.values()
    return False


def _library_of(value: Any) -> str | None:
    if isinstance(value, ModuleType):
        name = value.__name__
    elif isinstance(value, FunctionType):
        name = str(value.__globals__.get("__name__"))
    else:
        name = (value if isinstance(value, type) else type(value)).__module__
        name = getattr(value, "__module__", name) if type(value) is type(len) else name
    return str(name).partition(".")[0].lstrip("_") if name and is_installed(name) else None


def _is_harmless(module: str) -> bool:
    return module != "builtins" and (is_self_contained(module) or module.partition(".")[0] in _HARMLESS)


def _is_plain(value: Any) -> bool:
    """Whether what cannot be seen of it is known to be harmless, as a `Decimal` or `import math` is."""
    if not isinstance(value, FunctionType):
        libraries = [each.__module__ for each in type(value).__mro__ if is_installed(each.__module__)]
        return not callable(value) and all(map(is_self_contained, libraries)) and libraries[0] != "builtins"
    if (definition := definition_of(value)) is None:
        return False
    for node in ast.walk(definition):
        match node:
            case ast.Import(names) if not all(_is_harmless(each.name) for each in names):
                return False
            case ast.ImportFrom(module, _, level) if level or not _is_harmless(str(module)):
                return False
            case ast.Name("__import__"):
                return False
    mentions = in_definition(definition)
    return (mentions.names | mentions.attributes) & REFLECTION <= {"__import__", "getattr"}
