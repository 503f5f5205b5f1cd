"""What is read from the text of a class's methods holds only if no other code gets round them."""

import pytest

from ruleproof import RuleproofError

pytestmark = pytest.mark.usefixtures("without_hunting")

LOGGED = """
def logged(method):
    def wrapper(*args): return method(*args)
    return wrapper
"""


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ("    def put(self, n: int): self.cells[0] = n", "refuted"),
        ("    def load(self, ns: list[int]): self.cells[:] = ns", "refuted"),
        ("    @logged\n    def put(self, n: int): self.cells = [n]", "bounded"),
        ("    def put(self, n: int): cells = self.cells; cells[0] = n", "bounded"),
        ("    def put(self, name: str, n: int): setattr(self, name, [n])", "bounded"),
        ("    def reset(self): self.cells = others = [None]; others.append(1)", "bounded"),
        ("    def view(self): return self.cells", "bounded"),
        ("def put(board: Board, n: int): board.cells.append(n)", "bounded"),
        ("def put(self, n: int): self.cells = [n]", "bounded"),
        ("def put(cells): cells.append(1)\ndef fill(board): put(board.cells)", "bounded"),
        ("    def view(self) -> list: return self.cells", "bounded"),
        ("    def view(self) -> list[int | None]: return self.cells", "bounded"),
        ("def put(cells: list): cells.append(1)\ndef fill(board): put(board.cells)", "bounded"),
        ("    def view(self) -> Sequence: return self.cells", "proved"),
        ("    def view(self) -> list[None]: return self.cells", "proved"),
        ("def count(board): cells = board.cells; return len(cells) + len(sorted(cells))", "proved"),
    ],
)
def test_an_inferred_type_is_trusted_only_if_nothing_else_fills_the_attribute(decided, more, verdict):
    text = f"""{LOGGED}
class Board:
    def __init__(self): self.cells = [None]
{more}
@theorem
def is_empty(board: Board) -> bool: return 1 not in board.cells
"""
    assert decided(text).only().verdict == verdict


LENIENT = """
def lenient(function):
    @functools.wraps(function)
    def wrapper(value):
        try: return function(value)
        except ValueError: return None
    return wrapper
"""
SOURCES = f"""{LENIENT}
from collections import OrderedDict, defaultdict
LIMIT = 1
TOP = 1
def lift():
    global LIMIT
    LIMIT = None
@lenient
def parsed(text: str) -> int: return int(text)
"""


@pytest.mark.parametrize(
    ("methods", "claim", "verdict"),
    [
        (["(self, xs: list[int]): self.a = xs[1:]"], "None not in box.a", "proved"),
        (["(self, pair: tuple[int, int]): self.a = pair[1:]"], "len(box.a) == 2", "unsupported"),
        (["(self): self.a = TOP"], "box.a is not None", "proved"),
        (["(self): self.a = LIMIT"], "box.a is not None", "bounded"),
        (["(self, *TOP): self.a = TOP"], "box.a != ()", "unsupported"),
        (["(self, text: str): self.a = parsed(text)"], "box.a is not None", "unsupported"),
        (["(self, name: str = False): self.a = name"], "len(box.a) >= 0", "unsupported"),
        (
            [
                "(self): self.a = defaultdict(int)",
                "(self, key: int): self.a[key] += 1",
                "(self, key: None): return self.a[key]",
            ],
            "None not in box.a",
            "refuted",
        ),
        (
            [
                "(self): self.a = OrderedDict()",
                "(self, pair: tuple[int, int]): self.a[pair] = 0",
                "(self, pairs: list[tuple[int, int]]): self.a.update(pairs)",
            ],
            "5 not in box.a",
            "unsupported",
        ),
    ],
)
def test_an_inferred_type_has_all_that_the_methods_may_store(decided, methods, claim, verdict):
    body = "\n".join(
        f"    def {name}{rest}" for name, rest in zip(("__init__", "one", "two"), methods, strict=False)
    )
    text = f"{SOURCES}\nclass Box:\n{body}\n@theorem\ndef t(box: Box) -> bool: return {claim}"
    assert decided(text).only().verdict == verdict


def test_a_check_under_a_decorator_tells_nothing_of_the_objects(decided):
    text = f"""{LENIENT}
@dataclass
class Box:
    n: int
    @lenient
    def __post_init__(self):
        if self.n < 1: raise ValueError
@theorem
def t(box: Box) -> bool: return box.n >= 1
"""
    assert decided(text).only().verdict == "refuted"


def test_a_dict_that_is_made_of_pairs_gets_no_inferred_type(decided):
    row = decided("""
        class Table:
            def __init__(self, pairs: list[tuple[int, int]]): self.rows = dict(pairs)
        @theorem
        def lacks_five(table: Table) -> bool: return 5 not in table.rows
        """).only()
    assert row.verdict == "unsupported"


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ("", "proved"),
        ("def size(bag: Bag): return len(bag._items)", "proved"),
        ("def peek(bag: Bag): return bag._items", "bounded"),
        ("    @logged\n    def items(self): return self._items", "bounded"),
        ("    items = property(lambda self: self._items)", "bounded"),
        ("    def clone(self): return copy.copy(self)", "bounded"),
    ],
)
def test_a_private_list_may_be_shared_if_any_code_lets_it_out(decided, more, verdict):
    text = f"""{LOGGED}
class Bag:
    def __init__(self): self._items: Annotated[list[bool], MaxLen(1)] = []
    def clear(self): self._items.clear()
{more}
@theorem
def leaves_others(bag: Bag, other: Annotated[list[bool], MaxLen(1)]) -> bool:
    before = len(other)
    bag.clear()
    return len(other) == before
"""
    assert decided(text).only().verdict == verdict


