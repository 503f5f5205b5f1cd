"""Machines with an `each_step` or a `refines`. The first word of each name is the verdict of `prove`.

Those that start with `false` do not hold, and may be left open.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated

from annotated_types import Interval
from icontract import require

from ruleproof import Machine, Nat, choose, each_step, refines

Digit = Annotated[int, Interval(ge=0, le=9)]
Tiny = Annotated[int, Interval(ge=0, le=2)]


def machine(initial, operations, claim, *invariants, **more):
    return Machine(initial=initial, operations=operations, invariants=invariants, properties=[claim], **more)


def refining(abstract_initial, abstract_operations, by):
    return refines(Machine(initial=abstract_initial, operations=abstract_operations), by=by)


def same(n: int) -> int:
    return n


def inc(n: int) -> int:
    return n + 1


@require(lambda k: k > 0)
def add(n: int, k: int) -> int:
    return n + k


def double(n: int) -> int:
    return 2 * n


def wraps(n: int, k: Nat) -> int:
    return (n + k) % 1_000_000


def wanders(n: int) -> int:
    return n + choose([1, 2, -1])


def hops(n: int) -> int:
    return n + choose([1, 2])


def slips(n: int) -> int:
    return 0 if n == 1_000_000 else n + 1


def grows(before: int, after: int) -> bool:
    return after >= before


def stays_above(before: int, after: int, level: int) -> bool:
    return before < level or after >= level


def never_passes_seven(before: int, after: int, level: Digit) -> bool:
    return level != 7 or not before < level <= after


def never_passes_a_million(before: int, after: int, level: int) -> bool:
    return level != 1_000_000 or not before < level <= after


proved_growth = machine(0, [inc, add, hops], each_step(grows))
proved_by_an_invariant = machine(1, [inc, double], each_step(grows), lambda n: n > 0)
proved_for_each_level = machine(0, [add], each_step(stays_above))
refuted_at_one_level = machine(0, [add], each_step(never_passes_seven))
refuted_at_a_far_level = machine(0, [add], each_step(never_passes_a_million))
refuted_when_large = machine(0, [wraps], each_step(grows))
refuted_by_a_choice = machine(0, [wanders], each_step(grows))
refuted_by_raising = machine(0, [inc], each_step(lambda before, after: 10 // (after - 3) != 99))
refuted_despite_a_constraint = machine(0, [add, slips], each_step(grows), constraint=lambda n: n < 5)
false_after_long = machine(0, [slips], each_step(grows))
false_with_a_false_invariant = machine(0, [slips], each_step(grows), lambda n: n < 1000)


@dataclass(frozen=True)
class Books:
    credit: Nat = 0
    debit: Nat = 0


def earn(books: Books, amount: Nat) -> Books:
    return replace(books, credit=books.credit + amount)


@require(lambda books, amount: amount <= books.credit - books.debit)
def spend(books: Books, amount: Nat) -> Books:
    return replace(books, debit=books.debit + amount)


def overspend(books: Books, amount: Nat) -> Books:
    return replace(books, debit=books.debit + amount)


def earn_thrice(books: Books, amount: Nat) -> Books:
    return replace(books, credit=books.credit + 3 * amount + 6)


def settle(books: Books) -> Books:
    return Books(books.credit - books.debit, 0)


def deposit(balance: Nat, amount: Nat) -> Nat:
    return balance + amount


def deposit_in_threes(balance: Nat, threes: Nat) -> Nat:
    return balance + 3 * threes


@require(lambda amount: amount < 1_000_000)
def deposit_little(balance: Nat, amount: Nat) -> Nat:
    return balance + amount


def deposit_or_fail(balance: Nat, amount: Nat) -> Nat:
    assert amount != 123_456
    return balance + amount


def deposit_a_digit(balance: Nat, amount: Digit) -> Nat:
    return balance + amount


@require(lambda balance, amount: amount <= balance)
def withdraw(balance: Nat, amount: Nat) -> Nat:
    return balance - amount


def balance(books: Books) -> int:
    return books.credit - books.debit


def is_solvent(books: Books) -> bool:
    return books.credit >= books.debit


ACCOUNT = refining(0, [deposit, withdraw], balance)
proved_account = machine(Books(), [earn, spend, settle, earn_thrice], ACCOUNT, is_solvent)
proved_by_solving = machine(Books(), [earn_thrice], refining(0, [deposit_in_threes], balance), is_solvent)
refuted_outside_the_type = machine(Books(), [earn, overspend], ACCOUNT)
refuted_at_the_start = machine([Books(), Books(1, 0)], [earn], ACCOUNT, is_solvent)
refuted_outside_the_parameter = machine(Books(), [earn], refining(0, [deposit_a_digit], balance), is_solvent)
false_where_not_enabled = machine(Books(), [earn], refining(0, [deposit_little], balance), is_solvent)
false_where_it_fails = machine(Books(), [earn], refining(0, [deposit_or_fail], balance), is_solvent)
false_by_a_remainder = machine(Books(), [earn], refining(0, [deposit_in_threes], balance), is_solvent)
false_downward = machine(Books(), [earn, spend], refining(0, [deposit], balance), is_solvent)

proved_stuttering = machine(0, [inc], refining(0, [inc], lambda n: n // 3))
refuted_two_steps_in_one = machine(0, [inc], refining(0, [inc], lambda n: 2 * n))
refuted_retrieve_raises = machine(0, [inc], refining(0, [inc], lambda n: n + 0 // (n - 4)))
refuted_one_choice_is_no_step = machine(0, [hops], refining(0, [inc], same))
refuted_no_choice_fits = machine(0, [inc], refining(0, [hops], lambda n: 3 * n))
proved_by_an_abstract_choice = machine(0, [inc, hops], refining(0, [wanders], same))
proved_each_choice_is_a_step = machine(0, [hops], refining(0, [add], same))
false_retrieve_chooses = machine(0, [inc], refining(0, [inc], lambda n: n and n + choose([0, 5])))
false_as_a_bool = machine(0, [inc], refining(0, [inc], lambda n: True if n == 1 else n))
false_on_one_large_state = machine(0, [slips], refining(0, [inc], same))


@dataclass
class Tally:
    count: int = 0
    log: list[int] = field(default_factory=list)

    def note(self, item: int) -> None:
        self.log.append(item)
        self.count += 1

    @require(lambda self: self.log)
    def undo(self) -> None:
        self.log.pop()
        self.count -= 1

    def note_zero_when_long(self, item: int) -> None:
        self.log.append(item if len(self.log) < 50 else 0)
        self.count += 1

    def note_the_count(self) -> None:
        self.log.append(self.count)
        self.count += 1

    def forget_when_long(self) -> None:
        if len(self.log) > 50:
            self.log[20] = 0


def push(stack: tuple[int, ...], item: int) -> tuple[int, ...]:
    return (*stack, item)


@require(lambda stack: stack)
def pop(stack: tuple[int, ...]) -> tuple[int, ...]:
    return stack[:-1]


@require(lambda item: item != 0)
def push_no_zero(stack: tuple[int, ...], item: int) -> tuple[int, ...]:
    return (*stack, item)


def only_appends(before: Tally, after: Tally) -> bool:
    return after.log[: len(before.log)] == before.log


def logged(tally: Tally) -> tuple[int, ...]:
    return tuple(tally.log)


def itself(tally: Tally) -> Tally:
    return tally


STACK = refining((), [push, pop], logged)
proved_log = machine(Tally(), [Tally.note], each_step(only_appends))
refuted_in_place = machine(
    Tally(), [Tally.note], each_step(lambda before, after: before.count == after.count)
)
refuted_log = machine(Tally(), [Tally.note, Tally.undo], each_step(only_appends))
false_long_log = machine(Tally(), [Tally.note, Tally.forget_when_long], each_step(only_appends))
proved_stack = machine(Tally(), [Tally.note, Tally.undo, Tally.note_the_count], STACK)
proved_with_another_item = machine(Tally(), [Tally.note_zero_when_long], STACK)
false_long_stack = machine(Tally(), [Tally.note, Tally.forget_when_long], STACK)
false_item = machine(Tally(), [Tally.note_the_count], refining((), [push_no_zero], logged))
proved_mutable_abstract = machine(Tally(), [Tally.note_the_count], refining(Tally(), [Tally.note], itself))
refuted_mutable_abstract = machine(Tally(), [Tally.note], refining(Tally(), [Tally.undo], itself))


@dataclass(frozen=True)
class Tagged:
    value: Tiny = 0
    tag: Tiny = field(default=0, compare=False)
    seen: frozenset[int] = frozenset()


def see(state: Tagged, item: int) -> Tagged:
    return replace(state, seen=state.seen | {item})


def see_and_tag(state: Tagged, item: int) -> Tagged:
    return replace(state, tag=1, seen=state.seen | {item})


def insert(items: frozenset[int], item: int) -> frozenset[int]:
    return items | {item}


def take_the_first(items: frozenset[Tiny]) -> frozenset[Tiny]:
    return items - {next(iter(items))}


def take_two(items: frozenset[Tiny]) -> frozenset[Tiny]:
    return items - {2}


def take_a_largest(items: frozenset[Digit]) -> frozenset[Digit]:
    return items - {max(items, key=lambda item: item // 2, default=0)}


def takes_a_large_one(before: frozenset[Digit], after: frozenset[Digit]) -> bool:
    return all(taken + 1 >= left for taken in before - after for left in after)


def takes_the_even_one_first(before: frozenset[Digit], after: frozenset[Digit]) -> bool:
    return 9 in after or 8 not in after


DIGITS = frozenset(range(10))
proved_for_each_tie = machine(DIGITS, [take_a_largest], each_step(takes_a_large_one))
false_for_one_tie = machine(DIGITS, [take_a_largest], each_step(takes_the_even_one_first))
ALL = frozenset({0, 1, 2})
proved_set = machine(Tagged(), [see, see_and_tag], refining(frozenset(), [insert], lambda state: state.seen))
false_though_equal = machine(Tagged(), [see_and_tag], refining(Tagged(), [see], lambda state: state))
false_by_the_order_of_a_set = machine(ALL, [take_two], refining(ALL, [take_the_first], lambda items: items))


@dataclass(frozen=True)
class Clocks:
    times: tuple[int, int, int] = (1, 1, 1)


def speed_up(clocks: Clocks, at: Tiny) -> Clocks:
    return Clocks(tuple(2 * time if i == at else time for i, time in enumerate(clocks.times)))


def is_positive(clocks: Clocks, at: Tiny) -> bool:
    return clocks.times[at] > 0


def total_grows(before: Clocks, after: Clocks) -> bool:
    return sum(after.times) > sum(before.times)


proved_by_an_instance = machine(Clocks(), [speed_up], each_step(total_grows), is_positive)
