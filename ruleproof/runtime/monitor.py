"""Runs Python under its contracts and types. This is the meaning that every engine must match.

Unlike icontract's own wrappers it checks recursive calls and annotations too, and a violation
counts even if the spec catches it.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from types import GeneratorType, SimpleNamespace
from typing import Any, NoReturn

from icontract import ViolationError

from ruleproof.declarations.contracts import Condition, invariants_of
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import Place, place_of
from ruleproof.declarations.types.annotations import inferred_fields, is_record, record_type
from ruleproof.declarations.types.model import Type
from ruleproof.language import logic
from ruleproof.language.errors import NotExecutable
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.conformance import checker, misfit
from ruleproof.runtime.implicit import candidates_for
from ruleproof.runtime.literals import brief, speaks_vdm, write
from ruleproof.runtime.vdm_types import in_vdm, outside


class Violation(ViolationError):
    """A broken contract, invariant or type."""

    def __init__(self, message: str, claim: str | None, place: Place | None, culprit: object) -> None:
        super().__init__(message)
        self.claim = claim
        self.place = place
        self.culprit = culprit
        """The record or result that is wrong, for drawing."""


class _Monitor:
    def __init__(self) -> None:
        self.first: Violation | None = None
        self.is_off = False
        self.importing = False
        """While a module loads, types are not checked: a plain import would not check them either."""
        self.suspended: set[object] = set()
        """The functions whose contracts are being evaluated, and the faults that are running."""
        self.busy: set[int] = set()
        """The objects that are inside a method, where their invariants need not hold."""
        self.sizes: dict[Declaration, Any] = {}
        """The measure of the innermost running call of each function that has one."""


_monitor = _Monitor()


@contextmanager
def importing() -> Iterator[None]:
    before, _monitor.importing = _monitor.importing, True
    try:
        yield
    finally:
        _monitor.importing = before


@contextmanager
def unchecked() -> Iterator[None]:
    """For drawing a value that is known to be wrong."""
    _monitor.is_off = True
    try:
        yield
    finally:
        _monitor.is_off = False


def is_off() -> bool:
    return _monitor.is_off


def monitored(action: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Run `action`, and raise the first violation in it even if the spec swallowed that."""
    _monitor.first = None
    try:
        result = action(*args, **kwargs)
    except Exception:
        if _monitor.first is None:
            raise
    if _monitor.first is not None:
        raise _monitor.first
    return result


def violate(
    message: str, claim: str | None = None, place: Place | None = None, culprit: object = None
) -> NoReturn:
    violation = Violation(message, claim, place, culprit)
    _monitor.first = _monitor.first or violation
    raise violation


logic.on_broken = lambda message: violate(message, "its loops keep their annotations")


def require_type(
    value: object, expected: Type, what: str, owner: Callable[..., object] | None = None
) -> None:
    if not _monitor.importing and not checker(expected)(value):
        place = None if owner is None else place_of(owner)
        name = in_vdm(expected) if speaks_vdm() else str(expected)
        problem = outside(expected) if speaks_vdm() else f"outside its type {name}"
        violate(f"{what} is {brief(value)}, {problem}", f"{what} is of type {name}", place)


def _evaluate(condition: Condition, known: Mapping[str, Any]) -> Any:
    return condition.function(**{name: known[name] for name in condition.parameters if name in known})


def _holds(condition: Condition, known: Mapping[str, Any]) -> bool:
    value = _evaluate(condition, known)
    if isinstance(value, GeneratorType):
        violate(f'"{condition.text}" is a bare generator; wrap it in all(…)', condition.text, condition.place)
    return bool(value)


@contextmanager
def _suspending(key: object) -> Iterator[None]:
    _monitor.suspended.add(key)
    try:
        yield
    finally:
        _monitor.suspended.discard(key)


