"""Runs a spec's code for an audit, under a budget, and tells whether two of its values are the same."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import Path
from types import FrameType
from typing import Any

from ruleproof.budget import METER, Budget, OutOfBudget
from ruleproof.declarations.types.classes import is_record
from ruleproof.language.errors import NotExecutable
from ruleproof.language.maps import Map
from ruleproof.runtime.choices import all_picks
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import fields_of

_TOOLKIT = f"{Path(__file__).parents[2]}{os.sep}"
_STEPS_PER_EVENT = 1


class NotComparable(Exception):
    """CPython cannot tell: it met a limit of its own, or has a value that cannot be looked into."""


@contextmanager
def metered(budget: Budget) -> Iterator[None]:
    """Count each call and each line of a spec as a step, so that a long loop ends in `NotComparable`."""
    end, is_interrupted = METER.steps + budget.left, False

    def count(frame: FrameType, event: str, _: object) -> Any:
        nonlocal is_interrupted
        METER.steps += _STEPS_PER_EVENT
        if frame.f_code.co_filename.startswith(_TOOLKIT) and "_games" not in frame.f_code.co_filename:
            return None
        if METER.steps > end and event == "line":
            is_interrupted = True
            raise OutOfBudget
        return count

    outer = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    except (OutOfBudget, NotExecutable, RecursionError, MemoryError):
        raise NotComparable from None
    finally:
        sys.settrace(outer)
        if is_interrupted:  # The code may have swallowed the exception, or turned it into another.
            raise NotComparable


@dataclass(frozen=True)
class Raised:
    error: str


def outcomes(action: Callable[[], Any], most: int) -> tuple[list[Any], bool]:
    """Return what the action gives, or `Raised`, for each way of choosing, and whether that is all."""
    found, is_all = [], True
    for picks in all_picks(most=most):
        try:
            with picks:
                found.append(action())
        except (NotExecutable, RecursionError, MemoryError, NotComparable):
            raise
        except (Exception, SystemExit) as error:
            found.append(Raised(describe(error)))
        is_all &= not picks.is_partial
    return found, is_all


def content(value: Any) -> object:
    """Return a key that is equal for values of equal classes and contents, whatever a dict's order."""
    cls = type(value)
    if cls in (int, bool, str, type(None), Fraction, range, date, datetime, timedelta) or isinstance(
        value, Enum
    ):
        return cls, value
    if cls is float:
        return cls, repr(value)
    if cls is Decimal:  # A proof knows neither its exponent, nor the sign of a zero or a NaN.
        return cls, (value.is_snan(),) if value.is_nan() else value
    if is_record(cls):
        return cls, frozenset((name, content(each)) for name, each in fields_of(value).items())
    if cls in (tuple, list):
        return cls, tuple(map(content, value))
    if cls in (set, frozenset):
        return cls, frozenset(map(content, value))
    if cls in (dict, Map):
        return cls, frozenset((content(key), content(each)) for key, each in value.items())
    raise NotComparable
