"""One value that stands for several, of which a term picks one.

Values of one family are merged part by part: two tuples become a tuple of merged items. What
cannot be merged, such as `None` with a number, becomes a union. The rows of a constant table stay
whole too, so that what is computed from a row is again a constant table.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, integer
from ruleproof.symbolic import rationals
from ruleproof.symbolic.building import dense, finished, guarded, lifted, union
from ruleproof.symbolic.classes import is_value_record
from ruleproof.symbolic.fingerprints import fingerprint
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    Entry,
    Keyed,
    Ratio,
    Refusal,
    Seq,
    Struct,
    Token,
    Union,
    Value,
    is_concrete,
    kind_of,
    lowered,
    options_of,
    term_of,
    token_number,
)

_MERGEABLE = (int, bool, str, tuple, frozenset, Map, Term, Seq, Keyed, Struct, Token, Ratio, Fraction)
_MOST_ROWS = 256
"""Beyond this, branches that keep making new constant records are merged field by field."""


def merge(condition: Term, yes: Value, no: Value) -> Value:
    if condition is TRUE or yes is no:
        return yes
    return no if condition is FALSE else choose(condition, (no, yes))


def first_of(pairs: Sequence[tuple[Term, Value]]) -> Value:
    """The first value whose guard is true. If none is, any value."""
    result = ABSENT
    for guard, value in reversed(pairs):
        if guard is not FALSE:
            result = value if result is ABSENT else merge(guard, value, result)
    return result


def pick(selector: Term, entries: Sequence[Term | None]) -> Term:
    if not selector.is_bool:
        return logic.select(selector, entries)
    no, yes = entries
    if no is None or yes is None:
        return next(entry for entry in entries if entry is not None)
    return logic.ite(selector, yes, no)


def choose(selector: Term, values: Sequence[Value], *, whole_rows: bool = True) -> Value:
    """`values[selector]`, where a Boolean selector counts as 0 or 1."""
    live = [value for value in values if value is not ABSENT]
    if all(value is live[0] for value in live):
        return live[0] if live else ABSENT
    # The widest union goes first, so that its tags stay as they are.
    widest = max(live, key=lambda value: len(options_of(value)))
    if whole_rows and isinstance(widest, Union) and (rows := _rows_in(widest, values)) is not None:
        return union(pick(selector, rows), widest.options)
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
    return union(pick(selector, tags), options)


def _rows_in(table: Union, values: Sequence[Value]) -> list[Term | None] | None:
    """Each value's tag, if all are rows of this one table, as the squares of a board are."""
    rows: list[Term | None] = []
    for value in values:
        if isinstance(value, Union) and value.options is table.options:
            rows.append(value.tag)
        elif value is ABSENT or (is_concrete(value) and fingerprint(value) in _places(table)):
            rows.append(None if value is ABSENT else integer(_places(table)[fingerprint(value)]))
        else:
            return None
    return rows


def _places(table: Union) -> dict[object, int]:
    if table.places is None:
        table.places = {fingerprint(each): at for at, each in enumerate(table.options) if is_concrete(each)}
    return table.places


def collapsed(value: Value) -> Value:
    """A union with its options merged part by part, as far as their families allow."""
    return choose(value.tag, value.options, whole_rows=False) if isinstance(value, Union) else value


def _retagged(value: Value, slots: list[int]) -> Term:
    return (
        logic.select(value.tag, list(map(integer, slots))) if isinstance(value, Union) else integer(slots[0])
    )


def _family(value: Value) -> Hashable:
    """A class whose values can be merged part by part, or else a name for this one value."""
    cls = type(value)
    if cls in _MERGEABLE or is_value_record(cls):
        return kind_of(value)
    return ("only", fingerprint(value) if is_concrete(value) else id(value))


