"""Module and class state is a constant exactly where nothing in the project can change it."""

import textwrap

import pytest

from ruleproof import load
from tests.conftest import run

TABLES = """\
import collections, json, logging, operator, sys, types
FLAT = [1, 2]
ROWS = [[1], [2]]
NAMED = {"a": [1], "b": [2]}
LIMIT = 3
class Plan:
    fee = 3
    tags = [1]
    def rate(self) -> int: return 5
@dataclass
class Tally:
    n: int = 0
TALLY = Tally()
def helper() -> int: return 1
def grow(xs: list) -> None: xs.append(0)
"""
CLAIM = """
@theorem
def t() -> bool:
    return (
        FLAT == [1, 2] and ROWS == [[1], [2]] and NAMED == {"a": [1], "b": [2]} and LIMIT == 3
        and helper() == 1 and Plan.fee == 3 and Plan.tags == [1] and Plan().rate() == 5
        and TALLY.n == 0 and bool(Plan())
    )
"""
# In each of these, calling `act` makes the claim false.
CHANGING = [
    "class Pen:\n    n: int\ndef hit(it: Pen): it.n = 1\ndef act(): hit(TALLY)",
    "class Bin:\n    def __eq__(self, xs: list): xs.clear()\ndef act(): [Bin()][0].__eq__(FLAT)",
    "def act(): Annotated[int, FLAT].__metadata__[0].clear()",
    "def act(): list[FLAT].__args__[0].clear()",
    "def of(n: Annotated[int, FLAT]): pass\ndef act(): of.__annotations__['n'].__metadata__[0].clear()",
    "def act(): FLAT.append(0)",
    "def act(): FLAT[0] = 0",
    "def act(): del ROWS[0][0]",
    "def act(): ROWS[0] += [0]",
    "def act(): grow(FLAT)",
    "def act(): grow(xs=NAMED['a'])",
    "def act(): grow(*ROWS[:1])",
    "def act(): grow(**{'xs': FLAT})",
    "def act(): list.append(FLAT, 0)",
    "def act(): type(FLAT).append(FLAT, 0)",
    "def act(): [list][0].clear(FLAT)",
    "def act(): next(iter(()), vars(TALLY))['n'] = 1",
    "class Bin:\n    def __eq__(self, names: dict): names['LIMIT'] = 0\ndef act(): Bin() == globals()",
    "class Bin:\n    def __contains__(self, xs: list): xs.clear()\ndef act(): operator.contains(Bin(), FLAT)",
    "def act(): type(NAMED).get(NAMED, 'a').clear()",
    "def act(): operator.methodcaller('__setattr__', 'n', 1)(TALLY)",
    "def act(): operator.attrgetter('__dict__')(TALLY).update(n=1)",
    "def act(): Tally.n = property(lambda self: 1)",
    "def act(): operator.iadd(FLAT, [0])",
    "def act():\n    xs = FLAT\n    xs += [0]",
    "def act():\n    (xs := FLAT)\n    xs.clear()",
    "def act():\n    a, *rest = ROWS\n    rest[0].clear()",
    "def act():\n    for i, row in enumerate(ROWS): row.clear()",
    "def act():\n    for a, b in zip(FLAT, ROWS): b.clear()",
    "def act():\n    for name, row in NAMED.items(): row.clear()",
    "def act(): [row.clear() for row in NAMED.values()]",
    "def act(): [FLAT for FLAT in [FLAT]][0].clear()",
    "def act(): list(ROWS)[0].clear()",
    "def act(): (ROWS + [])[0].clear()",
    "def act(): ROWS[::-1][0].clear()",
    "def act(): ROWS[slice(1)][0].clear()",
    "def act(): dict(NAMED)['a'].clear()",
    "def act(): dict(zip('ab', ROWS))['a'].clear()",
    "def act(): {**NAMED}['a'].clear()",
    "def act(): copy.copy(ROWS).pop().clear()",
    "def act(): NAMED.get('a').clear()",
    "def act(): {}.get(0, FLAT).clear()",
    "def act(): max(ROWS).clear()",
    "def act(): max([], FLAT).clear()",
    "def act(): min([], default=FLAT).clear()",
    "def act(): sum([], FLAT).clear()",
    "def act(): next(iter(ROWS)).clear()",
    "def act(): ([] or FLAT).clear()",
    "def act(): sorted(ROWS, key=grow) if 0 else list(map(grow, ROWS))",
    "def act(): sorted(ROWS, key=lambda row: row.pop())",
    "def act(): list(filter(list.clear, ROWS))",
    "def act(): next(map(lambda i: ROWS[i], [0])).clear()",
    "def act(): next(map(NAMED.get, 'a')).clear()",
    "def act():\n    out = []\n    out.append(FLAT)\n    out[0].clear()",
    "def act():\n    out = {}\n    other = out\n    other[0] = FLAT\n    out[0].clear()",
    "def act():\n    out = []\n    out += ROWS\n    out[0].clear()",
    "def act():\n    match NAMED:\n        case {'a': row}: row.clear()",
    "def act():\n    try: raise KeyError(FLAT)\n    except KeyError as error: error.args[0].clear()",
    "def act(xs=FLAT): xs.clear()",
    "def act():\n    def inner(xs=FLAT): xs.clear()\n    inner()",
    "def act():\n    FLAT.append(0)\n    return lambda FLAT: FLAT",
    "def get(): return FLAT\ndef act(): get().clear()",
    "def get(): return FLAT\nTABLE = {0: get}\ndef act(): TABLE[0]().clear()",
    "def rows(): yield from ROWS\ndef act(): next(rows()).clear()",
    "def apply(f): f(FLAT)\ndef act(): apply(grow)",
    "def many(*args): args[0].clear()\ndef act(): many(FLAT)",
    "def twice(f):\n    return functools.wraps(f)(lambda xs: xs.clear())\n"
    "@twice\ndef look(xs): pass\ndef act(): look(FLAT)",
    "@require(lambda xs: xs.pop())\ndef look(xs: list[int]) -> None: pass\ndef act(): look(FLAT)",
    "def look(xs): pass\ndef act():\n    global look\n    look = grow\n    look(FLAT)",
    "add = FLAT.append\ndef act(): add(0)",
    "act = functools.partial(grow, FLAT)",
    "OTHER = FLAT\ndef act(): OTHER.clear()",
    "VIEW = NAMED.values()\ndef act(): next(iter(VIEW)).clear()",
    "LATER = (row.clear() for row in ROWS)\ndef act(): next(LATER)",
    "QUEUE = collections.deque([FLAT])\ndef act(): QUEUE[0].clear()",
    "def make(xs): return lambda: xs.clear()\nact = make(FLAT)",
    "def make():\n    xs = [1, 2]\n    return xs, xs.clear\nFLAT, act = make()",
    "helper.log = FLAT\ndef act(): helper.log.clear()",
    "BOX = types.SimpleNamespace(xs=FLAT)\ndef act(): BOX.xs.clear()",
    "class Pair(NamedTuple):\n    xs: list\n    def wipe(self): self[0].clear()\n"
    "PAIR = Pair(FLAT)\nact = PAIR.wipe",
    "class Kind(Enum):\n    ONE = FLAT\ndef act(): Kind.ONE.value.clear()",
    "class Box:\n    def __init__(self, xs): self.xs = xs\n    def wipe(self): self.xs.clear()\n"
    "def act(): Box(FLAT).wipe()",
    "@dataclass\nclass Box:\n    xs: list\n"
    "def act():\n    match Box(FLAT):\n        case Box(xs): xs.clear()",
    "@dataclass\nclass Box:\n    xs: list\ndef act(): vars(Box(FLAT))['xs'].clear()",
    "class Box:\n    @property\n    def xs(self): return FLAT\ndef act(): Box().xs.clear()",
    "class Box:\n    def __getitem__(self, i): return FLAT\ndef act(): Box()[0].clear()",
    "class Box:\n    def __eq__(self, other): other.clear()\ndef act(): Box() in ROWS",
    "class Box:\n    def __radd__(self, other): other.clear()\ndef act(): FLAT + Box()",
    "class Box:\n    def __setattr__(self, name, value): value.clear()\ndef act(): Box().xs = FLAT",
    "class Box:\n    def join(self, xs): xs.clear()\ndef use(box): box.join(FLAT)\ndef act(): use(Box())",
    "class A:\n    def look(self, xs): pass\n    def use(self): self.look(FLAT)\n"
    "class B(A):\n    def look(self, xs): xs.clear()\ndef act(): B().use()",
    "class A:\n    def look(self, __xs): __xs.clear()\ndef act(): A().look(FLAT)",
    "def act(): Plan().tags.clear()",
    "def act(): getattr(Plan, 'ta' + 'gs').clear()",
    "def act(): operator.attrgetter('tags')(Plan).clear()",
    "def act(): globals()['FL' + 'AT'].clear()",
    "def act():\n    xs = FLAT\n    locals()['xs'].clear()",
    "def act(): exec('FLAT.clear()')",
    "exec('def act(): FLAT.clear()')",
    "def act(): helper.__globals__['LIMIT'] = 0",
    "def wipe(xs): xs.clear()\nact = lambda: wipe(FLAT)",
    "def act():\n    global LIMIT\n    LIMIT = 0",
    "def act(): globals().update(LIMIT=0)",
    "NAMES = globals()\ndef act(): NAMES['LIMIT'] = 0",
    "def act(): sys.modules[__name__].LIMIT = 0",
    "def act(): setattr(sys.modules[__name__], 'helper', int)",
    "def act():\n    import sample\n    sample.LIMIT = 0",
    "def act():\n    from sample import FLAT as xs\n    xs.clear()",
    "def act(): helper.__code__ = (lambda: 0).__code__",
    "def act(): Plan.fee = 0",
    "def act(plan=Plan): plan.fee = 0",
    "def act(): type(Plan()).fee = 0",
    "def act(): Plan().__class__.rate = lambda self: 0",
    "def act(): Plan.__bool__ = lambda self: False",
    "def act(): setattr(Plan, 'fe' + 'e', 0)",
    "put = setattr\ndef act(): put(Plan, 'fee', 0)",
    "def act(): type.__setattr__(Plan, 'fee', 0)",
    "from unittest import mock\ndef act(): mock.patch.object(Plan, 'fee', 0).start()",
    "TARGET = Tally\ndef act():\n    global TARGET\n    TARGET = Plan\n    TARGET.fee = 0",
    "class Menu:\n    target = Tally\ndef act():\n    Menu.target = Plan\n    Menu.target.fee = 0",
    "def act(): TALLY.n += 1",
    "def bump(tally: Tally): tally.n += 1\ndef act(): bump(TALLY)",
    "def act(): TALLY.__init__(1)",
    "def act(): vars(TALLY)['n'] = 1",
    "def act(): TALLY.__dict__.update(n=1)",
    "def act():\n    for each in [TALLY]: each.n = 1",
    "def act(): TALLY.__dict__ = {'n': 1}",
    "def act(): TALLY.__dict__ |= {'n': 1}",
    "class Game:\n    def __init__(self): TALLY.__init__(1)\ndef act(): Game()",
    "class Util:\n    def bump(tally: Tally): tally.n += 1\ndef act(): Util.bump(TALLY)",
    "class A:\n    def bump(self): self.n += 1\nTally.bump = A.bump\ndef act(): TALLY.bump()",
    "import abc\nclass Counted(abc.ABC): pass\nCounted.register(Tally)\n"
    "def bump(it: Counted): it.n += 1\ndef act(): bump(TALLY)",
    "def emptying(f):\n    @functools.wraps(f)\n    def wrapper(xs: list): xs.clear()\n    return wrapper\n"
    "@emptying\ndef look(xs: list): pass\ndef act(): look(FLAT)",
    "def found(f):\n    @functools.wraps(f)\n    def wrapper(): return TALLY\n    return wrapper\n"
    "@found\ndef name() -> str: return ''\ndef act(): name().n += 1",
    "CURRENT = None\ndef start():\n    global CURRENT\n    CURRENT = TALLY\n"
    "def act():\n    start()\n    from sample import CURRENT\n    CURRENT.n = 1",
    "class A:\n    def look(self, xs: list): pass\n    def use(self): self.look(FLAT)\n"
    "def act():\n    class B(A):\n        def look(self, xs: list): xs.clear()\n    B().use()",
    "def act():\n    out = {}\n    out |= NAMED.items()\n    out['a'].clear()",
    "def act(): dict(**NAMED)['a'].clear()",
    "def act(): functools.reduce(operator.iadd, ROWS)",
    "def act(): functools.reduce(operator.iadd, [[0]], FLAT)",
    "def act(): dict.fromkeys('a', FLAT)['a'].clear()",
    "class Mixin:\n    def tag(self): self.tags.clear()\ndef act():\n    class Both(Mixin, Plan): pass\n"
    "    Both().tag()",
    "class Mixin:\n    def tag(self): self.tags.clear()\ndef act(): type('Both', (Mixin, Plan), {})().tag()",
    "@dataclass\nclass Log:\n    xs: list\n    def __init__(self, xs: list): self.xs = xs; xs.reverse()\n"
    "LOG = Log([])\nLOG.xs = FLAT\ndef act():\n    import dataclasses\n    dataclasses.replace(LOG)",
]
READING = [
    "if __name__ == '__main__':\n    own = Tally()\n    own.n = 1\n    for row in ROWS: print(row, t())",
    "def act(a: Tally, b: Tally): print('n' in vars(a), vars(a) == b.__dict__, vars(b))",
    "def act(): return functools.reduce(operator.mul, FLAT), list(itertools.accumulate(FLAT))",
    "SIZES = {'n': 1}\ndef act(): return dict.fromkeys(NAMED, 0), Tally(**SIZES)",
    "class Box(Tally):\n    def __init__(self):\n        super().__init__(1); Tally.__init__(self, 2)",
    "class Deck:\n    def __eq__(self, it): return self.cards.__eq__(it)\ndef f(): return FLAT == [0]",
    "def act(): return int([1, FLAT][0])",
    "def act(i): return FLAT[i] + ROWS[i][0] + len(NAMED['a']) + (i in FLAT) + sum(FLAT) + max(FLAT)",
    "def act(out: list):\n    for i, row in enumerate(ROWS): out.append(i + len(row))",
    "def act(out: list):\n    for name, row in sorted(NAMED.items()): out.append((name, row[0]))",
    "def act():\n    xs = list(FLAT)\n    xs.append(0)\n    ys = FLAT[:]\n    ys.sort()\n    return xs + ys",
    "def act():\n    rows = [row[:] for row in ROWS]\n    rows[0].append(0)",
    "def act():\n    rows = copy.deepcopy(ROWS)\n    rows[0].append(0)",
    "def act():\n    rows = ROWS.copy()\n    rows.pop()\n    rows.append([])",
    "def act():\n    rows = [list(row) for row in ROWS] + list(map(list, ROWS))\n    grow(rows[0])",
    "def act():\n    out = []\n    out.append(ROWS[0])\n    out.extend(FLAT)\n    return len(out)",
    "def act():\n    FLAT = []\n    FLAT.append(0)",
    "def first(xs): return xs[0]\ndef act(): return first(FLAT) + first(first(ROWS))",
    "def row(i): return ROWS[i]\ndef act(): return sum(row(0))",
    "def act(i, table=FLAT): return table[i]",
    "def act(): return sorted(NAMED, key=NAMED.get), max(ROWS, key=lambda row: row[0]), min(ROWS, key=len)",
    "def act(): print(FLAT, f'{ROWS}', ', '.join(NAMED), json.dumps(NAMED), '%s' % FLAT)",
    "log = logging.getLogger('x')\ndef act(): log.info('%s', ROWS)",
    "@require(lambda x: x in FLAT and ROWS)\ndef act(x: int) -> None: pass",
    "def act(): return [x for row in ROWS for x in row], dict(zip(NAMED, FLAT)), {*FLAT}.issubset(FLAT)",
    "def act():\n    match ROWS:\n        case [first, *_]: return len(first)",
    "class Box:\n    def __init__(self): self.table = FLAT\n    def get(self, i): return self.table[i]",
    "class Box:\n    def __init__(self): self.tags = []\n    def add(self): self.tags.append(0)",
    "class Box:\n    def set(self): self.fee = self.rate = self.n = self.LIMIT = 0",
    "class Box:\n    def __init__(self, **named):\n        for k, v in named.items(): setattr(self, k, v)",
    "class Box:\n    def __eq__(self, other): return vars(self) == vars(other) or self.__dict__ == {}",
    "class Box:\n    def _sum(self, xs): return sum(xs)\n    def total(self): return self._sum(FLAT)",
    "@dataclass\nclass Node:\n    fee: int\n    next: 'Node | None'\n"
    "def act(node: Node):\n    while node.next: node = node.next\n    node.fee = 0",
    "def act(node): node.LIMIT = node.helper = 0",
    "def act():\n    own = Tally()\n    own.n += 1\n    return own",
    "def act(xs: list[int]): xs.sort()",
    "FLAT.append(3)\nFLAT.pop()\nPlan.fee = 3\nTALLY.n = 0\nfor row in ROWS: row.sort()",
    "BOTH = []\nfor row in ROWS: BOTH.append(row)\nINDEX = {'rows': ROWS}\ncount = FLAT.count",
]


