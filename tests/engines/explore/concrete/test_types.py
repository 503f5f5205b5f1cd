"""Compiled code accepts an argument only if the monitor does."""

from ruleproof.engines.explore.concrete.compiled import Compiled
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.project.loading.loader import open_spec
from ruleproof.runtime.monitor import monitored
from ruleproof.runtime.violations import Violation

PRELUDE = """
from collections.abc import Collection, Mapping
class Color(Enum):
    RED, BLUE = 1, 2
class Pair(NamedTuple):
    x: int
    y: int
@dataclass(frozen=True)
class Dot:
    x: Digit
VALUES = (
    0, 1, 9, 10, -1, 2**62 - 1, True, False, None, "", "a", Color.RED, Color.BLUE, (), (1,), (1, 2), (True,
    10), ((1,), (10,)), (None, "a"), Pair(1, 2), Dot(1), (Dot(1),), frozenset(), frozenset({1, 10}),
    frozenset({1}), Map({Color.RED: 1}), Map({Color.RED: 1, Color.BLUE: 2}), Map({Color.RED: 10}), [], [1],
    [10], {1}, {1: 10},
)
"""
TYPES = """
int; bool; str; None; Digit; Nat1; Color; Literal[1]; Literal[True]; Literal["a", Color.RED]; Digit | None
object; Annotated[int, MultipleOf(3)]; Annotated[int, Predicate(lambda n: n != 9)]; tuple[int, int]
tuple[Digit, ...]; Annotated[tuple[int, ...], MaxLen(1)]; tuple[tuple[Digit, ...], ...]; tuple[()]; Pair; Dot
tuple[Dot, ...]; frozenset[Digit]; Map[Color, Digit]; Annotated[Map[Color, int], Total]; list[Digit]; set[int]
dict[int, Digit]; Sequence[Digit]; Collection[Digit]; Mapping[Color, Digit]; float
tuple[Digit, bool] | tuple[bool, int]
"""
NOT_COMPILED = "Annotated[int, MultipleOf(3)]"


def test_a_type_admits_the_values_that_the_monitor_admits(write):
    types = [each for line in TYPES.strip().splitlines() for each in line.split("; ")]
    functions = "".join(f"def f{at}(a: {each}): return 1\n" for at, each in enumerate(types))
    table = f"ALL = ({', '.join(f'f{at}' for at in range(len(types)))})\n"
    file = write(f"{PRELUDE}{functions}{table}def main(at, a): return ALL[at](VALUES[a])\n")
    module = open_spec(file.parent, {}).module("sample")
    code = Compiled(module.main, checks_types=True, is_optimized=False)

    def passes(call, *arguments):
        try:
            return bool(call(*arguments))
        except (NotCompiled, Violation):
            return False

    differences = [
        (each, value, is_admitted)
        for at, each in enumerate(types)
        for a, value in enumerate(module.VALUES)
        if (is_admitted := passes(monitored, module.main, at, a))
        != passes(code.on_flat, code.catalog.flat((at, a)))
    ]
    assert {(each, is_admitted) for each, _, is_admitted in differences} == {(NOT_COMPILED, True)}
