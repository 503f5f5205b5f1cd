"""`==` and `is` on built-in values and dataclasses, and finding a key by them. These run no user's code."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, ModuleType

from ruleproof import logic
from ruleproof.declarations.types.annotations import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, boolean, integer
from ruleproof.symbolic import rationals
from ruleproof.symbolic.building import lifted
from ruleproof.symbolic.cases import as_table
from ruleproof.symbolic.classes import compared_fields, is_value_record, own_method
from ruleproof.symbolic.fingerprints import fingerprint
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.merging import choose
from ruleproof.symbolic.sequences import compact, length_of
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    UNORDERED,
    Keyed,
    Ref,
    Refusal,
    Seq,
    Struct,
    Token,
    Union,
    Unknown,
    Value,
    is_concrete,
    is_number,
    kind_of,
    term_of,
    token_number,
)

_NAMES = (type(None), Enum, type, FunctionType, BuiltinFunctionType, ModuleType, type(NotImplemented))
_FAMILIES = ((tuple,), (list,), (set, frozenset), (dict, Map), (str,), (int, float, Fraction))


def content(flow: Flow, value: Value) -> Value:
    """What a reference holds, or a concrete collection or record in its symbolic form."""
    return lifted(flow.load(value) if isinstance(value, Ref) else value)


def across(value: Union, relation: Callable[[Value], Term]) -> Term:
    possible = value.tag.domain
    return logic.select(
        value.tag, [relation(o) if possible.has(at) else None for at, o in enumerate(value.options)]
    )


def remembered(value: Value, other: Value, relation: Callable[..., Term], answer: Callable[[], Term]) -> Term:
    """For a relation between a table of plain rows and a constant, which has no effect and never changes."""
    if type(value) is not Union or not is_concrete(other):
        return answer()
    key = relation, fingerprint(other)
    if (found := value.answers.get(key)) is None:
        found = answer()
        if all(map(is_plain_row, (other, *value.options))):
            value.answers[key] = found
    return found


def family_of(kind: type) -> object:
    return next((family for family in _FAMILIES if issubclass(kind, family)), kind)


def _has_identity(value: Value) -> bool:
    """Whether `is` on this value means the same here as in CPython."""
    if isinstance(value, (*_NAMES, Ref, bool, list, set, dict)) or type(value) is object:
        return True
    return is_concrete(value) and is_record(type(value)) and not is_value_record(type(value))


def identical(flow: Flow, a: Value, b: Value) -> Term:
    if isinstance(a, _NAMES) and isinstance(b, _NAMES):
        return boolean(a is b)
    if isinstance(a, Union) or isinstance(b, Union):
        a, b = (a, b) if isinstance(a, Union) else (b, a)
        if isinstance(b, Union) and all(isinstance(each, _NAMES) for each in (*a.options, *b.options)):
            return _same_row(a, b, id)
        return remembered(a, b, identical, lambda: across(a, lambda option: identical(flow, option, b)))
    if kind_of(a) is not kind_of(b) and not (
        isinstance(a, Token | Unknown) or isinstance(b, Token | Unknown)
    ):
        return FALSE
    if kind_of(a) is bool and kind_of(b) is bool:
        return logic.iff(term_of(a), term_of(b))
    if (
        isinstance(a, type(None) | bool)
        or isinstance(b, type(None) | bool)
        or (_has_identity(a) and _has_identity(b))
    ):
        return _same_object(flow, a, b)
    if equal(flow, a, b) is FALSE:
        return FALSE
    raise Refusal(f"`is` on {kind_of(a).__name__} values depends on the interpreter; use ==")


def _same_object(flow: Flow, a: Value, b: Value) -> Term:
    if a is not b and kind_of(a) is kind_of(b) and (flow.is_input(a) or flow.is_input(b)):
        flow.identity_matters.add(kind_of(a))
    return boolean(a is b)


def _same_row(a: Union, b: Union, key: Callable[[Value], object]) -> Term:
    numbers: dict[object, int] = {}
    left, right = (
        logic.select(each.tag, [integer(numbers.setdefault(key(o), len(numbers))) for o in each.options])
        for each in (a, b)
    )
    return logic.equal(left, right)


def equal(flow: Flow, a: Value, b: Value) -> Term:
    if type(a) is int and type(b) is int:
        return boolean(a == b)
    if isinstance(a, Union) or isinstance(b, Union):
        a, b = (a, b) if isinstance(a, Union) else (b, a)
        if isinstance(b, Union) and all(map(is_plain_row, (*a.options, *b.options))):
            return TRUE if a is b else _same_row(a, b, lambda option: option)
        return remembered(a, b, equal, lambda: across(a, lambda option: equal(flow, option, b)))
    left, right = kind_of(a), kind_of(b)
    for kind in (left, right):
        if own_method(kind, "__eq__"):
            raise Refusal(
                f"{kind.__name__} has its own __eq__, which is modelled only where == is written out"
            )
    if is_number(a) and is_number(b):
        return logic.equal(term_of(a), term_of(b))
    if rationals.are_rational(a, b):
        return logic.equal(*rationals.aligned([a, b])[0])
    if a is UNBOUND or b is UNBOUND:
        raise Refusal("an object is compared before all its fields are set")
    if is_plain_row(a) and is_plain_row(b):
        return boolean(a == b)
    if family_of(left) != family_of(right) and all(is_understood(kind) for kind in (left, right)):
        return FALSE
    if isinstance(a, Token | str) and isinstance(b, Token | str):
        return logic.equal(token_number(a), token_number(b))
    if isinstance(a, float) or isinstance(b, float):
        number, real = (b, a) if isinstance(a, float) else (a, b)
        if isinstance(number, Term):
            return logic.equal(number, integer(int(real))) if real.is_integer() else FALSE
    if is_record(left) and not issubclass(left, tuple) and compared_fields(left) is None:
        if is_frozen(left):
            raise Refusal(f"{left.__name__} is frozen and compared by identity; drop eq=False")
        return _same_object(flow, a, b)
    if isinstance(a, Ref) and issubclass(left, BaseException):
        return boolean(a is b)
    return _equal_contents(flow, content(flow, a), content(flow, b))


def is_understood(kind: type) -> bool:
    """Whether instances are never equal to a value of another family."""
    return (
        isinstance(family_of(kind), tuple)
        or issubclass(kind, (*_NAMES, range))
        or is_record(kind)
        or kind is object
    )


def is_plain_row(value: Value) -> bool:
    """Whether CPython's `==` and `hash` on this value are built in, all the way down."""
    cls = type(value)
    if cls in (int, bool, str, range, object, bytes, Fraction) or (cls is float and value == value):
        return True
    if not is_concrete(value) or own_method(cls, "__eq__") or own_method(cls, "__hash__"):
        return False
    if isinstance(value, _NAMES):
        return True
    if not (cls in (tuple, frozenset, Map) or is_value_record(cls)):
        return False
    form = lifted(value)
    if form.is_plain is None:
        parts = (
            form.items
            if isinstance(form, Seq)
            else form.fields.values()
            if isinstance(form, Struct)
            else None
        )
        form.is_plain = all(
            map(is_plain_row, [p for e in form.entries for p in e[1:]] if parts is None else parts)
        )
    return bool(form.is_plain)


