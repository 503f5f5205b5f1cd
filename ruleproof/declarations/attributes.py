"""What a class's methods do to `self`, as far as their text shows."""

from __future__ import annotations

import ast
import dataclasses
import inspect
import sys
from collections.abc import Iterator, Sequence
from itertools import takewhile
from types import MemberDescriptorType
from typing import Any

from ruleproof.declarations.schemas.model import LIBRARIES, MISSING, package_of
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import Def, ProjectIndex, Source, captured_functions, definition_of

_MUTATORS = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "difference_update", "intersection_update"),
    *("appendleft", "extendleft", "popleft", "rotate", "move_to_end", "subtract"),
}


def methods_of(cls: type) -> Iterator[tuple[Any, Def]]:
    for member in (member for base in cls.__mro__ for member in vars(base).values()):
        for function in (
            (member.fget, member.fset, member.fdel) if isinstance(member, property) else (member,)
        ):
            body = inspect.unwrap(function) if inspect.isfunction(function) else None
            node = definition_of(body) if body and package_of(body) not in LIBRARIES else None
            if isinstance(node, Def) and node.args.args and not node.args.posonlyargs:
                yield body, node


def _is_on(node: ast.expr, receiver: str) -> bool:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return isinstance(node, ast.Name) and node.id == receiver


def assigned_attributes(cls: type) -> dict[str, str | None]:
    """Map the name in each `self.name = …` to the text of its annotation, if it has one."""
    found: dict[str, str | None] = {}
    for _, method in methods_of(cls):
        for node in ast.walk(method):
            target = node.target if isinstance(node, ast.AnnAssign) else node
            match target:
                case ast.Attribute(ast.Name(owner), name, ast.Store()) if owner == method.args.args[0].arg:
                    annotation = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else None
                    found[name] = found.get(name) or annotation
    return {name: each for name, each in found.items() if not isinstance(getattr(cls, name, None), property)}


def initialized_attributes(cls: type) -> set[str]:
    """The attributes that every instance has once its constructor has returned, and keeps."""
    found = {name for name in dir(cls) if not isinstance(getattr(cls, name, None), MemberDescriptorType)}
    deleted = {
        node.attr
        for _, method in methods_of(cls)
        for node in ast.walk(method)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Del)
    }
    if (schema := schema_of(cls)) is not None:
        given = (
            each
            for each in schema.members.values()
            if each.keyword or each.has_factory or each.default is not MISSING
        )
        found |= {each.name for each in given} | _set_by_method(cls, cls.__mro__, "__attrs_post_init__", ())
    return found | (_set_by_method(cls, cls.__mro__, "__init__", ()) - deleted)


def field_defaults(cls: Any) -> dict[str, object]:
    """The values that a new instance keeps, if its constructor is given no others."""
    if hasattr(cls, "__post_init__") and not issubclass(cls, tuple):  # It may replace any of them.
        return {}
    if (schema := schema_of(cls)) is not None:
        members = schema.members.values() if schema.is_pydantic or not schema.finishers else ()
        found = {each.name: each.default for each in members if each.default is not MISSING}
    elif dataclasses.is_dataclass(cls):
        found = {each.name: each.default for each in dataclasses.fields(cls)}
    elif issubclass(cls, tuple):
        found = getattr(cls, "_field_defaults", {})
    else:
        assigned = _set_by_method(cls, cls.__mro__, "__init__", ())
        found = {name: inspect.getattr_static(cls, name, None) for name in set(dir(cls)) - assigned}
    given = ((name, each) for name, each in found.items() if each is not dataclasses.MISSING)
    return {name: each for name, each in given if not hasattr(type(each), "__get__")}


