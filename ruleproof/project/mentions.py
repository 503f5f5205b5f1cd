"""The names that a piece of syntax mentions."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from ruleproof.declarations.sources import Definition

REFLECTION = {
    "globals",
    "vars",
    "getattr",
    "eval",
    "exec",
    "__import__",
    "import_module",
    "__dict__",
    "modules",
}
"""Code that mentions one of these can reach what it does not name."""


@dataclass
class Mentions:
    names: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    quoted: set[str] = field(default_factory=set)
    """The words in strings, any of which may be an annotation."""
    values: set[str] = field(default_factory=set)
    """The names and attributes that are used for more than reading one of their attributes."""

    @property
    def words(self) -> set[str]:
        return self.names | self.attributes | self.quoted


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def mentions_in(nodes: Iterable[ast.AST]) -> Mentions:
    """An import counts as `__import__`, and an f-string as `format` unless it words an error."""
    found, owners = Mentions(), set[ast.AST]()
    pending = [(each, False) for each in nodes]
    for node, is_message in pending:
        match node:
            case ast.Name(word) | ast.Attribute(_, word):
                (found.names if isinstance(node, ast.Name) else found.attributes).add(word)
                if node not in owners:
                    found.values.add(word)
                if isinstance(node, ast.Attribute):
                    owners.add(node.value)
            case ast.MatchClass(kwd_attrs=listed):
                found.attributes.update(listed)
            case ast.Constant(str(text)):
                found.quoted |= words_in(text)
            case ast.FormattedValue() if not is_message:
                found.names.add("format")
            case ast.Import() | ast.ImportFrom():
                found.names.add("__import__")
        pending += ((each, is_message or isinstance(node, ast.Raise)) for each in ast.iter_child_nodes(node))
    return found


@cache
def in_definition(definition: Definition) -> Mentions:
    return mentions_in([definition])


@cache
def in_body(definition: Definition) -> Mentions:
    return mentions_in(definition.body if isinstance(definition.body, list) else [definition.body])
