"""What the rules of contracts need from whatever runs a spec."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Protocol, TypeVar, TypeVarTuple

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Type
from ruleproof.runtime.violations import Violation

V = TypeVar("V")
T = TypeVar("T")
Item = TypeVar("Item")
Details = TypeVarTuple("Details")


class Interpreter(Protocol[V, T]):
    """Runs Python on values `V`, and decides conditions as truths `T`.

    The monitor's values are Python's objects and its truths are `bool`. The evaluator's are symbolic values
    and terms. A violation is passed as a function and its arguments, so only the monitor ever words one.
    """

    false: T
    checks_types: bool
    """False while a module is imported, when an annotation may name a class that is yet to be defined."""
    suspended: set[object]
    """The functions whose contracts are being evaluated, and the planted faults that are running."""
    measures: dict[Declaration, V | None] | None
    """The measure of each function's innermost running call.

    An interpreter that remembers calls has None here, and uses `rules.require_descent` at the call site.
    """
    busy: set[int]
    """The identities of the objects that are inside a method, where their invariants need not hold."""
    unsettled: set[int]
    """The identities of the objects whose assignments are not checked: in an initializer, or in a setter."""
    is_excusing: bool
    """Whether a call is running that may raise as it has declared, and no contract is being evaluated."""

    def is_suspended(self, key: object, /) -> bool:
        """Look in `suspended`. An interpreter that remembers calls notes that this one depends on it."""

    # Truth

    def negation(self, truth: T, /) -> T: ...
    def all_of(self, items: Iterable[Item], test: Callable[[Item], T], /) -> T:
        """As Python's `all`: an item is tested only where those before it have passed."""

    def any_of(self, items: Iterable[Item], test: Callable[[Item], T], /) -> T:
        """As Python's `any`: an item is tested only where those before it have failed."""

    def require(self, holds: T, violation: Callable[[*Details], Violation], /, *details: *Details) -> None:
        """Fail where `holds` is false, even if the spec catches the failure."""

    # Values

    def truth(self, value: V, /) -> T: ...
    def fits(self, value: V, expected: Type, /) -> T: ...
    def is_less(self, smaller: V, larger: V, /) -> T:
        """Compare two measures. The answer is false if they cannot be compared."""

    def is_generator(self, value: V, /) -> bool: ...
    def is_coroutine(self, value: V, /) -> bool: ...
    def is_mutable(self, value: V, /) -> bool:
        """Whether a record can change, or is frozen but has an invariant and holds what can."""

    def class_of(self, value: V, /) -> type: ...
    def all_components(self, value: V, test: Callable[[V], T], /) -> T:
        """Test each item of a plain tuple, or any other value as a whole."""

    def field(self, instance: V, name: str, default: Any, /) -> V: ...
    def namespace(self, fields: Mapping[str, V], /) -> V: ...
    def for_each_record(self, value: V, action: Callable[[V], None], /) -> None:
        """Visit the records in `value`, inner ones first. Those known to be valid may be skipped."""

    def records_inside(self, value: V, /) -> V:
        """A tuple of the records that `value` holds now. Those that cannot become invalid may be left out."""

    def checking_items(self, generator: V, check: Callable[[V], None], /) -> V:
        """A generator with the same items, each of which goes through `check` when it is made."""

    def drain(self, value: V, /) -> V:
        """Replace an iterator with its items, since its code runs only when it is read."""

    # Calls

    def bind(self, declaration: Declaration, args: Sequence[V], kwargs: Mapping[str, V], /) -> dict[str, V]:
        """The value of each parameter and, if there are contracts, of icontract's `_ARGS` and `_KWARGS`."""

    def call(self, function: Callable[..., object], args: Sequence[V], kwargs: Mapping[str, V], /) -> V: ...
    def run_body(self, declaration: Declaration, args: Sequence[V], kwargs: Mapping[str, V], /) -> V: ...
    def run_fault(self, fault: Callable[..., Any], args: Sequence[V], kwargs: Mapping[str, V], /) -> V: ...
    def awaited(self, action: Callable[[], V], /) -> V:
        """Run `action`. If it gives a coroutine, run that to its end too."""

    def implicit_result(self, declaration: Declaration, known: Mapping[str, V], /) -> V:
        """A free choice among the values that `rules.is_result` accepts."""

    def require_return(self, action: Callable[[], V], violation: Callable[[Exception], Violation], /) -> V:
        """Run `action`. An exception in it is a failure, even if the spec would catch it."""

    def unenforced(self, action: Callable[[], Item], /) -> Item:
        """Run code that only Ruleproof runs, and a plain run of the program does not."""
        return action()

    # Exceptions

    def catching(self, action: Callable[[], V], handle: Callable[[V], V], /) -> V:
        """Run `action`, and give what `handle` makes of its exception, unless that is `unexcused`."""

    def throw(self, error: V, /) -> NoReturn: ...
    def unexcused(self, action: Callable[[], Item], /) -> Item:
        """Run a contract. An exception that it raises is none that a function has declared."""
