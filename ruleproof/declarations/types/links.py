"""The types of attributes that link objects, as `next` does, which start as `None` and are assigned anywhere.

Within one module, all the attributes of one name get one type: that of all that is assigned under that
name. `project.constancy.fields` looks for what other code puts there.
"""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ruleproof.declarations.sources import Def, tree_of
from ruleproof.declarations.types.model import OneOf, Record, Type, is_none, options_in, union_of

Read = Callable[[object, dict[str, Any]], Type]
_Scope = ast.AST


class _Unknown(Exception):
    """Something is assigned whose class the text does not show."""


class _Links:
    def __init__(self, tree: ast.Module, names: dict[str, Any], read: Read) -> None:
        self.names, self.read = names, read
        self.sources: defaultdict[tuple[_Scope | None, str], list[tuple[_Scope, ast.AST | None]]] = (
            defaultdict(list)
        )
        """What is given to each variable of a scope, and to each attribute under None. None is not known."""
        self.classes = [each for each in tree.body if isinstance(each, ast.ClassDef)]
        self._add(tree, tree)

    def _add(self, node: ast.AST, scope: _Scope) -> None:
        given = dict(_assignments(node))
        for target, value in given.items():
            self._note(target, scope, value)
        for child in ast.iter_child_nodes(node):
            inner = node if isinstance(node, Def | ast.Lambda | ast.ClassDef) else scope
            targets = child.elts if isinstance(child, ast.Tuple) else [child]
            if not any(each in given for each in targets):
                self._note(child, inner, child if isinstance(child, ast.arg) and child.annotation else None)
                self._add(child, inner)

    def _note(self, target: ast.AST, scope: _Scope, value: ast.AST | None) -> None:
        match target:
            case ast.Attribute(_, name, ast.Store()):
                self.sources[None, name].append((scope, value))
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.MatchAs(_, str(name)):
                self.sources[None if isinstance(scope, ast.ClassDef) else scope, name].append((scope, value))

    def of_slot(self, slot: tuple[_Scope | None, str], seen: set[object]) -> Iterator[Type]:
        if slot not in self.sources:
            raise _Unknown
        if slot not in seen:
            seen.add(slot)
            for scope, value in self.sources[slot]:
                yield from self._of_value(scope, value, seen)

    def _of_value(self, scope: _Scope, node: ast.AST | None, seen: set[object]) -> Iterator[Type]:
        match node:
            case ast.Constant(None):
                yield OneOf((None,))
            case ast.arg(_, ast.expr() as annotation) | ast.AnnAssign(_, annotation):
                yield from options_in(self.read(ast.unparse(annotation), self.names))
                yield OneOf((None,))  # A default of None is often left out of an annotation.
            case ast.Call(ast.Name(name)) if isinstance(self.names.get(name), type):
                yield from options_in(self.read(self.names[name], {}))
            case ast.Attribute(_, name):
                yield from self.of_slot((None, name), seen)
            case ast.Name("self") if (owner := self._class_around(scope)) is not None:
                yield from options_in(self.read(owner, {}))
            case ast.Name(name):
                yield from self.of_slot((scope, name), seen)
            case ast.IfExp(_, yes, no) | ast.BoolOp(_, [yes, no]):
                yield from (each for part in (yes, no) for each in self._of_value(scope, part, seen))
            case _:
                raise _Unknown

    def _class_around(self, method: _Scope) -> type | None:
        names = (each.name for each in self.classes if method in each.body)
        found = self.names.get(next(names, ""))
        return found if isinstance(found, type) else None


def _assignments(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from zip(targets, values, strict=True)
        case ast.Assign(targets, value):
            yield from ((each, value) for each in targets if not isinstance(each, ast.Tuple))
        case ast.AnnAssign(target):
            yield target, node


def linked_attributes(cls: type, wanted: list[str], read: Read) -> dict[str, Type]:
    """The types of those of the attributes that only ever hold None or a record."""
    if not wanted or (module := sys.modules.get(cls.__module__)) is None:
        return {}
    links, found = _Links(tree_of(module), vars(module), read), {}
    for name in wanted:
        try:
            options = {str(each): each for each in links.of_slot((None, name), set())}
        except _Unknown:
            continue
        others = [each for each in options.values() if not is_none(each)]
        if others and all(isinstance(each, Record) for each in others):
            found[name] = union_of(options.values())
    return found
