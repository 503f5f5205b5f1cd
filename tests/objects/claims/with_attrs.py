"""Classes of attrs, as inputs and when they are made."""

import copy

import attr
import attrs
from attrs import validators as check
from icontract import ensure, invariant, require


@attrs.frozen(order=True)
class Page:
    number: int = attrs.field(validator=check.ge(1))
    size: int = attrs.field(default=20, validator=[check.instance_of(int), check.gt(0), check.le(100)])
    kind: str = attrs.field(default="a4", validator=check.in_(["a4", "a5"]))
    last: int | None = attrs.field(default=None, validator=check.optional(check.lt(9)))


@ensure(lambda result: result >= 0)
def holds_offset(page: Page) -> int:
    return (page.number - 1) * page.size


@ensure(lambda result: result > 0)
def fails_offset(page: Page) -> int:
    return (page.number - 1) * page.size


@ensure(lambda result: result)
def holds_options(page: Page) -> bool:
    return page.kind in ("a4", "a5") and (page.last is None or page.last < 9)


@ensure(lambda result: result)
def fails_optional(page: Page) -> bool:
    return page.last is not None


@ensure(lambda result: result >= 0)
def holds_pages(pages: list[Page]) -> int:
    return sum(each.size for each in pages)


@ensure(lambda page, result: result.number == page.number + 1 and result > page and result != page)
def holds_evolve(page: Page) -> Page:
    return attrs.evolve(page, number=page.number + 1)


@ensure(lambda result: True)
def fails_evolve(page: Page) -> Page:
    return attrs.evolve(page, number=page.number - 1)


@ensure(lambda number, result: result == (number >= 1))
def holds_raises_value_error(number: int) -> bool:
    try:
        return Page(number) == Page(number=number, size=20)
    except ValueError:
        return False


@ensure(lambda result: result)
def holds_frozen(page: Page) -> bool:
    try:
        page.size = 3
    except attrs.exceptions.FrozenInstanceError:
        return page in {copy.copy(page)}
    return False


def doubled(value: int) -> int:
    return value * 2


@attrs.frozen
class Stride:
    _step: int = attrs.field(converter=doubled)
    limit: int = attrs.field()
    both: int = attrs.field(init=False)

    @limit.validator
    def _check(self, attribute, value):
        if value < self._step:
            raise ValueError(f"{attribute.name} is too small")

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "both", self._step + self.limit)

    @ensure(lambda result: result % 2 == 0)
    def holds_converted(self) -> int:
        return self._step

    @ensure(lambda self, result: result >= 2 * self._step)
    def holds_derived(self) -> int:
        return self.both

    @ensure(lambda self, result: result > self._step)
    def fails_limit(self) -> int:
        return self.limit

    @ensure(lambda result: result == 0)
    def unproved_step(self) -> int:
        return self._step


@require(lambda n: n >= 0)
@ensure(lambda n, result: result == 5 * n)
def holds_made(n: int) -> int:
    return Stride(step=n, limit=3 * n).both


@ensure(lambda result: True)
def fails_made(n: int) -> int:
    return Stride(step=n, limit=3 * n).both


@invariant(lambda self: len(self.log) >= 0)
@attrs.define
class Stock:
    count: int = attrs.field(validator=check.ge(0))
    lot: int = attrs.field(default=5)
    log: list[int] = attrs.Factory(list)

    @lot.validator
    def by_fives(self, attribute, value):
        if value % 5:
            raise ValueError

    def holds_add(self) -> None:
        self.count += self.lot * self.lot
        self.lot += 5

    def fails_take(self) -> None:
        self.count -= 1

    def fails_lot(self) -> None:
        self.lot += 1


@attr.s
class Old:
    level = attr.ib(type=int, validator=check.ge(0))
    name = attr.ib(default="x", validator=[check.instance_of(str), check.min_len(1)])


def lower(old: Old) -> None:
    old.level -= 1


@ensure(lambda result: result >= 0)
def bounded_as_assignments_are_not_validated(old: Old) -> int:
    return old.level


@attrs.frozen
class Code:
    text: str = attrs.field(validator=check.matches_re("[a-z]+"))


@ensure(lambda result: result > 0)
def unrefuted_by_a_pattern(code: Code) -> int:
    return len(code.text)


@attrs.define
class Base:
    x: int = attrs.field(validator=check.ge(1))

    def size(self) -> int:
        return self.x


@attrs.define
class Heir(Base):
    y: int = attrs.field(validator=check.ge(0))

    def size(self) -> int:
        return super().size() + self.y


@ensure(lambda result: result >= 1)
def holds_for_subclasses(value: Base) -> int:
    return value.size()


@ensure(lambda value, result: result == value.x)
def fails_for_subclasses(value: Base) -> int:
    return value.size()
