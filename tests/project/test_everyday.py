"""Code as teams write it for icontract alone."""

import pytest

from ruleproof.declarations.types.annotations import record_type
from ruleproof.project.loading.loader import open_spec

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
    return name.strip()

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
        **dict.fromkeys(["first", "restock"], "bounded"),
        "Shelf.price": "refuted",
        "label": "tested",
        "untyped": "unsupported",
    }
    assert (
        results["Shelf.add"]["reason"]
        == "with the inferred types Shelf.each: int, Shelf.log: Logger, Shelf.count: int"
    )
    assert "each list among the inputs is an object of its own" in results["restock"]["reason"]


def test_the_cache_follows_a_name_that_only_annotations_see(shop, cli):
    assert cli("prove", "src::packed").returncode == 0
    shop.write_text(ORDERS.replace("count: int", "count: int | None"))
    assert cli("prove", "src::packed").returncode == 1


@pytest.mark.parametrize(
    "start, later, expected",
    [
        ("0", "self.x -= n", "int"),
        ("n", "pass", "int"),
        ("None", "self.x = n", "None | int"),
        ("[]", "self.x.append(n)", "list[int]"),
        ("{}", "self.x[name] = self.x.get(name, 0) + n", "dict[str, int]"),
        ("set()", "self.x.add(name)", "set[str]"),
        ("list(items) if items is not None else []", "pass", "list[int]"),
        ("items or []", "pass", "list[int]"),
        ("max(n > 0, False)", "pass", "bool"),
        ("limit", "pass", "int | None"),
        ("0", "other = self; other.x = None", None),
        ("[]", "pass", None),
        ("0", "self.x = n / 2", None),
        ("None", "self.x = unknown(n)", None),
        ("0", "self.x, _ = divmod(n, 2)", None),
        ("0", "n = name; self.x = n", None),
    ],
)
def test_an_attribute_has_the_type_of_all_that_is_assigned_to_it(write, start, later, expected):
    file = write(f"""
        class C:
            def __init__(self, n: Digit, items: list[Digit] | None, limit: int = None):
                self.x = {start}
            def change(self, n: Digit, name: str):
                {later}
    """)
    found = record_type(open_spec(file.parent, {}).module("sample").C).fields.get("x")
    assert (found and str(found)) == expected


def test_a_wrong_inference_is_no_refutation(decided):
    found = decided("""
        @invariant(lambda self: True)
        class D:
            def __init__(self):
                self.x = [0]
            def clear(self) -> None:
                same = self.x
                same.append(None)
    """)
    assert found.verdicts["D.clear"] == "unsupported"


def test_a_decorator_without_wraps_hides_no_contract(decided):
    found = decided("""
        def traced(function):
            def wrapper(*args):
                return function(*args)
            return wrapper

        @traced
        @ensure(lambda result: result > 0)
        def size(n: int) -> int:
            return abs(n)
    """)
    assert found.verdicts == {"size": "refuted"}


def test_an_attribute_may_keep_its_class_default_or_be_missing(decided):
    found = decided("""
        @invariant(lambda self: True)
        class Meter:
            last = None
            def record(self, n: int) -> None:
                self.last = n
            def since(self, n: int) -> int:
                return n - self.last
        @invariant(lambda self: True)
        class Watch:
            def start(self, n: int) -> None:
                self.began = n
            def since(self, n: int) -> int:
                return n - self.began
    """).verdicts
    assert (found["Meter.since"], found["Watch.since"]) == ("refuted", "unsupported")


def test_a_public_method_keeps_the_invariant_however_it_got_its_name(decided):
    found = decided("""
        def drain(self) -> None:
            self.n -= 5
        @invariant(lambda self: self.n >= 0)
        class Tank:
            n: int
            def _give(self) -> None:
                self.n -= 5
            def spill(this) -> None:
                this.n -= 5
            take, give = drain, _give
        Tank.later = drain
        @ensure(lambda result: True)
        def mends_too_late(tank: Tank) -> None:
            tank.take()
            tank.n += 5
    """).verdicts
    assert len(found) == 5 and set(found.values()) == {"refuted"}


@pytest.mark.parametrize("shown", ["ticket", "[ticket]", "(1, {0: ticket})", "{0: ticket}.values()"])
def test_a_log_that_may_change_an_object_is_not_ignored(decided, shown):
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