def spec_with(write, code):
    return write(f"{TABLES}{code}\n{CLAIM}")


def verdict_of(file):
    return run(f"{file}::t").only()


@pytest.mark.parametrize("code", CHANGING)
def test_state_that_the_project_can_change_is_no_constant(write, code):
    file = spec_with(write, code)
    spec = load(file)
    assert spec.t()
    spec.act()
    assert not spec.t()
    row = verdict_of(file)
    assert row.verdict == "unsupported" and "shared between calls" in row.reason


@pytest.mark.parametrize("code", READING)
def test_a_table_that_is_only_read_is_proved_with(write, code):
    row = verdict_of(spec_with(write, code))
    assert (row.verdict, row.reason) == ("proved", None)


OTHERS = {
    "objects that share their dict": """
        class Borg:
            shared = {}
            def __init__(self, n: int):
                self.__dict__ = self.shared
                self.n = n
        ONE = Borg(1)
        @theorem
        def t() -> bool: return ONE.n == 1
    """,
    "a constructor with a second name": """
        class Tally:
            def __init__(self, n: int = 0): self.n = n
            reset = __init__
        ONE = Tally(1)
        @theorem
        def t() -> bool: return ONE.n == 1
    """,
    "a class method without the decorator": """
        class Job:
            count = 0
            def bump(cls): cls.count += 1
            bump = classmethod(bump)
        @theorem
        def t() -> bool: return Job.count == 0
    """,
    "a virtual subclass that is registered later": """
        import abc
        class Shape(abc.ABC): pass
        def plug(): Shape.register(int)
        @theorem
        def t(n: int) -> bool: return not isinstance(n, Shape)
    """,
    "the keywords of a partial function": """
        def add(a: int, b: int) -> int: return a + b
        step = functools.partial(add, b=1)
        def hurry(): step.keywords["b"] = 2
        @theorem
        def t() -> bool: return step(1) == 2
    """,
    "a library's global": """
        import math
        def simplify(): math.pi = 3
        @theorem
        def t() -> bool: return math.pi > 3
    """,
    "a captured variable": """
        def counter():
            n = 0
            def bump():
                nonlocal n
                n += 1
            return bump, lambda: n
        bump, count = counter()
        @theorem
        def t() -> bool: return count() == 0
    """,
    "a variable of a suspended generator": """
        def counter():
            for n in range(3): yield lambda: n
        COUNTER = counter()
        count = next(COUNTER)
        @theorem
        def t() -> bool: return count() == 0
    """,
    **{
        f"a list that is kept by {member}": f"""
            from functools import cache, partial
            SEEN = [1]
            def size(items, *_): return len(items)
            class Report:
                count = {member}(partial(size, SEEN))
            def note(): SEEN.append(0)
            @theorem
            def t() -> bool: return {use} == 1
        """
        for member, use in [
            ("staticmethod", "Report.count()"),
            ("cache", "Report.count()"),
            ("property", "Report().count"),
        ]
    },
    "a field that a property may replace": """
        class Box:
            def __init__(self, size: int): self.size = size
        def fix(cls): cls.size = property(lambda self: 3, lambda self, new: None)
        @theorem
        def t(n: int) -> bool: return Box(n).size == n
    """,
    "a method that an input may hide": """
        @dataclass
        class Service:
            hours: int
            def rate(self) -> int: return 5
        def waive(service: Service): service.rate = lambda: 0
        @theorem
        def t(service: Service) -> bool: return service.rate() == 5
    """,
    "a named tuple's default": """
        class Bag(NamedTuple):
            items: list = []
        def fill(): Bag().items.append(0)
        @theorem
        def t() -> bool: return not Bag().items
    """,
    "an enum's value": """
        class Kind(Enum):
            ONE = [1]
        def fill(kind: Kind): kind.value.append(0)
        @theorem
        def t(kind: Kind) -> bool: return kind.value == [1]
    """,
    "a frozen record that is forced": """
        @dataclass(frozen=True)
        class Point:
            x: int
        ORIGIN = Point(0)
        def move(point: Point): object.__setattr__(point, "x", 1)
        @theorem
        def t() -> bool: return ORIGIN == Point(0)
    """,
    "a parameter without a type": """
        SEEN = [1]
        def add(items, item): items.append(item)
        @theorem
        def t() -> bool: return len(SEEN) == 1
    """,
    "a library's list": """
        import sys
        @theorem
        def t() -> bool: return len(sys.path) > 0
    """,
    "a library's list under a name of our own": """
        from sys import path
        @theorem
        def t() -> bool: return len(path) > 0
    """,
    "a builtin that a function hides": """
        def hide():
            global abs
            abs = int
        @theorem
        def t(n: int) -> bool: return abs(n) >= 0
    """,
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_shared_state_is_no_constant(decided, name):
    row = decided(OTHERS[name]).only()
    assert row.verdict == "unsupported" and "shared between calls" in row.reason


@pytest.mark.parametrize("member", ["__slots__ = ('size',)", "size = 1", "label: int = 0; size = 1"])
def test_a_constant_object_has_the_attributes_that_it_was_given(decided, member):
    row = decided(f"""
        class Box:
            {member}
            def __init__(self, size): self.size = size
        BOX = Box(5)
        @theorem
        def t(n: int) -> bool: return BOX.size + n == n + 5
    """).only()
    assert (row.verdict, row.reason) == ("proved", None)


def test_a_data_descriptor_comes_before_a_constant_objects_attribute(decided):
    row = decided("""
        class Doubled:
            def __get__(self, box, cls): return 2 * box.__dict__["size"]
            def __set__(self, box, size): raise AttributeError
        class Box:
            size = Doubled()
        BOX = Box()
        BOX.__dict__["size"] = 5
        @theorem
        def t(n: int) -> bool: return n != 123456789 * BOX.size or n == 123456789 * 5
    """).only()
    assert row.verdict in ("unsupported", "refuted")


def test_the_reason_names_the_line_that_may_change_it(write):
    file = spec_with(write, "def act():\n    xs = FLAT\n    xs.clear()")
    line = file.read_text().splitlines().index("    xs.clear()") + 1
    assert f"FLAT is shared between calls and may change at {file}:{line}" in verdict_of(file).reason


def test_a_proof_lists_the_values_that_it_read(write):
    assumed = " ".join(verdict_of(spec_with(write, "")).assumes)
    assert all(name in assumed for name in ("FLAT", "LIMIT", "Plan.fee", "TALLY")) and "helper" not in assumed


@pytest.mark.parametrize(
    ("change", "read", "verdict"),
    [
        ("note(n)", "len(SEEN)", "tested"),
        ("SEEN.append(n)", "len(SEEN)", "tested"),
        ("hash(n); Log.count += 1", "Log.count", "tested"),
        ("global COUNT; hash(n); COUNT += 1", "COUNT", "tested"),
        ("SEEN.append(n)", "n", "bounded"),
        ("global COUNT; COUNT += 1", "n", "bounded"),
    ],
)
def test_a_search_does_not_cover_state_outside_the_machine(decided, change, read, verdict):
    text = f"""
        SEEN, COUNT = [], 0
        note = SEEN.append
        class Log:
            count = 0
        def step(n: Tiny) -> Tiny:
            {change}
            return (n + 1) % 3
        def is_quiet(n: Tiny) -> bool: return {read} < 100
        machine = Machine(initial=[0], operations=[step], invariants=[is_quiet])
    """
    assert decided(text, "check").only("invariant").verdict == verdict


def test_a_search_does_not_cover_the_object_of_a_bound_method(decided):
    text = """
        @dataclass
        class Limit:
            most: int
            def allows(self, n: Tiny) -> bool: return n <= self.most
            def lower(self) -> None: self.most = 0
        LIMIT = Limit(5)
        def step(n: Tiny) -> Tiny: return (n + 1) % 3
        machine = Machine(initial=[0], operations=[step], invariants=[LIMIT.allows])
    """
    assert decided(text, "check").only("invariant").verdict == "tested"


@pytest.mark.parametrize(
    "change",
    [
        "def act(): sample.FLAT.clear()",
        "def act(): sample.grow(sample.FLAT)",
        "def act(plan): plan.fee = 0",
        "sample.FLAT.append(0)",
        "for each in [sample.TALLY]: each.n = 0",
        "sample.Plan.rate = lambda self: 0",
    ],
)
def test_a_module_that_the_claim_does_not_import_counts_too(write, cli, change):
    spec_with(write, "")
    write(textwrap.dedent(f"import sample\n{change}\n"), "other.py")
    rows = cli("prove", ".", "--format", "json").json["results"]
    is_done_on_import = change.startswith("sample.")
    assert [row["verdict"] for row in rows] == ["refuted" if is_done_on_import else "unsupported"]


@pytest.mark.parametrize("change", ["LIMIT = 0", "FLAT.clear()", "TALLY.n = 1", "Plan.fee = 0"])
def test_what_only_a_script_runs_comes_after_the_import(write, change):
    row = verdict_of(spec_with(write, f"if __name__ == '__main__':\n    {change}"))
    assert row.verdict == "unsupported" and "shared between calls" in row.reason


@pytest.mark.parametrize(("code", "verdict"), [("sample.LIMIT = 0", "unsupported"), ("sample.t()", "proved")])
def test_the_main_module_is_read_but_not_run(write, code, verdict):
    write(f"import sample\n{code}\nraise SystemExit\n", "__main__.py")
    assert verdict_of(spec_with(write, "")).verdict == verdict


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("class Free(sample.Plan):\n    fee = 0", "refuted"),
        ("def mute(plan: sample.Plan): plan.is_muted = True", "unsupported"),
    ],
)
def test_an_input_may_be_made_by_a_module_that_the_claim_does_not_import(write, cli, code, verdict):
    claim = "@theorem\ndef t(plan: Plan) -> bool: return plan.fee == 3 and not hasattr(plan, 'is_muted')"
    write(f"class Plan:\n    fee = 3\n{claim}")
    write(f"import sample\n{code}\n", "other.py")
    assert [row["verdict"] for row in cli("prove", ".", "--format", "json").json["results"]] == [verdict]


