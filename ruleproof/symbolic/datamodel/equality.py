"""`is`, `==`, `<` and `hash` on built-in values and dataclasses.

The only code of a user's that these run is the invariants of the mutable objects that they compare.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.contracts import invariants_of
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, boolean, integer
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import Kind, Ordering, Unknown, form_of
from ruleproof.symbolic.datamodel.parametric import NOTHING, Parametric
from ruleproof.symbolic.state.classes import (
    class_member,
    compared_fields,
    has_plain_equality,
    is_value_record,
    own_method,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.members import first_home
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    KINDS,
    NUMBERS,
    UNBOUND,
    Ref,
    Refusal,
    Symbolic,
    Value,
    Wrapped,
    as_value,
    class_of,
    is_concrete,
    is_number,
    is_scalar,
    lifted,
    nominal_class_of,
    plain,
    term_of,
)

_SINGLETONS = (type(None), Enum, type, FunctionType, BuiltinFunctionType, ModuleType, type(NotImplemented))
"""The instances of these are equal only to themselves."""

_same_rows: dict[object, Term] = {}
"""The answers for two tables, by their fingerprints. A square is compared with the turn many times."""


@cache
def _family_of(cls: type) -> object:
    """Values of different families are never equal, and have no order. None if that is not known."""
    for kind in KINDS:
        for base, family in kind.families.items():
            if issubclass(cls, base):
                return family
    return cls if issubclass(cls, _SINGLETONS) or is_record(cls) or cls is object else None


def are_unrelated(a: type, b: type) -> bool:
    families = {_family_of(a), _family_of(b)}
    return len(families) == 2 and None not in families


def _remembered(
    table: Union, other: Value, relation: Callable[[Evaluator, Value, Value], Term], ev: Evaluator
) -> Term:
    """A relation between a table of plain constants and one more has no effects, so it is worked out once."""

    def of_rows() -> list[Term] | None:
        is_plain = all(map(is_plain_constant, (other, *table.options)))
        return [relation(ev, option, other) for option in table.options] if is_plain else None

    is_between_constants = table.is_table and is_concrete(other)
    found = table.answer((relation, fingerprint(other)), of_rows) if is_between_constants else None
    return table.across(lambda option: relation(ev, option, other)) if found is None else found


def _has_identity(value: Value) -> bool:
    """Whether `is` on this value means the same here as in CPython."""
    if isinstance(value, (*_SINGLETONS, Ref, bool, list, set, dict)) or type(value) is object:
        return True
    return is_concrete(value) and is_record(type(value)) and not is_value_record(type(value))


def _is_singleton(value: Value) -> bool:
    return isinstance(value, _SINGLETONS)


def _same_row(
    a: Union, b: Union, is_fit: Callable[[Value], bool], key: Callable[[Value], object]
) -> Term | None:
    """Whether two tables give options with the same key, if all their options are fit for that."""
    if not (a.is_table and b.is_table):
        return None
    if (question := (is_fit, fingerprint(a), fingerprint(b))) in _same_rows:
        return _same_rows[question]
    if not all(map(is_fit, (*a.options, *b.options))):
        return None
    numbers: dict[object, int] = {}
    left, right = (
        logic.select(each.tag, [integer(numbers.setdefault(key(o), len(numbers))) for o in each.options])
        for each in (a, b)
    )
    _same_rows[question] = logic.equal(left, right)
    return _same_rows[question]


def identical(ev: Evaluator, a: Value, b: Value) -> Term:
    if isinstance(a, Union):
        if isinstance(b, Union) and (same := _same_row(a, b, _is_singleton, id)) is not None:
            return same
        return _remembered(a, b, identical, ev)
    if isinstance(a, _SINGLETONS) and isinstance(b, _SINGLETONS):
        return boolean(a is b)
    if isinstance(b, Union):
        return identical(ev, b, a)
    for own, other in ((a, b), (b, a)):
        if isinstance(own, Parametric) and (other is None or other is NOTHING):
            return own.is_none if other is None else FALSE
        if other is None and isinstance(own, Kind) and own.is_never_none:
            return FALSE
    classes = {class_of(a), class_of(b)}
    # An unknown value, or a string that stands for a token, may really be of a subclass.
    is_inexact = any(
        isinstance(each, Unknown) or (class_of(each) is str and not is_concrete(each)) for each in (a, b)
    )
    if len(classes) == 2 and not is_inexact:
        return FALSE
    if classes == {bool}:
        return logic.iff(term_of(a), term_of(b))
    if any(each is None or isinstance(each, bool) for each in (a, b)) or (
        _has_identity(a) and _has_identity(b)
    ):
        return boolean(ev.heap.are_one_object(a, b))
    if equal(ev, a, b) is FALSE:
        return FALSE
    raise Refusal(f"`is` on {class_of(a).__name__} values depends on the interpreter; use ==")


def require_valid(ev: Evaluator, *operands: Value) -> None:
    """A comparison is a public method, before which an object's invariants must hold, whoever calls it.

    Which operand CPython asks, and where a search stops, is not modelled. Asking too many can only give a
    failure that does not replay.
    """
    for each in operands:
        is_checked = type(each) is Ref and (
            is_dataclass(each.cls) or schema_of(each.cls) or invariants_of(each.cls)
        )
        if is_checked and id(each) not in ev.contracts.busy:
            rules.check_record(ev.contracts, each)


def _holds_objects(value: Value) -> bool:
    return isinstance(value, Symbolic) and fingerprint(value) == CHANGEABLE


def _is_among_objects(value: Value) -> bool:
    return isinstance(value, Union) and not value.is_table and _holds_objects(value)


def equal_where(ev: Evaluator, guard: Term, a: Value, b: Value) -> Term:
    """Whether two items are present and equal. An item that is absent need not meet its invariants."""
    if _holds_objects(a) or _holds_objects(b):
        return ev.flow.and_then(guard, lambda: equal(ev, a, b))
    return logic.both(guard, equal(ev, a, b))


def differ_where(ev: Evaluator, guard: Term, a: Value, b: Value) -> Term:
    """Whether two items are present and not equal."""
    if _holds_objects(a) or _holds_objects(b):
        return ev.flow.and_then(guard, lambda: logic.negate(equal(ev, a, b)))
    return logic.both(guard, logic.negate(equal(ev, a, b)))


def equal_unless_absent(ev: Evaluator, guard: Term, a: Value, b: Value, given: Term) -> Term:
    """Whether `a` is absent or equal to `b`. The answer counts only where `given` holds."""
    if _holds_objects(a) or _holds_objects(b):
        return logic.negate(differ_where(ev, logic.both(given, guard), a, b))
    return logic.either(logic.negate(guard), equal(ev, a, b))


def ordering_where(ev: Evaluator, guard: Term, a: Value, b: Value, or_equal: bool = False) -> Ordering:
    """As `ordering`, for two items. The answer counts only where they are present."""
    if not (_holds_objects(a) or _holds_objects(b)):
        return ordering(ev, a, b, or_equal)
    found = [(FALSE, FALSE)]
    ev.flow.branch(guard, lambda: found.append(ordering(ev, a, b, or_equal)))
    return found[-1]


def equal(ev: Evaluator, a: Value, b: Value) -> Term:
    if type(a) is int and type(b) is int:
        return TRUE if a == b else FALSE
    if type(a) in NUMBERS and type(b) in NUMBERS:
        return logic.equal(term_of(a), term_of(b))
    if type(a) is Union and a.is_table and is_concrete(b):
        return _remembered(a, b, equal, ev)
    if _is_among_objects(a):
        return ev.flow.test_each(a, lambda option: equal(ev, option, b))
    if _is_among_objects(b) or (isinstance(b, Union) and _holds_objects(a)):
        return ev.flow.test_each(b, lambda option: equal(ev, a, option))
    if isinstance(a, Union):
        if isinstance(b, Union) and (same := _same_row(a, b, is_plain_constant, as_value)) is not None:
            return same
        return _remembered(a, b, equal, ev)
    if isinstance(b, Union):
        return _remembered(b, a, equal, ev)
    if isinstance(a, Wrapped) or isinstance(b, Wrapped):
        return equal(ev, plain(a), plain(b))
    left, right = nominal_class_of(a), nominal_class_of(b)
    for cls in (left, right):
        if own_method(cls, "__eq__"):
            raise Refusal(
                f"{cls.__name__} has its own __eq__, which is modelled only where == is written out"
            )
    if is_number(a) and is_number(b):
        return logic.equal(term_of(a), term_of(b))
    if a is UNBOUND or b is UNBOUND:
        raise Refusal("an object is compared before all its fields are set")
    if is_plain_constant(a) and is_plain_constant(b):
        return boolean(a == b)
    if a is not b:  # A collection takes an object to be equal to itself, without asking it.
        require_valid(ev, a, b)
    if are_unrelated(left, right):
        return FALSE
    if is_record(left) and not issubclass(left, tuple) and compared_fields(left) is None:
        if is_frozen(left):
            raise Refusal(f"{left.__name__} is frozen and compared by identity, which is not modelled")
        return boolean(ev.heap.are_one_object(a, b))
    if isinstance(a, Ref) and issubclass(left, BaseException) and compared_fields(left) is None:
        return boolean(a is b)
    x, y = form_of(ev, a), form_of(ev, b)
    for kind in (x, y):
        if (answer := kind.equal(ev, x, y)) is not None:
            return answer
    what = (y if isinstance(y, Unknown) and not isinstance(x, Unknown) else x).description
    raise Refusal(f"comparing {what} is not modelled; compare numbers, enums, tuples or records")


def is_plain_constant(value: Value) -> bool:
    """Whether the value is concrete, and CPython's `==` and `hash` on it are built in, all the way down."""
    cls = type(value)
    if cls is int or cls is bool or cls is str or value is None:
        return True
    if is_scalar(cls) or cls is object:
        return not (value.is_nan() if isinstance(value, Decimal) else value != value)
    if not is_concrete(value) or own_method(cls, "__eq__") or own_method(cls, "__hash__"):
        return False
    if cls.__hash__ is None or isinstance(value, _SINGLETONS):
        return cls.__hash__ is not None
    if not (cls in (tuple, frozenset, Map) or is_value_record(cls)) or (form := lifted(value)) is None:
        return False
    if form.is_plain is None:
        is_set = all(hasattr(value, name) for name in compared_fields(cls) or ())
        form.is_plain = is_set and all(part is TRUE or is_plain_constant(part) for part in form.parts())
    return form.is_plain


