"""Raising and catching: which handler runs, in what order, and what survives."""

from typing import Annotated

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Small = Annotated[int, Interval(ge=-4, le=4)]
Amount = Annotated[int, Interval(ge=0, le=9)]
Cell = Annotated[int, Interval(ge=0, le=3)]
Row = Annotated[tuple[Cell, ...], MaxLen(3)]


class Refused(Exception):
    pass


class Overdrawn(Refused):
    def __init__(self, missing):
        super().__init__(missing)
        self.missing = missing


def withdraw(balance: Amount, amount: Amount) -> Amount:
    if amount == 0:
        raise Refused("nothing to withdraw")
    if amount > balance:
        raise Overdrawn(amount - balance)
    return balance - amount


@ensure(lambda b, result: result == ((1, 3, 5) if b == 0 else (1, 2, 4, 5)))
def holds_order_of_clauses(a: Small, b: Small) -> tuple[int, ...]:
    visited = []
    try:
        visited.append(1)
        a %= b
        visited.append(2)
    except ArithmeticError:
        visited.append(3)
    else:
        visited.append(4)
    finally:
        visited.append(5)
    return tuple(visited)


@ensure(lambda balance, amount, result: result == balance - amount)
def holds_exception_carries_a_value(balance: Amount, amount: Amount) -> int:
    try:
        return withdraw(balance, amount)
    except Overdrawn as error:
        return -error.missing
    except Refused:
        return balance


@ensure(lambda a, b, result: result == (a // b if b > 0 else 99))
def holds_return_in_finally_wins(a: Small, b: Small) -> int:
    try:
        return a // b
    finally:
        if b <= 0:
            return 99  # noqa: B012


@ensure(lambda row, result: result == (row.index(0) + 1 if 0 in row else len(row)))
def holds_finally_runs_on_break_and_continue(row: Row) -> int:
    seen = 0
    for cell in row:
        try:
            if cell == 0:
                break
            if cell == 1:
                continue
        finally:
            seen += 1
    return seen


@ensure(lambda row, i, result: (result == "index") == (not -len(row) <= i < len(row)))
@ensure(lambda row, i, d, result: result != "fine" or (d != 0 and row[i] < 3))
def holds_leftmost_error_is_raised(row: Row, i: Small, d: Cell) -> str:
    try:
        try:
            {0: 5, 1: 6, 2: 7}[row[i]] + 1 // d
        except KeyError as error:
            raise Refused from error
    except LookupError:
        return "index"
    except (Refused, ZeroDivisionError):
        return "other"
    return "fine"


@require(lambda row: len(row) > 0)
@ensure(lambda result: result >= 0)
def fails_else_is_not_protected(row: Row, i: Cell) -> int:
    try:
        cell = row[i]
    except (IndexError, ZeroDivisionError):
        return 0
    else:
        return 12 // (sum(row) + cell + 3 - len(row))


@require(lambda balance, amount: balance + amount > 8)
@ensure(lambda balance, result: result <= balance)
def fails_subclass_handler_misses_the_base(balance: Amount, amount: Amount) -> Amount:
    try:
        return withdraw(balance, amount)
    except Overdrawn:
        return 0


@ensure(lambda result: result in (0, 1))
def fails_handler_unbinds_its_name(a: Small, b: Small) -> int:
    error, reasons = None, 0
    try:
        divmod(1, a * b - 9)
    except ZeroDivisionError as error:
        reasons = int(error is not None)
    return 0 if error is None else reasons


@require(lambda row, i: row[i] < 3)
@require(lambda row, i: i <= len(row) and len(row) == 3)
def fails_precondition_itself_raises(row: Row, i: Cell) -> int:
    return len(row) + i