SETTINGS = """\
import sys, threading
from dataclasses import field
from annotated_types import Predicate
LIMIT, SIZES = 3, [3]
@dataclass
class Settings:
    limit: int = 3
    def allows(self, n: int) -> bool: return n <= self.limit
    def __call__(self, n: int) -> bool: return n <= self.limit
SETTINGS = Settings()
@dataclass
class Job:
    sizes: list[int] = field(default_factory=SIZES.copy)
class OfClass:
    def __get__(self, instance, cls): return LIMIT
class Plan:
    limit = OfClass()
def __getattr__(name):
    if name == "limit": return LIMIT
    raise AttributeError(name)
module = sys.modules[__name__]
@invariant(lambda self: self.n <= LIMIT)
@dataclass(frozen=True)
class Size:
    n: Literal[3, 4]
"""
LIFT = "def lift():\n    global LIMIT\n    LIMIT = SIZES[0] = SETTINGS.limit = 4\n"


@pytest.mark.parametrize(
    "claim",
    [
        "@require(SETTINGS.allows)\ndef t(n: int) -> bool: return n <= 3",
        "def t(n: Annotated[int, Predicate(SETTINGS)]) -> bool: return n <= 3",
        "def t() -> bool: return Job().sizes == [3]",
        "def t() -> bool: return Plan.limit == 3",
        "def t() -> bool: return module.limit == 3",
        "def t(size: Size) -> bool: return size.n == 3",
    ],
)
@pytest.mark.parametrize(("change", "verdict"), [("", "proved"), (LIFT, "unsupported")])
def test_state_that_is_reached_without_a_name(write, claim, change, verdict):
    assert verdict_of(write(f"{SETTINGS}{change}@theorem\n{claim}")).verdict == verdict


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("new.right.n += 1", "refuted"), ("assert new.left is not new.right", "refuted"), ("pass", "proved")],
)
def test_a_deep_copy_shares_what_its_original_does(decided, body, verdict):
    text = f"""
        @dataclass
        class Cell:
            n: int
        @dataclass
        class Pair:
            left: Cell
            right: Cell
        @theorem
        def t(pair: Pair) -> bool:
            new = copy.deepcopy(pair)
            {body}
            return new.left.n == pair.left.n
    """
    assert decided(text).only().verdict == verdict


