"""Claims about `with` and `async`."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from types import TracebackType

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat

LOCK = threading.Lock()


@dataclass
class Account:
    balance: int
    is_open: bool = True

    def close(self) -> None:
        self.is_open = False


class Undo:
    def __init__(self, account: Account, drops: bool) -> None:
        self.account, self.drops, self.saved = account, drops, 0

    def __enter__(self) -> Account:
        self.saved = self.account.balance
        return self.account

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, where: TracebackType | None
    ) -> bool:
        if kind is not None:
            self.account.balance = self.saved
        return self.drops and kind is not None and issubclass(kind, ValueError)


@contextmanager
def transaction(account: Account) -> Iterator[Account]:
    saved = account.balance
    try:
        yield account
    except ValueError:
        account.balance = saved
    finally:
        account.is_open = False


@contextmanager
def careless(account: Account, enters: bool = True):
    if enters:
        yield
    account.is_open = False


def _withdraw(account: Account, amount: int) -> None:
    account.balance -= amount
    if account.balance < 0:
        raise ValueError("overdrawn")


@require(lambda account: account.balance >= 0)
@ensure(lambda account: account.balance >= 0)
def holds_a_class_undoes(account: Account, amount: int) -> None:
    with Undo(account, True) as own:
        _withdraw(own, amount)


@require(lambda account: account.balance >= 0)
def fails_a_class_lets_it_through(account: Account, amount: int) -> None:
    with Undo(account, False):
        _withdraw(account, amount)


@require(lambda account: account.balance >= 0)
@ensure(lambda account, result: account.balance >= 0 and not account.is_open)
@ensure(lambda account, result: result is None or result == account.balance)
def holds_a_generator_undoes(account: Account, amount: int) -> int | None:
    with transaction(account) as own:
        _withdraw(own, amount)
        return own.balance
    return None


@ensure(lambda result: result == 1)
def fails_a_dropped_exception_still_returns(account: Account, amount: int) -> int:
    with transaction(account):
        _withdraw(account, amount)
        return 1
    return 0


@ensure(lambda result: True)
def fails_another_exception(account: Account, amount: int) -> int:
    with transaction(account):
        return 1 // amount
    return 0


@ensure(lambda account: not account.is_open)
def fails_no_finally(account: Account, amount: int) -> None:
    with suppress(ValueError), careless(account):
        _withdraw(account, amount)


@ensure(lambda account, result: not account.is_open and result == 0)
def holds_a_break_resumes_the_generator(account: Account) -> int:
    for step in range(3):
        with careless(account):
            break
    return step


@ensure(lambda result: True)
def fails_no_yield(account: Account, enters: bool) -> None:
    with careless(account, enters):
        pass


@ensure(lambda table, key: key not in table)
def holds_suppress(table: dict[int, int], key: int) -> None:
    with suppress(LookupError):
        del table[key]


@ensure(lambda result: True)
def fails_suppress_of_another(table: dict[int, int], key: int) -> None:
    with suppress(IndexError):
        del table[key]


@ensure(lambda account: not account.is_open)
def holds_closing(account: Account, amount: int) -> None:
    with suppress(ValueError), closing(account) as own, nullcontext(amount) as wanted:
        _withdraw(own, wanted)


@ensure(lambda result, number: result == number)
def holds_under_a_lock(number: int) -> int:
    with LOCK:
        return number


@ensure(lambda result: True)
def unproved_lock_twice(number: int) -> int:
    holds_under_a_lock(number)
    with LOCK:
        return holds_under_a_lock(number)


@invariant(lambda self: self.count >= 0)
class Meter:
    def __init__(self) -> None:
        self.count = 0
        self.lock = threading.RLock()

    @snapshot(lambda self: self.count, name="count")
    @ensure(lambda self, amount, OLD: self.count == OLD.count + amount)
    def holds_add(self, amount: Nat) -> None:
        with self.lock, self.lock:
            self.count += amount

    def fails_take(self, amount: Nat) -> None:
        with self.lock:
            self.count -= amount


async def _double(number: int) -> int:
    await asyncio.sleep(0)
    return 2 * number


async def _evens(count: int) -> AsyncIterator[int]:
    for number in range(count):
        yield await _double(number)


@asynccontextmanager
async def _opened(account: Account) -> AsyncIterator[Account]:
    account.is_open = True
    try:
        yield account
    finally:
        account.is_open = False


@ensure(lambda first, second, result: result == [2 * first, 2 * second])
async def holds_gather(first: int, second: int) -> list[int]:
    return await asyncio.gather(_double(first), _double(second))


@ensure(lambda items, result: sum(result) >= sum(items))
async def fails_gather_of_many(items: tuple[int, ...]) -> list[int]:
    calls = [_double(each) for each in items]
    return await asyncio.gather(*calls)


@snapshot(lambda account: account.balance, name="balance")
@ensure(lambda account, OLD: account.balance == OLD.balance + 2)
async def unproved_lost_update(account: Account) -> None:
    async def add() -> None:
        balance = account.balance
        await asyncio.sleep(0)
        account.balance = balance + 1

    await asyncio.gather(add(), add())


@ensure(lambda account: account.balance == 0)
async def bounded_others_may_run(account: Account) -> None:
    account.balance = 0
    await asyncio.sleep(0.001)


@require(lambda count: 0 <= count <= 4)
@ensure(lambda count, result: result == count * (count - 1))
async def holds_async_for(count: int) -> int:
    total = 0
    async for number in _evens(count):
        total += number
    return total


@ensure(lambda result: 4 not in result)
async def fails_async_comprehension(count: Nat) -> list[int]:
    return [each async for each in _evens(min(count, 5))]


@ensure(lambda result: True)
async def unproved_sum_of_an_async_generator(number: int) -> int:
    return sum(await _double(each) for each in (number,))


@ensure(lambda result: True)
async def unproved_awaited_twice(number: int) -> int:
    call = _double(number)
    return await call + await call


@ensure(lambda account, result: result and not account.is_open)
async def holds_async_with(account: Account) -> bool:
    async with asyncio.Lock(), _opened(account) as own:
        return own.is_open


@dataclass(frozen=True)
class Overdrawn(Exception):
    by: int


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except StopIteration as error:
        raise RuntimeError("nothing is left") from error


@ensure(lambda result: result)
def unproved_a_frozen_exception_passes_a_generator(amount: int) -> bool:
    with suppress(Overdrawn), explaining():
        raise Overdrawn(amount)
    return True


@ensure(lambda result: result)
def unproved_a_generator_explains_a_stop(count: Nat) -> bool:
    with suppress(RuntimeError), explaining():
        next(iter([0] * min(count, 1)))
    return True


async def _stopping(count: int) -> AsyncIterator[int]:
    yield count
    raise StopAsyncIteration


@ensure(lambda result: result)
async def unproved_a_stop_leaves_an_asynchronous_generator(count: int) -> bool:
    with suppress(StopAsyncIteration):
        return len([each async for each in _stopping(count)]) == 1
    return True
