"""A constructor that fails for the evaluator may return in a plain run. Each `unproved` is false for 0."""

import contextlib
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Predicate
from icontract import InvariantCheckEvent, ensure, invariant, require

from ruleproof import Map, Nat, Nat1, measure, raises, theorem

# Items that are not reached. In a set, CPython gets to 8 before 0.


@dataclass(frozen=True)
class Searched:
    n: Nat

    def __post_init__(self) -> None:
        assert any(10 // (k + self.n) >= 0 for k in {8, 0})


@theorem
def unproved_past_a_hit_in_a_set(it: Searched) -> bool:
    return it.n > 0


def has_a_share(n: int) -> bool:
    for k in {8, 0}:  # noqa: SIM110
        if 10 // (k + n) >= 0:
            return True
    return False


class Looped:
    def __init__(self, n: Nat) -> None:
        has_a_share(n)
        self.n = n


@theorem
def unproved_past_a_return_from_a_loop_over_a_set(it: Looped) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Vetted:
    n: Nat

    def __post_init__(self) -> None:
        for k in {8, 0}:
            if k == self.n:
                raise ValueError("taken")


@theorem
def holds_where_a_loop_over_a_set_cannot_stop_early(it: Vetted) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Overlapping:
    n: Nat

    def __post_init__(self) -> None:
        assert not {1}.isdisjoint(8 // k for k in (8, self.n))


@theorem
def unproved_past_an_item_that_is_never_read(it: Overlapping) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Ranked:
    n: Nat

    def __post_init__(self) -> None:
        max(Map({(2, 0): 0, (1, self.n or None): 0, (1, -1): 0}))


@theorem
def unproved_past_items_that_are_never_compared(it: Ranked) -> bool:
    return it.n > 0


# A broken contract that is caught


@require(lambda n: n > 0)
def positive(n: int) -> int:
    return n


class Lenient:
    def __init__(self, n: Nat) -> None:
        try:  # noqa: SIM105
            positive(n)
        except AssertionError:
            pass
        self.n = n


@theorem
def unproved_past_a_caught_precondition(it: Lenient) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Quiet:
    n: Nat

    def __post_init__(self) -> None:
        with contextlib.suppress(AssertionError):
            positive(self.n)


@theorem
def unproved_past_a_suppressed_precondition(it: Quiet) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Strict:
    n: Nat

    @raises(AssertionError)
    def __post_init__(self) -> None:
        positive(self.n)


@theorem
def holds_by_a_precondition_that_is_not_caught(it: Strict) -> bool:
    return it.n > 0


# Checks that only Ruleproof makes


@dataclass(frozen=True)
class Count:
    n: Nat1


@dataclass(frozen=True)
class Counted:
    n: Nat

    def __post_init__(self) -> None:
        Count(self.n)


@theorem
def unproved_past_the_bounds_of_another_record(it: Counted) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Linked:
    n: Nat
    is_last: bool = False

    def __post_init__(self) -> None:
        if not self.is_last:
            Linked(self.n - 1, is_last=True)


@theorem
def unproved_past_the_bounds_of_another_instance(it: Linked) -> bool:
    return it.is_last or it.n > 0


def divisor(n: Annotated[int, Predicate(lambda n: 12 % n >= 0)]) -> None:
    pass


@dataclass(frozen=True)
class Typed:
    n: Nat

    def __post_init__(self) -> None:
        divisor(self.n)


@theorem
def unproved_past_a_predicate_that_raises(it: Typed) -> bool:
    return it.n > 0


@raises(ValueError, when=lambda n: 12 // n > 12)
def unproved_condition(n: Nat) -> None:
    pass


class Declared:
    def __init__(self, n: Nat) -> None:
        unproved_condition(n)
        self.n = n


@theorem
def unproved_past_a_when_that_raises(it: Declared) -> bool:
    return it.n > 0


@measure(lambda n: 12 // n)
def unproved_measure(n: Nat) -> None:
    pass


class Measured:
    def __init__(self, n: Nat) -> None:
        unproved_measure(n)
        self.n = n


@theorem
def unproved_past_a_measure_that_raises(it: Measured) -> bool:
    return it.n > 0


@require(lambda n: n >= 0)
def unproved_descent(n: int, goes_on: bool) -> int:
    return unproved_descent(n - 1, False) if goes_on else 0


class Descended:
    def __init__(self, n: Nat) -> None:
        unproved_descent(n, True)
        self.n = n


@theorem
def unproved_past_the_precondition_of_a_recursive_call(it: Descended) -> bool:
    return it.n > 0


@invariant(lambda self: self.n > 0)
@dataclass(frozen=True)
class Size:
    n: int


@dataclass(frozen=True)
class Padded(Size):
    """Its new `__init__` is not wrapped by icontract."""

    margin: int = 0


class Boxed:
    def __init__(self, n: Nat) -> None:
        Padded(n)
        self.n = n


@theorem
def unproved_past_an_inherited_invariant(it: Boxed) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Sized:
    n: Nat

    def __post_init__(self) -> None:
        Size(self.n)


@theorem
def holds_by_an_invariant_that_icontract_checks(it: Sized) -> bool:
    return it.n > 0


@invariant(lambda self: self.n > 0, check_on=InvariantCheckEvent.ALL)
class Gauge:
    def __init__(self) -> None:
        self.n: int = 1

    def unproved_dip(self, n: int) -> None:
        self.n = n
        self.n = 1


class Dipped:
    def __init__(self, n: Nat) -> None:
        Gauge().unproved_dip(n)
        self.n = n


@theorem
def unproved_past_an_assignment_in_a_method(it: Dipped) -> bool:
    return it.n > 0


# Exceptions that Python itself catches


def first_positive(n: int) -> int:
    return next(k for k in [n] if k > 0)


def stopping(n: int) -> int:
    if n == 0:
        raise StopIteration
    return n


@require(lambda n: n > 0, error=StopIteration)
def stopping_by_contract(n: int) -> int:
    return n


@dataclass(frozen=True)
class Mapped:
    n: Nat

    def __post_init__(self) -> None:
        list(map(first_positive, [self.n]))


@theorem
def unproved_past_a_next_that_ends_a_map(it: Mapped) -> bool:
    return it.n > 0


class Filtered:
    def __init__(self, n: Nat) -> None:
        self.n = n
        list(filter(stopping, [n]))


@theorem
def unproved_past_a_raise_that_ends_a_filter(it: Filtered) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Stopped:
    n: Nat

    def __post_init__(self) -> None:
        list(map(stopping_by_contract, [self.n]))


@theorem
def unproved_past_a_precondition_that_ends_a_map(it: Stopped) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Parsed:
    n: Nat

    def __post_init__(self) -> None:
        list(map(Vetted, [self.n]))


@theorem
def holds_by_another_exception_in_a_map(it: Parsed) -> bool:
    return it.n > 0


@dataclass(frozen=True)
class Matched:
    n: Nat

    @property
    def size(self) -> int:
        if self.n == 0:
            raise AttributeError("size")
        return self.n

    def __post_init__(self) -> None:
        match self:
            case Matched(size=1):
                pass


@theorem
def unproved_past_a_property_that_a_pattern_misses(it: Matched) -> bool:
    return it.n > 0


# A constructor that calls the function whose claim it is


@dataclass(frozen=True)
class Early:
    n: Nat

    def __post_init__(self) -> None:
        self.holds_by_what_it_declares()
        self.unproved_by_its_own_postcondition()
        self.unproved_by_its_own_exception()

    @raises(ValueError)
    @ensure(lambda result: result != 2)
    def holds_by_what_it_declares(self) -> int:
        if self.n == 2:
            raise ValueError("taken")
        return self.n

    @ensure(lambda result: result > 0)
    def unproved_by_its_own_postcondition(self) -> int:
        return self.n

    @ensure(lambda result: result >= 0)
    def unproved_by_its_own_exception(self) -> int:
        return 100 // abs(self.n - 1)
