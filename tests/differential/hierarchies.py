"""Write random class hierarchies, and expressions that use their instances."""

from dataclasses import dataclass
from random import Random
from textwrap import indent

HEADER = """\
import abc, copy, dataclasses, functools, operator
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace
from enum import Enum, EnumType, Flag, IntEnum, IntFlag, StrEnum, auto
from typing import Annotated, ClassVar, NamedTuple
from annotated_types import Interval
from icontract import DBC, ensure, invariant, require
from ruleproof import theorem
S = Annotated[int, Interval(ge=0, le=2)]
def doubled(method):
    @functools.wraps(method)
    def wrapper(self, *args): return method(self, *[2 * each % 3 for each in args])
    return wrapper
class Seven:
    def __get__(self, instance, owner): return 7
class Meta(type):
    def __call__(cls, *args): return super().__call__(*[0] * len(args))
class Lenient(EnumType):
    def __call__(cls, value): return next(iter(cls))
class Mixin:
    __slots__ = ()
    def m(self, n): return 5
    def __bool__(self): return False
"""

COMPARED = ("eq", "ne", "lt", "le", "gt", "ge")
MEMBERS = {
    "method": [
        "def m(self, n): return self.x + n",
        "def m(self, n): return super().m(n) + 1",
        "def m(self, n): return self.p + self.K",
        "@require(lambda n: n > 0)\ndef m(self, n: S): return 2 // n",
        "@ensure(lambda result: result < 3)\ndef m(self, n: S): return self.x + n",
        "@doubled\ndef m(self, n): return n",
        "@staticmethod\ndef m(n): return n + 3",
        "@classmethod\ndef m(cls, n): return cls.K + n",
        "def m(self, n):\n    self.x = n\n    return n",
        "m = functools.partialmethod(lambda self, k, n: k, 4)",
    ],
    "property": [
        "@property\ndef p(self): return self.x + 1",
        "@property\ndef p(self): return super().p + 1",
        "@functools.cached_property\ndef p(self): return self.x + 2",
        "@property\ndef p(self): return self.x\n@p.setter\ndef p(self, n): self.x = 2 - n",
        "p = property(operator.attrgetter('x'))",
        "p = property()",
        "p = Seven()",
        "p = 3",
        "@property\ndef y(self): return 1",
    ],
    "constant": ["K = 1", "K = 2", "K: ClassVar[int] = 3", "y = 2", "x = 1", "__match_args__ = ('y', 'x')"],
    "comparison": [
        *(f"def __{e}__(self, other): return self.x {o} other.x" for e in COMPARED for o in ("==", ">")),
        *(f"def __{each}__(self, other): return NotImplemented" for each in COMPARED),
        *(f"def __{each}__(self, other): return super().__{each}__(other)" for each in ("eq", "lt")),
        "def __hash__(self): return 0",
        "def __hash__(self): return self.x",
    ],
    "protocol": [
        "def __bool__(self): return self.x > 0",
        "def __len__(self): return self.x",
        "@classmethod\ndef __len__(cls): return 1",
        "@staticmethod\ndef __call__(n): return n",
        "def __iter__(self): yield self.x",
        "def __getitem__(self, n): return (self.x, 2)[n]",
        "def __contains__(self, n): return n > self.x",
        "def __call__(self, n): return n + self.x",
        "def __reversed__(self): return iter((2,))",
        "def __copy__(self): return self",
        *(f"def __{each}__(self): return 2 - self.x" for each in ("index", "int", "neg", "abs", "invert")),
        *(f"def __{each}__(self): return 'ab'[self.x]" for each in ("str", "repr")),
        *(
            f"def __{each}__(self, other): return 9"
            for each in ("add", "radd", "iadd", "or", "mul", "divmod")
        ),
    ],
    "hook": [
        "def __getattr__(self, name): return 1",
        "def __setattr__(self, name, value): object.__setattr__(self, name, 1)",
        "def __delattr__(self, name): pass",
        "def __init_subclass__(cls): cls.K = 8",
        "def __length_hint__(self): return 1 // self.x",
        "@property\ndef __class__(self): return int",
    ],
    "borrowed": [
        *(f"__{each}__ = None" for each in ("hash", "iter", "contains", "bool", "len", "eq", "le", "str")),
        *(f"__{each}__ = object.__{each}__" for each in ("hash", "eq", "ne", "repr")),
        *(f"__{each}__ = {{base}}.__{each}__" for each in ("hash", "eq", "init", "lt")),
        "__le__ = {base}.__lt__",
        "__ne__ = {base}.__eq__",
        "__bool__ = dataclasses.is_dataclass",
        "__eq__ = operator.is_not",
        "__add__ = functools.partialmethod(lambda self, k, other: k, 4)",
        "count = index = 1",
    ],
}
_WEIGHTS = {
    "method": 6,
    "property": 4,
    "constant": 4,
    "comparison": 3,
    "protocol": 4,
    "hook": 0.3,
    "borrowed": 2,
}
FIELDS = [
    *["{}: S", "{}: S = 1"] * 4,
    *(f"{{}}: S = field({each})" for each in ("compare=False", "hash=False", "repr=False", "init=False")),
    "{}: S = field(default=2, init=False)",
    "{}: S = field(default=1, kw_only=True)",
    "{}: S = field(default=0, compare=False, hash=True)",
    "{}: S = field(default_factory=lambda: 2)",
    "{}: S = field(default_factory=int, init=False)",
    "{}: InitVar[S] = 1",
    "{}: ClassVar[S] = 1",
    "_: KW_ONLY\n{}: S = 0",
]
OPTIONS = ["order=True"] * 3 + [
    *("slots=True", "eq=False", "unsafe_hash=True", "kw_only=True"),
    *("init=False", "repr=False", "match_args=False"),
]
POST_INITS = [
    "object.__setattr__(self, 'y', 2 - self.x)",
    "object.__setattr__(self, 'x', min(self.x, 1))",
    "if self.x: object.__setattr__(self, 'y', 1)",
    "object.__setattr__(self, 'K', self.x)",
    "object.__setattr__(self, 'p', self.x)",
    "if self.x == 1: raise ValueError",
    "super().__post_init__()",
]
INITS = [
    *["self.x: S = x; self.y: S = y"] * 3,
    "self.x = x; self.y = y",
    "self.x: S = x",
    "self.x: S = x\n    if x: self.y: S = y",
    "self.x: S = x; self.y: S = y; self.K = y",
    "super().__init__(y, x)",
    "super().__init__(x); self.y: S = y",
    "super().__init__(); self.x: S = x; self.y: S = y",
    "pass",
]
ENUM_BASES = [
    "Enum",
    "Enum",
    "IntEnum",
    "Flag",
    "int, Enum",
    "IntFlag",
    "Mixin, Enum",
    "Enum, metaclass=Lenient",
]
ENUM_VALUES = ["auto()", "auto()", "0", "1", "2", "3", "6"]
ENUM_MEMBERS = [
    "@classmethod\ndef _missing_(cls, value): return cls.P",
    "@classmethod\ndef _missing_(cls, value): return further(cls, value)",
    "_missing_ = functools.partial(max, 1)",
    "def __init__(self, value): self.y = value + 1",
    "@property\ndef value(self): return 1",
]
HELPERS = {
    "further": """\
def further(cls, value):
    made = int.__new__(cls, value) if issubclass(cls, int) else object.__new__(cls)
    made._name_, made._value_ = "FURTHER", value
    return made
""",
    "doubling": """\
def doubling(cls):
    cls.__init__ = doubled(cls.__init__)
    return cls
""",
}
"""The mere presence of one of these limits what is proved, so it is written only where it is used."""
USES = [
    *(
        f"return {each}"
        for each in ("a.x", "a.y", "a.z", "a.p", "a.K", "a.m(n)", "type(a).K", "a(n)", "a[n]")
    ),
    *(f"return a {each} b" for each in ("==", "!=", "<", "<=", ">", ">=", "+", "|", "is", "in")),
    *(f"return {each}" for each in ("a == n", "n < a", "n + a", "a * n", "n in a", "not a", "-a", "~a")),
    *(f"return {each}(a)" for each in ("bool", "len", "int", "abs", "sum", "callable")),
    *(f"return len({each})" for each in ("{a, b}", "{a: 0, b: 1}", "list(a)", "[*a]", "range(a)", "[0] * a")),
    *(f"return hasattr(a, '{each}')" for each in "yzpK"),
    "return getattr(a, 'y', 7)",
    "return a in [b]",
    "return a in {b}",
    "return [a] == [b]",
    "return (a, 0) < (b, 1)",
    "return a == (n, 1)",
    "return max(a, b).x",
    "return sorted([a, b])[0].x",
    "return (4, 5, 6)[a]",
    "return next(reversed(a))",
    "return divmod(a, 2) == 9",
    "return a.count(n)",
    "return isinstance(a, (int, tuple))",
    "return copy.copy(a) == a",
    "return copy.deepcopy(a).y",
    "return replace(a, x=n).y",
    "return a._replace(x=n).x",
    "return type(a)(n).x",
    "print(a, end='')\nreturn 0",
    "text = f'{a!r}'\nreturn 0",
    "first, second = a\nreturn second",
    "a += 1\nreturn a == 9",
    "a.x = n\nreturn a.x",
    "a.y = n\nreturn a == b",
    "a.p = n\nreturn a.x",
    "a.w = n\nreturn a.w",
    "first = a.p\na.m(n)\nreturn a.p == first",
    "a.m(n)\nreturn b.x",
    "del a.p\nreturn 0",
    "match a:\n    case A(first): return first\nreturn 7",
    "match a:\n    case A(y=first): return first\nreturn 7",
    "match a:\n    case [first, *_]: return first\nreturn 7",
]
ENUM_USES = [
    "return a.value",
    "return a.name == 'P'",
    "return len(A)",
    "return a in A",
    "return (a & b).value",
]
EXCEPTION_USES = ["return len(a.args)", "try: raise a\nexcept A as error: return error.x"]


