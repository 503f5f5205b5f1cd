"""Calls that wait for ever for a lock that they hold themselves, and their harmless neighbours."""

import asyncio
import threading

from icontract import ensure

from ruleproof import Nat, measure, theorem

LOCK, OTHER = threading.Lock(), threading.Lock()
FIRST, SECOND = asyncio.Lock(), asyncio.Lock()


@ensure(lambda result: result == 0)
def unproved_by_its_own_contract(n: Nat) -> int:
    with LOCK:
        return 0 if n < 1000 else unproved_by_its_own_contract(n - 1)


@measure(lambda n: n)
@ensure(lambda result: result == 0)
def unproved_under_a_measure(n: Nat) -> int:
    with LOCK:
        return 0 if n < 1000 else unproved_under_a_measure(n - 1)


@ensure(lambda result: result >= 0)
def holds_count(items: list[int]) -> int:
    count = 0
    with LOCK:
        for _ in items:
            count += 1
    return count


@theorem
def unproved_by_the_contract_of_a_callee(items: list[int]) -> bool:
    with LOCK:
        return len(items) < 500 or holds_count(items) >= 0


@ensure(lambda result: result == 0)
def holds_without_a_lock(n: Nat) -> int:
    return 0 if n == 0 else holds_without_a_lock(n - 1)


@theorem
def holds_by_the_contract_of_a_callee_that_takes_none(n: Nat) -> bool:
    with LOCK, OTHER:
        return holds_without_a_lock(n) == 0


class Account:
    def __init__(self) -> None:
        self.lock = threading.Lock()


@theorem
def bounded_since_two_inputs_may_be_one(a: Account, b: Account) -> bool:
    with a.lock, b.lock:
        return True


@theorem
def bounded_since_an_input_may_be_a_global(lock: threading.Lock) -> bool:
    with lock, LOCK:
        return True


@theorem
def holds_one_after_the_other(a: Account, b: Account) -> bool:
    with a.lock:
        pass
    with b.lock:
        return True


async def _both(outer: asyncio.Lock, inner: asyncio.Lock) -> int:
    async with outer:
        await asyncio.sleep(0)
        async with inner:
            return 1


@ensure(lambda result: result == 2)
async def unproved_where_tasks_wait_for_each_other() -> int:
    return sum(await asyncio.gather(_both(FIRST, SECOND), _both(SECOND, FIRST)))
