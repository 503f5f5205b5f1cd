"""Each claim fails in CPython, so it must have no proof for any size."""

import pytest

from ruleproof.budget import SECOND, Budget
from ruleproof.engines.prove.any_size import as_a_lemma
from ruleproof.engines.prove.functions import Callees
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.violations import Violation
from tests.differential.unbounded.compare import loaded
from tests.differential.unbounded.programs import Function

CLAIMS = {
    "a loop over a set does not go through a tree without end": (
        """
@theorem
def claim(flags: frozenset[bool], marks: dict[Link, bool], link: Link) -> bool:
    for flag in flags:
        marks[link] = flag
    return link in marks
""",
        "frozenset(), {}, Link(1, None)",
    ),
    "equal trees may hold Counters with different keys": (
        """
@dataclass(frozen=True)
class Bag:
    counts: Counter[int]
    rest: "Bag | None"

@theorem
def claim(a: Bag, b: Bag) -> bool:
    return a != b or len(a.counts) == len(b.counts)
""",
        "Bag(Counter({1: 0}), None), Bag(Counter(), None)",
    ),
    "a lemma about a list holds on the paths where it has no item to lose": (
        """
@theorem
def claim(xs: list[int], ys: tuple[int, ...]) -> bool:
    if xs:
        xs.pop()
        return sorted(ys) != xs or len(ys) == len(xs)
    return len(ys) > 0
""",
        "[], ()",
    ),
    "a dict takes a Counter by its keys, and not as pairs": (
        """
@theorem
def claim(pairs: list[tuple[int, int]]) -> bool:
    return all(isinstance(key, int) for key in dict(Counter(pairs)))
""",
        "[(1, 2)],",
    ),
    "a record is not valid before its invariant is checked": (
        """
@invariant(lambda self: all(each.key >= 0 for each in {self} | set(self.children)))
@dataclass(frozen=True)
class Bush:
    key: int
    children: tuple["Bush", ...]

@theorem
def claim(key: int, children: tuple[Bush, ...]) -> bool:
    return Bush(key, children).key >= 0
""",
        "-1, ()",
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_false_claim_is_not_proved(name):
    text, arguments = CLAIMS[name]
    with loaded([Function("claim", text=text)]) as names:
        claim, budget = FunctionClaim("claim", names["claim"]), Budget(steps=SECOND)
        with pytest.raises(Violation):
            claim.run(dict(zip(claim.parameters, eval(arguments, names), strict=True)))
        assert as_a_lemma(Callees().proof_of(claim, budget), budget) is None
