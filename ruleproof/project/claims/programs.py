"""Runs the statements that build a counterexample's arguments, such as `self = Chain()`, `self.push(item=0)`.

They are read without `eval`, and can call only the constructors and methods of the claim's own classes.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ruleproof.declarations.types.model import Type
from ruleproof.language.errors import RuleproofError
from ruleproof.project.makers import class_in, methods_of, types_around
from ruleproof.runtime.literals import UNREADABLE, Reader
from ruleproof.runtime.namesakes import classes_in


class _Raised(Exception):
    """Its cause comes from the spec's code, and not from a statement that cannot be read."""


class _Constructing(Reader):
    """Where a literal gives an object's fields, a statement gives the arguments of its constructor."""

    def instance(self, candidates: list[type], positional: list[Any], named: dict[str, Any]) -> Any:
        try:
            return candidates[0](*positional, **named)
        except Exception as error:
            raise _Raised from error


def built_by(statements: Sequence[str], types: Mapping[str, Type]) -> dict[str, Any]:
    """The arguments. What a constructor or a method raises is passed on."""
    around = types_around(types.values())
    classes = [*(cls for each in around for cls in classes_in(each)), *filter(None, map(class_in, around))]
    reader = _Constructing(classes, names := dict[str, Any]())
    for text in statements:
        try:
            perform = _prepared(text, reader, names)
        except _Raised as carrier:
            raise carrier.__cause__ or carrier from None
        except UNREADABLE as error:
            raise RuleproofError(f"cannot read {text[:80]!r}: {error}") from None
        perform()
    if missing := types.keys() - names.keys():
        raise RuleproofError(f"its calls give no value for {', '.join(sorted(missing))}")
    return {name: names[name] for name in types}


def _has(names: Mapping[str, Any], name: str, member: str) -> bool:
    return name in names and member in methods_of(type(names[name]))


def _prepared(text: str, reader: Reader, names: dict[str, Any]) -> Callable[[], object]:
    match ast.parse(text).body:
        case [ast.Assign([ast.Name(name)], value)]:
            return partial(names.__setitem__, name, reader.value(value))
        case [ast.Assign([ast.Attribute(ast.Name(name), member)], value)] if _has(names, name, member):
            return partial(setattr, names[name], member, reader.value(value))
        case [ast.Expr(ast.Call(ast.Attribute(ast.Name(name), member)) as call)] if _has(names, name, member):
            positional, named = reader.arguments(call)
            return partial(getattr(names[name], member), *positional, **named)
        case [ast.Expr(ast.Call(ast.Name(member), [ast.Name(name), *_]) as call)] if _has(
            names, name, member
        ):
            positional, named = reader.arguments(call)
            return partial(methods_of(type(names[name]))[member].function, *positional, **named)
    raise ValueError("it calls no constructor and no public method")
