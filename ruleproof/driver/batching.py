"""Cuts the tasks of a run into batches. Each batch runs in a new process, one task after another.

The work that a task is charged depends on what its process has done before, since terms, summaries of calls
and solved queries are shared. The batches follow from the tasks and the number of workers alone, so a verdict
does not depend on the load of the machine, which only decides when and where each batch runs.
"""

from __future__ import annotations

import itertools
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
        return _cut(range(len(tasks)), len(tasks))
    # Claims at the same constants make many of the same calls. A machine or a fault shares little.
    groups: dict[Hashable, list[int]] = defaultdict(list)
    unrelated: list[int] = []
    for at, task in enumerate(tasks):
        is_alone = task.is_search or task.is_stateful or task.address.fault is not None
        (unrelated if is_alone else groups[task.address.root, task.constants]).append(at)
    found = _cut(unrelated, len(unrelated) / (workers * _UNRELATED_BATCHES_PER_WORKER))
    size = (len(tasks) - len(unrelated)) / (workers * _CLAIM_BATCHES_PER_WORKER)
    for group in groups.values():
        shares = max(tasks[at].share[1] for at in group)
        found += _by_share(group, tasks, shares) if shares > 1 else _cut(group, size)
    return sorted(found)


def _by_share(group: Sequence[int], tasks: Sequence[Task], shares: int) -> list[list[int]]:
    """Makes a batch for each share of the split claims, and deals the other claims out among them."""
    found: list[list[int]] = [[] for _ in range(shares)]
    turns = itertools.cycle(range(shares))
    for at in group:
        share, count = tasks[at].share
        found[share if count > 1 else next(turns)].append(at)
    return found


def _cut(positions: Sequence[int], size: float) -> list[list[int]]:
    step = math.ceil(size) or 1
    return [list(positions[start : start + step]) for start in range(0, len(positions), step)]
