"""A machine that is wide enough for every step of a round, with a state of one word or of several."""

DIALS = """
from annotated_types import Len
Dial = Annotated[int, Interval(ge=0, lt=6)]
@dataclass(frozen=True)
class Dials:
    at: Annotated[tuple[Digit, ...], Len(6, 6)]
    label: Annotated[int, Interval(ge=0, le={label})] = {label}
@require(lambda dials, dial: dials.at[dial] < 7)
def turn(dials: Dials, dial: Dial) -> Dials:
    return Dials(tuple(each + (at == dial) for at, each in enumerate(dials.at)))
def rest(dials: Dials) -> Dials: return dials
m = Machine(initial=Dials((0,) * 6), operations=[turn, rest], invariants=[lambda dials: {invariant}])
"""
STATES, TRANSITIONS, DEPTH = 8**6, 6 * 7 * 8**5 + 8**6, 42


def dials(invariant="True", label=1):
    return DIALS.format(invariant=invariant, label=label)
