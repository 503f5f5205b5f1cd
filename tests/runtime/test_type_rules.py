from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

import pytest
from annotated_types import MaxLen, Predicate

from ruleproof import Map, Nat, Total
from ruleproof.declarations.types.annotations import read_type
from ruleproof.runtime.conformance import checker


class Pair(NamedTuple):
    a: Nat
    b: int


@pytest.mark.parametrize(
    ("annotation", "inside", "outside"),
    [
        (bool, True, 1),
        (Nat, True, -1),
        (Literal[True, "a"], "a", 1),
        (Nat | None, None, "0"),
        (tuple[Nat, str], (0, ""), (0, "", 0)),
        (Annotated[list[Nat], MaxLen(1)], [0], [0, 0]),
        (dict[str, Nat], {"a": 0}, {"a": -1}),
        (Annotated[Map[bool, int], Total], Map({False: 0, True: 0}), Map({True: 0})),
        (Annotated[Nat, Predicate(lambda n: 1 // (n + 1))], 0, -1),
        (Pair, Pair(0, -1), Pair(-1, 0)),
        (Sequence[Nat], range(2), Pair(0, -1)),
        (Mapping[str, Nat], Map({"a": 0}), {0: 0}),
        (Iterable[Nat], iter([-1]), {0: -1}.values()),
    ],
)
def test_a_type_has_its_values_and_no_others(annotation, inside, outside):
    fits = checker(read_type(annotation, {}))
    assert (fits(inside), fits(outside)) == (True, False)
