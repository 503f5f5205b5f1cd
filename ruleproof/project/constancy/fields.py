"""What the whole project does with the fields of a class, beyond what the text of its methods shows.

An inferred type, and that a private field's object is held nowhere else, are both read from the methods
alone. Here every use of the field is looked at. Each that is known to be harmless has a case, and any other
counts against them.
"""

from __future__ import annotations

import ast
import bisect
import copy
import heapq
from collections.abc import (
    Callable,
    Container,
    Iterable,
    Iterator,
    MutableMapping,
    MutableSequence,
    MutableSet,
)
from typing import Any, NamedTuple

from ruleproof.declarations.attributes import methods_of
from ruleproof.declarations.contracts import DECORATORS
from ruleproof.declarations.sources import Def, Place
from ruleproof.declarations.types.annotations import inferred_fields, read_type, record_type
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.inference import constants_behind, understood_stores
from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    Entries,
    Opaque,
    Record,
    Type,
    Union,
    Variable,
    alternatives_in,
    outline,
)
from ruleproof.project.constancy import library
from ruleproof.project.constancy.calls import Callee, Calls
from ruleproof.project.constancy.objects import Namespace, Owner, Role, home_of
from ruleproof.project.constancy.program import Program, is_under_contract, program_of
from ruleproof.project.constancy.receivers import receiver_of
from ruleproof.project.constancy.syntax import parameters_of, position_of
from ruleproof.project.constancy.units import UNKNOWN, Unit
from ruleproof.project.references import is_users_class

_TAKING = (library.WRITING - library.ADDING - library.EXTENDING).union(
    ("popleft", "rotate", "move_to_end", "maxlen", "most_common", "elements", "total")
)
"""The methods that may change a collection and put nothing into it."""
_REARRANGING = (heapq.heappop, heapq.heapify)
_INSERTING = (heapq.heappush, heapq.heappushpop, heapq.heapreplace, bisect.insort_left, bisect.insort_right)
_READING_ITS_ARGUMENT = library.EXTENDING | library.FORMATTING
_LOOKING = (ast.Expr, ast.If, ast.While, ast.Assert, ast.Compare, ast.UnaryOp, ast.FormattedValue)
_COPYING = (ast.BinOp, ast.Starred, ast.YieldFrom, ast.AugAssign)


class Exposure(NamedTuple):
    widened: list[str]
    """The fields with an inferred type that may come to hold a value outside it."""
    leaked: list[str]
    """The private fields whose objects may be handed out by other code than the methods."""
    is_copied: bool
    """Whether `copy.copy` may make a second instance with the same objects in its fields."""
    modules: list[Namespace]
    """The modules that have a hand in any of this."""


class _Use(NamedTuple):
    unit: Unit | None
    node: ast.AST | None
    is_escape: bool = True
    """Whether another reference may be left behind. If not, the use may put something into the object."""
    stated: tuple[Type, ...] | None = None
    """The annotations of that reference, if it has any. All code is trusted to keep to them."""


def exposure_of(cls: type) -> Exposure:
    program, record = program_of(cls), record_type(cls)
    modules: list[Namespace] = []

    def has_any(uses: Iterator[_Use]) -> bool:
        found = list(uses)
        modules.extend(each.unit.namespace for each in found if each.unit)
        return bool(found)

    widened = [name for name in inferred_fields(record) if has_any(_widening(program, record, name))]
    made = (name for name, each in record.fields.items() if isinstance(each, Collection) and each.setting)
    widened += [name for name in made if name not in widened and has_any(_assigning(program, record, name))]
    holders = [name for name, each in record.fields.items() if each.holds_mutable and record.is_mutable]
    leaked = [name for name in holders if name.startswith("_") and has_any(_leaking(program, cls, name))]
    return Exposure(widened, leaked, bool(holders) and has_any(_copying(program, cls)), modules)


def modules_that_matter(program: Program) -> list[Namespace]:
    """The modules that must be loaded for a proof, since they change another's things or expose them."""
    found = set(map(id, program.modules_that_change_others))
    for cls in filter(is_record, program.objects.classes):
        home = home_of(Owner(Role.CLASS, cls))
        found |= {id(each) for each in exposure_of(cls).modules if each is not home}
    return [each for each in program.objects.namespaces if id(each) in found]


