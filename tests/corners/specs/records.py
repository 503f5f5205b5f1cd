"""Dataclasses and NamedTuples: generated and hand-written methods, invariants and bounds of fields."""

from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

from annotated_types import Interval
from icontract import ensure, invariant, require

Small = Annotated[int, Interval(ge=-2, le=2)]
Part = Annotated[int, Interval(ge=0, le=3)]
Hour = Annotated[int, Interval(ge=0, le=23)]


class Point(NamedTuple):
    x: Small
    y: Small = 0


@dataclass(frozen=True, order=True)
class Version:
    major: Part
    minor: Part
    build: Part = field(default=0, compare=False)


@dataclass(frozen=True, eq=False)
class Ratio:
    top: Small
    bottom: Annotated[int, Interval(ge=1, le=3)]

    def __eq__(self, other):
        return self.top * other.bottom == other.top * self.bottom

    def __bool__(self):
        return self.top != 0


@invariant(lambda self: self.start < self.end)
@dataclass(frozen=True)
class Shift:
    start: Hour
    end: Hour


@dataclass
class Tank:
    level: int
    capacity: int = 3

    def __post_init__(self):
        if self.capacity <= 0:
            raise ValueError("a tank must hold something")
        self.level = min(self.level, self.capacity)

    @property
    def room(self):
        return self.capacity - self.level

    def pour_into(self, other):
        amount = min(self.level, other.room)
        other.level, self.level = other.level + amount, self.level - amount


@dataclass(eq=False)
class Ticket:
    number: int


@ensure(lambda p, result: result == (p.y, p.x, p[0], 0))
def holds_named_tuple_is_a_tuple(p: Point) -> tuple[int, ...]:
    x, y = p
    return p._replace(x=y, y=x) + Point(x)


@ensure(lambda a, b, result: result[0] == (4 * a.major + a.minor < 4 * b.major + b.minor))
@ensure(lambda result: result[1])
def holds_order_skips_uncompared_fields(a: Version, b: Version) -> tuple[bool, bool]:
    return a < b, a == replace(a, build=b.build)


@ensure(lambda a, b, result: result == (a.top * b.bottom == b.top * a.bottom,) * 3)
def holds_own_equality_serves_in_and_not_equal(a: Ratio, b: Ratio) -> tuple[bool, bool, bool]:
    return a in [b], not a != b, (a, 1) == (b, 1)  # noqa: SIM202


@ensure(lambda level, capacity, result: result == max(capacity + 1 - level, 0))
def holds_post_init_and_property(level: Hour, capacity: Part) -> int:
    return Tank(level, capacity=capacity + 1).room


@ensure(lambda shift, result: result.end - result.start == shift.end - shift.start > 0)
def holds_invariant_is_assumed_and_kept(shift: Shift) -> Shift:
    return Shift(end=23 - shift.start, start=23 - shift.end)


@ensure(lambda shift, result: shift.start <= result < shift.end)
def fails_discarded_record_breaks_its_invariant(shift: Shift) -> int:
    morning = Shift(shift.start, (shift.start + shift.end) // 2)
    return morning.start


@ensure(lambda p, result: result >= abs(p.y))
def fails_field_leaves_its_type(p: Point, turn: bool) -> int:
    moved = Point(p.x + (p.y == 2), -p.y) if turn else p
    return abs(moved.x) + abs(moved.y)


@ensure(lambda a, b, result: result == (a.top, a.bottom) or (a.top == 0 and b.top != 0))
def fails_own_truth_value_picks_the_operand(a: Ratio, b: Ratio) -> tuple[int, int]:
    chosen = a or b
    return chosen.top, chosen.bottom


@ensure(lambda a, b, result: result == a + b)
def fails_method_is_given_its_own_object(a: Part, b: Part, source: bool, target: bool) -> int:
    tanks = [Tank(a), Tank(b)]
    tanks[source].pour_into(tanks[target])
    return sum(tank.level for tank in tanks)


@require(lambda a, b: a <= b)
@ensure(lambda a, b, result: result == (a == b))
def fails_equality_without_eq_is_identity(a: Part, b: Part) -> bool:
    first = Ticket(a)
    second = first if a == b < 3 else Ticket(b)
    return first == second
