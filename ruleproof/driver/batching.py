"""Cuts the tasks of a run into batches. Each batch runs in a new process, one task after another.

The work that a task is charged depends on what its process has done before, since terms, summaries of calls
and solved queries are shared. The batches follow from the tasks and the number of workers alone, so a verdict
does not depend on the load of the machine, which only decides when and where each batch runs.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence

from ruleproof.driver.tasks import Task

# More batches balance the workers better, but each imports the spec again and shares nothing with the others.
_CLAIM_BATCHES_PER_WORKER = 4
_UNRELATED_BATCHES_PER_WORKER = 32


def batches(tasks: Sequence[Task], workers: int) -> list[list[int]]:
    """The positions of the tasks. Batches are in the order of the plan, in which results are shown."""
    if workers == 1:
        return _cut(list(range(len(tasks))), 1)
    shares: dict[Hashable, list[int]] = defaultdict(list)
    claims: list[int] = []
    unrelated: list[int] = []
    for at, task in enumerate(tasks):
        if task.is_search or task.is_stateful or task.address.fault is not None:
            unrelated.append(at)
        elif task.share[1] > 1:
            # Claims at the same constants make the same calls in the same cases.
            shares[task.address.root, task.constants, task.share].append(at)
        else:
            claims.append(at)
    return sorted(
        [
            *shares.values(),
            *_cut(claims, workers * _CLAIM_BATCHES_PER_WORKER),
            *_cut(unrelated, workers * _UNRELATED_BATCHES_PER_WORKER),
        ]
    )


def _cut(positions: list[int], most: int) -> list[list[int]]:
    size = math.ceil(len(positions) / most) or 1
    return [positions[start : start + size] for start in range(0, len(positions), size)]