def _assigning(program: Program, record: Record, name: str) -> Iterator[_Use]:
    """The assignments that the text of the methods does not show."""
    understood = understood_stores(record.cls)
    places = {(file, node.lineno) for node, file in understood.items() if node.attr == name}
    for write in program.attributes.writes_to_field(record.cls, name):
        is_understood = write.name == name and (write.place.file, write.place.line) in places
        if not (is_understood or write.is_deletion):
            units = (each for each in program.units if each.source.file == write.place.file)
            yield _Use(next(units, None), None)


def _widening(program: Program, record: Record, name: str) -> Iterator[_Use]:
    understood = understood_stores(record.cls)
    yield from _assigning(program, record, name)
    for method, node in constants_behind(record, name, read_type):
        own = Calls(program.units, program.attributes).definition(method)
        if own is None or own.unit.value(node) is UNKNOWN or program.attributes.is_reassigned(own.unit, node):
            yield _Use(None, node)
    for use in _uses(program, record.cls, name, _nesting(record.fields[name])):
        is_stated = use.stated is not None and not any(
            _admits_more(e, record.fields[name]) for e in use.stated
        )
        if not is_stated and (use.is_escape or use.node not in understood):
            yield use


def _admits_more(stated: Type, held: Type) -> bool:
    """Whether an annotation lets code put in an item of a class that is new, as a bare `list` does."""

    def classes_in(types: Iterable[Type]) -> set[object]:
        options = (each for one in types for each in alternatives_in(one) if not isinstance(each, Variable))
        return {cls for e in options for cls in ([str(e)] if isinstance(e, Opaque) else outline(e))}

    def is_fillable(part: Type) -> bool:
        if isinstance(part, Opaque) and not isinstance(part, Entries):
            return any(
                issubclass(each, MutableSequence | MutableSet | MutableMapping) for each in part.classes
            )
        return isinstance(part, Collection) and part.is_mutable

    items = [item for each in filter(is_fillable, stated.walk()) for item in each.parts() or [ANYTHING]]
    is_any = any(isinstance(each, Opaque) and each.annotation is Any for each in alternatives_in(stated))
    return is_any or not classes_in(items) <= classes_in(held.walk())


def _leaking(program: Program, cls: type, name: str) -> Iterator[_Use]:
    seen = {node for _, method in methods_of(cls) for node in ast.walk(method)}
    uses = [*_uses(program, cls, name, 1, seen)]
    for held in alternatives_in(record_type(cls).fields[name]):
        uses += _uses_of_self(program, held.cls) if isinstance(held, Record) else ()
    return (each for each in uses if each.is_escape)


def _uses_of_self(program: Program, cls: type) -> Iterator[_Use]:
    """An object's own methods can hand it out too, as `return self` does."""
    for unit in program.units:
        bodies = (each for each in unit.syntax.classes if unit.class_of(each) in cls.__mro__)
        for method in (each for body in bodies for each in ast.walk(body) if isinstance(each, Def)):
            is_for_instances = not unit.is_decorated(method, staticmethod, classmethod)
            if unit.syntax.class_around(method) and is_for_instances:
                for first in parameters_of(method)[:1]:
                    for node in unit.syntax.loads.get(unit.syntax.variable[first], ()):
                        yield from _Follower(program, unit).follow(node, 1)


def may_be_overloaded(cls: type, method: object, operand: ast.expr, name: str) -> bool:
    """Whether an operand, in a method of `cls`, may be an object of the project's that defines this name."""
    program = program_of(cls)
    if not any(name in each.syntax.defined for each in program.units):
        return False
    if (own := Calls(program.units, program.attributes).definition(method)) is None:
        return True
    receiver = receiver_of(own.unit, operand)
    is_display = isinstance(operand, ast.List | ast.Set | ast.Dict)
    return (receiver.is_unknown and not is_display) or any(map(is_users_class, receiver.instances))


def _copying(program: Program, cls: type) -> Iterator[_Use]:
    for unit, node in program.mentions_of(copy.copy):
        match unit.syntax.call_of(node):
            case ast.Call(_, [original]) if not isinstance(original, ast.Starred):
                if not program.attributes.may_read(receiver_of(unit, original), Owner(Role.INSTANCE, cls)):
                    continue
        yield _Use(unit, node)


