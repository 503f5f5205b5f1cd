"""Contracts and types in compiled code, by the rules of `ruleproof.runtime`. A check that fails gives up.

The monitor skips the contracts of a function while it evaluates them. Here none is ever skipped, so code that
does not give up has passed every check that the monitor would make.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Collection, Product, Type
from ruleproof.engines.explore.concrete import streams
from ruleproof.engines.explore.concrete.classes import is_instance
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import words
from ruleproof.engines.explore.concrete.values import AnyOrder, Body, Flag, Known, Stream, Value, Word
from ruleproof.logic.domain import Domain
from ruleproof.runtime import rules
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.interpreter import Interpreter
from ruleproof.runtime.type_rules import Tests, check_of

Check = Callable[[Word], str]
_BROKEN = "a contract or a type does not hold"
_A_GENERATOR = (each for each in range(0))


def fits(code: Code, value: Value, expected: Type) -> str:
    if isinstance(value, Stream) and value.is_generator and not expected.is_refined:
        return str(checker(expected)(_A_GENERATOR)).lower()

    def build(code: Code, given: list[Word]) -> Value:
        check, [value] = check_of(_Tests(code), expected), given
        if not isinstance(expected, Collection | Product) or expected.holds_mutable:
            return Flag(check(value))
        # What cannot change is walked only once. It keeps the number of the last type that it has passed.
        mark = code.program.marks.setdefault(expected, -1 - len(code.program.marks))

        def is_marked() -> str:
            return code.compare("eq", code.load(code.header(value.operand, "room")), mark)

        def passes() -> str:
            with code.when(found := check(value)):
                code.store(code.header(value.operand, "room"), mark)
            return found

        is_object = partial(code.holds, words.is_object, value)
        return Flag(code.conjunction([is_object, partial(code.disjunction, [is_marked, passes])]))

    found = code.invoke(code.program.dispatcher(expected, 1, build, is_inlined=expected.is_scalar), [value])
    return code.compare("eq", found.operand, words.TRUE)


class _Tests(Tests[Check]):
    def __init__(self, code: Code) -> None:
        self._code = code

    def _refusing(self, what: str) -> Check:
        return lambda value: self._code.truth(self._code.refuse(what))

    def of_type(self, expected: Type) -> Check:
        return lambda value: fits(self._code, value, expected)

    def instance_of(self, classes: tuple[type, ...], *details: Check, otherwise: bool = False) -> Check:
        code = self._code

        def check(value: Word) -> str:
            is_one = is_instance(code, value, classes)
            passes = code.conjunction([lambda: is_one, *(partial(each, value) for each in details)])
            return code.emit(f"select i1 {is_one}, i1 {passes}, i1 {int(otherwise)}")

        return check

    def later(self, expected: Callable[[], Type]) -> Check:
        return self._refusing("a type that is read late")

    def any_of(self, checks: Sequence[Check]) -> Check:
        return lambda value: self._code.disjunction([partial(each, value) for each in checks])

    def _is_within(self, number: str, domain: Domain) -> str:
        low, high = (int(max(-1 << 63, min(each, (1 << 63) - 1))) for each in domain[:2])
        code = self._code
        return code.emit(f"and i1 {code.compare('sge', number, low)}, {code.compare('sle', number, high)}")

    def integer_in(self, domain: Domain) -> Check:
        code = self._code

        def check(value: Word) -> str:
            word = code.kernel(words.without_bool, value)
            is_within = self._is_within(code.emit(f"ashr i64 {word}, 1"), domain)
            return code.emit(f"and i1 {code.emit(f'trunc i64 {word} to i1')}, {is_within}")

        return check

    def one_of(self, options: tuple[object, ...]) -> Check:
        code = self._code

        def is_it(value: Word, option: object) -> str:
            word = code.kernel(words.without_bool, value) if type(option) is int else value.operand
            return code.compare("eq", word, code.word(Known(option)))

        return lambda value: code.disjunction([partial(is_it, value, each) for each in options])

    def satisfies(self, base: Check, predicate: Callable[[Any], object]) -> Check:
        code = self._code

        def is_accepted(value: Word) -> str:
            with code.without_effects():
                return code.truth(code.call(Known(predicate), [value]))

        return lambda value: code.conjunction([partial(base, value), partial(is_accepted, value)])

    def length_in(self, domain: Domain) -> Check:
        if domain != Domain(*domain[:2]):
            return self._refusing("a length with gaps")
        return lambda value: self._is_within(
            self._code.load(self._code.header(value.operand, "length")), domain
        )

    def items(self, checks: Sequence[Check]) -> Check:
        code, has_length = self._code, self.length_in(Domain(len(checks), len(checks)))

        def passes(value: Word, at: int) -> str:
            return checks[at](code.item(value.operand, at))

        return lambda value: code.conjunction(
            [partial(has_length, value), *(partial(passes, value, at) for at in range(len(checks)))]
        )

    def _all_pass(self, items: Value, check: Check) -> str:
        code = self._code
        return code.negated(streams.exists(code, items, lambda x: code.negated(check(Word(code.word(x))))))

    def elements(self, check: Check) -> Check:
        return lambda value: self._all_pass(value, check)

    def values(self, check: Check) -> Check:
        return lambda value: self._all_pass(streams.view_of(self._code, value, "values"), check)

    def has_every_key(self, keys: Type) -> Check:
        if (listed := listed_values(keys)) is None:
            return lambda value: "false"
        return self.length_in(Domain(len(set(listed)), len(set(listed))))

    def field(self, name: str, expected: Type) -> Check:
        return self._refusing("a generic record")

    def entry(self, key: str, check: Check, is_required: bool) -> Check:
        return self._refusing("a TypedDict")

    def has_valid_fields(self) -> Check:
        """A record holds nothing mutable, and its fields were checked when it was made or read in."""
        return lambda value: "true"


class _Checker:
    """The part of an `Interpreter` that the rules need for the calls and the records that are compiled."""

    false, checks_types, is_excusing = "false", True, False

    def __init__(self, code: Code, cls: type = object, fields: Mapping[str, Value] = {}) -> None:
        self._code, self._cls, self._fields = code, cls, fields
        self.suspended, self.busy = set[object](), set[int]()

    def is_suspended(self, key: object) -> bool:
        return False

    def all_of(self, items: Iterable[Any], test: Callable[[Any], str]) -> str:
        return self._code.conjunction([partial(test, each) for each in items])

    def any_of(self, items: Iterable[Any], test: Callable[[Any], str]) -> str:
        return self._code.disjunction([partial(test, each) for each in items])

    def require(self, holds: str, *details: object) -> None:
        self._code.demand(holds, _BROKEN)

    def truth(self, value: Value) -> str:
        return self._code.truth(value)

    def fits(self, value: Value, expected: Type) -> str:
        return fits(self._code, value, expected)

    def is_generator(self, value: Value) -> bool:
        return isinstance(value, Stream) and value.is_generator

    def is_coroutine(self, value: Value) -> bool:
        return False

    def class_of(self, value: Value) -> type:
        return type(_A_GENERATOR) if isinstance(value, Stream) else self._cls

    def field(self, instance: Value, name: str, default: object) -> object:
        return self._fields.get(name, default)

    def checking_items(self, generator: Stream, check: Body) -> Stream:
        def emit(body: Body, order: AnyOrder | None) -> None:
            def checked(item: Value) -> None:
                check(item := Word(self._code.word(item)))
                body(item)

            generator.each(checked, order)

        return replace(generator, each=emit)

    def bind(self, declaration: Declaration, args: object, kwargs: Mapping[str, Value]) -> dict[str, Value]:
        return dict(kwargs)

    def call(
        self, function: Callable[..., object], args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> Value:
        if not {"_ARGS", "_KWARGS"}.isdisjoint(
            getattr(getattr(function, "__code__", None), "co_varnames", ())
        ):
            return self._code.refuse("a condition on _ARGS or _KWARGS")
        with self._code.without_effects():
            return self._code.call(Known(function), args, kwargs)


def checked_call(
    code: Code, declaration: Declaration, arguments: Mapping[str, Value], run: Callable[[], Value]
) -> Value:
    """`arguments` has every parameter, and `run` emits the body."""
    code.catalog.guard(declaration, lambda: declaration.fault is None)
    has_more = (
        declaration.raising or declaration.measure or declaration.contracts.snapshots or declaration.fault
    )
    if has_more or declaration.is_implicit or declaration.depends_on_receiver or declaration.is_variadic:
        return code.refuse(f"the kind of contract that {declaration.name} has")
    it = cast(Interpreter[Value, str], _Checker(code))
    known, is_checked = rules.check_entry(it, declaration, (), arguments)
    result = run()
    if isinstance(result, Stream) and declaration.contracts.postconditions:
        return code.refuse("a postcondition of a generator")
    return rules.check_exit(it, declaration, (), known, result, is_checked)


def preconditions_hold(code: Code, declaration: Declaration, arguments: Mapping[str, Value]) -> str:
    return rules.preconditions_hold(cast(Interpreter[Value, str], _Checker(code)), declaration, arguments)[0]


def check_record(code: Code, record: Word, cls: type, fields: Mapping[str, Value]) -> None:
    rules.check_record(cast(Interpreter[Value, str], _Checker(code, cls, fields)), record)
