"""The wrappers that the loader puts on a spec's functions and classes, which call the monitor."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from ruleproof.declarations.contracts import invariants_of, invariants_on_assignment
from ruleproof.declarations.functions import Declaration, declaration_of, is_async, own_layer
from ruleproof.declarations.lazy import pin_annotations
from ruleproof.declarations.loops import Loop, measures_of
from ruleproof.declarations.schemas.of_attrs import repair_super
from ruleproof.declarations.sources import Def
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.runtime import coroutines, rules, typed_calls
from ruleproof.runtime.loop_annotations import decreases
from ruleproof.runtime.monitor import MONITOR

_COMPARISONS = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__")

Function = Callable[..., Any]


def instrument(tree: ast.Module) -> None:
    """Decorate each function innermost and each class outermost, and watch loops, without moving any line."""
    for node in list(ast.walk(tree)):
        if isinstance(node, Def):
            node.decorator_list.append(_name_of(watch_function, node))
        elif isinstance(node, ast.ClassDef):
            node.decorator_list.insert(0, _name_of(watch_class, next(iter(node.decorator_list), node)))
        for block in (each for _, each in ast.iter_fields(node) if isinstance(each, list)):
            for loop in [each for each in block if isinstance(each, Loop)]:
                _watch_measures(loop, block)


def _name_of(hook: Function, at: ast.AST) -> ast.expr:
    return ast.copy_location(ast.Name(f"__ruleproof_{hook.__name__}__", ast.Load()), at)


def _watch_measures(loop: Loop, block: list[ast.stmt]) -> None:
    """Give each `decreases` a list that is new whenever its loop starts."""
    for call in measures_of.__wrapped__(loop).values():
        name = f"__ruleproof_measure_{call.lineno}_{call.col_offset}__"
        start = ast.Assign([ast.Name(name, ast.Store())], ast.List([], ast.Load()))
        block.insert(block.index(loop), ast.fix_missing_locations(ast.copy_location(start, loop)))
        call.args = [ast.copy_location(ast.Name(name, ast.Load()), call), call.func, *call.args]
        call.func = _name_of(_checked_decreases, call)


def watch_function(function: Function) -> Function:
    pin_annotations(function)
    if own_layer(function):
        return function

    if is_async(function):

        async def ruleproof_watcher(*args: Any, **kwargs: Any) -> Any:
            if MONITOR.is_off:
                return await function(*args, **kwargs)
            return await coroutines.checked_call(declaration, args, kwargs)

    else:

        def ruleproof_watcher(*args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
            if MONITOR.is_off or not (MONITOR.checks_types or _has_more_than_types(declaration)):
                return function(*args, **kwargs)
            if (check := typed_calls.check_entry(declaration, args, kwargs)) is not None:
                return typed_calls.check_exit(declaration, args, check, declaration.body(*args))
            return rules.checked_call(MONITOR, declaration, args, kwargs)

    declaration = Declaration(functools.wraps(function)(ruleproof_watcher), function)
    return ruleproof_watcher


def _has_more_than_types(declaration: Declaration) -> bool:
    """An import checks no types, so it calls any other function directly, and builds its tables sooner."""
    return bool(
        declaration.is_constrained or declaration.is_public_method or declaration.fault or MONITOR.on_call
    )


def watch_methods(cls: Any) -> Any:
    """Make a class check its invariants. This is done again for each, and other decorators may follow."""
    if isinstance(cls, type) and is_record(cls):
        if is_named_tuple(cls):
            _watch_named_tuple(cls)
        for name, member in list(vars(cls).items()):
            if type(member) is property:
                accessors = member.fget, member.fset, member.fdel
                if (watched := tuple(_watched(cls, name, each) for each in accessors)) != accessors:
                    setattr(cls, name, property(*watched, member.__doc__))  # type: ignore[call-arg]
            elif (method := _watched(cls, name, member)) is not member:
                setattr(cls, name, method)
        if invariants_on_assignment(cls) and not is_frozen(cls):
            _watch_assignments(cls)
    return cls


def watch_class(cls: Any) -> Any:
    """As `watch_methods`, for a class that is finished. What it inherits from `object` is public too."""
    pin_annotations(cls)
    if isinstance(cls, type) and "__attrs_attrs__" in vars(cls):
        repair_super(cls)
    elif isinstance(cls, type) and hasattr(cls, "__pydantic_validator__") and is_record(cls):
        _watch_inherited_constructor(cls)
    if isinstance(watch_methods(cls), type) and is_record(cls) and invariants_of(cls) and not is_frozen(cls):
        for name in ("__eq__", "__str__"):
            if getattr(cls, name) is getattr(object, name):
                setattr(cls, name, _keeping_invariants(getattr(object, name), is_new=False))
    return cls


def _watch_inherited_constructor(cls: Any) -> None:
    """The next constructor is looked up at each call, since a subclass may put another base in between."""

    def watch_invariants(self: object, /, *args: Any, **kwargs: Any) -> Any:
        run = functools.partial(super(cls, self).__init__, *args, **kwargs)
        return run() if MONITOR.is_off else rules.keeping_invariants(MONITOR, self, run, is_new=True)

    if "__init__" not in vars(cls):
        cls.__init__ = functools.wraps(cls.__init__)(watch_invariants)


def _checked_decreases(amounts: list[Any], function: Callable[[Any], object], amount: Any) -> None:
    """Stands for the statement `decreases(amount)`. The list holds the amount of the round before."""
    function(amount)
    if function is decreases and MONITOR.checks_types and not MONITOR.is_off:
        rules.require_natural(MONITOR, None, amount)
        if amounts:
            rules.require_descent(MONITOR, None, amounts.pop(), amount)
        amounts.append(amount)


HOOKS = {f"__ruleproof_{each.__name__}__": each for each in (watch_function, watch_class, _checked_decreases)}
"""The built-ins that instrumented code needs."""


def _watched(cls: type, name: str, member: Any) -> Any:
    if is_invariant_watcher(member) or not _needs_watcher(cls, name, member):
        return member
    return _keeping_invariants(member, is_new=name == "__init__")


def _needs_watcher(cls: type, name: str, member: object) -> bool:
    """A public `def` checks the invariants. Generated methods and aliases (`take = _take`) do not."""
    if name == "__init__":
        return True
    if is_frozen(cls) or not inspect.isfunction(member):
        return False
    if name in _COMPARISONS:
        return "__init__" in vars(cls) and member.__code__.co_filename.startswith("<")
    return name[0] != "_" and bool(invariants_of(cls)) and not declaration_of(member).is_public_method


def _keeping_invariants(method: Function, *, is_new: bool) -> Function:
    if is_async(method):

        async def watch_invariants(self: object, /, *args: Any, **kwargs: Any) -> Any:
            run = functools.partial(method, self, *args, **kwargs)
            return await (run() if MONITOR.is_off else coroutines.keeping_invariants(self, run))

    else:

        def watch_invariants(self: object, /, *args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
            run = functools.partial(method, self, *args, **kwargs)
            return run() if MONITOR.is_off else rules.keeping_invariants(MONITOR, self, run, is_new=is_new)

    return functools.wraps(method)(watch_invariants)


def _watch_assignments(cls: Any) -> None:
    assign = cls.__setattr__

    def watch_assignment(self: object, name: str, value: object) -> None:
        run = functools.partial(assign, self, name, value)
        # `copy` fills the slots of a new object one by one, and the engines copy their inputs.
        if MONITOR.is_off or sys._getframe(1).f_globals is vars(copy):
            rules.unsettling(MONITOR, self, run)
        else:
            rules.assigning(MONITOR, self, run)

    if not is_assignment_watcher(assign):
        cls.__setattr__ = functools.wraps(assign)(watch_assignment)


def _watch_named_tuple(cls: Any) -> None:
    def watching(make: Function) -> Function:
        @functools.wraps(make)
        def watch_invariants(*args: Any, **kwargs: Any) -> Any:
            instance = make(*args, **kwargs)
            if not MONITOR.is_off:
                rules.check_record(MONITOR, instance)
            return instance

        return watch_invariants

    if not is_invariant_watcher(cls.__new__):
        cls.__new__ = staticmethod(watching(cls.__new__))
        cls._make = classmethod(watching(cls._make.__func__))


def is_invariant_watcher(function: object) -> bool:
    return _is_defined_here(function, "watch_invariants")


def is_assignment_watcher(function: object) -> bool:
    return _is_defined_here(function, "watch_assignment")


def _is_defined_here(function: object, name: str) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and code.co_filename == __file__ and code.co_name == name
