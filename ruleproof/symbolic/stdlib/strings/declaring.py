"""How a model for short strings is declared. It gets the calls that have too many values to run each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeAlias, TypeVar

from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.kind import Unknown
from ruleproof.symbolic.operations.models import METHODS, Declared
from ruleproof.symbolic.operations.parameters import Modest, or_none
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Value, class_of
from ruleproof.symbolic.values.letters import Letters, letters_of

F = TypeVar("F", bound=Callable[..., Any])

Short: TypeAlias = Annotated[Letters, letters_of]
"""A string or bytes, which the model gets as a row of letters. Any other value is refused."""
OptionalShort: TypeAlias = Annotated[Value, or_none(letters_of)]


def can_be_run(ev: Evaluator, *args: Value) -> bool:
    """Whether CPython can be run on each value. One letter has few too, but its model gives smaller terms."""
    has_letters = any(isinstance(option, Letters) for each in args for option in options_of(each))
    return not has_letters and tables_of(ev, args) is not None


def is_probed(value: Value) -> bool:
    """Whether it is an input of which only the length is known, since the range of that is being sought.

    A test that cannot raise may then have either answer, and the conditions after it are still reached.
    """
    return isinstance(value, Unknown) and value.size is not None


def string_method(
    *names: str, of: tuple[type, ...] = (str, bytes), is_wide: bool = False
) -> Callable[[F], F]:
    """Registers a model that takes the method's name, the evaluator, and then `self` and the rest.

    With `is_wide`, a number among the arguments sets how much is built.
    """

    def register(run: F) -> F:
        for name in names:
            for cls in (each for each in of if hasattr(each, name)):
                METHODS[cls, name] = _declared(getattr(cls, name), Declared(partial(run, name)), is_wide)
        return run

    return register


def _is_a_test(name: str, cls: type, args: tuple[Value, ...]) -> bool:
    """Whether the call gives a Boolean and cannot raise."""
    return [cls] == list(map(type, args)) if name.endswith("with") else name.startswith("is") and not args


def _declared(method: Callable[..., Any], model: Declared, is_wide: bool) -> Declared:
    def run(ev: Evaluator, receiver: Value, /, *args: Value, **kwargs: Value) -> Value:
        if can_be_run(ev, receiver, *args, *kwargs.values()):
            return run_concretely(ev, method, [receiver, *args], kwargs)
        if is_probed(receiver) and not kwargs and _is_a_test(method.__name__, class_of(receiver), args):
            return ev.choices.unknown(method.__name__, None)
        return model.call(ev, [receiver, *args], kwargs)

    if is_wide:
        run.__annotations__.update(args=Modest, kwargs=Modest)
    return Declared(run)


def part_for(ev: Evaluator, text: Letters, value: Value) -> Letters:
    """An argument that must be of the text's own class, and that the text is searched for."""
    (part := letters_of(ev, value, text.cls, is_only_read=True)).note_as_sought(ev)
    return part