@dataclass
class Hierarchy:
    text: str
    classes: list[str]
    """The first is `A`, from which the others inherit."""
    uses: list[str]
    """Bodies of functions of two instances, `a` and `b`, and a small integer `n`."""


def hierarchy(seed):
    random = Random(seed)
    kind = random.choice(
        ["dataclass", "dataclass", "frozen", "frozen", "plain", "plain", "tuple", "enum", "error"]
    )
    names = ["A", "B", "C"][: 1 if kind == "enum" else random.randint(1, 3)]
    write = _enum if kind == "enum" else _class
    texts = [write(random, kind, name, names[:at]) for at, name in enumerate(names)]
    text = "".join(texts)
    # A use is more telling if the classes have something to say about it.
    pool = USES + {"enum": ENUM_USES * 3, "error": EXCEPTION_USES * 5}.get(kind, [])
    pool += [use for word, sign in _SIGNS.items() if word in text for use in USES if sign in use] * 3
    helpers = "".join(each for name, each in HELPERS.items() if name in text)
    return Hierarchy(HEADER + helpers + text, names, random.sample(pool, 6))


_SIGNS = {
    **{"__eq": "=", "__ne_": "!=", "__lt": "<", "__le_": "<", "__g": ">", "order": "<", "hash": "{a"},
    **{"def m": ".m(", "def p": ".p", "K": "K", "field(": ".y", "__post": ".y", "__bool": "not a"},
    **{"__len": "len(a", "__iter": " in a", "__contains": " in a", "__getitem": "a)", "__index": "a]"},
    **{"__add": "+", "__str": "print", "__repr": "!r", "__match": "match", "__class": "isinstance"},
}


