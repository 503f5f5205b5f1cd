"""The nested loops that a sequence of any length was made by.

Its item at an index is known only through functions that give each loop's variable for that index, and a
solver is bad at finding the index of an item. So a loop over such a sequence runs as the loops that made it,
which give the same items in the same order.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from ruleproof.logic import Term
from ruleproof.logic.binders.orders import Selection
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import bound
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.unbounded.templates import instantiated


class Origin(NamedTuple):
    items: Selection
    item: Value


_origins: dict[Hashable, Origin] = {}
"""By the size and the generic item of the sequence, which say all that is in it."""


def note_origin(size: Term, generic: Value, origin: Origin) -> None:
    if origin.items.is_ordered and fingerprint(generic) != CHANGEABLE:
        _origins[size, fingerprint(generic)] = origin


def origin_of(size: Term, generic: Value, *, or_filter: bool = False) -> Origin | None:
    """It has new variables each time, so that a loop over the sequence can stand inside another.

    A single loop with a filter is given only on request, since most proofs need the order of what is left.
    """
    found = _origins.get((size, fingerprint(generic)))
    if found is None or not (or_filter or len(found.items.binders) > 1):
        return None
    new = {each: bound("i", each.domain) for each in found.items.variables}
    windows = (Window(*substitute([*each.variables, *each.terms], new)) for each in found.items.binders)
    [guard] = substitute([found.items.guard], new)
    return Origin(Selection(tuple(windows), guard), instantiated(found.item, new))
