"""The exceptions that a function means to raise."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ruleproof.language.errors import RuleproofError

F = TypeVar("F", bound=Callable[..., object])

RAISES = "__ruleproof_raises__"


@dataclass(frozen=True)
class Raises:
    errors: tuple[type[BaseException], ...]
    when: Callable[..., object] | None


def is_exception_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def raises(
    error: type[BaseException] | tuple[type[BaseException], ...], when: Callable[..., object] | None = None
) -> Callable[[F], F]:
    """The function may raise `error` or, with `when`, does so exactly then.

    `when` takes the parameters that it names, as they are before the call. Postconditions apply to the calls
    that return, and invariants to all.
    """
    errors = error if isinstance(error, tuple) else (error,)
    if not errors or not all(map(is_exception_class, errors)):
        raise RuleproofError(f"@raises takes an exception's class, as in @raises(ValueError), not {error!r}")
    if when is not None and (isinstance(when, type) or not callable(when)):
        fix = f"@raises(({errors[0].__name__}, …)) for several errors" if is_exception_class(when) else None
        raise RuleproofError(f"when= takes a function of parameters; write {fix or 'when=lambda n: n < 0'}")

    def mark(function: F) -> F:
        is_function = callable(function) and not isinstance(function, type | staticmethod)
        if not (is_function and inspect.isfunction(inspect.unwrap(function))):
            raise RuleproofError(
                "@raises goes on a `def` such as __init__, below @property, @classmethod or @staticmethod"
            )
        setattr(function, RAISES, (Raises(errors, when), *getattr(function, RAISES, ())))
        return function

    return mark
