"""Whether the object in a field can be held elsewhere too, as far as the text of its class tells.

A class that gives each of two fields a list of its own never has one list in both, and so no input has.
Each form that is known to be harmless has a case here, and any other leaves the question open.
"""

from __future__ import annotations

import ast
import builtins
import dataclasses
import inspect
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import Def
from ruleproof.declarations.types.model import is_frozen
from ruleproof.project.constancy.fields import exposure_of, may_be_overloaded
from ruleproof.project.constancy.program import writes_to_field
from ruleproof.project.constancy.units import is_plain_class

_COPYING = (list, set, dict, sorted)
_OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
}
"""The operators that make a new collection of built-in ones."""
_READING = (
    *_COPYING,
    tuple,
    frozenset,
    len,
    bool,
    sum,
    min,
    max,
    any,
    all,
    reversed,
    enumerate,
    zip,
    repr,
    str,
)


class Chance(IntEnum):
    NEVER = 0
    PERHAPS = 1
    SURELY = 2


class Openness(NamedTuple):
    takes: Chance = Chance.SURELY
    """Whether the place can be given an object that is held elsewhere."""
    gives: Chance = Chance.SURELY
    """Whether other code can get at the object in it."""

    def meets(self, other: Openness) -> Chance:
        """Whether the two places can come to hold one object."""
        return max(min(self.takes, other.gives), min(other.takes, self.gives))

    def inside(self, holder: Openness) -> Openness:
        """Whoever alone has the holder decides what goes in and out, and may let nothing."""
        return Openness(
            *(min(own, max(outer, Chance.PERHAPS)) for own, outer in zip(self, holder, strict=True))
        )


@cache
def openness_of(cls: type, name: str) -> Openness:
    if is_frozen(cls):
        return Openness()
    text = _Text(cls)
    names = [name]
    for each in names:  # Fields that hand their objects to each other stand or fall together.
        names += {other for pair in text.moves if each in pair for other in pair} - {*names}
    exposure = exposure_of(cls)
    takes = max(*map(text.takes, names), Chance(exposure.is_copied))
    is_leaked = any(each in exposure.leaked for each in names)
    return Openness(takes, max(takes, *map(text.gives, names), Chance(is_leaked)))


