"""Models of pydantic, as inputs and when they are made."""

from typing import Annotated, Literal

from icontract import ensure, invariant, require
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    conint,
    field_validator,
    model_validator,
)


class Line(BaseModel):
    qty: int = Field(ge=1)
    cents: conint(ge=0) = Field(default=0, alias="unit")
    rebate: Annotated[int, Field(gt=0, le=50)] | None = None
    kind: Literal["a", "b"] = "a"


class Order(BaseModel):
    lines: list[Line] = Field(min_length=1)
    tags: list[PositiveInt] = []


@ensure(lambda result: result >= 0)
def holds_total(line: Line) -> int:
    return line.qty * line.cents + (line.rebate or 0)


@ensure(lambda result: result > 0)
def fails_total(line: Line) -> int:
    return line.qty * line.cents


@ensure(lambda result: result >= 1)
def holds_order(order: Order) -> int:
    return order.lines[0].qty + sum(order.tags)


@ensure(lambda qty, cents, result: result == (qty >= 1 and cents >= 0))
def holds_validation(qty: int, cents: int) -> bool:
    try:
        return Line(qty=qty, unit=cents).cents == cents
    except ValidationError:
        return False


@ensure(lambda cents, result: result == cents)
def fails_by_name_for_an_alias(cents: int) -> int:
    return Line(qty=1, cents=cents).cents


@ensure(lambda result: True)
def fails_missing(cents: int) -> Line:
    return Line(unit=abs(cents))


@ensure(lambda result: result is True)
def unproved_coercion(flag: bool) -> object:
    return Line(qty=True).qty


@require(lambda tags: all(each > 0 for each in tags))
@ensure(lambda tags, result: result.tags == tags and result.tags is not tags)
def holds_copies_a_list(line: Line, tags: list[int]) -> Order:
    return Order(lines=[line], tags=tags)


@ensure(lambda result: True)
def fails_item(line: Line, tags: list[int]) -> Order:
    return Order(lines=[line], tags=tags)


@ensure(lambda result: True)
def fails_unvalidated_assignment(line: Line) -> None:
    line.qty -= 1


@ensure(lambda line, result: result.qty > line.qty and result != line)
def holds_copy(line: Line) -> Line:
    return line.model_copy(update={"qty": line.qty + 1})


@ensure(lambda result: True)
def fails_copy(line: Line) -> Line:
    return line.model_copy(update={"qty": line.qty - 1})


class Span(BaseModel):
    model_config = ConfigDict(frozen=True)
    low: int
    high: int
    step: int = 0

    @field_validator("low", "step")
    @classmethod
    def is_odd(cls, value: int) -> int:
        if value % 2 == 0:
            raise ValueError(f"{value} is even")
        return value

    @model_validator(mode="after")
    def is_ordered(self) -> "Span":
        assert self.low <= self.high
        return self


@ensure(lambda result: result)
def holds_validators(span: Span) -> bool:
    return span.low <= span.high and span.low % 2 == 1


@ensure(lambda result: result != 0)
def fails_as_a_default_is_not_validated(span: Span) -> int:
    return span.step


@ensure(lambda low, high, result: result == (low % 2 == 1 and low <= high))
def holds_span(low: int, high: int) -> bool:
    try:
        return Span(low=low, high=high) in {Span(high=high, low=low)}
    except ValidationError:
        return False


@ensure(lambda result: True)
def fails_frozen(span: Span) -> None:
    span.high += 1


class Shifted(BaseModel):
    size: Annotated[int, Field(ge=0), AfterValidator(lambda value: value - 5)]


@ensure(lambda result: result >= 0)
def unproved_after_a_validator_changes_it(value: Shifted) -> int:
    return value.size


@invariant(lambda self: self.level <= 9)
class Tank(BaseModel):
    model_config = ConfigDict(validate_assignment=True)
    level: int = Field(ge=0)

    def holds_drain(self) -> None:
        try:
            self.level -= 1
        except ValueError:
            self.level = 9

    def fails_drain(self) -> None:
        self.level -= 1


@require(lambda level: level >= 0)
def fails_invariant(level: int) -> int:
    return Tank(level=level).level


class Loose(BaseModel):
    size: int = Field(ge=0)


class Skipped(BaseModel):
    size: int = Field(ge=0)


def shrink(value: Loose) -> Skipped:
    value.size -= 1
    return Skipped.model_construct(size=-1)


@ensure(lambda result: result >= 0)
def bounded_by_an_assignment(value: Loose) -> int:
    return value.size


@ensure(lambda result: result >= 0)
def bounded_by_model_construct(value: Skipped) -> int:
    return value.size


class Named(BaseModel):
    name: str = Field(pattern="^[a-z]+$")


@ensure(lambda result: result > 0)
def unrefuted_by_a_pattern(value: Named) -> int:
    return len(value.name)


@ensure(lambda result: result >= 0)
def holds_whatever_the_pattern(value: Named) -> int:
    return len(value.name)


class Basket(BaseModel):
    items: list[PositiveInt] = Field(default_factory=list, min_length=1)
    limit: int = None
    sizes: list[int] = Field(min_length=1)


def empty(basket: Basket) -> None:
    basket.sizes.clear()


@ensure(lambda result: True)
def fails_on_what_a_factory_gives(basket: Basket) -> int:
    return basket.items[0]


@ensure(lambda result: True)
def fails_on_a_default_of_none(basket: Basket) -> int:
    return basket.limit


@ensure(lambda result: True)
def bounded_by_a_change_in_place(basket: Basket) -> int:
    return basket.sizes[0]
