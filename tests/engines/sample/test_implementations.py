"""A Python object is tested against a machine."""

from collections import deque

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

import ruleproof

QUEUE = """
    @dataclass(frozen=True)
    class Line:
        items: tuple[Tiny, ...] = ()
        served: int = 0

    @require(lambda s: len(s.items) < 2)
    def put(s: Line, item: Tiny) -> Line: return replace(s, items=(*s.items, item))
    @raises(IndexError)
    def get(s: Line) -> tuple[Line, Tiny]: return Line(s.items[1:], s.served + 1), s.items[0]
    line = Machine(initial=Line(), operations=[put, get])

    def toss(side: Tiny) -> Tiny: return choose([1, 2])
    def look(side: Tiny) -> tuple[Tiny, Tiny]: return side, side
    coin = Machine(initial=[0, 1], operations=[toss, look])
"""


class Queue:
    def __init__(self):
        self.items = deque()

    def put(self, item):
        self.items.append(item)

    def get(self):
        return self.items.popleft()


class Stack(Queue):
    def get(self):
        return self.items.pop()


class Lenient(Queue):
    def get(self):
        return self.items.popleft() if self.items else None


class Coin:
    def __init__(self, side):
        self.side = side

    def toss(self):
        self.side = 2

    def look(self):
        return self.side


class Restless(Coin):
    def look(self):
        self.side = {1: 2, 2: 1}.get(self.side, 0)
        return 3 - self.side if self.side else 0


def play(machine, phases=(Phase.generate,), **options):
    test = seed(0)(ruleproof.state_machine(machine, **options))
    quick = settings(max_examples=10, stateful_step_count=12, database=None, deadline=None, phases=phases)
    run_state_machine_as_test(test, settings=quick)
    return test.fired


@pytest.fixture
def spec(write):
    return ruleproof.load(write(QUEUE))


def test_a_right_object_passes_though_it_keeps_its_data_in_another_class(spec):
    assert min(play(spec.line, implementation=Queue, retrieve=lambda q: {"items": q.items}).values()) > 5


def test_a_wrong_result_is_shrunk_to_the_shortest_run(spec):
    with pytest.raises(AssertionError, match=r"after get\(\), Stack differs from line") as caught:
        play(spec.line, (Phase.generate, Phase.shrink), implementation=Stack)
    assert "the result is 1 in the object, and 0 in the machine" in str(caught.value)
    assert str(caught.value).endswith("the calls: put(0), put(1), get()")


def test_a_wrong_state_names_the_field(spec):
    with pytest.raises(AssertionError, match="served is 0 in the object, and 1 in the machine"):
        play(spec.line, implementation=Queue, retrieve=lambda q: spec.Line(tuple(q.items), 0))


def test_a_declared_exception_must_be_raised(spec):
    with pytest.raises(AssertionError, match="the object returns None, and the machine raises IndexError"):
        play(spec.line, implementation=Lenient)


def test_the_object_may_make_any_of_the_machines_choices_but_must_keep_to_it(spec):
    assert play(spec.coin, implementation=Coin)["look"]
    with pytest.raises(AssertionError, match=r"after look\(\)"):
        play(spec.coin, implementation=Restless)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"implementation": dict}, "dict has no method put"),
        ({"implementation": Queue()}, "implementation= takes a class"),
        ({"retrieve": len}, "retrieve= needs implementation="),
        ({"implementation": Queue, "retrieve": lambda q: {"item": ()}}, "Did you mean items?"),
    ],
)
def test_misuse_names_the_fix(spec, options, message):
    with pytest.raises(ruleproof.RuleproofError, match=message):
        play(spec.line, **options)


def test_an_argument_is_drawn_from_the_state_where_a_precondition_says_so(write):
    spec = ruleproof.load(
        write("""
        def lend(out: frozenset[int]) -> frozenset[int]: return out | {987_654 + len(out)}
        @require(lambda out, number: number in out)
        def give_back(out: frozenset[int], number: int) -> frozenset[int]: return out - {number}
        desk = Machine(initial=frozenset(), operations=[lend, give_back])
    """)
    )
    assert play(spec.desk)["give_back"] > 5
