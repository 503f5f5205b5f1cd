"""The interpreter that follows the rules of contracts in CPython. Every engine must match its verdicts."""

from __future__ import annotations

import itertools
import operator
import traceback
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import AsyncGeneratorType, CoroutineType, GeneratorType, SimpleNamespace
from typing import Any, NoReturn

from ruleproof.caching import cache
from ruleproof.declarations.contracts import Condition, is_raised_by_icontract
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import place_of
from ruleproof.declarations.types.annotations import can_change_inside, record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Type, is_frozen
from ruleproof.language import logic
from ruleproof.language.errors import NotExecutable
from ruleproof.runtime import event_loop, generators, rules
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.implicit import candidates_for
from ruleproof.runtime.interpreter import Details, Interpreter, Item
from ruleproof.runtime.literals import write
from ruleproof.runtime.violations import Uncaught, Violation, WrongInference, is_the_specs

_MOST_YIELDED = 10_000
_UNEXCUSED = "__ruleproof_unexcused__"
GENERATORS = {
    *(GeneratorType, AsyncGeneratorType, map, filter, zip, enumerate, reversed, type(reversed([]))),
    *(type(iter(each)) for each in list[Iterable[object]]([(), [], set(), {}, range(0)])),
    *(each for name, each in vars(itertools).items() if isinstance(each, type) and name[0] != "_"),
}
"""The built-in iterators, whose items exist only as they are read."""
_is_frozen = cache(is_frozen)


