"""The edge values on which models are compared with CPython, as source text, so that each use is fresh."""

import functools
import logging
import operator
import re
import types
from collections import Counter, OrderedDict, abc, defaultdict, deque
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from ruleproof import Map, vdmsl

from . import samples

GROUPS = {
    "small integers": "0; 1; -1; 2; 3; -2; 7; True; False",
    "large integers": "2**31; -2**31; 2**63 - 1; 2**63; -2**63; -2**63 - 1; 2**64 + 1; -10**400",
    "other numbers": """
        Fraction(1); Fraction(-7, 2); Fraction(0); Fraction(2**64, 3); 1.0; -0.0; 2.5; 1e308; float('inf');
        float('nan'); 1j; Decimal(1); Level.LOW; Level.HIGH; Whole(2); Position(1)
    """,
    "decimals": "Decimal('0.01'); Decimal('-2.675'); Decimal('-0'); Decimal('NaN'); Decimal('sNaN')",
    "times": "date(2024, 2, 29); date.max; datetime(2025, 1, 1, 12); timedelta(-1, 1); '2025-01-31'",
    "texts": """
        ''; 'a'; 'ab a'; 'x'; '12'; ' '; 'ß\\n'; '%d'; '%s%s'; '{}'; '{0.x}'; 'd'; '>4'; 'big'; 'ascii';
        'left'; '__class__'; b'a'; Word.A; Letters('a')
    """,
    "bytes and patterns": """
        b''; b'a b'; b'\\xc3'; [b'a', b'']; re.compile('(a)|(?P<x>b)'); re.compile(b'a');
        re.match('(a)|(?P<x>b)', 'a')
    """,
    "tuples": """
        (); (0,); (1, 2); (True, 2); (2, 1, 2); (1, True, 1.0); ('b', 'a'); (1, None); ((1, 2), (3, 4));
        ([1], [2]); (2**63, -1); (Fraction(1), 1); Pair(1, 2); range(0); range(3); range(5, -1, -2);
        range(2**64); range(1, 2)
    """,
    "lists": """
        []; [0]; [1, 2]; [3, 0, 2, 0]; [True, 1, 0]; [0, False]; ['b', 'a']; [1, 'a']; [1, None, 2];
        [[1], []]; [5, [], 6]; [(1, 2), (True, 3)]; [(1, 2), ([], 3), ()]; [(4, 5), (6,)];
        [Point(2), Point(1)]; [0.5, 1]; [frozenset({1, 2}), frozenset({2})]; [Unprintable()]; [Vector(1)];
        Row([1])
    """,
    "deques": """
        deque(); deque([1]); deque([3, 0, 2, 0]); deque([True, 1], 2); deque([1], 3); deque([], 0);
        deque([[1], 'a'])
    """,
    "other mappings": """
        defaultdict(int); defaultdict(list, {1: [2]}); defaultdict(None, {2: 0, 1: 0}); defaultdict(first);
        OrderedDict(); OrderedDict({2: 0, 1: 0}); OrderedDict({1: 0, 2: 0});
        OrderedDict({True: 2, 0: 1, 3: 3})
    """,
    "sets": """
        set(); {1}; {0, 2}; {1, 2, 3}; {True}; {1.0, 2}; {'a', 1}; {(1, 2)}; frozenset(); frozenset({1, 2});
        frozenset({False}); frozenset({frozenset({1})}); frozenset({2**64})
    """,
    "mappings": """
        {}; {1: 2}; {2: 0, 1: 0}; {True: 'a'}; {'a': [1], 'x': 2}; {1.0: 3}; {(1, 2): None}; Map();
        Map({1: 2}); Map({0: 1, 2: 1}); Map({True: 2}); Map({1: [2]}); View({1: 2, 0: 3}, 'keys');
        View({1: 2}, 'values'); View({1: 2}, 'items'); View({1: []}, 'items'); Counter(); Counter([1, 1, 2]);
        Counter({2: 0, 1: -1}); Counter('a')
    """,
    "iterators": """
        Call(iter, ()); Call(iter, [1, 2, 3]); Call(iter, ((1, 2), (2, 1))); Call(generator, (1, 0, 2), LOG);
        Call(generator, (1, None, [], 2), LOG); Call(generator, ((1, 2), (), (3, 4)), LOG);
        Call(generator, ('a', 1, 'b'), LOG); Call(failing, (1, 2)); Call(failing, (1, None, []));
        Call(failing, ('a', 1)); Call(map, first, (2, 1)); Walk((1, 2)); Walk(None); NoIterator()
    """,
    "functions": """
        first; is_odd; inverse; plus; abs; operator.add; Call(noting, LOG); Call(functools.partial, plus, 1)
    """,
    "classes": """
        LookupError; ValueError;
        int; bool; str; tuple; object; Pair; Point; Color; (int, str); int | None; map; types.GeneratorType;
        types.FunctionType; abc.Iterator; abc.Callable; abc.Sized; list[int]
    """,
    "objects": """
        None; Color.RED; Point(1); Point(True); Labelled(1, 'a'); Labelled(1, 'b'); Box(1); Box([1]);
        Sized(2); Sized(-1); Sized(2**63); Sized(None); Vector(1); Unprintable(); vdmsl.Char(1);
        Call(ValueError, 1); Call(Door); ...; logging.getLogger(); logging.getLogger('edges')
    """,
    "slices": """
        slice(None); slice(1, None); slice(-1); slice(None, None, -1); slice(0, 2**64, 2);
        slice(-2**64, True); slice(2, 1); slice(None, None, 0); slice(None, None, -2**64); slice('a');
        slice(1.0, 2, 0)
    """,
}
GROUPS = {name: [each.strip() for each in text.split(";")] for name, text in GROUPS.items()}
EDGES = [each for group in GROUPS.values() for each in group]


class Call:
    """A value that each side makes for itself by this call, such as an iterator."""

    def __init__(self, function, *args):
        self.function, self.args = function, args


@dataclass
class View:
    mapping: dict
    part: str


_NAMES = {
    **vars(samples),
    **{each.__name__: each for each in (date, datetime, timedelta)},
    **{
        each.__name__: each
        for each in (
            functools,
            logging,
            operator,
            types,
            Counter,
            deque,
            defaultdict,
            OrderedDict,
            Decimal,
            Fraction,
        )
    },
    "re": re,
    **{"abc": abc, "vdmsl": vdmsl, "Map": Map, "Call": Call, "View": View},
}


@functools.cache
def _compiled(source):
    return compile(source, "<edge>", "eval")


def built(source, log):
    """`log` is the list in which functions and generators note their effects."""
    return eval(_compiled(source), _NAMES, {"LOG": log})