def unmet_precondition(declaration: Declaration, arguments: Mapping[str, Any]) -> Condition | None:
    unmet = None
    # Called for every candidate move of a search, so without the cost of a context manager.
    _monitor.suspended.add(declaration)
    try:
        for group in declaration.contracts.alternatives:
            unmet = next((condition for condition in group if not _holds(condition, arguments)), None)
            if unmet is None:
                break
    finally:
        _monitor.suspended.discard(declaration)
    return unmet


def checked_call(declaration: Declaration, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name = declaration.name
    known = declaration.bind(args, kwargs)
    # Not even read while importing, when an annotation may name a class that is yet to be defined.
    for parameter, expected in () if _monitor.importing else declaration.parameter_types.items():
        if not checker(expected)(known[parameter]):
            require_type(known[parameter], expected, f"the argument {parameter} of {name}", declaration.body)
    contracts = declaration.contracts
    is_checked = bool(contracts) and declaration not in _monitor.suspended
    if is_checked:
        known.update(_ARGS=args, _KWARGS=kwargs)
        if unmet := unmet_precondition(declaration, known):
            shown = ", ".join(f"{each}={brief(known[each])}" for each in unmet.parameters if each in known)
            violate(f'{name} requires "{unmet.text}", but is called with {shown}', unmet.text, unmet.place)
        if contracts.snapshots:
            with _suspending(declaration):
                old = {each.text: _evaluate(each, known) for each in contracts.snapshots}
            known["OLD"] = SimpleNamespace(**old)
    if declaration.measure is None or _monitor.importing or declaration in _monitor.suspended:
        result = _run_body(declaration, args, kwargs, known)
    else:
        with _measuring(declaration, declaration.measure, known):
            result = _run_body(declaration, args, kwargs, known)
    if not (_monitor.importing or result is NotImplemented or checker(declaration.result_type)(result)):
        require_type(result, declaration.result_type, f"the result of {name}", declaration.body)
    if isinstance(result, GeneratorType) and not _monitor.importing:
        result = _checked_lazily(declaration, result)
    if is_checked:
        known["result"] = result
        with _suspending(declaration):
            for each in contracts.postconditions:
                if not _holds(each, known):
                    message = f'{name} ensures "{each.text}", but returns {brief(result)}'
                    violate(message, each.text, each.place, result)
    return result


def _checked_lazily(declaration: Declaration, generator: Iterator[Any]) -> Iterator[Any]:
    element: Any = getattr(declaration.result_type, "element", None)

    def checked() -> Iterator[Any]:
        for item in generator:
            require_type(item, element, f"an item of {declaration.name}", declaration.body)
            yield item

    is_plain = getattr(declaration.result_type, "classes", ()) != (Generator,)  # That one may be sent values.
    return checked() if element is not None and is_plain else generator


@contextmanager
def _measuring(declaration: Declaration, measure: Condition, known: Mapping[str, Any]) -> Iterator[None]:
    outer, claim = _monitor.sizes.get(declaration), f"the measure {measure.text} falls"
    try:
        with _suspending(declaration):
            size = measure.function(*(known[name] for name in measure.parameters))
    except Exception as error:
        violate(f"the measure of {declaration.name} raises {error!r}", claim, measure.place)
    _require_falling(f"the measure of {declaration.name}", outer, size, claim, measure.place)
    _monitor.sizes[declaration] = size
    try:
        yield
    finally:
        _monitor.sizes[declaration] = outer


def _require_falling(what: str, old: Any, new: Any, claim: str, place: Place | None = None) -> None:
    is_tuple = type(new) is tuple
    if not all(isinstance(part, int) and part >= 0 for part in (new if is_tuple else [new])):
        violate(f"{what} is {brief(new)}, which is no natural number", claim, place)
    if old is not None and not (is_tuple == (type(old) is tuple) and new < old):
        violate(f"{what} must fall, but goes from {brief(old)} to {brief(new)}", claim, place)


def falling(amounts: list[Any], function: Callable[[Any], object], amount: Any) -> None:
    """Stands for `decreases(amount)`. The list has the amount of the round before."""
    function(amount)
    if function is logic.decreases and not (_monitor.is_off or _monitor.importing):
        _require_falling("the loop's measure", next(iter(amounts), None), amount, "the loop's measure falls")
        amounts[:] = [amount]


def _is_valid(value: object, expected: Type) -> bool:
    first = _monitor.first
    try:
        check_deeply(value)
        return checker(expected)(value)
    except Exception:
        return False
    finally:
        _monitor.first = first


def _implicit_result(declaration: Declaration, known: Mapping[str, Any]) -> Any:
    """A free choice among the values that meet the postconditions."""
    name, conditions = declaration.name, declaration.contracts.postconditions
    if declaration in _monitor.suspended or _monitor.importing:
        raise NotExecutable(
            f"{name} has no body, and cannot be called by its own contracts or during an import"
        )
    candidates, results = candidates_for(declaration, known), dict[str, Any]()
    with _suspending(declaration):
        for value in candidates.values:
            with_it = {**known, "result": value}
            if _is_valid(value, declaration.result_type) and all(_holds(c, with_it) for c in conditions):
                results.setdefault(write(value), value)
    if results:
        if isinstance(picks := logic.PICKER.get(), Picks):
            picks.is_partial |= not candidates.is_complete
        return logic.choose(results.values())
    if not candidates.is_complete:
        raise NotExecutable(f"{name} has no body, and no result was found that meets its postconditions")
    text = "; ".join(each.text for each in conditions[::-1])
    violate(f'no result of {name} meets "{text}"', f"{name} has a result", place_of(declaration.body))


def _run_body(
    declaration: Declaration, args: tuple[Any, ...], kwargs: dict[str, Any], known: Mapping[str, Any]
) -> Any:
    fault = declaration.fault
    if fault is None or fault in _monitor.suspended:
        if declaration.is_implicit:
            return _implicit_result(declaration, known)
        return declaration.body(*args, **kwargs)
    if declaration.is_recursive:
        return fault(*args, **kwargs)
    with _suspending(fault):
        return fault(*args, **kwargs)


def check_record(instance: object) -> None:
    """The fields are within their types, and the invariants hold."""
    cls = type(instance)
    if _monitor.is_off or not is_record(cls):
        return
    was_busy = id(instance) in _monitor.busy
    _monitor.busy.add(id(instance))
    try:
        if not _monitor.importing and (field := misfit(instance)):
            if field[0] in inferred_fields(record_type(cls)):
                raise NotExecutable(f"{cls.__name__}.{field[0]} is not always {field[1]}; annotate it")
            require_type(getattr(instance, field[0]), field[1], f"the field {field[0]} of {cls.__name__}")
        for each in invariants_of(cls) if _monitor.importing else record_type(cls).invariants:
            if not _holds(each, {"self": instance}):
                message = f'{cls.__name__} keeps "{each.text}", but is {brief(instance)}'
                violate(message, each.text, each.place, instance)
    finally:
        if not was_busy:
            _monitor.busy.discard(id(instance))


def check_deeply(value: object, seen: set[int] | None = None) -> None:
    """Every record inside `value` is valid."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    seen.add(id(value))
    parts: list[object] = []
    if isinstance(value, Mapping):
        parts = [*value, *value.values()]
    elif isinstance(value, tuple | list | frozenset | set):
        parts = list(value)
    elif is_record(type(value)):
        parts = [getattr(value, name, None) for name in record_type(type(value)).fields]
    for part in parts:
        check_deeply(part, seen)
    check_record(value)


def guarded(instance: object, action: Callable[[], Any], *, is_new: bool) -> Any:
    if id(instance) in _monitor.busy:
        return action()
    if not is_new:
        check_record(instance)
    _monitor.busy.add(id(instance))
    try:
        result = action()
    finally:
        _monitor.busy.discard(id(instance))
    check_record(instance)
    return result
