"""Every icontract decorator ends in a claim or in a message."""

import re

from tests.conftest import run

FORMS = """
import abc, contextlib, icontract as ic
from typing import overload

def positive(function):
    return ensure(lambda result: result > 0)(function)
def opaque(function):
    return lambda *args: function(*args)
big = ensure(lambda result: result > 9)
unused = require(lambda n: n > 0)

def make(step):
    @ensure(lambda n, result: result > n)
    def moved(n: int) -> int: return n + step
    return moved
TABLE = {"up": make(1), "down": make(-1)}

@big
def twice(n: int) -> int: return n
@big
def twice(n: int) -> int: return 10

@functools.singledispatch
def size(value): return 0
@size.register
@positive
def _(value: int) -> int: return value
@size.register
@positive
def _(value: bool) -> int: return 1

@ensure(lambda result: result != 1)
@opaque
@ensure(lambda result: result == 0)
def layered(n: int) -> int: return n

@overload
@require(lambda n: n > 0)
def either(n: int) -> int: ...
def either(n): return n

def outer():
    @ic.require(lambda n: n > 0)
    def inner(n: int): pass
    @positive
    def helped(n: int): pass
    @big
    def aliased(n: int): pass
    @invariant(lambda self: False)
    class Local: pass

@ensure(lambda result: False, enabled=False)
def disabled() -> int: return 0

@ensure(lambda result: False, error=ValueError)
def _private() -> int: return 0

class Shape(DBC):
    @abc.abstractmethod
    @ensure(lambda result: result > 0)
    def area(self) -> int: ...
class Point(Shape):
    def area(self) -> int: return 0
class Plain(abc.ABC):
    @abc.abstractmethod
    @ensure(lambda result: result > 0)
    def area(self) -> int: ...
class Line(Plain):
    def area(self) -> int: return 0

class Many:
    @staticmethod
    @positive
    def static() -> int: return 0
    @classmethod
    @positive
    def of_class(cls) -> int: return 0
    @functools.cached_property
    @positive
    def cached(self) -> int: return 0
    @big
    def again(self) -> int: return 0
    def again(self) -> int: return 0

class Meta(type):
    @positive
    def count(cls) -> int: return 0

@invariant(lambda self: len(self) < 3)
class Short(list):
    pass

@invariant(lambda self: self.n > 0)
@dataclass(frozen=True)
class Idle:
    n: int
@dataclass(frozen=True, slots=True)
@invariant(lambda self: self.n > 0)
class Built:
    n: int
def build(n): return Built(n)
@require(lambda n: n > 0)
def builds(n: int) -> None: build(n)

@contextlib.contextmanager
@require(lambda n: n > 0)
def held(n: int): yield

if __name__ == "__main__":
    from icontract import snapshot as old
    @old(lambda n: n)
    def main(n: int): pass
"""


def test_no_form_hides_a_contract(decided):
    results = decided(FORMS, "verify").results
    verdicts = {row.subject: row.verdict for row in results}
    unchecked = {
        row.subject: found[1] for row in results if (found := re.search("because (.*)", row.reason or ""))
    }
    assert {name: each for name, each in verdicts.items() if name not in unchecked} == {
        **dict.fromkeys(["make.moved", "twice", "_", "builds"], "proved"),
        **dict.fromkeys(["make.moved#2", "twice#2", "_#2", "layered#2", "_private", "Point.area"], "refuted"),
        **dict.fromkeys(["Many.static", "Many.of_class", "Many.cached"], "refuted"),
        **dict.fromkeys(["layered", "Meta.count"], "unsupported"),
        "held": "tested",
    }
    expected = {
        **dict.fromkeys(["outer.inner", "outer.helped", "outer.aliased", "outer.Local"], "only while"),
        **dict.fromkeys(["<module>", "main"], "applies it to nothing"),
        **dict.fromkeys(["either", "Plain.area"], "has no body"),
        "disabled": "not `enabled`",
        "Many.again": "belongs to no class",
        "Short": "inherits from",
        "Idle": "builds or takes",
    }
    assert unchecked.keys() == expected.keys()
    assert all(expected[name] in why and verdicts[name] == "unsupported" for name, why in unchecked.items())


BASE = """
import abc
class Shape(DBC):
    @abc.abstractmethod
    @ensure(lambda result: result > 0)
    def area(self) -> int: ...
@invariant(lambda self: self.n > 0)
@dataclass(frozen=True)
class Side:
    n: int
def make():
    @ensure(lambda result: result == 1)
    def one() -> int: return 1
    return one
"""
HEIR = """
from base import Shape, Side, make
@dataclass(frozen=True)
class Square(Shape):
    side: Side
    def area(self) -> int: return self.side.n
one = make()
"""


def test_a_claim_in_another_module_accounts_for_a_contract(write):
    base = write(BASE, "base.py")
    assert run(base).verdicts == dict.fromkeys(["Shape.area", "Side", "make.one"], "unsupported")
    write(HEIR, "heir.py")
    assert run(base.parent).verdicts == {"Square.area": "proved", "one": "proved"}


def test_an_unchecked_contract_falls_short_and_has_its_place(write, cli):
    write("def outer():\n    @require(lambda n: n > 0)\n    def inner(n: int): pass\n")
    done = cli("verify", "sample.py", "--format", "json")
    [row] = done.json["results"]
    assert (done.returncode, row["subject"], row["line"]) == (3, "outer.inner", 11)
    assert row["claim"] == "require(lambda n: n > 0)"