def _nesting(described: Type, matters: Callable[[Type], bool] = lambda _: True) -> int:
    """How deep in a value a list, a set or a dict that matters may lie. A record answers for itself."""
    if isinstance(described, Record) or not matters(described):
        return 0
    inner = max((_nesting(each, matters) for each in described.parts()), default=0)
    is_container = isinstance(described, Collection | Entries) and described.is_mutable
    return inner + (is_container or (inner > 0 and not isinstance(described, Union)))


def _uses(
    program: Program,
    cls: type,
    name: str,
    depth: int,
    ignored: Container[ast.AST] = (),
    follower: type[_Follower] | None = None,
) -> Iterator[_Use]:
    """The uses of the field's value that do more than look at it, down to this depth."""
    if not depth:
        return
    owner, follower = Owner(Role.INSTANCE, cls), follower or _Follower
    for unit in program.units:
        for node in unit.syntax.attributes.get(name, ()):
            if node in ignored or not program.attributes.may_read(receiver_of(unit, node.value), owner):
                continue
            if unit.syntax.is_read(node):
                yield from follower(program, unit).follow(node, depth)
            elif isinstance(statement := unit.syntax.parent[node], ast.Assign) and statement.targets[1:]:
                yield _Use(unit, node)  # The other targets get the same object.
    for access, reader in program.attributes.reflective_reads(owner, name):
        if reader is None or access.node is None:
            yield _Use(reader, None)
        else:
            yield from follower(program, reader).follow(access.node, depth + access.is_namespace)


class _Follower:
    """Follows a value through the code around it. At a depth of 1 it is a collection of other things."""

    def __init__(self, program: Program, unit: Unit) -> None:
        self.program, self.unit, self.syntax = program, unit, unit.syntax
        self._seen: set[tuple[ast.AST, int]] = set()

    def follow(self, node: ast.AST, depth: int) -> Iterator[_Use]:
        if not depth or (node, depth) in self._seen or self.unit.is_in_a_test(node):
            return
        self._seen.add((node, depth))
        escape, write = _Use(self.unit, node), _Use(self.unit, node, is_escape=False)
        by_members = [escape] * (depth > 1)
        match parent := self.syntax.parent[node]:
            case ast.Subscript(whole, index, context) if whole is node:
                if isinstance(context, ast.Store):
                    yield write
                if self.syntax.is_read(parent):
                    yield from self.follow(parent, depth - 1)
                    yield from by_members * isinstance(index, ast.Slice)
            case ast.Attribute(attr=method):
                yield from by_members
                if method not in library.METHODS and method not in _TAKING:
                    yield write
            case ast.IfExp(first) | ast.Call(first) if first is node:
                pass
            case ast.IfExp() | ast.BoolOp():
                yield from self.follow(parent, depth)
            case ast.Assign([target]):
                yield from self._bound_to(target, depth, escape)
            case ast.For(target, source) | ast.comprehension(target, source):
                yield from self._bound_to(target, depth - 1, escape) if source is node and depth > 1 else ()
            case ast.Call(callee) if (result := library.result_of(self.unit.value(callee))) is not None:
                if result is library.Result.MEMBER and (parent.args != [node] or parent.keywords):
                    yield from self.follow(parent, depth)
                yield from by_members * (result is not library.Result.NOTHING)
            case ast.Call(callee, [first, *_]) if first is node and self._is_among(callee, *_REARRANGING):
                yield from by_members
            case ast.Call(callee, [first, *_]) if first is node and self._is_among(callee, *_INSERTING):
                yield from [*by_members, write]
            case ast.Call(ast.Attribute(attr=method)) if self._is_reading_method(method):
                yield from by_members
            case _ if isinstance(parent, _COPYING):
                yield from by_members
            case _ if not isinstance(parent, _LOOKING):
                yield escape._replace(stated=self._stated_types(parent, node))

    def _is_among(self, callee: ast.expr, *functions: object) -> bool:
        return any(self.unit.value(callee) is each for each in functions)

    def _is_reading_method(self, name: str) -> bool:
        is_the_projects = any(name in each.syntax.defined for each in self.program.units)
        return name in _READING_ITS_ARGUMENT and not is_the_projects

    def _bound_to(self, target: ast.expr, depth: int, escape: _Use) -> Iterator[_Use]:
        if not isinstance(target, ast.Name):
            yield from [escape] * (depth > 1 or not isinstance(target, ast.Tuple))
            return
        variable = self.syntax.variable[target]
        if variable.scope is None or isinstance(variable.scope, ast.ClassDef):
            yield escape
        for each in self.syntax.loads.get(variable, ()):
            if isinstance(each.ctx, ast.Load):
                yield from self.follow(each, depth)
            else:  # It is the target of `+=` or the like.
                yield _Use(self.unit, each, is_escape=False)

    def _stated_types(self, parent: ast.AST, node: ast.AST) -> tuple[Type, ...] | None:
        places: list[tuple[Unit, ast.expr | None]] = []
        if isinstance(parent, ast.Return):
            places = [(self.unit, getattr(self.syntax.function_around(node), "returns", None))]
        elif isinstance(parent, ast.AnnAssign):
            places = [(self.unit, parent.annotation)]
        elif isinstance(parent, ast.Call) and node in parent.args:
            for callee in Calls(self.program.units, self.program.attributes).of(self.unit, parent.func) or ():
                if not (row := callee.parameters_for(position_of(parent.args, node))):
                    return None
                places += [(callee.unit, each.annotation) for each in row]
        elif isinstance(parent, ast.Lambda):  # What a contract gives goes only to other contracts.
            call = self.syntax.parent[parent]
            if isinstance(call, ast.Call) and any(self.unit.value(call.func) is e for e in DECORATORS):
                return ()
        found = tuple(read_type(ast.unparse(each), unit.namespace) for unit, each in places if each)
        return found if found and len(found) == len(places) else None