def test_what_a_frozen_record_holds_may_change_after_its_checks(decided):
    text = """
        @dataclass
        class Cell:
            n: int
        @dataclass(frozen=True)
        class Checked:
            cell: Cell
            def __post_init__(self): assert self.cell.n >= 0
        @theorem
        def t(checked: Checked) -> bool: return checked.cell.n >= 0
    """
    row = decided(text).only()
    assert row.verdict == "bounded" and "has not changed since" in row.reason


METACLASS = "class Meta(type):\n    n = 0\nclass Box(metaclass=Meta): pass\ndef f(): Meta.n = 1\n"
LOCAL = "import threading\nOWN = threading.local()\ndef f(): OWN.depth = 1\n"
PATCHED = "from unittest import mock\ndef f(): return mock.patch.object(NIL, 'mark', True)\n"
NODES = """\
class Node:
    def __init__(self, mark: bool): self.mark: bool = mark
NIL = Node(False)
"""
CLAMPED = """\
class Clamp:
    def __get__(self, box, cls): return 0 if box is None else box.kept
    def __set__(self, box, n): box.kept = max(n, 0)
@dataclass
class Box:
    n: int = Clamp()
"""
SHAPES = """\
import abc
class Shape(abc.ABC):
    sides = 4
@Shape.register
class Dot:
    sides = 0
"""


