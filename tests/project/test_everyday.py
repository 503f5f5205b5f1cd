"""Code as teams write it for icontract alone."""

import pytest

STOCK = """
from __future__ import annotations
import logging
from abc import abstractmethod
from typing import TYPE_CHECKING, Optional, TypeVar
import icontract
if TYPE_CHECKING:
    from shop.orders import Order

log = logging.getLogger(__name__)
T = TypeVar("T")

class Priced(icontract.DBC):
    @abstractmethod
    @icontract.ensure(lambda result: result >= 0)
    def price(self) -> int: ...

@icontract.invariant(lambda self: self.count >= 0)
class Shelf(Priced):
    def __init__(self, each: int, count=0):
        self.each = each
        self.log = logging.getLogger("shelf")
        self.count = abs(count)

    @icontract.require(lambda n: n > 0)
    @icontract.snapshot(lambda self: self.count, name="count")
    @icontract.ensure(lambda self, n, OLD: self.count == OLD.count + n)
    def add(self, n: int = 1, *, note: Optional[str] = None) -> None:
        log.debug("adding %s", n)
        self.log.info("added", exc_info=False)
        self.count += n

    def price(self) -> int:
        return self.each * self.count

@icontract.ensure(lambda order, result: result >= order.count)
def packed(order: Order) -> int:
    return order.count + 1

@icontract.require(lambda items: len(items) > 0)
@icontract.ensure(lambda items, result: result in items)
def first(items: list[T]) -> T:
    return items[0]

@icontract.snapshot(lambda more: len(more), name="size")
@icontract.ensure(lambda more, OLD: len(more) == OLD.size)
def restock(items: list[int], more: list[int]) -> None:
    items.extend(more)

@icontract.ensure(lambda name, result: len(result) <= len(name))
def label(name: str) -> str:
    return name.expandtabs(0)

@icontract.ensure(lambda result: result >= 0)
def untyped(n):
    return abs(n)
"""
ORDERS = """
from dataclasses import dataclass
from .stock import Shelf

@dataclass
class Order:
    count: int
"""


@pytest.fixture
def shop(write):
    write('[project]\nname = "shop"\n', "pyproject.toml", header="")
    write("", "src/shop/__init__.py", header="")
    write(STOCK, "src/shop/stock.py", header="")
    return write(ORDERS, "src/shop/orders.py", header="")


def test_a_package_is_verified_as_it_stands(shop, cli):
    results = {row["subject"]: row for row in cli("verify", "--format", "json").json["results"]}
    assert {name: row["verdict"] for name, row in results.items()} == {
        **dict.fromkeys(["Shelf.__init__", "Shelf.add", "packed"], "proved"),
        "first": "proved",
        **dict.fromkeys(["Shelf.price", "restock"], "refuted"),
        "label": "tested",
        "untyped": "unsupported",
    }
    assert (
        results["Shelf.add"]["reason"]
        == "with the inferred types Shelf.each: int, Shelf.log: Logger, Shelf.count: int"
    )
    assert results["restock"]["counterexample"]["arguments"] == {"items": "[0]", "more": "items"}


def test_the_cache_follows_a_name_that_only_annotations_see(shop, cli):
    assert cli("prove", "src::packed").returncode == 0
    shop.write_text(ORDERS.replace("count: int", "count: int | None"))
    assert cli("prove", "src::packed").returncode == 1


@pytest.mark.parametrize("shown", ["ticket", "[ticket]", "(1, {0: ticket})", "{0: ticket}.values()"])
def test_a_log_that_may_change_an_object_is_not_ignored(decided, without_hunting, shown):
    found = decided(f"""
        import logging
        @dataclass
        class Ticket:
            n: int
            def __str__(self) -> str:
                self.n += 1
                return "ticket"
            __repr__ = __str__
        @theorem
        def stays(n: int) -> bool:
            ticket = Ticket(n)
            logging.error("%s", {shown})
            return ticket.n == n
    """)
    assert found.only().verdict == "unsupported"
