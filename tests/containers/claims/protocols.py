"""Claims about `TypedDict` and the abstract collections."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import NotRequired, Required, TypedDict

from icontract import ensure, require, snapshot

from ruleproof import Nat


class Item(TypedDict):
    price: Nat
    discount: NotRequired[Nat]


class Order(TypedDict, total=False):
    item: Required[Item]
    count: Nat


@ensure(lambda item, result: 0 <= result <= item["price"])
def holds_net(item: Item) -> int:
    return max(item["price"] - item.get("discount", 0), 0)


@ensure(lambda result: True)
def fails_a_missing_key(order: Order) -> int:
    return order["item"]["price"] * order["count"]


@ensure(lambda result: result >= 0)
def holds_total(items: list[Item]) -> int:
    return sum(item["price"] for item in items)


@ensure(lambda result: True)
def holds_a_new_order(price: Nat) -> Order:
    return {"item": Item(price=price)}


@ensure(lambda result: True)
def fails_a_negative_price(item: Item) -> Item:
    return {**item, "price": item["price"] - 1}


@ensure(lambda result: True)
def fails_a_result_without_its_item(count: Nat) -> Order:
    return {"count": count}


@snapshot(lambda second: second["price"], name="price")
@ensure(lambda second, OLD: second["price"] == OLD.price)
def fails_shared_items(first: Item, second: Order | Item) -> None:
    first["price"] += 1


@snapshot(lambda order: order["item"]["price"], name="price")
@ensure(lambda order, OLD: order["item"]["price"] == OLD.price)
def fails_an_item_of_the_order(item: Item, order: Order) -> None:
    item["price"] += 1


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result in items and all(each <= result for each in items))
def holds_largest(items: Sequence[int]) -> int:
    best = items[0]
    for item in items[1:]:
        if item > best:
            best = item
    return best


@ensure(lambda result: result >= 0)
def holds_rows(grid: Sequence[Sequence[Nat]] | None) -> int:
    if grid is None or not grid:
        return 0
    return sum(row[0] for row in grid if row) + max(grid[-1], default=0)


@ensure(lambda items, result: result == sum(items))
def holds_recursion(items: Sequence[int]) -> int:
    return items[0] + holds_recursion(items[1:]) if items else 0


@ensure(lambda prices, name, result: result >= 0 and (name in prices or result == 0))
def holds_look_up(prices: Mapping[str, Nat], name: str) -> int:
    return prices.get(name, 0)


@ensure(lambda result: result >= 0)
def holds_one_pass(items: Iterable[Nat]) -> int:
    total = 0
    for item in items:
        total += item
    return total


@require(lambda wanted, have: wanted <= have)
@ensure(lambda result: result)
def holds_subset(wanted: Set[int], have: frozenset[int]) -> bool:
    return all(each in have for each in wanted)


@ensure(lambda items, result: len(result) == len(items))
def holds_sorted(items: Collection[int]) -> list[int]:
    return sorted(items)


@ensure(lambda result: result)
def unproved_two_passes(items: Iterable[int]) -> bool:
    return sum(items) == sum(items)


@ensure(lambda result: result)
def unproved_one_iterator_twice(first: Iterable[int], second: Iterable[int]) -> bool:
    return len(list(first)) >= 0 and first is not None and len(list(second)) >= 0


@ensure(lambda result: result)
def unproved_class(items: Sequence[int]) -> bool:
    return isinstance(items, list | tuple)


@ensure(lambda items, result: len(result) == 2 * len(items))
def unproved_addition(items: Sequence[int]) -> Sequence[int]:
    return items + items


@snapshot(lambda items: len(items), name="size")
@ensure(lambda items, OLD: len(items) == OLD.size)
def unproved_apart_from_a_list(items: Collection[int], log: set[int]) -> None:
    log.add(0)


@ensure(lambda result: result >= 0)
def unproved_length_of_an_iterable(items: Iterable[int]) -> int:
    return len(items)


@ensure(lambda items, result: result == tuple(items))
def fails_a_slice_is_a_tuple(items: Sequence[int]) -> Sequence[int]:
    return items[:]
