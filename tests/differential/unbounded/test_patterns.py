"""What a proof for any size knows of patterns and numerals never rules out what CPython does.

`python -m tests.differential.unbounded.test_patterns COUNT` tries so many random patterns.
"""

import random
import sys
from collections import Counter

from ruleproof.budget import SECOND, Budget
from ruleproof.driver.auditing.any_size import Comparison, run_of
from ruleproof.engines.prove.any_size import ANY_SIZE
from ruleproof.engines.prove.functions import Callees
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.obligations.cases import Case
from tests.differential.unbounded.compare import loaded
from tests.differential.unbounded.programs import Function
from tests.symbolic.stdlib.strings import PATTERN_ALPHABETS, random_pattern

NUMERALS = {
    "s: str -> int(s)": ["7", "-10", "+0", "", "-", " 1", "1_0", "a", "\u0663"],
    "s: int -> f'{s:+04d}', int(str(s))": [0, -7, 10, 999, -1000],
}


def outcomes(lines):
    """For each input: whether CPython's outcome is impossible, is the only one left, or is one of several."""
    parts = [each.split(" -> ") for each in lines]
    texts = [f"import re\ndef f{at}({head}):\n    return {body}\n" for at, (head, body) in enumerate(parts)]
    with loaded([Function(f"f{at}", text=text) for at, text in enumerate(texts)]) as names:
        for at, (line, inputs) in enumerate(lines.items()):
            claim = FunctionClaim(f"f{at}", names[f"f{at}"])
            proof = Callees().proof_of(claim, Budget())
            obligation = proof.apart(ANY_SIZE, Budget()).obligation(Case(), is_inductive=True)
            runs = [run_of(claim, {"s": each}, Budget()) for each in inputs]
            ask = Comparison(obligation, runs).is_possible
            for run, given in enumerate(inputs):
                same, other = (ask(each, run, Budget(steps=SECOND // 20)) for each in ("the same", "another"))
                yield f"{line} at {given!a}" if same is False else "determined" if other is False else "open"


def searches(count, seed):
    chance, lines = random.Random(seed), {}
    for _ in range(count):
        pattern, name = random_pattern(chance), chance.choice(["match", "fullmatch", "search"])
        search = f"re.{name}({pattern.pattern!r}, s, {pattern.flags})"
        letters = (
            chance.choices(chance.choice(PATTERN_ALPHABETS), k=chance.randint(0, 4)) for _ in range(200)
        )
        by_outcome = {str(getattr(getattr(pattern, name)(s), "regs", "")): s for s in map("".join, letters)}
        lines[f"s: str -> (m := {search}) and (m.span(), m.groups())"] = list(by_outcome.values())[:4]
    return lines


def test_the_facts_allow_what_cpython_does_and_often_nothing_else():
    found = Counter(outcomes({**NUMERALS, **searches(8, 0)}))
    assert found.keys() == {"determined", "open"}


if __name__ == "__main__":
    print(Counter(outcomes(searches(int(sys.argv[1]), 1))))
