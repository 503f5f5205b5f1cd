"""Each compiled operation with CPython, on every pair of some edge values."""

import copy
import itertools
import textwrap

import pytest

from ruleproof.engines.explore.concrete.compiled import Compiled
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.symbolic.obligations.state_keys import state_key
from tests.differential.compare import loaded
from tests.differential.programs import Program

PRELUDE = """
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import combinations, pairwise, product
from typing import NamedTuple
from ruleproof import Map

class Color(Enum):
    RED, BLUE = 1, "b"
    def __init__(self, value): self.pair = (value, value)
    @property
    def other(self): return Color.BLUE if self is Color.RED else Color.RED
class Pair(NamedTuple):
    x: int
    y: int = 2
@dataclass(frozen=True, order=True)
class Dot:
    x: int
    y: tuple = field(default_factory=tuple)
    def moved(self, by=1): return Dot(self.x + by, self.y)
def counted(n):
    if n > 0:
        yield from counted(n - 1)
        yield n
SOME = frozenset({9, 1, 8})
VALUES = [
    0, 1, -1, 2, -3, 7, 62, 2**62 - 1, -2**62, 2**31, True, False, None, "", "b", Color.RED, Color.BLUE,
    (), (1,), (1, 2), (True, 2), (3, 0, 2), ((1, 2), (0, 5)), (None, "b"), tuple(range(11)),
    [], [1, 2], [[1], 0],
    frozenset(), frozenset({1}), frozenset({True}), frozenset({8, 1, 2}), {2, 1}, frozenset({(1, 2), Dot(1)}),
    {}, {2: 0, 1: 7}, Map({1: 7, 2: 0}), Map({"b": (1,)}), Pair(1), Dot(1), Dot(1, (2,)),
]
"""
OPERATORS = "+ - * // % ** << >> & | ^ == != < <= > >= and or in is"
EXPRESSIONS = """
"xyz"[a]; list("xy"); [x for x in SOME]
-a; +a; ~a; not a; abs(a); len(a); bool(a); int(a); divmod(a, b); a[b]; a[b:]; a[:b]; a[::b]; a[b:0:-2]
tuple(a); list(a); set(a); frozenset(a); dict(a); Map(a); sorted(a); sorted(a, reverse=b); list(reversed(a))
sorted(a, key=lambda x: x % 2, reverse=True); min(a); max(a, default=b); min(a, b); max(a, b)
max(a, key=bool); sum(a); sum(a, b); any(a); all(a); any(x == b for x in a); all(7 // x for x in a)
next(iter(a), b); list(zip(a, b)); list(zip(a, b, strict=True)); list(enumerate(a, b)); list(map(abs, a))
list(filter(None, a)); list(pairwise(a)); list(product(a, b)); list(combinations(a, 2))
list(range(a % 9, -2, b)); a in range(1, b, 2); len(range(a, b)); [*a, b]; (*a, *b); {*a, b}; {a, b}
{a: 1, b: 2}; {**a, **b}; {x: b for x in a}; list({x: b for x in a}); {x % 2 for x in a}
[x + y for x in a if x for y in b]; a in (b, 1); (a, 1) == (b, True); a.count(b); a.index(b); a.get(b)
a.get(b, 3); list(a.items()); sorted(a.values()); b in a.keys(); b in a.values(); a.union(b)
a.intersection(b); a.difference(b); a.isdisjoint(b); a.issubset(b); a.issuperset(b); a.upper(); a.munion(b)
a.restrict(b); a.dom; a.inverse(); a.x; a.value; a.name; a.pair; a.other; a.moved(b); a._replace(y=b)
Color(a); Pair(a, y=b); Dot(*a); replace(a, y=b); isinstance(a, int); isinstance(a, tuple | Color | None)
list(counted(a % 5)); 0 <= a < b; [c := a, c]; a if b else 3; list(map((Dot(2).moved), a))
"""
ON_A_COPY = """
c.append(b); c.extend(b); c.insert(b, 9); c.pop(); c.pop(b); c.remove(b); c.reverse(); c.add(b); c.discard(b)
c.update(b); c.setdefault(b, 4); c[b] = 5; c[b] += 1; c += b; c |= b; c -= b; c &= b; c ^= b; c *= b
"""
STATEMENTS = [
    "x, y = a\nreturn y, x",
    "x, *y, z = a\nreturn x, y, z",
    "for x in a:\n  if x == b: break\nelse: return None\nreturn x",
    "for x in a: assert x != b\nreturn x",
    "c = [0] * 9\nfor x in a: c[x] = b\nreturn c",
    "c = list(a)\nfor x in c:\n  if len(c) < 5: c.append(x)\nreturn c",
    "c = set(a)\nfor x in c: c.add(b)\nreturn c",
    "c = (x + b for x in a)\nb = 1\nreturn list(c), list(c)",
    "c = (x + b for x in a)\nb = 1\nreturn list(c)",
    "return {(c.append(x), len(c), x) for _ in (1,) for c in [[]] for x in a}",
    "if a: c = 1\nreturn c",
    "try: return a // b\nexcept ZeroDivisionError: return 0",
    "match a:\n  case (x, 2) if b: return x\n  case Dot(x, y=()): return x\n  case 1 | None: return b",
]


def _listed(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split("; ")]


_COPIED = "c = a.copy()\nd = c\n{}\nreturn c, d"
BODIES = [
    *(f"return a {each} b" for each in OPERATORS.split()),
    *(f"return {each}" for each in _listed(EXPRESSIONS)),
    *map(_COPIED.format, _listed(ON_A_COPY)),
    *STATEMENTS,
]
NEVER_COMPILED = {_COPIED.format("c *= b"), STATEMENTS[7]}


@pytest.fixture(scope="module")
def operations():
    functions = [f"def f{at}(a, b):\n{textwrap.indent(each, '  ')}\n" for at, each in enumerate(BODIES)]
    table = f"ALL = ({', '.join(f'f{at}' for at in range(len(BODIES)))})\n"
    main = "def main(at, a, b): return ALL[at](VALUES[a], VALUES[b])\n"
    with loaded(Program("", {"operations": "".join([PRELUDE, *functions, table, main])}), 0) as (module, _):
        code = Compiled(module.main, is_optimized=False)

        def run(*arguments):
            try:
                return code.catalog.value(code.on_flat(code.catalog.flat(arguments)))
            except NotCompiled as problem:
                return problem

        yield module, run


def test_an_operation_gives_what_cpython_gives_or_gives_up(operations, share=13):
    """`share=1` tries every pair."""
    module, run = operations
    wrong, idle, numbers = {}, set(BODIES), range(len(module.VALUES))
    for at, body in enumerate(BODIES):
        pairs = list(itertools.product(numbers, numbers if "b" in body.replace("bool", "") else [0]))
        for step, (a, b) in enumerate(pairs):
            if ((step + at) % share and body not in idle) or isinstance(found := run(at, a, b), NotCompiled):
                continue
            idle.discard(body)
            values = copy.deepcopy((module.VALUES[a], module.VALUES[b]))
            try:
                expected = module.ALL[at](*values)
            except Exception as error:
                expected = repr(error)
            if _key(found) != _key(expected):
                wrong[body] = (*values, found, expected)
    assert not wrong, "\n".join(map(str, wrong.items()))
    assert idle == NEVER_COMPILED


def _key(value):
    """Which parts are one object is not kept when a value leaves compiled code."""
    if isinstance(value, tuple | list):
        return type(value), [_key(each) for each in value]
    return (dict, _key(list(value.items()))) if type(value) is dict else state_key(value)