class _Method:
    def __init__(self, cls: type, function: Any, node: Def) -> None:
        self._is_overloaded = partial(may_be_overloaded, cls, function)
        self.function, self.node, self.receiver = function, node, node.args.args[0].arg
        self.parent = {child: each for each in ast.walk(node) for child in ast.iter_child_nodes(each)}

    def fields(self, name: str | None, context: type[ast.expr_context]) -> Iterator[ast.Attribute]:
        found = (each for each in self.parent if isinstance(each, ast.Attribute))
        return (each for each in found if name in (None, each.attr) and isinstance(each.ctx, context))

    def is_own(self, node: ast.expr | None) -> bool:
        return isinstance(node, ast.Attribute) and ast.unparse(node.value) == self.receiver

    def value_for(self, target: ast.expr) -> ast.expr | None:
        """What an assignment gives to this target and to no other."""
        match self.parent[target]:
            case ast.Assign([_], value) | ast.AnnAssign(value=value):
                return value
            case ast.Tuple(targets) as row if isinstance(values := self.value_for(row), ast.Tuple):
                is_plain = not any(isinstance(each, ast.Starred) for each in (*targets, *values.elts))
                return dict(zip(targets, values.elts, strict=False)).get(target) if is_plain else None
        return None

    def is_moved(self, source: ast.Attribute) -> bool:
        """Whether the field is assigned in the statement that hands its object on, or plainly after it."""
        statement: ast.AST = source
        while not isinstance(statement, ast.stmt):
            statement = self.parent[statement]
        blocks = (each for _, each in ast.iter_fields(self.parent[statement]) if isinstance(each, list))
        block = next(each for each in blocks if statement in each)
        for later in block[block.index(statement) :]:
            if not isinstance(later, ast.Assign | ast.AnnAssign | ast.Expr):
                return False
            inside = set(ast.walk(later)) - {source}
            reads, writes = ({*self.fields(source.attr, each)} & inside for each in (ast.Load, ast.Store))
            if any(map(self.escape, reads)) or (later is not statement and self._may_raise(later)):
                return False
            if any(map(self.is_own, writes)):
                return later is statement or not any(self.is_own(self.value_for(each)) for each in writes)
        return False

    def _may_raise(self, statement: ast.stmt) -> bool:
        """An exception between the two assignments of a move would leave one object in both fields."""

        def is_safe(node: ast.expr) -> bool:
            match node:
                case ast.Call(ast.Attribute(_, "reverse"), []):
                    return True
                case ast.Call(callee, arguments):
                    return any(self._callee(callee) is each for each in ((len,) if arguments else _COPYING))
            return isinstance(node, ast.Name | ast.Attribute | ast.Constant | ast.List | ast.Tuple | ast.Dict)

        value = getattr(statement, "value", None)
        return not all(is_safe(each) for each in ast.walk(value or statement) if isinstance(each, ast.expr))

    def _callee(self, node: ast.expr) -> object:
        if not isinstance(node, ast.Name) or node.id in self.function.__code__.co_varnames:
            return None
        return self.function.__globals__.get(node.id, getattr(builtins, node.id, None))

    def oldness(self, value: ast.expr | None) -> Chance:
        """Whether the expression gives an object that something else holds."""
        match value:
            case ast.List() | ast.Set() | ast.Dict() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                return Chance.NEVER
            case ast.Constant():
                return Chance.NEVER
            case ast.BinOp():
                return Chance(self._has_own_operator(value))
            case ast.Subscript(whole, ast.Slice()):
                return Chance(self._is_overloaded(whole, "__getitem__"))
            case ast.Call(ast.Attribute(whole, "copy"), []):
                return Chance(self._is_overloaded(whole, "copy"))
            case ast.Call(callee) if _makes_new(self._callee(callee)):
                return Chance.NEVER
            case ast.IfExp(_, yes, no):
                return max(self.oldness(yes), self.oldness(no))
            case ast.BoolOp(_, values):
                return max(map(self.oldness, values))
            case ast.Attribute() if self.is_own(value):
                return Chance.SURELY
            case ast.Name(name) if self._is_given(name):
                return Chance.SURELY
        return Chance.PERHAPS

    def _has_own_operator(self, node: ast.BinOp) -> bool:
        name = _OPERATORS.get(type(node.op))
        sides = (node.left, f"__{name}__"), (node.right, f"__r{name}__")
        return name is None or any(self._is_overloaded(*each) for each in sides)

    def _is_given(self, name: str) -> bool:
        """Whether the name is a parameter of a public method, and keeps its argument."""
        is_public = self.node.name.endswith("__") or not self.node.name.startswith("_")
        is_rebound = any(
            isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store)
            for each in self.parent
        )
        parameters = (each.arg for each in ast.walk(self.node.args) if isinstance(each, ast.arg))
        return is_public and not is_rebound and name in parameters

    def escape(self, node: ast.expr) -> Chance:
        """Whether this use of an object leaves another reference to it behind."""
        match parent := self.parent[node]:
            case ast.Attribute() | ast.Subscript() | ast.Compare() | ast.UnaryOp():
                return Chance.NEVER
            case ast.BinOp():
                return Chance(self._has_own_operator(parent))
            case ast.For() | ast.comprehension() | ast.If() | ast.While() | ast.Assert():
                return Chance.NEVER
            case ast.Starred() | ast.FormattedValue() | ast.AugAssign() | ast.YieldFrom():
                return Chance.NEVER
            case ast.IfExp(test) if test is node:
                return Chance.NEVER
            case ast.IfExp() | ast.BoolOp():
                return self.escape(parent)
            case ast.Call(ast.Attribute(whole, "extend" | "update" as name), [_]):
                return Chance(self._is_overloaded(whole, name))
            case ast.Call(callee, [_]) if any(self._callee(callee) is each for each in _READING):
                return Chance.NEVER
            case ast.Return() if not self.node.name.startswith("_"):
                return Chance.SURELY
        return Chance.PERHAPS


