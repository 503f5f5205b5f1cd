"""The library's collections that are a list or a dict with a setting, such as a `deque` and its `maxlen`.

The content is in slots or of any size, as that of a list or a dict is. Only what reads it in the same way is
passed on to it here. Each class has its own module for the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ruleproof import logic
from ruleproof.declarations.types.model import Collection
from ruleproof.logic import TRUE, Domain, Term
from ruleproof.logic.binders.ranges import Binder
from ruleproof.symbolic.datamodel.kind import Kind, Unknown, form_of
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Flattening, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import (
    ABSENT,
    KINDS,
    Refusal,
    TermChange,
    Value,
    as_value,
    is_concrete,
    lifted,
    require_ref,
)
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


@dataclass(eq=False)
class Backed(Kind):
    content: Kind
    """The items, as those of a list or a dict."""
    setting: Value = None
    is_open: bool = False
    """Whether it comes from an input whose type does not tell the setting."""
    is_mergeable = True

    @classmethod
    def represents(cls, python_class: type) -> bool:
        """One that lives outside the call is not read, since even a look-up may change it."""
        return False

    @classmethod
    def setting_of(cls, value: Any) -> Value:
        """The setting of an instance that CPython has made."""
        return None

    @classmethod
    def of_a_state(cls, value: Any) -> Value:
        """The form of an instance that CPython has made, as in the initial state of a machine."""
        plain: Any = dict if issubclass(cls.cls, dict) else list
        return (
            cls(_as_kind(plain(value)), cls.setting_of(value)) if type(value) is cls.cls else as_value(value)
        )

    @classmethod
    def setting_shape(cls, allocator: Allocator, described: Collection, name: str) -> Shape:
        return Fixed(None)

    def is_valid(self, ev: Evaluator) -> Term:
        """Whether the content and the setting go together."""
        return TRUE

    def holding(self, content: Value) -> Self:
        return replace(self, content=_as_kind(content))

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Self | None]) -> Value:
        content = choose(selector, [each.content if each else ABSENT for each in forms], whole_rows=False)
        setting = choose(selector, [each.setting if each else ABSENT for each in forms])
        return cls(_as_kind(content), setting, any(each.is_open for each in forms if each))

    @property
    def label(self) -> Hashable:
        return self.is_open

    def parts(self) -> Sequence[Value]:
        return self.content, self.setting

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return replace(self.holding(self.content.mapped(part, term)), setting=part(self.setting))

    def backing(self) -> Kind:
        return self.content

    def as_mapping(self) -> Kind:
        return self.content if issubclass(self.cls, dict) else self

    def truth(self, ev: Evaluator) -> Term:
        return self.content.truth(ev)

    def elements(self, ev: Evaluator) -> Value:
        return self.content.elements(ev)

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value] | None:
        return self.content.generic_item(ev)

    def children(self) -> Iterable[tuple[Term, Value]]:
        return [(TRUE, self.content)]

    def length(self, ev: Evaluator) -> Term:
        return self.content.length(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        return self.content.contains(ev, item)


def _as_kind(content: Any) -> Kind:
    form = lifted(content)
    assert isinstance(form, Kind), form
    return form


def on_content(ev: Evaluator, receiver: Value, action: Callable[[Value], Value]) -> Value:
    """Run an action on a list or a dict that stands for the receiver, which then takes over its changes.

    The action must not reach the receiver itself, nor raise once it has changed something.
    """
    form = Backed.of(ev, receiver)
    result = action(stand_in := ev.heap.new(form.content))
    if (content := form_of(ev, stand_in)) is not form.content:
        ev.heap.write(require_ref(receiver), form.holding(content))
    ev.heap.discard([stand_in])
    return result


def as_built_in(ev: Evaluator, receiver: Value, name: str, *args: Value) -> Value:
    """Call the method of that name which a list or a dict has."""
    return on_content(ev, receiver, lambda content: ev.call(ev.attribute(content, name), args))


def kind_of(cls: type) -> type[Backed]:
    return next(kind for kind in KINDS if issubclass(kind, Backed) and vars(kind).get("cls") is cls)


class Fixed(Shape):
    """A setting that has one value."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def build(self, ev: Evaluator) -> Built:
        return self.value, TRUE

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if fingerprint(value) != fingerprint(self.value):
            raise Refusal("the state holds a collection that is not made as its type says")
        return []


class BackedShape(Shape):
    def __init__(self, allocator: Allocator, described: Collection, content: Shape, name: str) -> None:
        self.kind, self.name = kind_of(described.kind), name
        self.is_stated = described.setting is not None
        self.is_open = not self.is_stated and allocator.is_input
        self.parts = [content, self.kind.setting_shape(allocator, described, name)]

    def build(self, ev: Evaluator) -> Built:
        (content, is_valid), (setting, is_set) = (part.build(ev) for part in self.parts)
        if isinstance(content, Unknown):  # It serves only to learn the length.
            return replace(content, cls=self.kind.cls), is_valid
        if self.is_stated:
            ev.assumptions.assume(f"{self.name} is the {self.kind.cls.__name__} that its class makes")
        form = self.kind(form_of(ev, content), setting, self.is_open)
        return ev.heap.new(form), logic.all_of([is_valid, is_set, form.is_valid(ev)])

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if type(value) is self.kind.cls:
            into.take(value, present)
            form = self.kind.of(into.ev, self.kind.of_a_state(value))
        elif (found := into.content(value, present, self.kind.cls, self.kind)) is None:
            return self.row
        else:
            form = found
        content, setting = self.parts
        return [
            *content.flatten(into, into.ev.heap.new(form.content), present),
            *setting.flatten(into, form.setting, present),
        ]


@dataclass(frozen=True)
class Backings(Sort):
    """The collections of one class with one setting. A class whose setting may vary has a sort of its own."""

    cls: type
    content: Sort
    setting: Any = None
    is_open: bool = False
    overlooks_parts = True

    @property
    def domains(self) -> tuple[Domain, ...]:
        return self.content.domains

    def parts(self) -> Sequence[Sort]:
        return (self.content,)

    def value(self, row: Row) -> Value:
        return kind_of(self.cls)(_as_kind(self.content.value(row)), self.setting, self.is_open)

    def form(self, value: Value) -> Backed:
        if not isinstance(form := kind_of(self.cls).of_a_state(value), Backed):
            raise self.misfit(value)
        return form

    def row_of_one(self, value: Value) -> list[Term]:
        form = self.form(value)
        if form.setting is not self.setting or form.is_open != self.is_open:
            raise self.misfit(value)
        return self.content.row(form.content)

    def joined(self, other: Backings) -> Sort:
        if replace(self, content=other.content) != other:
            return self._clash()
        return replace(self, content=sorts.join([self.content, other.content]))


@sorts.sort_of_form.register
def _(form: Backed) -> Sort:
    if not is_concrete(form.setting):
        raise Refusal(f"data of any size cannot hold a {form.cls.__name__} that is made in this way")
    return Backings(form.cls, sorts.sort_of(form.content), form.setting, form.is_open)
