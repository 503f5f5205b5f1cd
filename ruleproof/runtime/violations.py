"""The wording of each broken rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from icontract import ViolationError

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.raising import Clause
from ruleproof.declarations.sources import Place, place_of
from ruleproof.declarations.types.annotations import inferred_fields
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import Record, Type
from ruleproof.declarations.types.vdm_values import in_vdm, outside
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.runtime.literals import brief, speaks_vdm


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
    name = in_vdm(expected) if speaks_vdm() else str(expected)
    problem = outside(expected) if speaks_vdm() else f"outside its type {name}"
    place = None if owner is None else place_of(owner)
    return Violation(f"{what} is {brief(value)}, {problem}", f"{what} is of type {name}", place)


def argument(function: Declaration, name: str, value: object, expected: Type) -> Violation:
    return wrong_type(value, expected, f"the argument {name} of {function.name}", function.body)


def result(function: Declaration, value: object, expected: Type) -> Violation:
    return wrong_type(value, expected, f"the result of {function.name}", function.body)


def field(record: Record, name: str, value: object) -> Violation:
    if name in inferred_fields(record):
        raise WrongInference(f"{record}.{name} is not always {record.fields[name]}; annotate it")
    return wrong_type(value, record.fields[name], f"the field {name} of {record}", None)


def precondition(function: Declaration, unmet: Condition | None, known: Mapping[str, object]) -> Violation:
    assert unmet is not None
    shown = ", ".join(f"{each}={brief(known[each])}" for each in unmet.parameters if each in known)
    return _of(unmet, f'{function.name} requires "{unmet.text}", but is called with {shown}')


def postcondition(function: Declaration, broken: Condition, value: object) -> Violation:
    return _of(broken, f'{function.name} ensures "{broken.text}", but returns {brief(value)}', value)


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
    return _of_measure(owner, f"raises {error!r}")


def unnatural_measure(owner: Declaration | None, size: object) -> Violation:
    return _of_measure(owner, f"is {brief(size)}, which is no natural number")


def rising_measure(owner: Declaration | None, before: object, after: object) -> Violation:
    return _of_measure(owner, f"must fall, but goes from {brief(before)} to {brief(after)}")


def _of_measure(owner: Declaration | None, problem: str) -> Violation:
    if owner is None or (measure := owner.measure) is None:
        return Violation(f"the loop's measure {problem}", "the loop's measure falls")
    return Violation(
        f"the measure of {owner.name} {problem}", f"the measure {measure.text} falls", measure.place
    )
