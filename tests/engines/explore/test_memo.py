"""Remembering moves changes nothing that a search finds."""

import math

import pytest

from ruleproof.engines.explore import memo
from ruleproof.engines.resources import Resources

# Each wheel is turned by its neighbor. The last wheels lie in a second word if the label is long.
WHEELS = """
from annotated_types import Len
Wheel = Annotated[int, Interval(ge=0, lt=4)]
Notch = Annotated[int, Interval(ge=0, le={notches})]
@dataclass(frozen=True)
class Wheels:
    label: Annotated[int, Interval(ge=0, le=2**{label})]
    at: Annotated[tuple[Notch, ...], Len(4, 4)]
@require(lambda wheels, wheel: wheels.at[wheel] != wheels.at[wheel - 1] + 2)
def turn(wheels: Wheels, wheel: Wheel) -> Wheels:
    step = {step}
    return Wheels(wheels.label, tuple((x + step) % 7 if at == wheel else x for at, x in enumerate(wheels.at)))
m = Machine(initial=Wheels(1, (0,) * 4), operations=[turn], invariants=[lambda wheels: {invariant}])
"""
STEADY, FAILING = "1 + wheels.at[wheel - 1] % 2", "1 + 6 // (5 - wheels.at[wheel - 1]) % 2"


@pytest.mark.parametrize(("notches", "label"), [(6, 1), (200, 50)], ids=["tables", "caches of two words"])
@pytest.mark.parametrize(
    ("step", "invariant"), [(STEADY, "True"), (STEADY, "wheels.at != (3, 6, 1, 5)"), (FAILING, "True")]
)
def test_a_search_finds_the_same_with_and_without(decided, monkeypatch, notches, label, step, invariant):
    text = WHEELS.format(notches=notches, label=label, step=step, invariant=invariant)
    found, remembered, compile = [], [], memo.Memo.compile
    monkeypatch.setattr(memo.Memo, "compile", lambda *each: remembered.append(each[2]) or compile(*each))
    for least in (math.inf, 0):
        monkeypatch.setattr(memo, "_LEAST_TERMS", least)
        monkeypatch.setattr(memo, "_LEAST_TERMS_FOR_A_CACHE", least)
        run = decided(text, "check", resources=Resources(threads=2))
        found.append((run.machines, [(row.verdict, row.counterexample) for row in run.results]))
    assert found[0] == found[1] and remembered == [0, 1, 2, 3]
    assert any(counterexample for _, counterexample in found[0][1]) == (
        step is FAILING or invariant != "True"
    )
