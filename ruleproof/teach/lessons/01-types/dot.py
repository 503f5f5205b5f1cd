"""The dots of Dots and Boxes, on a board of 4×4."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval
from icontract import ensure


@dataclass(frozen=True)
class Dot:
    x: int  # Change these two types.
    y: int


@ensure(lambda result: 0 <= result <= 15)
def number(dot: Dot) -> int:
    return 4 * (dot.y - 1) + (dot.x - 1)