def _set_by_method(cls: type, bases: Sequence[type], name: str, active: tuple[object, ...]) -> set[str]:
    """What is set on every way through the first method, or setter, of this name in `bases`."""
    owner = next((base for base in bases if name in vars(base)), None)
    member = vars(owner)[name] if owner else None
    function = member.fset if isinstance(member, property) else member
    if owner is None or not inspect.isfunction(function) or function in active:
        return set()
    if not _runs_at_once(function):
        return set()
    active, function = (*active, function), inspect.unwrap(function)
    node = definition_of(function)
    if not (isinstance(node, Def) and node.args.args):
        if name != "__init__" or not dataclasses.is_dataclass(owner):
            return set()
        missing = dataclasses.MISSING
        fields = dataclasses.fields(owner)
        given = {
            f.name for f in fields if f.init or f.default is not missing or f.default_factory is not missing
        }
        return given | _set_by_method(cls, cls.__mro__, "__post_init__", active)
    receiver, later = node.args.args[0].arg, cls.__mro__[cls.__mro__.index(owner) + 1 :]

    def set_by(part: ast.AST) -> set[str]:
        match part:
            case ast.Attribute(ast.Name(who), attribute, ast.Store()) if who == receiver:
                is_property = isinstance(getattr(cls, attribute, None), property)
                return _set_by_method(cls, cls.__mro__, attribute, active) if is_property else {attribute}
            case ast.Call(
                ast.Attribute(ast.Name("object"), "__setattr__"), [ast.Name(who), ast.Constant(str(key)), _]
            ):
                return {key} if who == receiver else set()
            case ast.Call(ast.Attribute(ast.Name(who), called)):
                homes = cls.__mro__ if who == receiver else [base for base in later if base.__name__ == who]
                return _set_by_method(cls, homes, called, active)
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), called)):
                return _set_by_method(cls, later, called, active)
            case ast.Assign(parts) | ast.Tuple(parts):
                return set().union(*map(set_by, parts))
            case ast.Expr(inner) | ast.AnnAssign(inner, _, ast.expr()):
                return set_by(inner)
        return set()

    returns: list[set[str]] = []

    def after(body: Sequence[ast.stmt], known: set[str] | None) -> set[str] | None:
        """What is set at the end of a block, or None if no path gets there."""
        for statement in body:
            if known is None or isinstance(statement, ast.Raise):
                return None
            match statement:
                case ast.Return():
                    returns.append(known)
                    return None
                case ast.If(_, yes, no):
                    known = _common([after(yes, known), after(no, known)])
                case ast.With(_, inner):  # The manager may swallow an exception.
                    after(inner, known)
                case ast.Try(inner, handlers, otherwise, final):
                    ends = [after([*inner, *otherwise], known), *(after(h.body, known) for h in handlers)]
                    after(final, known)  # A `return` in it swallows an exception.
                    known = after(final, _common(ends))
                case ast.Match(_, cases):
                    last = cases[-1]
                    is_total = isinstance(last.pattern, ast.MatchAs) and not (
                        last.pattern.pattern or last.guard
                    )
                    known = _common([None if is_total else known, *(after(c.body, known) for c in cases)])
                case ast.For() | ast.While():
                    after(statement.body, known)
                    after(statement.orelse, known)
                case _:
                    known = known | set_by(statement)
        return known

    return _common([after(node.body, set()), *returns]) or set()


def _runs_at_once(function: Any) -> bool:
    """Whether a call surely runs the body: it is no generator or coroutine, and only contracts wrap it."""
    while hasattr(function, "__wrapped__"):
        home = str(getattr(function, "__globals__", {}).get("__name__"))
        # `functools.wraps` may have pointed one of these past a wrapper of the project's.
        is_direct = function.__wrapped__ in captured_functions(function)
        if not is_direct or home.partition(".")[0] not in ("ruleproof", "icontract"):
            return False
        function = function.__wrapped__
    tests = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    return not any(test(function) for test in tests)


def _common(ends: Sequence[set[str] | None]) -> set[str] | None:
    reached = [each for each in ends if each is not None]
    return set.intersection(*reached) if reached else None


def surely_changes(cls: type, function: Any, seen: tuple[object, ...] = ()) -> bool:
    """Whether every call that returns has plainly changed its first argument, an instance of `cls`."""
    node = definition_of(inspect.unwrap(function)) if inspect.isfunction(function) else None
    if not (isinstance(node, Def) and node.args.args) or node.args.posonlyargs or function in seen:
        return False
    name = node.args.args[0].arg

    def is_change(part: ast.AST) -> bool:
        match part:
            case ast.Attribute() | ast.Subscript():
                return _is_on(part, name)
            case ast.Assign(targets) | ast.Delete(targets) | ast.Tuple(targets):
                return any(map(is_change, targets))
            case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
                return is_change(target)
            # A call whose result is used may give a changed copy, whatever its name.
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), called))) if owner == name:
                return surely_changes(cls, inspect.getattr_static(cls, called, None), (*seen, function))
            case ast.Expr(ast.Call(ast.Attribute(inner, called))):
                return called in _MUTATORS and _is_on(inner, name)
        return False

    first = takewhile(lambda each: not any(isinstance(e, ast.Return) for e in ast.walk(each)), node.body)
    return not is_rebound(node, name) and any(map(is_change, first))


def changes_parameter(function: Def, name: str) -> bool:
    """Whether the body plainly changes it in place, on some path."""
    for node in ast.walk(function):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                if _is_on(node, name):
                    return True
            case ast.Call(ast.Attribute(owner, called)) if _is_on(owner, name) and called in _MUTATORS:
                return True
    return False


def is_rebound(function: Def, name: str) -> bool:
    """Whether the parameter may come to name another object, as after `items = list(items)`."""
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return any(each.id == name and not isinstance(each.ctx, ast.Load) for each in names)


def _add_outside_changes(names: set[str], source: Source) -> None:
    """A `__new__` is a constructor, whatever it calls the object that it makes."""
    makers = (each for each in ast.walk(source.tree) if isinstance(each, Def) and each.name == "__new__")
    for node in set(ast.walk(source.tree)).difference(*map(ast.walk, makers)):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                changed: ast.expr = node
            case ast.Call(ast.Attribute(owner, called)) if called in _MUTATORS:
                changed = owner
            case _:
                continue
        while isinstance(changed, ast.Subscript):
            changed = changed.value
        if isinstance(changed, ast.Attribute) and getattr(changed.value, "id", "") != "self":
            names.add(changed.attr)


_outside_changes = ProjectIndex(set[str], _add_outside_changes)


def changed_from_outside(cls: type) -> set[str]:
    """The attributes that the class's project plainly assigns or changes, on any object other than `self`."""
    return _outside_changes.around(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
