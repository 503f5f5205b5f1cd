"""What the result of an operation is to its machine: the next state, a pair with it, or neither."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from ruleproof.declarations.attributes import changes_parameter, is_rebound, surely_changes
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.sources import Def, definition_of, name_of, place_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    Opaque,
    Product,
    Record,
    Refined,
    Type,
    Union,
    options_in,
    outline,
)
from ruleproof.project.claims.subjects import Operation, OverState, Returns
from ruleproof.project.claims.validation import (
    spec_error,
)


class Results:
    """Reads the results of the operations on states of one type, of which the first has the class `cls`."""

    def __init__(self, state_type: Type, cls: type) -> None:
        self.state_type, self._class = state_type, cls

    def is_method(self, operation: OverState) -> bool:
        """Whether the operation is a method of a mutable state, which it may change or replace."""
        is_object = isinstance(self.state_type, Record) and self.state_type.is_mutable
        return is_object and operation.state_name == "self"

    def declared(self, function: Callable[..., Any]) -> Returns:
        cls = self._class
        result = declaration_of(function).for_class(cls).result_type
        if self.is_method(OverState(function)) and surely_changes(cls, function):
            return Returns.ANYTHING
        if result is ANYTHING or (self.is_method(OverState(function)) and _is_open(result)):
            return Returns.UNDECLARED
        if _is_pair_of(result, self.state_type):
            return Returns.PAIR
        if not self.state_type.holds_mutable or _may_be(result, self.state_type):
            return Returns.STATE
        items = result.items if isinstance(result, Product) else ()
        records = set(filter(is_record, self.classes))
        states = [at for at, each in enumerate(items) if records & outline(each)]
        if states and states[0] > 0:
            message = f"{name_of(function)} returns a state, which must come first, as in `(state, result)`"
            raise spec_error(place_of(function), message)
        if not states and not surely_changes(cls, function):
            self._check_is_no_state(OverState(function), result)
        return Returns.PAIR if states else Returns.ANYTHING

    def _check_is_no_state(self, operation: OverState, result: Type) -> None:
        """A result that is like a state, or holds one, may be meant as the next. Then nothing would move."""
        node, name = definition_of(operation.declaration.body), operation.state_name
        is_in_place = isinstance(node, Def) and changes_parameter(node, name) and not is_rebound(node, name)
        if all(map(is_record, self.classes - {type(None)})):
            is_unclear = self._holds_a_state(result) or (_is_open(result) and not is_in_place)
        else:
            is_unclear = not is_in_place and (_may_be_collection(result) or self._holds_a_state(result))
        if not is_unclear:
            return
        raise spec_error(
            place_of(operation.function),
            f"{operation.name} returns {result}, which is not the state's type, {self.state_type}, so it is "
            "unclear what the next state is; return the state, `(state, result)`, or None",
        )

    def _holds_a_state(self, described: Type) -> bool:
        return any(outline(part) & (self.classes - {type(None)}) for part in described.walk())

    @cached_property
    def classes(self) -> set[type]:
        return {each for each in outline(self.state_type) if isinstance(each, type)}

    def inferred(self, operation: Operation, result: type, items: Iterable[type]) -> Returns:
        """What a result of this class is. `items` are the classes in it, if it is a tuple."""
        if self.is_method(operation) and result not in self.classes:
            if is_record(result) and self._holds_a_state(record_type(result)):
                self._check_is_no_state(operation, record_type(result))
            return Returns.ANYTHING if self.classes.isdisjoint(items) else Returns.PAIR
        if result is tuple and tuple not in outline(self.state_type):
            return Returns.PAIR
        return Returns.ANYTHING if result is type(None) and self.state_type.holds_mutable else Returns.STATE


def _nesting(described: Type) -> int:
    """How many tuples deep the first item is."""
    return 1 + max(map(_nesting, described.parts()[:1]), default=0) if tuple in outline(described) else 0


def _may_be(result: Type, state: Type) -> bool:
    """Whether a result of this type can be a state, as a `Mapping` can be a `dict`."""
    classes = [each for each in outline(state) if isinstance(each, type)]
    wider = tuple(cls for each in options_in(result) if isinstance(each, Opaque) for cls in each.classes)
    is_abstract = any(issubclass(cls, each) for cls in classes for each in wider if each is not object)
    return is_abstract or bool(outline(result) & outline(state))


def may_overlap(a: Type, b: Type) -> bool:
    """Whether some value may have both types, as far as their classes and those of their items tell."""
    if _is_open(a) or _is_open(b):
        return True
    if isinstance(a, Collection) and isinstance(b, Collection) and a.kind is b.kind:
        return may_overlap(a.element, b.element)
    return _may_be(a, b)


def _is_open(described: Type) -> bool:
    """Whether a value may be of any class, as one of `object` or of a type variable may."""
    return any(isinstance(each, Opaque) and object in each.classes for each in options_in(described))


def _may_be_collection(described: Type) -> bool:
    match described:
        case Refined(base):
            return _may_be_collection(base)
        case Union(options):
            return any(map(_may_be_collection, options))
        case Opaque(_, classes):  # A generator is run to its end, and so is no state.
            is_lazy = all(issubclass(each, Iterator | AsyncIterator) for each in classes)
            return not classes or object in classes or (not is_lazy and issubclass(classes[0], Iterable))
    return isinstance(described, Collection | Product)


def _is_pair_of(result: Type, state: Type) -> bool:
    """Whether an operation with this type of result returns `(state, result)`."""
    if not (isinstance(result, Product) and len(result.items) == 2):
        return False
    if tuple in outline(state):
        return _nesting(result) > _nesting(state)
    return bool(outline(result.items[0]) & outline(state))