@pytest.mark.parametrize(
    ("value", "verdict"),
    [("pool.copy()", "bounded"), ("pool[:]", "bounded"), ("pool + 1", "bounded"), ("given.copy()", "proved")],
)
def test_a_class_of_the_project_need_not_copy_where_a_list_would(decided, value, verdict):
    row = decided(f"""
        class Pool:
            def copy(self): return self.items
            def __add__(self, n): return self.items
            def __getitem__(self, part): return self.items
        class Pair:
            def __init__(self, pool: Pool, given: list[bool]):
                self.a: Annotated[list[bool], MaxLen(1)] = {value}
                self.b: Annotated[list[bool], MaxLen(1)] = {value}
        @theorem
        def are_apart(pair: Pair) -> bool: return pair.a is not pair.b
        """).only()
    assert row.verdict == verdict


@pytest.mark.parametrize(("result", "verdict"), [("self", "bounded"), ("self.n", "proved")])
def test_a_private_object_can_hand_itself_out(decided, result, verdict):
    row = decided(f"""
        class Node:
            n: Tiny = 0
            def get(self): return {result}
        class Owner:
            def __init__(self): self._node: Node = Node()
            def get(self): return self._node.get()
        @theorem
        def are_apart(owner: Owner, node: Node) -> bool: return owner._node is not node
        """).only()
    assert row.verdict == verdict


@pytest.mark.parametrize("between", ["check()", "self.back[0]"])
def test_an_exception_can_leave_a_moved_list_in_both_fields(decided, between):
    row = decided(f"""
        def check(): raise ValueError
        class Queue:
            def __init__(self):
                self.front: Annotated[list[bool], MaxLen(1)] = []
                self.back: Annotated[list[bool], MaxLen(1)] = []
            def turn(self):
                self.front = self.back
                {between}
                self.back = []
        @theorem
        def are_apart(queue: Queue) -> bool: return queue.front is not queue.back
        """).only()
    assert row.verdict == "refuted"


@pytest.mark.parametrize(
    ("start", "load", "verdict"),
    [
        ("self.load()", "def load(self): self.n = 1", "proved"),
        ("with contextlib.suppress(ValueError): self.n = int('x')", "", "bounded"),
        ("self.load()", "def load(self): self.n = yield", "bounded"),
        ("self.load()", "@skipped\n    def load(self): self.n = 1", "bounded"),
    ],
)
def test_an_attribute_may_be_unset_if_its_assignment_need_not_run(decided, start, load, verdict):
    text = f"""
import contextlib
def skipped(method):
    @functools.wraps(method)
    def wrapper(self): pass
    return wrapper
class Meter:
    n: int
    def __init__(self):
        {start}
    {load}
@theorem
def can_be_read(meter: Meter) -> bool: return meter.n == meter.n
"""
    assert decided(text).only().verdict == verdict


@pytest.mark.parametrize(
    "override",
    [
        "    @logged\n    def fee(self): return super().fee()",
        "    def fee(self): return 1\ndef plain_fee(plan): return Plan.fee(plan)",
    ],
)
def test_a_claim_covers_a_subclass_that_reaches_it_past_its_override(decided, override):
    text = f"""{LOGGED}
class Plan:
    def rate(self): return 1
    @ensure(lambda result: result > 0)
    def fee(self) -> int: return self.rate()
class Free(Plan):
    def rate(self): return 0
{override}
"""
    assert decided(text).only().verdict == "refuted"


def machine_with(result, body):
    return f"""
@dataclass
class Tally:
    n: Digit
    def update(self, n): return Tally(n)
    def step(self, is_new: bool){result}:
        {body}
class Outcome(NamedTuple):
    state: Tally
m = Machine(initial=Tally(0), operations=[Tally.step], invariants=[lambda tally: tally.n < 2])
"""


@pytest.mark.parametrize(
    "body",
    [
        "return self.update(2)",
        "self = copy.copy(self); self.n = 2; return self",
        "if is_new: return Tally(2)\n        self.n = 1; return self",
    ],
)
def test_a_method_that_only_seems_to_change_self_moves_to_its_result(decided, body):
    assert decided(machine_with(' -> "Tally"', body), "check").only("invariant").verdict == "refuted"


@pytest.mark.parametrize(
    ("result", "value"),
    [('"Outcome"', "Outcome(Tally(2))"), ('"tuple[Tally, int] | None"', "None")],
)
def test_a_result_that_may_hold_the_next_state_is_an_error(decided, result, value):
    with pytest.raises(RuleproofError, match="unclear what the next state is"):
        decided(machine_with(f" -> {result}", f"return {value}"), "check")


def test_a_result_of_any_class_is_judged_by_what_it_is(decided):
    found = decided(machine_with(" -> object", "return Tally(2)"), "check")
    assert found.only("invariant").verdict == "refuted"


def test_a_result_without_a_type_may_hold_the_next_state_too(decided):
    with pytest.raises(RuleproofError, match="unclear what the next state is"):
        decided(machine_with("", "return Outcome(Tally(2))"), "check")


def test_rare_forms_are_not_misread(decided):
    found = decided("""
        from enum import IntEnum
        LIMIT = 3
        class Level(IntEnum):
            LOW = 1
        class Vector:
            def __iter__(self): yield 1
            def __radd__(self, other): return 0
        @theorem
        def global_is_local(LIMIT: Tiny) -> bool:
            def read():
                global LIMIT
                return LIMIT
            return read() == LIMIT
        @theorem
        def extends(n: Tiny) -> bool:
            items = [n]
            items += Vector()
            return items == [n, 1]
        @theorem
        def does_not_match(level: Level) -> bool:
            try:
                match level:
                    case Level(_): return False
            except TypeError:
                return True
        """)
    assert [row.verdict for row in found.results] == ["unsupported", "unsupported", "refuted"]
