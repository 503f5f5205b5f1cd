"""Spreads numbered pieces of a game's work over workers."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from ruleproof.driver.workers.child import WorkerError
from ruleproof.driver.workers.pool import Pool
from ruleproof.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import describe

T = TypeVar("T")


def in_parallel(game: str, work: Callable[[int], T], numbers: range, jobs: int) -> Iterator[T]:
    """Yields the results in any order."""
    with Pool(jobs, setup=partial(gc.set_threshold, *gc.get_threshold())) as pool:
        try:
            for _, result in pool.map(
                lambda worker, number: worker.call(partial(_guarded, game, work, number)),
                [[number] for number in numbers],
            ):
                yield result
        except WorkerError as error:
            raise RuleproofError(f"{game}: the game's own code failed: {error}") from None


def _guarded(game: str, work: Callable[[int], T], number: int) -> T:
    with blaming(game):
        return work(number)


@contextlib.contextmanager
def blaming(game: str) -> Iterator[None]:
    """Reports an exception as a fault in the game's code."""
    try:
        yield
    except RuleproofError:
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise RuleproofError(f"{game}: {OUT_OF_MEMORY}") from None
        raise RuleproofError(f"{game}: the game's own code failed: {describe(error)}") from None