def _members(random, base):
    topics = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=random.randint(0, 3))
    return [random.choice(MEMBERS[each]).replace("{base}", base) for each in topics]


def _written(decorators, name, bases, lines):
    head = "".join(f"@{each}\n" for each in decorators) + f"class {name}({', '.join(bases)}):\n"
    return head + indent("\n".join(lines or ["pass"]), "    ") + "\n"


def _enum(random, kind, name, earlier):
    lines = [f"{each} = {random.choice(ENUM_VALUES)}" for each in "PQR"]
    lines += ["@property\ndef x(self): return self._value_ % 3"]
    lines += random.sample(ENUM_MEMBERS, random.randint(0, 1)) + _members(random, "Enum")
    return _written([], name, [random.choice(ENUM_BASES)], lines)


def _class(random, kind, name, earlier):
    def chance(share):
        return random.random() < share

    bases = (
        sorted(random.sample(earlier, 1 + (len(earlier) > 1 and chance(0.3))), reverse=True)
        if earlier
        else []
    )
    bases = bases or {"tuple": ["NamedTuple"], "error": ["Exception"]}.get(kind, [])
    base, decorators, lines = bases[0] if earlier else "object", [], []
    if bases != ["NamedTuple"]:
        bases.insert(random.randint(0, len(bases)), "Mixin") if chance(0.1) else None
        bases += [random.choice(["DBC", "DBC", "DBC", "abc.ABC", "metaclass=Meta"])] * (
            not earlier and chance(0.3)
        )
    if chance(0.15):
        decorators.append(f"invariant(lambda self: self.x != {random.randint(0, 2)})")
    decorators += [each for each in ("functools.total_ordering", "doubling") if chance(0.04)]
    if kind == "tuple":
        lines += [] if earlier else ["x: S", random.choice(FIELDS[:2]).format("y")]
    elif chance(0.7 if earlier else 1) if kind in ("dataclass", "frozen") else chance(0.15):
        options = ["frozen=True"] * (kind == "frozen") + sorted(
            set(random.sample(OPTIONS, random.randint(0, 2)))
        )
        decorators.insert(random.choice([0, 9, 9, 9]), f"dataclass({', '.join(options)})")
        fields = random.sample("xyz", random.randint(0, 1)) if earlier else ["y"]
        lines += ["x: S"] * (not earlier) + [random.choice(FIELDS).format(each) for each in fields]
    elif chance(0.4 if earlier else 0.95):
        lines += random.choice([[], [], ["x: S", "y: S"], ["__slots__ = ('x', 'y')"]])
        lines.append(f"def __init__(self, x: S, y: S = 1):\n    {random.choice(INITS)}")
    if chance(0.25):
        lines.append(f"def __post_init__(self, *given):\n    {random.choice(POST_INITS)}")
    if chance(0.03):
        lines.append("@classmethod\ndef blank(cls): return cls.__new__(cls)")
    return _written(decorators, name, bases, lines + _members(random, base))
