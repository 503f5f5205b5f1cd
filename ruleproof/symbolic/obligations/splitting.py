"""The cases that a theorem's `split=` makes. They cover all inputs by construction.

A parameter with few values is given each in turn, and a field with few values has its variable held at
each. Anything else is a guard: one case for each value that it may have, and one for all the rest.
"""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

from ruleproof.language.theorems import Split
from ruleproof.logic import Domain
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import write
from ruleproof.symbolic.datamodel.cases import cases_of
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.obligations.cases import Case, Guard
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.values import ABSENT, Refusal

_MOST_CASES = 20_000
_MOST_VALUES_OF_A_FIELD = 16


def cases_in(obligations: Obligations, splits: Sequence[Split], share: tuple[int, int]) -> Iterator[Case]:
    """The cases of one share. `share` is `(i, n)`: the i-th of n parts, which together cover every input."""
    at, count = share
    columns = {split: _plain_cases(obligations, split) for split in splits}
    guarded = [split for split, column in columns.items() if column is None]
    plain = [column for column in columns.values() if column is not None]
    _require_few(math.prod(map(len, plain)))
    wholes = [
        Case(
            {name: value for case in row for name, value in case.fixed.items()},
            {name: domain for case in row for name, domain in case.domains.items()},
        )
        for row in itertools.product(*plain)
    ]
    total = len(wholes)
    if not guarded or total % count == 0:  # Then no two workers evaluate the same hypotheses.
        wholes, at, count = wholes[at::count], 0, 1
    for whole in wholes:
        guards = [_guards(obligations, split, whole) for split in guarded]
        _require_few(total * math.prod(map(len, guards)))
        for row in itertools.product(*guards):
            if _owner(row, count) in (at, None):
                yield replace(whole, guards=tuple(guard for guard in row if guard is not None))


def cases_within(obligations: Obligations, splits: Sequence[Split], whole: Case) -> Iterator[Case]:
    """All the cases into which the values of some functions divide one case."""
    guards = [_guards(obligations, split, whole) for split in splits]
    _require_few(math.prod(map(len, guards)))
    for row in itertools.product(*guards):
        yield replace(whole, guards=(*whole.guards, *(guard for guard in row if guard is not None)))


def _owner(row: Sequence[Guard | None], count: int) -> int | None:
    """The share that has this case, or None for all of them.

    Which values a worker lists depends on what it has evaluated before. So a value's owner depends on the
    value alone, and each worker takes the rest of its own list.
    """
    total = 0
    for guard in row:
        if guard is None or guard.is_rest:
            return None
        [value] = guard.values
        if isinstance(value, Enum) and value in (members := list(type(value))):
            value = members.index(value)
        total += value if isinstance(value, int) else zlib.crc32(write(value).encode(errors="replace"))
    return total % count


def _require_few(count: int) -> None:
    if count > _MOST_CASES:
        raise Refusal(f"split= makes more than {_MOST_CASES:,} cases; split on less")


def _plain_cases(obligations: Obligations, split: Split) -> list[Case] | None:
    if not isinstance(split, str):
        return None
    name = split.partition(".")[0]
    described = obligations.claim.parameters[name]
    if name == split:
        values = listed_values(described) if described.is_scalar else None
        return None if values is None else [Case({name: value}) for value in values]
    try:
        variables = Layout(Purpose.INPUT, obligations.limits).shape(described, name).variables
    except (Empty, TooDeep):
        return None
    for each in variables:
        if each.data == split and each.domain.size <= _MOST_VALUES_OF_A_FIELD:
            return [Case(domains={split: Domain(value, value)}) for value in each.domain.members()]
    return None


def _guards(obligations: Obligations, split: Split, whole: Case) -> list[Guard | None]:
    value = obligations.split_value(split, whole)
    found = [] if value is ABSENT else cases_of(value, _MOST_CASES)
    if found is None:  # There are too many values to split on, and the claim means the same unsplit.
        return [None]
    values = tuple(value for _, value in sorted({write(value): value for _, value in found}.items()))
    return [*(Guard(split, (value,)) for value in values), Guard(split, values, is_rest=True)]
