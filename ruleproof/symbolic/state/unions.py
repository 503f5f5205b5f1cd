"""Merging: one value that stands for several, of which a term picks one.

Values of one class are merged part by part: two tuples become a tuple of merged items. What
cannot be merged, such as `None` with a number, becomes a union. The rows of a constant table stay
whole too, so that what is computed from a row is again a constant table.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.types.classes import is_record
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer
from ruleproof.symbolic.state.classes import is_ill_typed, is_value_record
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.values import (
    ABSENT,
    NUMBERS,
    UNBOUND,
    UNREADABLE,
    Cases,
    Marker,
    Symbolic,
    TermChange,
    Value,
    class_of,
    is_concrete,
    kind_for,
    lifted,
    lowered,
    nominal_class_of,
    term_of,
)

_MOST_ROWS = 256
"""A table with more rows than this is merged field by field when a branch adds to it."""


_UNLIKE = Marker("UNLIKE")
_GENERALITY = operator.attrgetter("generality")


@dataclass(eq=False)
class Options:
    """What is known of a union's options. Unions that differ only in their tags share it."""

    is_table: bool
    may_be_unbound: bool
    rows: dict[object, int] | None = None
    answers: dict[object, tuple[Term, ...]] = field(default_factory=dict)
    """How each row of a table compares with a concrete value."""


class Union(Symbolic):
    """`options[tag]`. No option is itself a union. One whose options are all concrete is a table."""

    def __init__(self, tag: Term, options: tuple[Value, ...], shared: Options | None = None) -> None:
        self.tag, self.options = tag, options
        self.shared = shared = shared or Options(
            all(map(is_concrete, options)), any(each is UNBOUND or each is UNREADABLE for each in options)
        )
        self.is_table, self.may_be_unbound = shared.is_table, shared.may_be_unbound
        self.fields: dict[str, Value] = {}
        """Attributes that have been looked up across the options."""
        self.answers: dict[object, Term] = {}
        """How a table compares with concrete values. Each square of a board is asked the same many times."""
        self.collapsed: Value = ABSENT

    def at(self, tag: Term) -> Value:
        """The same options under another tag."""
        return self.options[int(tag.data)] if tag.is_constant else Union(tag, self.options, self.shared)

    @property
    def rows(self) -> dict[object, int]:
        """The position of each concrete option, by its fingerprint."""
        if self.shared.rows is None:
            found = enumerate(self.options)
            self.shared.rows = {fingerprint(each): at for at, each in found if is_concrete(each)}
        return self.shared.rows

    def answer(self, question: object, of_rows: Callable[[], Iterable[Term] | None]) -> Term | None:
        """The term for a question that always has the same answer for a row. `of_rows` may decline."""
        if (found := self.answers.get(question)) is None:
            if (rows := self.shared.answers.get(question)) is None:
                if (answers := of_rows()) is None:
                    return None
                rows = self.shared.answers[question] = tuple(answers)
            found = self.answers[question] = logic.select(self.tag, rows)
        return found

    @property
    def description(self) -> str:
        return "a value of several possible classes"

    def across(self, relation: Callable[[Value], Term]) -> Term:
        """The term that `relation` gives for whichever option this is. It must have no effects."""
        possible = self.tag.domain
        return logic.select(
            self.tag, [relation(o) if possible.has(at) else None for at, o in enumerate(self.options)]
        )

    def parts(self) -> Sequence[Value]:
        return (self.tag, *self.options)

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return union_of(term(self.tag, Domain(0, len(self.options) - 1)), list(map(part, self.options)))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return read(self.options[read(self.tag)])

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        found: Cases = []
        for index, option in enumerate(self.options):
            is_it = logic.equal(self.tag, integer(index))
            inner = [] if is_it is FALSE else of_part(option)
            if inner is None or len(found) + len(inner) > most:
                return None
            found += [(logic.both(is_it, guard), each) for guard, each in inner]
        return found


def union_of(tag: Term, options: Sequence[Value]) -> Value:
    return options[int(tag.data)] if tag.is_constant else Union(tag, tuple(options))


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


def classes_of(values: Iterable[Value]) -> set[type]:
    return {class_of(option) for value in values for option in options_of(value)}


def nominal_classes_of(values: Iterable[Value]) -> set[type]:
    return {nominal_class_of(option) for value in values for option in options_of(value)}


def merge(condition: Term, yes: Value, no: Value) -> Value:
    if condition is TRUE or yes is no:
        return yes
    return no if condition is FALSE else choose(condition, (no, yes))


def first_of(pairs: Sequence[tuple[Term, Value]]) -> Value:
    """The first value whose guard is true. If none is, any value."""
    result: Value = ABSENT
    for guard, value in reversed(pairs):
        if guard is not FALSE:
            result = value if result is ABSENT else merge(guard, value, result)
    return result


def pick(selector: Term, entries: Sequence[Term | None]) -> Term:
    """`entries[selector]` for terms, where None marks a case that cannot arise."""
    if not selector.is_bool:
        return logic.select(selector, entries)
    no, yes = entries
    if no is None or yes is None:
        return next(entry for entry in entries if entry is not None)
    return logic.ite(selector, yes, no)