def _makes_new(callee: object) -> bool:
    return any(callee is each for each in _COPYING) or is_plain_class(callee)


class _Text:
    """What the methods of a class do with its fields."""

    def __init__(self, cls: type) -> None:
        self.cls, self.methods = cls, [_Method(cls, *each) for each in methods_of(cls)]
        self.moves: list[tuple[str, str]] = []
        """The pairs of fields of which one takes over the object that the other gives up."""
        self._moved: set[ast.expr | None] = set()
        for method in self.methods:
            for target in filter(method.is_own, method.fields(None, ast.Store)):
                source = method.value_for(target)
                if isinstance(source, ast.Attribute) and method.is_own(source) and method.is_moved(source):
                    self.moves.append((target.attr, source.attr))
                    self._moved.add(source)

    def takes(self, name: str) -> Chance:
        found, places = list(self._from_a_generated_constructor(name)), set()
        for method in self.methods:
            for target in method.fields(name, ast.Store):
                places.add((method.function.__code__.co_filename, target.lineno))
                if isinstance(parent := method.parent[target], ast.Assign) and len(parent.targets) > 1:
                    found.append(Chance.SURELY)
                elif not isinstance(parent, ast.AugAssign):
                    value = method.value_for(target)
                    found.append(Chance.NEVER if value in self._moved else method.oldness(value))
        is_assigned_elsewhere = any(
            (each.place.file, each.place.line) not in places for each in writes_to_field(self.cls, name)
        )
        is_inherited = not found or isinstance(getattr(self.cls, name, None), list | set | dict)
        return Chance.SURELY if is_inherited else max(*found, Chance(is_assigned_elsewhere))

    def _from_a_generated_constructor(self, name: str) -> Iterator[Chance]:
        if (schema := schema_of(self.cls)) and (member := schema.members.get(name)):
            is_given = not (member.has_factory or member.converter or schema.is_pydantic)
            yield Chance.SURELY if is_given else Chance.PERHAPS
        field = getattr(self.cls, "__dataclass_fields__", {}).get(name)
        if field is None or self._is_replaced_at_once(name):
            return
        has_factory = field.default_factory is not dataclasses.MISSING
        if field.init:  # Callers seldom pass what has a factory, but they can.
            yield Chance.PERHAPS if has_factory else Chance.SURELY
        elif has_factory:
            yield Chance.NEVER if _makes_new(field.default_factory) else Chance.PERHAPS
        elif field.default not in (None, dataclasses.MISSING):
            yield Chance.SURELY

    def _is_replaced_at_once(self, name: str) -> bool:
        after = next((each for each in self.methods if each.node.name == "__post_init__"), None)
        if after is None or any(isinstance(each, ast.Return) for each in after.parent):
            return False
        # The constructor calls it only if the dataclass itself had one, and then calls the override.
        home = next(base for base in self.cls.__mro__ if "__dataclass_fields__" in vars(base))
        is_called = inspect.unwrap(inspect.getattr_static(self.cls, "__post_init__")) is after.function
        if not (is_called and hasattr(home, "__post_init__")):
            return False
        statements = (after.parent[each] for each in filter(after.is_own, after.fields(name, ast.Store)))
        return any(isinstance(each, ast.Assign) and each in after.node.body for each in statements)

    def gives(self, name: str) -> Chance:
        if not name.startswith("_"):
            return Chance.SURELY
        uses = ((method, each) for method in self.methods for each in method.fields(name, ast.Load))
        return max(
            (method.escape(each) for method, each in uses if each not in self._moved), default=Chance.NEVER
        )
