"""A digest of a function's text, with the names that it mentions."""

from __future__ import annotations

import ast
import functools
import re
from typing import NamedTuple

from ruleproof.project.digests.data import hashed


class TextDigest(NamedTuple):
    meaning: str
    layout: str
    words: set[str]
    """Each name that it might look up, those in annotations that are strings included."""
    values: set[str]
    """Those that it uses for more than one of their attributes."""


@functools.cache
def digest_of_text(definition: ast.AST) -> TextDigest:
    nodes, words, values = list(ast.walk(definition)), set[str](), set[str]()
    owners = {each.value for each in nodes if isinstance(each, ast.Attribute)}
    for each in nodes:
        match each:
            case ast.Name(word) | ast.Attribute(_, word):
                (words if each in owners else values).add(word)
            case ast.Constant(str(text)):
                words.update(re.findall(r"\w+", text))
            case ast.Import() | ast.ImportFrom():
                words.add("__import__")
    lines = [getattr(each, "lineno", 0) for each in nodes]
    return TextDigest(hashed(ast.dump(definition)), hashed(repr(lines)), words | values, values)