def _equal_contents(flow: Flow, a: Value, b: Value) -> Term:
    if isinstance(a, Seq) and isinstance(b, Seq):
        same_length = logic.equal(length_of(a), length_of(b))
        if same_length is FALSE or not (a.items and b.items):
            return same_length
        if not (a.ordered and b.ordered):
            raise Refusal(UNORDERED)
        if a.guards != b.guards:
            a, b = compact(a), compact(b)
        rows = zip(a.guards, a.items, b.items, strict=False)
        return logic.all_of(
            [same_length, *(logic.either(logic.negate(g), equal(flow, x, y)) for g, x, y in rows)]
        )
    if isinstance(a, Keyed) and isinstance(b, Keyed):
        return _equal_keyed(flow, a, b)
    if isinstance(a, Struct) and isinstance(b, Struct) and (names := compared_fields(a.kind)) is not None:
        pairs = ((a.fields.get(name, UNBOUND), b.fields.get(name, UNBOUND)) for name in names)
        return logic.all_of(equal(flow, x, y) for x, y in pairs)
    unknown = next((each.why for each in (a, b) if isinstance(each, Unknown)), f"a {kind_of(a).__name__}")
    raise Refusal(f"comparing {unknown} is not modelled; compare numbers, enums, tuples or records")


def _equal_keyed(flow: Flow, a: Keyed, b: Keyed) -> Term:
    def included(inner: Keyed, outer: Keyed, compare_values: bool) -> Term:
        parts = []
        for guard, key, value in inner.entries:
            present, other = look_up(flow, outer, key)
            if compare_values and other is not ABSENT:
                present = logic.both(present, equal(flow, value, other))
            parts.append(logic.either(logic.negate(guard), present))
        return logic.all_of(parts)

    return logic.both(included(a, b, a.kind in (dict, Map)), included(b, a, False))


def look_up(flow: Flow, keyed: Keyed, key: Value, *, wants_value: bool = True) -> tuple[Term, Value]:
    """Whether the key is present, and its value if so."""
    present, value = FALSE, ABSENT
    matches = list(keyed.loose)
    if is_concrete(key):
        if (entry := keyed.known.get(key)) is not None:
            present, value = entry.guard, entry.value
    elif keyed.known and (table := _key_table(key)) is not None:
        rows = [keyed.known.get(option) for option in table.options]
        present = logic.select(table.tag, [FALSE if row is None else row.guard for row in rows])
        if wants_value:
            value = choose(table.tag, [ABSENT if row is None else row.value for row in rows])
    else:
        matches = keyed.entries
    for guard, other, each in matches:
        if (hit := logic.both(guard, equal(flow, key, other))) is not FALSE:
            present = logic.either(present, hit)
            if wants_value:
                value = each if value is ABSENT else choose(hit, (value, each))
    return present, value


def _key_table(key: Value) -> Union | None:
    is_table = isinstance(key, Term) or (isinstance(key, Union) and key.is_table)
    return as_table(key) if is_table else None
