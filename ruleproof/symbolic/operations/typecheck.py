"""The condition that a value lies within a type, by the rules of `runtime.type_rules`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.deferred import DeferredBound, ReadOfDeferred, definitions_in
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import (
    ANYTHING,
    Deferred,
    OneOf,
    Opaque,
    Record,
    Refined,
    Type,
    Unchecked,
    Unresolved,
    Variable,
    options_in,
)
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.logic import TRUE, Domain, Term, boolean, integer, negate
from ruleproof.logic.binders.ranges import Members
from ruleproof.logic.symbols import bound
from ruleproof.runtime import rules, violations
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.type_rules import BUILT_IN_COLLECTIONS, Tests, check_of
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import Unknown, form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.operations.iteration import collect, generic_item
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Rule
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lowered,
    term_of,
)
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.derived import Derived
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.records import fields_in
from ruleproof.symbolic.values.sequences import Seq, in_order, items_of
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.sorts import sort_of_type
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.templates import every, some
from ruleproof.symbolic.values.unbounded.trees import Tree
from ruleproof.symbolic.values.unbounded.views import TableView

TypeCheck = Callable[[Evaluator, Value], Term]


def require_type(ev: Evaluator, value: Value, expected: Type) -> None:
    if expected is not ANYTHING:
        rule = Rule(violations.wrong_type, (value, expected, "a value", None))
        ev.flow.violate_if(negate(fits(ev, value, expected)), rule)


@cache
def _unreadable_part(expected: Type) -> Type | None:
    if isinstance(expected, Unresolved):
        return expected
    parts = expected.arguments if isinstance(expected, Record) else expected.parts()
    return next(filter(None, map(_unreadable_part, parts)), None)


def fits(ev: Evaluator, value: Value, expected: Type) -> Term:
    if not ev.contracts.checks_types:
        return TRUE
    if (part := _unreadable_part(expected)) is not None:
        if isinstance(part, Unchecked):
            raise Refusal(f"the type {part} has bounds that cannot be checked; state them in a contract")
        raise Refusal(f"the type {part} is not defined at run time; import it")
    if expected.is_refined:
        return _fits(ev, value, expected)
    if is_concrete(value):
        return _in_cpython(
            lambda: value is UNBOUND or checker(expected)(value), lambda: _fits(ev, value, expected)
        )
    key = fingerprint(value), expected
    if key[0] == CHANGEABLE:
        return _fits(ev, value, expected)
    if key not in ev.type_checks:
        ev.type_checks[key] = _fits(ev, value, expected)
    return ev.type_checks[key]


def _hides_its_items(cls: type, expected: Opaque) -> bool:
    is_other = issubclass(cls, expected.classes) and not issubclass(cls, BUILT_IN_COLLECTIONS)
    return is_other and is_narrowed(expected)


def _is_unchecked(expected: Type) -> bool:
    return type(expected) in (Opaque, Variable) and object in cast(Opaque, expected).classes


def _fits(ev: Evaluator, value: Value, expected: Type) -> Term:
    if isinstance(value, Parametric) and any(map(_is_unchecked, options_in(expected))):
        return TRUE
    if isinstance(value, Abstract) and not isinstance(expected, Refined):
        return _abstract_fits(ev, value, expected)
    if isinstance(value, Derived) and not isinstance(expected, UnionType | Refined):
        if type(expected) is Opaque and not expected.parts():
            return boolean(issubclass(value.own_class, expected.classes))
        if not isinstance(expected, Deferred):
            return fits(ev, value.content, expected)
        return fits(ev, value, expected.known)
    if isinstance(value, Tree) and isinstance(expected, Record) and expected.arguments:
        if not all(map(_is_unchecked, expected.arguments)):
            raise Refusal(f"the type arguments of {expected} are not checked at any depth")
        return boolean(issubclass(value.cls, expected.cls))
    if not isinstance(value, Union):
        if isinstance(expected, Opaque) and _hides_its_items(class_of(value), expected):
            raise Refusal(f"the bounds in {expected} are checked only in a built-in collection; pass a tuple")
        return _check_of(expected)(ev, value)
    if expected.is_refined:
        return ev.flow.test_each(value, lambda option: fits(ev, option, expected))
    return logic.select(value.tag, [fits(ev, option, expected) for option in value.options])


def _is_a_singleton(described: Type) -> bool:
    return isinstance(described, OneOf) and all(
        each is None or each is NotImplemented for each in described.values
    )


def _abstract_fits(ev: Evaluator, value: Abstract, expected: Type) -> Term:
    """It is known to be an instance of its protocol and of what that extends, and not to be None."""
    options = [each for each in options_in(expected) if not _is_a_singleton(each)]
    if len(options) > 1:
        return logic.any_of(fits(ev, value, each) for each in options)
    if options and isinstance(options[0], Refined):
        return fits(ev, value, options[0])
    opaque = [each for each in options if isinstance(each, Opaque) and type(each) in (Opaque, Variable)]
    wider = [each for each in opaque if issubclass(value.protocol, each.classes)]
    if len(wider) < len(options):
        raise Refusal(f"whether {value.description} is a {expected} is not known")
    return logic.any_of(fits(ev, value.content, each) for each in wider)


def is_valid(ev: Evaluator, value: Value, described: Type) -> Term:
    return ev.flow.and_then(fits(ev, value, described), partial(holds_valid_records, ev, value))


def holds_valid_records(ev: Evaluator, value: Value) -> Term:
    """Whether each record in a value meets its types and invariants. A tree is asked when it is opened."""
    if isinstance(value, Term | Tree | Parametric) or is_concrete(value):
        return TRUE
    if isinstance(value, Abstract):
        return holds_valid_records(ev, value.content)
    if isinstance(value, Union):
        return ev.flow.test_each(value, partial(holds_valid_records, ev))
    form = form_of(ev, value)
    if isinstance(form, Array | Table):
        binder, *parts = form.members() if isinstance(form, Table) else form.generic()
        return (
            TRUE
            if form.cls is str
            else every(ev, binder, partial(ev.contracts.all_of, parts, partial(holds_valid_records, ev)))
        )
    if is_record(form.cls):
        return is_valid_record(ev, value)
    inside = (
        ev.flow.branch(g, partial(_as_value, holds_valid_records, ev, p), lambda: True)
        for g, p in form.children()
    )
    return logic.all_of(map(term_of, inside))


def _as_value(test: Callable[[Evaluator, Value], Term], ev: Evaluator, value: Value) -> Value:
    return lowered(test(ev, value))


def _has_valid_fields(ev: Evaluator, record: Value) -> Term:
    fields = fields_in(ev, record)
    declared = record_type(form_of(ev, record).cls).fields.items()
    return ev.contracts.all_of(declared, lambda field: is_valid(ev, fields[field[0]], field[1]))


def is_valid_record(ev: Evaluator, record: Value) -> Term:
    return ev.flow.and_then(
        _has_valid_fields(ev, record), partial(rules.invariants_hold, ev.contracts, record)
    )


def has_open_keys(keys: Type) -> bool:
    """Whether a free constant may be what keeps the keys of a total map from being listed."""
    parts = list(keys.walk())
    is_bounded = any(isinstance(getattr(each, "predicate", None), DeferredBound) for each in parts)
    return listed_values(keys) is None and (is_bounded or any(map(_is_of_a_generic_copy, parts)))


def _is_of_a_generic_copy(described: Type) -> bool:
    conditions = described.invariants if isinstance(described, Record) else ()
    functions = [getattr(described, "predicate", None), *(each.function for each in conditions)]
    return any(definitions_in(getattr(each, "__globals__", {})) for each in functions)


def _has_each_valid_key(ev: Evaluator, mapping: Value, keys: Type) -> Term:
    sort = sort_of_type(keys)
    row = tuple(bound("k", each) for each in sort.domains)
    key = sort.value(row)

    def is_missing() -> Term:
        return ev.flow.and_then(
            is_valid(ev, key, keys), lambda: negate(form_of(ev, mapping).contains(ev, key))
        )

    return negate(some(ev, Members(row, TRUE, ()), is_missing))


def _in_cpython(check: Callable[[], bool], otherwise: Callable[[], Term]) -> Term:
    """CPython checks a concrete value, unless its type has a bound that depends on a free constant."""
    try:
        return boolean(check())
    except ReadOfDeferred as read:
        read.answer()
    return otherwise()


@cache
def _check_of(expected: Type) -> TypeCheck:
    return check_of(_Tests(), expected)


@dataclass(frozen=True)
class _OfType:
    expected: Type

    def __call__(self, ev: Evaluator, value: Value) -> Term:
        return fits(ev, value, self.expected)


def _where(ev: Evaluator, guard: Term, value: Value, check: TypeCheck) -> Term:
    if isinstance(check, _OfType) and check.expected.is_refined:  # A predicate may raise on an absent value.
        return term_of(ev.flow.branch(guard, lambda: lowered(check(ev, value)), lambda: True))
    return logic.either(negate(guard), check(ev, value))


def _items(ev: Evaluator, value: Value) -> Seq:
    if isinstance(value, Unknown):
        raise Refusal(f"the type of {value.why} cannot be checked")
    return collect(ev, value) if class_of(value) is range else items_of(ev, value)


class _Tests(Tests[TypeCheck]):
    of_type = _OfType

    def instance_of(
        self, classes: tuple[type, ...], *details: TypeCheck, otherwise: bool = False
    ) -> TypeCheck:
        return lambda ev, value: (
            logic.all_of(each(ev, value) for each in details)
            if issubclass(class_of(value), classes)
            else boolean(otherwise)
        )

    def later(self, expected: Callable[[], Type]) -> TypeCheck:
        return lambda ev, value: fits(ev, value, expected())

    def any_of(self, checks: Sequence[TypeCheck]) -> TypeCheck:
        return lambda ev, value: logic.any_of(check(ev, value) for check in checks)

    def integer_in(self, domain: Domain) -> TypeCheck:
        return self.instance_of(
            (int,), lambda ev, value: logic.within(term_of(value), domain.low, domain.high)
        )

    def one_of(self, options: tuple[Any, ...]) -> TypeCheck:
        is_listed = checker(OneOf(options))

        def check(ev: Evaluator, value: Value) -> Term:
            if is_concrete(value):
                return boolean(is_listed(value))
            return logic.any_of(
                equal(ev, value, each) for each in options if issubclass(class_of(value), type(each))
            )

        return check

    def satisfies(self, base: TypeCheck, predicate: Callable[[Any], object]) -> TypeCheck:
        return lambda ev, value: ev.flow.and_then(
            base(ev, value), lambda: ev.flow.doubting(lambda: ev.truth(ev.call(predicate, [value])))
        )

    def length_in(self, domain: Domain) -> TypeCheck:
        def check(ev: Evaluator, value: Value) -> Term:
            if (
                domain.low <= 0
                and not generic_item(ev, value)
                and len(_items(ev, value).items) <= domain.high
            ):
                return TRUE
            return logic.within(form_of(ev, value).length(ev), domain.low, domain.high)

        return check

    def items(self, checks: Sequence[TypeCheck]) -> TypeCheck:
        def check(ev: Evaluator, value: Value) -> Term:
            found = in_order(ev, _items(ev, value)).compact()
            length = logic.equal(found.size, integer(len(checks)))
            return logic.all_of(
                [length, *(_where(ev, length, *pair) for pair in zip(found.items, checks, strict=False))]
            )

        return check

    def elements(self, check: TypeCheck) -> TypeCheck:
        def of_all(ev: Evaluator, value: Value) -> Term:
            if (generic := generic_item(ev, value)) is None:
                return logic.all_of(_where(ev, *pair, check) for pair in _items(ev, value).pairs)
            binder, item = generic
            return TRUE if item is ABSENT else every(ev, binder, lambda: check(ev, item))

        return of_all

    def values(self, check: TypeCheck) -> TypeCheck:
        return lambda ev, value: self.elements(check)(ev, TableView(value, "values"))

    def has_every_key(self, keys: Type) -> TypeCheck:
        def check(ev: Evaluator, value: Value) -> Term:
            if has_open_keys(keys):
                return _has_each_valid_key(ev, value, keys)
            listed, form = listed_values(keys), Keyed.of(ev, value)
            if listed is None or len(listed) != len(set(listed)):
                raise Refusal(f"a total map needs a key type whose values can be listed, not {keys}")
            return logic.all_of([keyed.has(ev, form, key) for key in listed])

        return check

    def field(self, name: str, expected: Type) -> TypeCheck:
        inside: set[int] = set()  # A mutable record may hold itself.

        def check(ev: Evaluator, value: Value) -> Term:
            if id(value) in inside:
                return TRUE
            inside.add(id(value))
            try:
                return fits(ev, ev.contracts.field(value, name, UNBOUND), expected)
            finally:
                inside.discard(id(value))

        return check

    def entry(self, key: str, check: TypeCheck, is_required: bool) -> TypeCheck:
        def of_dict(ev: Evaluator, value: Value) -> Term:
            form = form_of(ev, value).as_mapping()
            has_it, held = (
                form.look_up(key) if isinstance(form, Table) else keyed.look_up(ev, Keyed.of(ev, form), key)
            )
            passes = TRUE if held is ABSENT else _where(ev, has_it, held, check)
            return logic.both(has_it, passes) if is_required else passes

        return of_dict

    def has_valid_fields(self) -> TypeCheck:
        """A symbolic record was checked when it was made."""

        def check(ev: Evaluator, value: Value) -> Term:
            if not is_concrete(value):
                return TRUE
            return _in_cpython(
                partial(checker(record_type(type(value))), value), partial(_has_valid_fields, ev, value)
            )

        return check
