"""The wording of each broken rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from icontract import ViolationError

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.raising import Clause
from ruleproof.declarations.sources import Place, place_of
from ruleproof.declarations.types.annotations import inferred_fields
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import Product, Record, Type
from ruleproof.declarations.types.vdm_values import Mark, outside
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.runtime.literals import brief, speaks_vdm, type_name
from ruleproof.vdm.python.names import BOXED


class Violation(ViolationError):
    """A broken contract, invariant or type. The culprit is the record or result that is wrong."""

    def __init__(
        self, message: str, claim: str | None = None, place: Place | None = None, culprit: object = None
    ) -> None:
        super().__init__(message)
        self.claim, self.place, self.culprit = claim, place, culprit


class Uncaught(Exception):
    """Carries a spec's error that is no `Exception`, so that it is a failure like any other."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(f"{type(error).__name__}: {error}".rstrip(": "))
        self.with_traceback(error.__traceback__)
        self.carried = type(error)


def class_name(error: BaseException) -> str:
    return (error.carried if isinstance(error, Uncaught) else type(error)).__name__


def is_the_specs(error: BaseException) -> bool:
    """Whether a spec may have raised it. The toolkit, Hypothesis and Ctrl-C unwind a call with others."""
    return _is_a_specs_class(type(error))


def is_excusable(cls: type) -> bool:
    """Whether a declaration can cover it. None covers a broken contract, or a full stack or memory."""
    is_ours = issubclass(cls, ViolationError | RuleproofError | RecursionError | MemoryError)
    return not is_ours and (_is_a_specs_class(cls) or issubclass(cls, SystemExit))


def _is_a_specs_class(cls: type) -> bool:
    package = cls.__module__.partition(".")[0]
    is_general = cls in (BaseException, BaseExceptionGroup, GeneratorExit) or package == "asyncio"
    return issubclass(cls, Exception) or is_general or not (is_library(package) or package == "hypothesis")


class WrongInference(NotExecutable):
    """A field is outside the type that the toolkit has inferred for it, so the spec is not at fault."""


def wrong_type(value: object, expected: Type, what: str, owner: Callable[..., object] | None) -> Violation:
    name = type_name(expected)
    problem = outside(expected) if speaks_vdm() else f"outside its type {name}"
    place = None if owner is None else place_of(owner)
    return Violation(f"{what} is {brief(value)}, {problem}", f"{what} is of type {name}", place)


def argument(function: Declaration, name: str, value: object, expected: Type) -> Violation:
    return wrong_type(value, expected, f"the argument {name} of {function.name}", function.body)


def _state_and_result(function: Declaration) -> Sequence[Type]:
    """An operation of VDM-SL gives a state, or a state and a result. Any other function gives neither."""
    state, whole = function.parameter_types.get("state"), function.result_type
    parts = whole.items if isinstance(whole, Product) else (whole,)
    return parts if speaks_vdm() and parts[:1] == (state,) else ()


def result(function: Declaration, value: object, expected: Type) -> Violation:
    if len(parts := _state_and_result(function)) == 2 and isinstance(value, tuple):
        value, expected = value[1], parts[1]
    return wrong_type(value, expected, f"the result of {function.name}", function.body)


def field(record: Record, name: str, value: object) -> Violation:
    if name in inferred_fields(record):
        raise WrongInference(f"{record}.{name} is not always {record.fields[name]}; annotate it")
    what = "a value" if name == BOXED and speaks_vdm() else f"the field {name}"
    return wrong_type(value, record.fields[name], f"{what} of {record}", None)


def precondition(function: Declaration, unmet: Condition | None, known: Mapping[str, object]) -> Violation:
    assert unmet is not None
    shown = ", ".join(f"{each}={brief(known[each])}" for each in unmet.parameters if each in known)
    return _of(unmet, f'{function.name} requires "{unmet.text}", but is called with {shown}')


def postcondition(function: Declaration, broken: Condition, value: object) -> Violation:
    outcome = f"returns {brief(value)}"
    if (parts := _state_and_result(function)) and isinstance(value, tuple):
        outcome = f"returns {brief(value[1])} and leaves the state {brief(value[0])}"
    elif parts:
        outcome = f"leaves the state {brief(value)}"
    return _of(broken, f'{function.name} ensures "{broken.text}", but {outcome}', value)


def not_raised(name: str, clause: Clause, instead: str) -> Violation:
    assert clause.when is not None
    return Violation(f"{name} {clause.text}, but that holds and it {instead}", clause.text, clause.when.place)


def raised_unduly(name: str, clause: Clause, error: type) -> Violation:
    assert clause.when is not None
    message = f"{name} {clause.text}, but that does not hold and it raises {error.__name__}"
    return Violation(message, clause.text, clause.when.place)


def invariant(broken: Condition, instance: object) -> Violation:
    return _of(broken, f'{type(instance).__name__} keeps "{broken.text}", but is {brief(instance)}', instance)


def bare_generator(condition: Condition) -> Violation:
    return _of(condition, f'"{condition.text}" is a bare generator, or is never awaited; wrap it in all(…)')


def _of(condition: Condition, message: str, culprit: object = None) -> Violation:
    return Violation(message, condition.text, condition.place, culprit)


def raising_measure(owner: Declaration, error: Exception) -> Violation:
    return _of_measure(
        owner, f"has no value: {undefined_in_vdm(error)}" if speaks_vdm() else f"raises {error!r}"
    )


def undefined_in_vdm(error: BaseException) -> str:
    """Why an expression has no value, where it is Python that has noticed."""
    if isinstance(error, KeyError):
        return f"the map has no key {brief(error.args[0])}"
    if isinstance(error, AttributeError):
        return f"{brief(error.obj)} has no field {error.name}"
    if isinstance(error, NameError):
        return f"the value {error.name} is needed before it has been worked out"
    if isinstance(error, ZeroDivisionError | OverflowError):
        return "division by zero" if isinstance(error, ZeroDivisionError) else "the number is too large"
    return str(error).replace("choose: there is nothing to choose from", "`let` has no value to choose")


def _size(size: object) -> str:
    return brief((Mark.mk_, *size) if speaks_vdm() and isinstance(size, tuple) else size)


def unnatural_measure(owner: Declaration | None, size: object) -> Violation:
    return _of_measure(owner, f"is {_size(size)}, which is no natural number")


def rising_measure(owner: Declaration | None, before: object, after: object) -> Violation:
    return _of_measure(owner, f"must fall, but goes from {_size(before)} to {_size(after)}")


def _of_measure(owner: Declaration | None, problem: str) -> Violation:
    if owner is None or (measure := owner.measure) is None:
        return Violation(f"the loop's measure {problem}", "the loop's measure falls")
    return Violation(
        f"the measure of {owner.name} {problem}", f"the measure {measure.text} falls", measure.place
    )