def _should_blend(family: type, members: list[Value], is_branch: bool, whole_rows: bool) -> bool:
    if family in (int, bool, Fraction) or not all(map(is_concrete, members)):
        return True
    if family is str or len(members) == 1:
        return False
    return not whole_rows or (is_branch and (family in (tuple, frozenset, Map) or len(members) > _MOST_ROWS))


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
    if all(value is live[0] for value in live):
        return live[0] if live else ABSENT
    values = [_blend(v.tag, v.options) if isinstance(v, Union) else v for v in values]
    kind = kind_of(next(value for value in values if value is not ABSENT))
    if kind is int or kind is bool:
        return lowered(pick(selector, [None if each is ABSENT else term_of(each) for each in values]))
    if kind is str:
        return Token(pick(selector, [None if each is ABSENT else token_number(each) for each in values]))
    if kind is Fraction:
        numerators, over = rationals.aligned([0 if each is ABSENT else each for each in values])
        pairs = zip(values, numerators, strict=True)
        return over(pick(selector, [None if each is ABSENT else numerator for each, numerator in pairs]))
    forms = [None if each is ABSENT else lifted(each) for each in values]
    example = next(form for form in forms if form is not None)
    if isinstance(example, Seq):
        return finished(_blend_sequences(selector, forms, kind))
    if isinstance(example, Keyed):
        return finished(_blend_keyed(selector, forms, kind))
    names = dict.fromkeys(name for form in forms if form is not None for name in form.fields)
    columns = {name: [ABSENT if f is None else f.fields.get(name, UNBOUND) for f in forms] for name in names}
    return finished(Struct(kind, {name: choose(selector, column) for name, column in columns.items()}))


def _blend_sequences(selector: Term, sequences: Sequence[Seq | None], kind: type) -> Seq:
    live = [each for each in sequences if each is not None]
    places = range(max(len(each.items) for each in live))
    ordered = all(each.ordered for each in live)
    items = [
        choose(selector, [s.items[at] if s is not None and at < len(s.items) else ABSENT for s in sequences])
        for at in places
    ]
    if all(each.length is not None for each in live):
        return dense(
            kind, pick(selector, [None if s is None else s.length for s in sequences]), items, ordered
        )
    guards = [
        pick(
            selector, [None if s is None else s.guards[at] if at < len(s.items) else FALSE for s in sequences]
        )
        for at in places
    ]
    return guarded(kind, zip(guards, items, strict=True), ordered)


_NO_ENTRY = Entry(FALSE, ABSENT, ABSENT)


def _blend_keyed(selector: Term, collections: Sequence[Keyed | None], kind: type) -> Keyed:
    live = [each for each in collections if each is not None]

    def blended(entries: list[Entry | None]) -> Entry:
        first = entries[0]
        if first is not None and all(entry is first for entry in entries):
            return first
        guard = pick(selector, [None if entry is None else entry.guard for entry in entries])
        keys = [(entry or _NO_ENTRY).key for entry in entries]
        return Entry(
            guard, choose(selector, keys), choose(selector, [(e or _NO_ENTRY).value for e in entries])
        )

    known = {}
    for key in {key: None for each in sorted(live, key=lambda each: -len(each.known)) for key in each.known}:
        entries = [None if each is None else each.known.get(key, _NO_ENTRY) for each in collections]
        for index, entry in enumerate(entries):
            if entry is not None and entry is not _NO_ENTRY and entry.key is not key:
                require_same_key(entry.key, key)
                entries[index] = entry._replace(key=key)
        known[key] = blended(entries)
    loose = tuple(
        blended([None if c is None else c.loose[at] if at < len(c.loose) else _NO_ENTRY for c in collections])
        for at in range(max(len(each.loose) for each in live))
    )
    ordered = all(each.ordered and _is_subsequence(each.known, known) for each in live)
    versions = {each.keys_version for each in live}
    return Keyed(kind, known, loose, ordered, versions.pop() if len(versions) == 1 else object())


def _is_subsequence(part: Iterable[object], whole: Iterable[object]) -> bool:
    remaining = iter(whole)
    return all(key in remaining for key in part)


def require_same_key(a: Value, b: Value) -> None:
    if a is not b and fingerprint(a) != fingerprint(b):
        raise Refusal(f"{a!r} and {b!r} are equal but not alike; use only one of them as a key or element")


def rekinded(content: Value, kind: type) -> Value:
    """The same items or entries as another class of collection."""
    if isinstance(content, Keyed):
        return replace(content, kind=kind, ordered=content.ordered and kind is dict)
    return replace(content, kind=kind, compacted=None)
