from collections import OrderedDict, defaultdict, deque
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pytest

import ruleproof
from ruleproof import Map, RuleproofError
from ruleproof.declarations.types.annotations import read_type
from ruleproof.runtime.literals import read
from ruleproof.runtime.literals import write as written
from ruleproof.runtime.namesakes import tell_apart


def test_values_are_read_back_as_they_were_written(write):
    module = ruleproof.load(
        write("""
        class Hue(Enum):
            RED = 1
        class Pair(NamedTuple):
            a: Hue | None
            b: tuple[str, ...]
        @dataclass
        class Bag:
            items: Map[Pair, frozenset[int]]
            notes: dict[int, list[set[int]]]
        """)
    )
    key = module.Pair(module.Hue.RED, ("it's",))
    value = module.Bag(Map({key: frozenset({-1, 10**30})}), {1: [set(), {2}]})
    assert read(written(value), read_type(module.Bag, {})) == value


@pytest.mark.parametrize(
    "text", ["__import__('os').getcwd()", "open('x')", "[x for x in ()]", "1 +", "{**{}}"]
)
def test_reading_a_value_runs_nothing(text):
    with pytest.raises(RuleproofError, match="cannot read"):
        read(text, read_type(int, {}))


NAMESAKES = """
def with_rate(rate):
    @dataclass(frozen=True)
    class Plan:
        n: Tiny
        def cost(self) -> int: return rate
    return Plan
Dear, Free = with_rate(1), with_rate(0)
OTHERS = with_rate(2), with_rate(3)
class Lamp:
    class State(Enum):
        ON = 1
class Tap:
    class State(Enum):
        ON = 1
Anything = Dear | Free | OTHERS[0] | OTHERS[1] | Lamp.State | Tap.State
@theorem
def costs(plan: Dear | Free) -> bool: return plan.cost() > 0
"""


def test_classes_of_one_name_are_read_back_as_themselves(write):
    module = ruleproof.load(write(NAMESAKES))
    tell_apart([described := read_type(module.Anything, {})])
    values = [cls(0) for cls in (module.Dear, module.Free, *module.OTHERS)]
    values += [module.Lamp.State.ON, module.Tap.State.ON]
    assert [read(written(each), described) for each in values] == values
    assert read("Plan(n=0)", described) in values  # As an earlier version saved it.


def test_a_saved_counterexample_keeps_which_namesake_it_is(cli, write):
    done = cli("prove", write(NAMESAKES))
    assert "plan = sample_Free(n=0)" in done.stdout
    assert cli("replay", ".ruleproof/failures/sample.costs.json").returncode == 1


@pytest.mark.parametrize(
    "value",
    [
        Decimal("-0.10"),
        date(2025, 1, 3),
        timedelta(days=-1, seconds=5),
        datetime(2025, 1, 3, 4, 5),
        deque([float("inf")], maxlen=3),
        OrderedDict(b=1, a=2),
        defaultdict(list, a=[1]),
        bytearray(b"\xff"),
        UUID(int=5),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_of_the_standard_library_reads_back(value):
    assert repr(read(written(value), read_type(object, {}))) == repr(value)