def ordering(ev: Evaluator, a: Value, b: Value, or_equal: bool) -> Ordering:
    """Whether `a < b` (or `a <= b`), and whether asking raises TypeError."""
    if isinstance(chosen := a if isinstance(a, Union) else b, Union):
        is_guarded = _holds_objects(a) or _holds_objects(b)
        rows = [
            ordering_where(
                ev,
                logic.equal(chosen.tag, integer(at)) if is_guarded else TRUE,
                *((option, b) if chosen is a else (a, option)),
                or_equal,
            )
            for at, option in enumerate(chosen.options)
        ]
        holds, raises = zip(*rows, strict=True)
        return logic.select(chosen.tag, holds), logic.select(chosen.tag, raises)
    if isinstance(a, Wrapped) or isinstance(b, Wrapped):
        return ordering(ev, plain(a), plain(b), or_equal)
    left, right = nominal_class_of(a), nominal_class_of(b)
    if any(
        own_method(cls, name) for cls in (left, right) for name in ("__lt__", "__le__", "__gt__", "__ge__")
    ):
        raise Refusal("a class's own ordering is modelled only where < or > is written out; pass key=")
    if is_number(a) and is_number(b):
        return (logic.at_most if or_equal else logic.less)(term_of(a), term_of(b)), FALSE
    if isinstance(a, str | int | float) and isinstance(b, str | int | float):
        return constant_ordering(a, b, or_equal)
    require_valid(ev, a, b)
    if are_unrelated(left, right):
        return FALSE, TRUE
    x, y = form_of(ev, a), form_of(ev, b)
    for kind in (x, y):
        if (answer := kind.less(ev, x, y, or_equal)) is not None:
            return answer
    if _family_of(left) is None or _family_of(right) is None:
        raise Refusal(f"ordering a {left.__name__} and a {right.__name__} is not modelled")
    if not (_has_no_order(x) and _has_no_order(y)):
        raise Refusal(f"ordering {left.__name__} values here is not modelled; order by a number")
    return FALSE, TRUE