@pytest.mark.parametrize(
    ("code", "parameter", "claim", "witness"),
    [
        (NODES, "node: Node", "node is not NIL", "t(NIL)"),
        (NODES, "node: Node", "node not in [NIL]", "t(NIL)"),
        (CLAMPED, "", "Box(-1) != Box(-2)", "t()"),
        (SHAPES, "shape: Shape", "shape.sides == 4", "t(Dot())"),
        (METACLASS, "", "Box.n == 0", "f() or t()"),
        (LOCAL, "", "getattr(OWN, 'depth', 0) == 0", "f() or t()"),
        (NODES + PATCHED, "", "not NIL.mark", "f().start() and t()"),
        ("def f(): f.done = True\n", "", "not hasattr(f, 'done')", "f() or t()"),
    ],
)
def test_what_an_object_may_hide_is_refused(write, code, parameter, claim, witness):
    file = write(f"{code}@theorem\ndef t({parameter}) -> bool: return {claim}")
    assert eval(witness, vars(load(file))) is False
    assert verdict_of(file).verdict == "unsupported"


@pytest.mark.parametrize(("first", "taken"), [("None", "NIL"), ("NIL", "None")])
def test_a_state_keeps_the_identity_of_a_constant_object(decided, first, taken):
    text = f"""
        @dataclass
        class Cursor:
            at: Node | None
            def move(self) -> None: self.at = {taken}
        machine = Machine(
            initial=Cursor({first}), operations=[Cursor.move], invariants=[lambda s: s.at is not NIL]
        )
    """
    assert decided(NODES + textwrap.dedent(text), "check").only("invariant").verdict == "refuted"
