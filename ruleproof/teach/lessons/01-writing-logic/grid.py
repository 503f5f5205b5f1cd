"""Given: the marking uses its own copy of this file.

1 2 3
4 5 6
7 8 9
"""

from typing import Annotated

from annotated_types import Interval

Cell = Annotated[int, Interval(ge=1, le=9)]
CELLS = frozenset(range(1, 10))
LINES = ((1, 2, 3), (4, 5, 6), (7, 8, 9), (1, 4, 7), (2, 5, 8), (3, 6, 9), (1, 5, 9), (3, 5, 7))
