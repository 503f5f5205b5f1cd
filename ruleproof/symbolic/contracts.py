"""The evaluator's side of `runtime.rules`: what the rules of contracts need, on symbolic values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import NoReturn

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import can_change_inside
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import ANYTHING, Type
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.runtime.interpreter import Details, Interpreter, Item
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.datamodel.equality import ordering
from ruleproof.symbolic.datamodel.kind import Unknown, form_of
from ruleproof.symbolic.operations.havoc import implicit_result
from ruleproof.symbolic.operations.invariants import for_each_record, records_inside
from ruleproof.symbolic.operations.iteration import iterate
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.operations.widening import Moment
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Rule
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.unions import Union, collapsed, options_of
from ruleproof.symbolic.state.values import UNBOUND, Ref, Refusal, Value, class_of
from ruleproof.symbolic.syntax import calls
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.coroutines import awaited, may_be_coroutine
from ruleproof.symbolic.values.managers import Manager
from ruleproof.symbolic.values.records import Struct, fields_in
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.streams import AsyncStream, Stream, Visit


class Contracts(Interpreter[Value, Term]):
    def __init__(self, ev: Evaluator) -> None:
        self.ev, self.false, self.checks_types = ev, FALSE, True
        self.suspended, self.busy, self.unsettled = set(), set(), set()
        self.is_excusing = False
        self.measures = None  # `recursion.Measured` checks the descent, outside what is summarized.

    def is_suspended(self, key: object) -> bool:
        self.ev.summaries.depend_on(key)
        return key in self.suspended

    negation = staticmethod(negate)

    def all_of(self, items: Iterable[Item], test: Callable[[Item], Term]) -> Term:
        if not (left := list(items)):
            return TRUE
        return self.ev.flow.and_then(test(left[0]), lambda: self.all_of(left[1:], test))

    def any_of(self, items: Iterable[Item], test: Callable[[Item], Term]) -> Term:
        return negate(self.all_of(items, lambda item: negate(test(item))))

    def require(self, holds: Term, violation: Callable[[*Details], Violation], *details: *Details) -> None:
        if holds is not TRUE:
            self.ev.flow.violate_if(negate(holds), Rule(violation, details))

    def truth(self, value: Value) -> Term:
        return self.ev.truth(value)

    def fits(self, value: Value, expected: Type) -> Term:
        if expected is ANYTHING:
            return TRUE
        check = partial(fits, self.ev, value, expected)
        return self.unexcused(check) if self.is_excusing else check()

    def is_less(self, smaller: Value, larger: Value) -> Term:
        falls, raises = ordering(self.ev, smaller, larger, False)
        return logic.both(negate(raises), falls)

    def is_generator(self, value: Value) -> bool:
        return isinstance(value, Stream | AsyncStream)

    def is_coroutine(self, value: Value) -> bool:
        return may_be_coroutine(value)

    def awaited(self, action: Thunk) -> Value:
        return awaited(self.ev, action, is_optional=True)

    def is_mutable(self, value: Value) -> bool:
        if isinstance(value, Ref):
            return is_record(value.cls)
        is_changeable = not isinstance(value, Union) and fingerprint(value) == CHANGEABLE
        return is_changeable and can_change_inside(class_of(value))

    def class_of(self, value: Value) -> type:
        return class_of(value)

    def all_components(self, value: Value, test: Callable[[Value], Term]) -> Term:
        def of_option(option: Value) -> Term:
            form = form_of(self.ev, option)
            if (isinstance(form, Seq) and not form.is_fixed) or form.generality:
                raise Refusal("a measure is a natural number, or a tuple of so many of them")
            parts = form.items if isinstance(form, Seq) and form.cls is tuple else [option]
            return logic.all_of(map(test, parts))

        return self.ev.flow.test_each(collapsed(value), of_option)

    def field(self, instance: Value, name: str, default: Value) -> Value:
        value = fields_in(self.ev, instance).get(name, UNBOUND)
        return default if value is UNBOUND else value

    def namespace(self, fields: Mapping[str, Value]) -> Value:
        return Struct(SimpleNamespace, dict(fields))

    def for_each_record(self, value: Value, action: Callable[[Value], None]) -> None:
        for_each_record(self.ev, value, action)

    def records_inside(self, value: Value) -> Value:
        return Seq.guarded(tuple, records_inside(self.ev, value)).lowered()

    def checking_items(self, generator: Value, check: Callable[[Value], None]) -> Value:
        def checked(visit: Visit, item: Value) -> None:
            check(item)
            visit(item)

        if isinstance(generator, AsyncStream):
            return AsyncStream(Stream.of(self.ev, self.checking_items(generator.stream, check)))
        stream = Stream(lambda visit, promise: iterate(self.ev, generator, partial(checked, visit), promise))
        if (host := Stream.of(self.ev, generator).host) is not None:
            stream.host = lambda visit, promise: host(partial(checked, visit), promise)
        return stream

    def drain(self, value: Value) -> Value:
        if any(isinstance(each, Stream | AsyncStream | Manager) for each in options_of(value)):
            raise Refusal("a claim about a function that returns a generator is not modelled; return a tuple")
        return value

    def bind(
        self, declaration: Declaration, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> dict[str, Value]:
        try:
            known = declaration.bind(args, kwargs)
        except TypeError:
            self.ev.flow.fail(TypeError)
        for name, parameter in declaration.signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                known[name] = tuple_of(*known[name])
            elif parameter.kind is parameter.VAR_KEYWORD:
                known[name] = self.ev.heap.new(keyed.dict_of(self.ev, known[name]))
        if declaration.contracts or declaration.raising:
            known.update(_ARGS=tuple_of(*args), _KWARGS=Unknown(dict, "_KWARGS"))
        return known

    def call(self, function: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        ev, subject = self.ev, self.ev.assumptions.subject
        promises = subject.contracts.postconditions if subject and ev.limiter.limits.is_any_size else ()
        if not any(function is each.function for each in promises):
            return ev.call(function, args, kwargs)
        # Callers take a postcondition to be true of what they get, and so it must leave that as it is.
        before = Moment(ev.heap, ())
        result = ev.call(function, args, kwargs)
        if before.written():
            raise Refusal("a postcondition changes something")
        return result

    def run_body(self, declaration: Declaration, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        """icontract checks no contract of a call that is made while its function is running."""
        body = partial(calls.run_body, self.ev, declaration.body, args, kwargs)
        return self.ev.summaries.doubting_if_nested(declaration, body) if declaration.contracts else body()

    def run_fault(self, fault: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        return calls.completed(self.ev, fault, args, kwargs)

    def implicit_result(self, declaration: Declaration, known: Mapping[str, Value]) -> Value:
        return implicit_result(self.ev, declaration, known)

    def require_return(self, action: Thunk, violation: Callable[[Exception], Violation]) -> Value:
        return self.unenforced(partial(self.unexcused, action))

    def unenforced(self, action: Callable[[], Item]) -> Item:
        return self.ev.flow.doubting(action)

    def catching(self, action: Thunk, handle: Callable[[Value], Value]) -> Value:
        return self.ev.flow.recovering(action, handle)

    def throw(self, error: Value) -> NoReturn:
        self.ev.flow.throw(error)

    def unexcused(self, action: Callable[[], Item]) -> Item:
        with self.ev.flow.catching(None):
            return action()
