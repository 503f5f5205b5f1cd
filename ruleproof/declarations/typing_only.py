"""The names that a module imports under `if TYPE_CHECKING:`, which its annotations may use."""

from __future__ import annotations

import ast
import contextlib
import sys
from collections.abc import Callable
from typing import Any

from ruleproof.declarations.sources import source_of

FOR_ANNOTATIONS = "__ruleproof_for_annotations__"
"""The global that holds these names. They stand apart, since the module's code could not use them."""


def import_for_annotations(namespace: dict[str, Any], is_own: Callable[[str], bool]) -> None:
    """Run these imports, but not those of other people's packages, which may be slow or missing."""
    source = source_of(namespace["__file__"])
    names = namespace[FOR_ANNOTATIONS] = dict[str, Any]()
    for node in source.tree.body if source else ():
        match node:
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(_, "TYPE_CHECKING"), statements):
                for statement in (each for each in statements if _is_at_hand(each, is_own)):
                    with contextlib.suppress(Exception):  # A claim that needs the name reports it.
                        code = compile(ast.Module([statement], []), namespace["__file__"], "exec")
                        exec(code, namespace, names)


def _is_at_hand(statement: ast.stmt, is_own: Callable[[str], bool]) -> bool:
    match statement:
        case ast.ImportFrom(module, _, 0) | ast.Import([ast.alias(module)]):
            top = str(module).partition(".")[0]
            return top in sys.stdlib_module_names or top in sys.modules or is_own(top)
    return isinstance(statement, ast.ImportFrom)