class _Changes(_Follower):
    """Also counts what is taken out of the value, and follows it into the project's functions."""

    def follow(self, node: ast.AST, depth: int) -> Iterator[_Use]:
        if not depth or (node, depth) in self._seen or self.unit.is_in_a_test(node):
            return
        taking = _Use(self.unit, node, is_escape=depth > 1)  # What is taken out may be a collection too.
        match parent := self.syntax.parent[node]:
            case ast.Attribute() if not self.syntax.call_of(parent) and parent.attr != "maxlen":
                yield _Use(self.unit, node)  # A bound method may be called at any time.
            case ast.Attribute(attr=method) if method in _TAKING:
                yield taking
            case ast.Subscript(whole, _, ast.Del()) | ast.AugAssign(whole) if whole is node:
                yield _Use(self.unit, node, is_escape=False)
            case ast.Call(callee) if self._is_among(callee, *_REARRANGING):
                yield taking
            case ast.Call(callee, arguments) if node in arguments and (
                callees := Calls(self.program.units, self.program.attributes).of(self.unit, callee)
            ):
                self._seen.add((node, depth))
                for each in callees:
                    yield from self.passed(each, position_of(arguments, node), depth)
            case ast.Attribute(attr=method) if library.METHODS.get(method) is library.Result.NOTHING:
                pass
            case _ if not (isinstance(parent, ast.Lambda) and self._stated_types(parent, node) is not None):
                yield from super().follow(node, depth)

    def passed(self, callee: Callee, position: int | None, depth: int) -> Iterator[_Use]:
        inner, syntax = _Changes(self.program, callee.unit), callee.unit.syntax
        inner._seen = self._seen
        if (parameters := callee.parameters_for(position)) is None:
            yield _Use(callee.unit, callee.node)
        for each in parameters or ():
            for node in syntax.loads.get(syntax.variable[each], ()):
                yield from inner.follow(node, depth)


def unchecked_changes(cls: type, name: str, validators: Iterable[object]) -> Iterator[Place]:
    """Where the list, set or dict in a field may be changed, which no validator sees, or is lost sight of.

    A function's claim checks what the function changes, but not what others do later with what it hands out.
    `validators` are those of attrs, which get the value as their third argument.
    """
    program, depth = program_of(cls), _nesting(record_type(cls).fields[name], is_narrowed)
    uses = list(_uses(program, cls, name, depth, follower=_Changes))
    for callee in filter(None, map(Calls(program.units, program.attributes).definition, validators)):
        uses += _Changes(program, callee.unit).passed(callee, 2, depth)
    for unit, node, is_escape, _ in uses:
        if unit and node:
            function = unit.syntax.function_around(node)
            is_in_a_closure = function is not None and unit.syntax.function_around(function) is not None
            if is_escape or is_in_a_closure or not is_under_contract(cls, unit.place(node)):
                yield unit.place(node)