class Monitor(Interpreter[Any, bool]):
    def __init__(self) -> None:
        self.false, self.checks_types = False, True
        self.suspended, self.busy, self.unsettled, self.measures = set(), set(), set(), {}
        self.is_off = self.is_excusing = False
        self.first: Violation | None = None
        self.on_call: Callable[[Declaration], None] | None = None
        self.wrong_inference: WrongInference | None = None

    def is_suspended(self, key: object) -> bool:
        return key in self.suspended

    # These two loop by hand, because `map` would take a spec's StopIteration for the end of the items.
    def all_of(self, items: Iterable[Item], test: Callable[[Item], bool]) -> bool:
        for item in items:  # noqa: SIM110
            if not test(item):
                return False
        return True

    def any_of(self, items: Iterable[Item], test: Callable[[Item], bool]) -> bool:
        for item in items:  # noqa: SIM110
            if test(item):
                return True
        return False

    def require(self, holds: bool, violation: Callable[[*Details], Violation], *details: *Details) -> None:
        if not holds:
            try:
                violate(violation(*details))
            except WrongInference as mistake:  # Only a proof needs that type, so the run goes on.
                self.wrong_inference = mistake

    negation = staticmethod(operator.not_)
    truth = staticmethod(bool)
    class_of = staticmethod(type)

    def fits(self, value: object, expected: Type) -> bool:
        try:
            return checker(expected)(value)
        except Exception as error:  # A predicate of the type has raised.
            vars(error)[_UNEXCUSED] = True
            raise

    def is_less(self, smaller: Any, larger: Any) -> bool:
        return (type(smaller) is tuple) == (type(larger) is tuple) and smaller < larger

    def is_generator(self, value: object) -> bool:
        return type(value) in GENERATORS

    def is_coroutine(self, value: object) -> bool:
        return type(value) is CoroutineType

    def awaited(self, action: Callable[[], Any]) -> Any:
        result = action()
        return event_loop.finish(result) if type(result) is CoroutineType else result

    def is_mutable(self, value: object) -> bool:
        # During an import a class's fields cannot be read yet.
        return not _is_frozen(cls := type(value)) or (self.checks_types and can_change_inside(cls))

    def all_components(self, value: object, test: Callable[[object], bool]) -> bool:
        return all(map(test, value)) if type(value) is tuple else test(value)

    def field(self, instance: object, name: str, default: object) -> object:
        return getattr(instance, name, default)

    def namespace(self, fields: Mapping[str, object]) -> object:
        return SimpleNamespace(**fields)

    def for_each_record(self, value: object, action: Callable[[object], None]) -> None:
        seen: set[int] = set()

        def visit(parts: Iterable[object]) -> None:
            for part in parts:
                if type(part) is int or id(part) in seen:
                    continue
                seen.add(id(part))
                if isinstance(part, tuple | list | frozenset | set):
                    visit(list(part))
                elif isinstance(part, Mapping):
                    visit([*part, *part.values()])
                elif is_record(type(part)):
                    visit([getattr(part, name, None) for name in record_type(type(part)).fields])
                if is_record(type(part)):
                    action(part)

        if not self.is_off:
            visit([value])

    def records_inside(self, value: object) -> object:
        found: list[object] = []
        self.for_each_record(value, found.append)
        return tuple(each for each in found if each is not value and self.is_mutable(each))

    def checking_items(self, generator: Any, check: Callable[[object], None]) -> object:
        is_async = type(generator) is AsyncGeneratorType
        return (generators.checking_async if is_async else generators.checking)(generator, check)

    def drain(self, value: object) -> object:
        if isinstance(value, AsyncIterator):
            return event_loop.finish(event_loop.first_items(value, _MOST_YIELDED))
        return list(itertools.islice(value, _MOST_YIELDED)) if isinstance(value, Iterator) else value

    def bind(
        self, declaration: Declaration, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> dict[str, Any]:
        known = declaration.bind(args, kwargs)
        if declaration.is_constrained:
            known["_ARGS"], known["_KWARGS"] = args, kwargs
        return known

    def call(self, function: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return function(*args, **kwargs)

    def run_body(self, declaration: Declaration, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if self.on_call is not None:
            self.on_call(declaration)
        return declaration.body(*args, **kwargs)

    run_fault = call

    def implicit_result(self, declaration: Declaration, known: Mapping[str, Any]) -> Any:
        name = declaration.name
        if declaration in self.suspended or not self.checks_types:
            raise NotExecutable(
                f"{name} has no body, and cannot be called by its own contracts or during an import"
            )
        candidates, results = candidates_for(declaration, known), dict[str, Any]()
        for value in candidates.values:
            is_valid = rules.suspending(self, declaration, self._is_valid, value, declaration.result_type)
            if is_valid and rules.is_result(self, declaration, known, value):
                results.setdefault(write(value), value)
        if results:
            if isinstance(picks := logic.PICKER.get(), Picks):
                picks.is_partial |= not candidates.is_complete
            return logic.choose(results.values())
        if not candidates.is_complete:
            raise NotExecutable(f"{name} has no body, and no result was found that meets its postconditions")
        text = "; ".join(each.text for each in declaration.contracts.postconditions[::-1])
        message = f'no result of {name} meets "{text}"'
        violate(Violation(message, f"{name} has a result", place_of(declaration.body)))

    def _is_valid(self, value: object, expected: Type) -> bool:
        first = self.first
        try:
            check_deeply(value)
            return self.fits(value, expected)
        except Exception:
            return False
        finally:
            self.first = first

    def require_return(self, action: Callable[[], Any], violation: Callable[[Exception], Violation]) -> Any:
        try:
            return action()
        except Exception as error:
            violate(violation(error))

    def catching(self, action: Callable[[], Any], handle: Callable[[Any], Any]) -> Any:
        try:
            return action()
        except BaseException as error:
            if is_unexcused(error):
                raise
            return handle(error)

    def throw(self, error: BaseException) -> NoReturn:
        raise error

    def unexcused(self, action: Callable[[], Item]) -> Item:
        try:
            return action()
        except BaseException as error:
            vars(error)[_UNEXCUSED] = True
            raise


def is_unexcused(error: BaseException) -> bool:
    """Whether it comes from a contract. Outside the spec, icontract raises what `error=` asks for."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return _UNEXCUSED in vars(error) or is_raised_by_icontract(list(frames))


MONITOR = Monitor()


@contextmanager
def importing() -> Iterator[None]:
    """Check no types inside, as a plain import would not."""
    before, MONITOR.checks_types = MONITOR.checks_types, False
    try:
        yield
    finally:
        MONITOR.checks_types = before


@contextmanager
def unchecked() -> Iterator[None]:
    """Check nothing inside, so that a value which is known to be wrong can be drawn."""
    MONITOR.is_off = True
    try:
        yield
    finally:
        MONITOR.is_off = False


def monitored(action: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Run `action`, and raise the first violation in it even if the spec swallowed that."""
    MONITOR.first = None
    try:
        result = action(*args, **kwargs)
    except Exception:
        if MONITOR.first is None:
            raise
    except BaseException as error:
        if not is_the_specs(error):
            raise
        if MONITOR.first is None:
            raise Uncaught(error) from None
    if MONITOR.first is not None:
        raise MONITOR.first
    return result


def violate(violation: Violation) -> NoReturn:
    MONITOR.first = MONITOR.first or violation
    raise violation


def require_type(value: object, expected: Type, what: str) -> None:
    rules.require_type(MONITOR, value, expected, what)


def check_deeply(value: object) -> None:
    rules.check_deeply(MONITOR, value)


def unmet_precondition(declaration: Declaration, arguments: Mapping[str, Any]) -> Condition | None:
    holds, last = rules.preconditions_hold(MONITOR, declaration, arguments)
    return None if holds else last
