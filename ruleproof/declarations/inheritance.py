"""Which inherited methods a class really runs, and what they ask of it, as far as their text shows."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.contracts import contracts_of
from ruleproof.declarations.sources import Definition, ProjectIndex, Source, captured_functions, definition_of


def functions_in(member: object) -> list[Any]:
    """The functions behind a method or a property."""
    parts = (getattr(member, each, None) for each in ("__func__", "func", "fget", "fset", "fdel"))
    return [each for each in (member, *parts) if callable(each) and inspect.isfunction(inspect.unwrap(each))]


def _found_in(bases: Sequence[type], name: str) -> Iterator[tuple[type, Any]]:
    """The functions of the first member of this name, each with the class that has it."""
    if (home := next((base for base in bases if name in vars(base)), None)) is not None:
        yield from ((home, each) for each in functions_in(vars(home)[name]))


@cache
def run_without_contracts(cls: type) -> set[object]:
    """The bodies that the class's methods without contracts run, as through `super()` or `Base.name`."""
    names = {name for base in cls.__mro__ for name in vars(base)}
    visible = [(name, *each) for name in names for each in _found_in(cls.__mro__, name)]
    pending = [(home, function) for _, home, function in visible if not contracts_of(function)]
    # A second name keeps a base's method at hand, as after `plain_total = Plan.total`.
    bodies = ((name, inspect.unwrap(function)) for name, _, function in visible)
    found = {body for name, body in bodies if body.__name__ != name}
    for home, function in pending:
        for each in _called_past_overrides(cls, home, inspect.unwrap(function)):
            if (body := inspect.unwrap(each[1])) not in found:
                found.add(body)
                pending.append(each)
    return found


def _called_past_overrides(cls: type, home: type, body: Any) -> Iterator[tuple[type, Any]]:
    # A decorator without `functools.wraps` keeps the method that it stands for in a closure.
    yield from ((home, each) for each in captured_functions(body) if not contracts_of(each))
    if (definition := definition_of(body)) is None:
        return
    later = cls.__mro__[cls.__mro__.index(home) + 1 :]
    asked = _names_asked(definition)
    for node in ast.walk(definition):
        match node:
            case ast.Call(ast.Name("super"), arguments):
                # What is passed on, or kept in a variable, may be asked for any name.
                names = [asked[node]] if node in asked else {name for each in later for name in vars(each)}
                starts = range(len(later) if arguments else 1)
                yield from (each for name in names for at in starts for each in _found_in(later[at:], name))
            case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name):
                for base in cls.__mro__:
                    if base.__name__ == owner or body.__globals__.get(owner) is base:
                        yield from _found_in(base.__mro__, name)


def _add_unbound_calls(found: set[tuple[str, str]], source: Source) -> None:
    for node in ast.walk(source.tree):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name), [first, *_]):
                if getattr(first, "id", None) != "self":
                    found.add((owner, name))


_unbound_calls = ProjectIndex(set[tuple[str, str]], _add_unbound_calls)


def is_called_unbound(cls: type, name: str, file: str) -> bool:
    """Whether the project of this file has a call such as `Base.name(other)`, which passes any override."""
    return (cls.__name__, name) in _unbound_calls.around(file)


def members_used(cls: type, function: Any) -> set[str] | None:
    """What a method, its conditions and the methods that it calls look up on their `self` or `cls`.

    It is None if they do anything else with that, such as to call it or to pass it on.
    """
    found: set[str] = set()
    pending = [function]
    for each in pending:
        if (asked := _looked_up(each)) is None:
            return None
        own, inherited = asked
        members = [inspect.getattr_static(cls, name, None) for name in own]
        members += (vars(base).get(name) for name in inherited for base in cls.__mro__)
        methods = (member for member in members if not isinstance(member, staticmethod))
        pending += {inner for member in methods for inner in functions_in(member)}.difference(pending)
        found |= own
    return found


def _looked_up(function: Any) -> tuple[set[str], set[str]] | None:
    """The names that are asked of the receiver, and those that are asked of `super()`."""
    body = inspect.unwrap(function)
    if not body.__code__.co_argcount:
        return None
    receiver = body.__code__.co_varnames[0]
    conditions = (each.function for each in contracts_of(function).conditions if receiver in each.parameters)
    own, inherited = set[str](), set[str]()
    for definition in map(definition_of, [body, *conditions]):
        if definition is None:
            return None
        asked = _names_asked(definition)
        for node in ast.walk(definition):
            match node:
                case ast.Name(name) if name == receiver:
                    names = own
                case ast.Call(ast.Name("super")):
                    names = inherited
                case _:
                    continue
            if node not in asked:
                return None
            names.add(asked[node])
    return own, inherited


def _names_asked(definition: Definition) -> dict[ast.AST, str]:
    """Map each expression before a dot to the name after it."""
    return {node.value: node.attr for node in ast.walk(definition) if isinstance(node, ast.Attribute)}
