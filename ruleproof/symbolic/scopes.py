"""Variables: where a name lives, and reading and writing it."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from ruleproof.logic import Term, equal, integer
from ruleproof.symbolic.merging import choose
from ruleproof.symbolic.shared_state import require_constant
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    UNORDERED,
    UNREADABLE,
    Ref,
    Refusal,
    Union,
    Value,
    serials,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Home:
    """What a real function sees beyond its own variables."""

    def __init__(self, function: Any, is_prelude: bool) -> None:
        self.globals: dict[str, Any] = function.__globals__
        self.file: str = function.__code__.co_filename
        self.cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        self.is_prelude = is_prelude
        """The toolkit's own code, whose lines mean nothing to a user."""

    def look_up(self, name: str) -> Value:
        if name in self.cells:
            try:
                value = self.cells[name].cell_contents
            except ValueError:
                return UNBOUND
        else:
            value = self.globals.get(name, getattr(builtins, name, UNBOUND))
        require_constant(self.file, name, value, "local" if name in self.cells else "global")
        return value


class Scope:
    """The variables of one call or one comprehension."""

    def __init__(self, names: frozenset[str], parent: Scope | None, home: Home, *, is_call: bool) -> None:
        self.names = names
        self.parent = parent
        self.home = home
        self.is_call = is_call
        self.refs: dict[str, Ref] = {}
        self.is_captured = False
        # A comprehension's variables may change while it traverses a set.
        self._serial = next(serials) if is_call else math.inf
        self.loops: list[tuple[object, object]] = []
        """The targets of `break` and `continue`."""
        self.handling: list[Value] = []
        """The exceptions that a bare `raise` would raise again."""
        self.emit: Callable[[Value], object] | None = None
        """What `yield` does."""
        self.diversions: dict[ast.stmt, Callable[[Scope], None]] = {}
        """Statements that are not run as written, in a loop whose rounds commute."""
        self.measures: dict[ast.AST, Ref] = {}
        """For each `decreases` of a running loop: what it was in the round before."""
        self.receiver: Value = ABSENT
        """The first argument, for `super()`."""

    def ref(self, name: str) -> Ref | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                if name not in scope.refs:
                    scope.refs[name] = Ref(object, scope._serial)
                return scope.refs[name]
            scope = scope.parent
        return None

    def capture(self) -> Scope:
        self.is_captured = True
        if not self.is_call and self.parent is not None:
            self.parent.capture()
        return self

    def close(self, ev: Evaluator) -> None:
        if not self.is_captured:
            ev.discard(self.refs.values())


def read(ev: Evaluator, scope: Scope, name: str) -> Value:
    ref = scope.ref(name)
    if ref is None:
        value = scope.home.look_up(name)
        if type(value).__hash__ is None:
            ev.touched.add(type(value))
        return bound(ev, value, NameError)
    return bound(
        ev, ev.load(ref), UnboundLocalError if name in scope.names or not scope.is_call else NameError
    )


def bound(ev: Evaluator, value: Value, error: type[Exception]) -> Value:
    """The value, as far as the path narrows it, after failing wherever it is not assigned."""
    if ev.pins:
        value = ev.pinned(value)
    if type(value) is Term:
        domain = ev.path.facts.domain(value)
        if domain.low == domain.high:
            return bool(domain.low) if value.is_bool else domain.low
    elif type(value) is Union:
        possible = ev.path.facts.domain(value.tag)
        if possible.low == possible.high and 0 <= possible.low < len(value.options):
            return bound(ev, value.options[possible.low], error)
        if value.may_be_unbound:
            kept = list(value.options)
            for index, option in enumerate(value.options):
                if option is UNBOUND or option is UNREADABLE:
                    kept[index] = ABSENT
                    ev.branch(equal(value.tag, integer(index)), partial(bound, ev, option, error))
            return choose(value.tag, kept)
    elif value is UNREADABLE:
        raise Refusal(UNORDERED)
    elif value is UNBOUND:
        ev.fail(error)
    return value


def write(ev: Evaluator, scope: Scope, name: str, value: Value) -> None:
    ref = scope.ref(name)
    if ref is None:
        raise Refusal(f"{name} is shared between calls; pass it in and return it, or keep it in the state")
    ev.write(ref, value)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that belong to a function's own scope."""
    body = getattr(node, "body", [])
    pending = list(body) if isinstance(body, list) else [body]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, ast.comprehension):
            pending += [current.iter, *current.ifs]
        elif not isinstance(current, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            pending.extend(ast.iter_child_nodes(current))


@cache
def local_names(node: ast.AST) -> frozenset[str]:
    if isinstance(node, _COMPREHENSIONS):
        targets = [part for each in node.generators for part in ast.walk(each.target)]
        return frozenset(part.id for part in targets if isinstance(part, ast.Name))
    assert isinstance(node, ast.FunctionDef | ast.Lambda)
    spec = node.args
    names = {
        each.arg
        for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, spec.vararg, spec.kwarg)
        if each
    }
    outer: set[str] = set()
    for part in own_nodes(node):
        match part:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)):
                names.add(name)
            case ast.MatchMapping(_, _, str(name)):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case ast.Nonlocal(listed) | ast.Global(listed):
                outer.update(listed)
    return frozenset(names - outer)


@cache
def is_generator(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in own_nodes(node))