def _has_no_order(form: Kind) -> bool:
    is_inherited = class_member(form.cls, "__lt__") is vars(object)["__lt__"]
    return not isinstance(form, Unknown) and (is_inherited or form.cls in (dict, range, *_SINGLETONS))


def constant_ordering(a: Any, b: Any, or_equal: bool) -> Ordering:
    if a != a or b != b:
        raise Refusal("NaN has no order")
    try:
        return boolean(a <= b if or_equal else a < b), FALSE
    except TypeError:
        return FALSE, TRUE


def require_hashable(ev: Evaluator, key: Value, guard: Term = TRUE) -> None:
    ev.flow.fail_if(logic.both(guard, is_unhashable(key)), TypeError)


def _is_known_by_identity(cls: type) -> bool:
    names = ("__eq__", "__hash__")
    is_plain = is_record(cls) and not is_frozen(cls)
    return is_plain and all(not own_method(cls, name) and first_home(cls, name) is object for name in names)


def is_unhashable(key: Value) -> Term:
    if isinstance(key := plain(key), Term | int | str):
        return FALSE
    if isinstance(key, Union):
        found = ((at, is_unhashable(option)) for at, option in enumerate(key.options))
        return logic.any_of(
            logic.both(logic.equal(key.tag, integer(at)), when) for at, when in found if when is not FALSE
        )
    cls = nominal_class_of(key)
    if cls.__hash__ is None:
        return TRUE
    if isinstance(key, Ref) and _is_known_by_identity(cls):
        return FALSE
    if not has_plain_equality(cls):
        raise Refusal(
            f"{cls.__name__} is modelled as a key or set element only with a generated == on all fields"
        )
    if isinstance(key, Ref):
        raise Refusal("an object that can change is not modelled as a key or set element")
    if isinstance(key, Kind):
        return key.is_unhashable()
    try:
        hash(key)
    except TypeError:
        return TRUE
    except AttributeError:
        raise Refusal("an object is hashed before all its fields are set") from None
    return FALSE