def choose(selector: Term, values: Sequence[Value], *, whole_rows: bool = True) -> Value:
    """`values[selector]`, where a Boolean counts as 0 or 1. `whole_rows` keeps constants as a table."""
    if len(values) == 2 and (found := _of_two_alike(selector, *values)) is not _UNLIKE:
        return found
    live = [value for value in values if value is not ABSENT]
    if all(map(operator.is_, live, live[1:])):
        return live[0] if live else ABSENT
    # The widest union goes first, so that its tags stay as they are.
    widest = max(live, key=lambda value: len(options_of(value)))
    if whole_rows and isinstance(widest, Union) and (rows := _rows_in(widest, values)) is not None:
        return widest.at(pick(selector, rows))
    families: dict[Hashable, list[Value]] = {}
    for value in (widest, *(each for each in live if each is not widest)):
        for option in options_of(value):
            families.setdefault(_family(option), []).append(option)
    blended = {
        family
        for family, members in families.items()
        if isinstance(family, type) and _should_blend(family, members, selector.is_bool, whole_rows)
    }
    if len(families) == 1 and blended:
        return _blend(selector, [collapsed(value) for value in values])

    def label(option: Value) -> Hashable:
        family = _family(option)
        return family if family in blended or not isinstance(family, type) else (fingerprint(option),)

    slots: dict[Hashable, int] = {}
    options: list[Value] = []
    for value in (widest, *live):
        for option in options_of(value):
            if (key := label(option)) not in slots:
                slots[key] = len(options)
                is_blend = key in blended
                options.append(
                    _blend(selector, [_part(each, key) for each in values]) if is_blend else option
                )
    tags = [
        None if value is ABSENT else _retagged(value, [slots[label(option)] for option in options_of(value)])
        for value in values
    ]
    return union_of(pick(selector, tags), options)


def _of_two_alike(selector: Term, no: Value, yes: Value) -> Value:
    """The common merges, which need no sorting into families. Any other gives `_UNLIKE`."""
    if no is yes or no is ABSENT:
        return yes
    if yes is ABSENT:
        return no
    if type(no) in NUMBERS and type(yes) in NUMBERS:
        a, b = term_of(no), term_of(yes)
        return lowered(pick(selector, (a, b))) if a.is_bool is b.is_bool else _UNLIKE
    if isinstance(no, Symbolic) and isinstance(yes, Symbolic) and no.is_mergeable and yes.is_mergeable:
        return _blend(selector, (no, yes)) if no.nominal_class is yes.nominal_class else _UNLIKE
    return _UNLIKE


def _rows_in(table: Union, values: Sequence[Value]) -> list[Term | None] | None:
    """Each value's tag, if all are rows of this one table, as the squares of a board are."""
    rows: list[Term | None] = []
    for value in values:
        if isinstance(value, Union) and value.options is table.options:
            rows.append(value.tag)
        elif value is ABSENT or (is_concrete(value) and fingerprint(value) in table.rows):
            rows.append(None if value is ABSENT else integer(table.rows[fingerprint(value)]))
        else:
            return None
    return rows


def collapsed(value: Value) -> Value:
    """A union with its options merged part by part, as far as their families allow."""
    if not isinstance(value, Union):
        return value
    if value.collapsed is ABSENT:
        value.collapsed = choose(value.tag, value.options, whole_rows=False)
    return value.collapsed


def _retagged(value: Value, slots: list[int]) -> Term:
    return (
        logic.select(value.tag, list(map(integer, slots))) if isinstance(value, Union) else integer(slots[0])
    )


def _family(value: Value) -> Hashable:
    """A class whose values can be merged part by part, or else a name for this one value."""
    if isinstance(value, Symbolic):
        return value.nominal_class if value.is_mergeable else ("only", id(value))
    cls = class_of(value)
    is_mergeable = _has_mergeable_constants(cls) and (isinstance(value, Term) or not is_ill_typed(value))
    return cls if is_mergeable else ("only", fingerprint(value))


@cache
def _has_mergeable_constants(cls: type) -> bool:
    """A concrete list or object has an identity, which a merge would lose."""
    kind = kind_for(cls)
    if kind is None or not kind.is_mergeable:
        return False
    return is_value_record(cls) or (cls in kind.families and cls.__hash__ is not None)


def _should_blend(family: type, members: list[Value], is_branch: bool, whole_rows: bool) -> bool:
    if not all(map(is_concrete, members)):
        return True
    if (kind := kind_for(family)) is not None and kind.merges_constants is not None:
        return kind.merges_constants
    is_worth_it = is_branch and (not is_record(family) or len(members) > _MOST_ROWS)
    return len(members) > 1 and (is_worth_it or not whole_rows)


def _part(value: Value, family: Hashable) -> Value:
    """What `value` is whenever it belongs to the family."""
    members = [
        option if option is not ABSENT and _family(option) == family else ABSENT
        for option in options_of(value)
    ]
    return _blend(value.tag, members) if isinstance(value, Union) else members[0]


def _blend(selector: Term, values: Sequence[Value]) -> Value:
    """Merge values of one family part by part."""
    live = [value for value in values if value is not ABSENT]
    if all(map(operator.is_, live, live[1:])):
        return live[0] if live else ABSENT
    values = [_blend(v.tag, v.options) if isinstance(v, Union) else v for v in values]
    forms = [None if each is ABSENT else lifted(each) for each in values]
    return max(filter(None, forms), key=_GENERALITY).merged(selector, forms)
