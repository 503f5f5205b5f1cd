"""A check for a consumer that the evaluator lets wait until an iterator has given all its items.

In CPython it would have seen each item at once, before the iterator went on and perhaps changed that item.
"""

from __future__ import annotations

from types import AsyncGeneratorType, CoroutineType, FunctionType, GeneratorType

from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.heap import forced
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Ref, Refusal, Symbolic, Value, class_of
from ruleproof.symbolic.values.managers import Manager
from ruleproof.symbolic.values.views import holder_of

_SUSPENDED = (FunctionType, GeneratorType, AsyncGeneratorType, CoroutineType)


def is_lazy(source: Value) -> bool:
    """Whether code may run between two of its items."""
    return any(cls is GeneratorType or own_method(cls, "__iter__") for cls in classes_of([source]))


class Yielded:
    """The objects in the items so far, each with what it held when it was first given."""

    def __init__(self, ev: Evaluator) -> None:
        self._heap, self._held = ev.heap, dict[Ref, object]()

    def note(self, item: Value) -> None:
        if not isinstance(item, Symbolic) or fingerprint(item) != CHANGEABLE:
            return
        if isinstance(ref := holder_of(item), Ref):
            if ref not in self._held:
                self._held[ref] = self._heap.held(ref)
                self.note(forced(self._heap.snapshot().get(ref)))
        elif item.is_opaque and (isinstance(item, Manager) or class_of(item) in _SUSPENDED):
            # It may read a variable of the iterator, which has another value by the end.
            raise Refusal("an iterator of functions or iterators is not modelled here; use a `for` loop")
        else:
            for part in item.parts():
                self.note(part)

    def require_unchanged(self) -> None:
        if any(self._heap.held(ref) is not was for ref, was in self._held.items()):
            raise Refusal("an iterator that changes an item it has given is not modelled here; yield a copy")
