import pytest

import ruleproof
from ruleproof import Map, RuleproofError
from ruleproof.declarations.types.annotations import read_type
from ruleproof.runtime.literals import read
from ruleproof.runtime.literals import write as written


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
