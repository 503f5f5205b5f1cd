"""What every variable and object holds on the current path."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from ruleproof.logic import Term
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    UNREADABLE,
    Ref,
    Refusal,
    Symbolic,
    Value,
    class_of,
    serials,
)

Store: TypeAlias = "dict[Ref, Value | Pending]"


class Pending:
    """A merge that is made when the variable is next read. Most never are."""

    __slots__ = ("condition", "no", "value", "yes")

    def __init__(self, condition: Term, yes: Value | Pending, no: Value | Pending) -> None:
        self.condition, self.yes, self.no = condition, yes, no
        self.value: Value = ABSENT


def forced(held: Value | Pending) -> Value:
    if not isinstance(held, Pending):
        return held
    stack = [held]  # A long loop makes a chain that is too deep for recursion.
    while stack:
        top = stack[-1]
        waiting = [each for each in (top.yes, top.no) if isinstance(each, Pending) and each.value is ABSENT]
        if waiting:
            stack.extend(waiting)
            continue
        if top.value is ABSENT:
            yes, no = (each.value if isinstance(each, Pending) else each for each in (top.yes, top.no))
            top.value, top.yes, top.no = merge(top.condition, yes, no), None, None
        stack.pop()
    return held.value


def merged_stores(condition: Term, yes: Store, no: Store) -> Store:
    if yes is no:
        return yes
    merged = {**yes, **no}
    for ref, value in merged.items():
        missing = UNBOUND if ref.cls is object else value
        if (a := yes.get(ref, missing)) is not (b := no.get(ref, missing)):
            is_lost = ref.cls is not object and (a is UNREADABLE or b is UNREADABLE)
            merged[ref] = UNREADABLE if is_lost else Pending(condition, a, b)
    return merged


class Heap:
    """The store is copied at the first write after a snapshot, so a snapshot is free and never changes."""

    def __init__(self) -> None:
        self._store: Store = {}
        self._is_shared = False
        self._readers: list[set[Ref]] = []
        self._first_local = 0
        self._is_making_inputs = False
        self._copies: dict[Ref, Ref] = {}
        """The deep copies of inputs with their originals. They are one object wherever those are."""
        self.sealed: set[Ref] = set()
        """The objects for which a copy stands in, so that they may never change again."""
        self.frozen_before = 0.0
        """Objects with a lower serial number must not change, as while a set is traversed."""
        self._why_frozen = "this change may depend on the order of a set or Map; loop over sorted(…) instead"
        self.identity_matters: set[Ref] = set()
        """The inputs that were changed or told apart, so that it would show if they were shared."""

    def snapshot(self) -> Store:
        self._is_shared = True
        return self._store

    def restore(self, store: Store) -> None:
        self._store, self._is_shared = store, True

    def held(self, ref: Ref) -> object:
        """Stays the same object for as long as `ref` is not written."""
        return self._store.get(ref)

    def load(self, ref: Ref) -> Value:
        for reads in self._readers:
            reads.add(ref)
        value = self._store.get(ref, UNBOUND)
        if value is UNREADABLE and ref.cls is not object:
            raise Refusal(
                f"this {ref.cls.__name__} is read while it is being filled; collect the new items first"
            )
        return forced(value) if isinstance(value, Pending) else value

    def write(self, ref: Ref, value: Value) -> None:
        if ref.serial < self.frozen_before:
            raise Refusal(self._why_frozen)
        if ref in self.sealed:
            name = ref.cls.__name__
            raise Refusal(f"this {name} changes inside data of any size; put a new {name} in its place")
        if ref.serial < self._first_local or ref in self._copies:
            self.identity_matters.add(self._copies.get(ref, ref))
        self._writable()[ref] = value

    def seal(self, ref: Ref) -> None:
        self.sealed.add(ref)

    def new(self, content: Symbolic) -> Ref:
        ref = Ref(content.cls)
        self.write(ref, content)
        return ref

    def discard(self, refs: Iterable[Ref]) -> None:
        for ref in refs:
            self._writable().pop(ref, None)

    def _writable(self) -> Store:
        if self._is_shared:
            self._store, self._is_shared = dict(self._store), False
        return self._store

    def begin_inputs(self) -> None:
        """From here on the inputs are made, and their invariants may compare them by identity."""
        self._is_making_inputs = True

    def end_inputs(self) -> None:
        """The objects that exist now are the inputs."""
        self._first_local, self._is_making_inputs = next(serials), False

    def is_input(self, value: Value) -> bool:
        return isinstance(value, Ref) and (self._is_making_inputs or value.serial < self._first_local)

    def _may_be_shared(self, value: Value) -> bool:
        return isinstance(value, Ref) and (value.serial < self._first_local or value in self._copies)

    def note_deep_copy(self, original: Value, copy: Ref) -> None:
        if isinstance(original, Ref) and self._may_be_shared(original):
            self._copies[copy] = self._copies.get(original, original)

    def are_one_object(self, a: Value, b: Value) -> bool:
        if a is b or class_of(a) is not class_of(b):
            return a is b
        if isinstance(a, Ref) and isinstance(b, Ref):
            if all(self.is_input(each) or each in self._copies for each in (a, b)):
                self.identity_matters.update(self._copies.get(each, each) for each in (a, b))
        elif self.is_input(a) or self.is_input(b):
            raise Refusal(
                f"whether an input is a module's own {class_of(a).__name__} is not modelled; "
                "mark that case with None or an Enum"
            )
        return False

    def freeze(self, serial: float) -> None:
        """From now until the enclosing `freezing` ends, nothing older than `serial` may change."""
        self.frozen_before = max(self.frozen_before, serial)

    @contextmanager
    def freezing(self, serial: float = 0.0, why: str | None = None) -> Iterator[None]:
        before = self.frozen_before, self._why_frozen
        self.freeze(serial)
        self._why_frozen = why or self._why_frozen
        try:
            yield
        finally:
            self.frozen_before, self._why_frozen = before

    @contextmanager
    def watching_reads(self) -> Iterator[set[Ref]]:
        self._readers.append(reads := set[Ref]())
        try:
            yield reads
        finally:
            self._readers.pop()

    def note_reads(self, refs: Sequence[Ref]) -> None:
        for reads in self._readers:
            reads.update(refs)
