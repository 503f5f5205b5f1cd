"""Random runs of a compiled machine. The seed and a run's number decide all of its choices.

Each run favors some operations, as in Groce's swarm testing, and may favor one call of each. An even mix
would undo its own steps, and so never fill a buffer or let one process race ahead. Some runs change their
favorites on the way, and so drain what they have filled.
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.edges import BEYOND
from ruleproof.engines.explore.kernels.memory import Struct, Words
from ruleproof.engines.explore.kernels.states import ENDS, expand

PAUSED, ALERTED, DONE = range(3)
BETWEEN_RUNS = -1
_GOLDEN = 0x9E3779B97F4A7C15
_IDLING = 16
"""One step in so many may be a call that changes nothing, although others would change something."""


class Lane(Struct):
    """One sequence of runs. It can be paused between any two steps."""

    words: int
    operations: int
    starts: Words
    start_count: int
    signals: Words
    successors: Words
    seed: int
    length: int
    """The most steps of a run."""
    wanted: int
    allowance: int
    """No run starts once there are `wanted` runs, or this many steps."""

    state: Words
    step: int
    chance: int
    weights: Words
    favorites: Words
    """For each operation, a fraction of 32 bits that picks the favorite among its enabled calls."""
    loyalty: int
    """Of 16 steps, so many take a favorite call."""
    period: int
    """The favorites change once in about so many steps."""
    left: Words
    """For each operation, how many of its successors have not been ruled out in this step."""
    fired_in_run: Words

    runs: int
    steps: int
    ended: int
    longest: int
    fired: Words


def _random(lane: Lane) -> int:
    """Give 64 bits, by Steele, Lea and Flood's SplitMix."""
    lane.chance += _GOLDEN
    mixed = (lane.chance ^ lane.chance >> 30) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB
    return mixed ^ mixed >> 31


def _below(lane: Lane, count: int) -> int:
    return (_random(lane) >> 32) * count >> 32


def _copy(target: Words, source: Words, words: int) -> None:
    for at in range(words):
        target[at] = source[at]


def _changes(lane: Lane, entry: Words) -> int:
    changed = 0
    for at in range(lane.words):
        changed |= entry[at] ^ lane.state[at]
    return changed != 0


def _choose_favorites(lane: Lane) -> None:
    """The weights are even, or each is 1, 2, 4 or 8, or each is 1, 32, 1,024 or 32,768."""
    spread = _below(lane, 4)
    if spread > 1:
        spread = 5
    for at in range(lane.operations):
        lane.weights[at] = 1 << spread * _below(lane, 4)
        lane.favorites[at] = _random(lane) >> 32
    lane.loyalty = max(0, 4 * _below(lane, 8) - 13)


def begin_run(lane: Lane) -> None:
    lane.chance = lane.seed + lane.runs
    lane.chance, lane.step = _random(lane), 0
    _copy(lane.state, lane.starts + _below(lane, lane.start_count) * lane.words, lane.words)
    for at in range(lane.operations):
        lane.fired_in_run[at] = 0
    lane.period = 16 << 4 * _below(lane, 6)
    _choose_favorites(lane)


def end_run(lane: Lane) -> None:
    for at in range(lane.operations):
        lane.fired[at] += lane.fired_in_run[at]
    lane.runs, lane.steps = lane.runs + 1, lane.steps + lane.step
    lane.longest, lane.step = max(lane.longest, lane.step), BETWEEN_RUNS


def _operation(lane: Lane) -> int:
    """Choose by weight among the operations that have a successor left. Give -1 if there is none."""
    total = 0
    for at in range(lane.operations):
        total += lane.weights[at] * (lane.left[at] != 0)
    rest = _below(lane, total)
    for at in range(lane.operations):
        rest -= lane.weights[at] * (lane.left[at] != 0)
        if rest < 0:
            return at
    return -1


def _move(lane: Lane) -> int:
    """Go to a successor within the constraint. Give 0 if there is none that differs from the state."""
    ends, width, first = lane.signals + ENDS, lane.words + 1, 0
    for at in range(lane.operations):
        lane.left[at], first = ends[at] - first, ends[at]
    if _below(lane, lane.period) == 0:
        _choose_favorites(lane)
    may_idle, idle = _below(lane, _IDLING) == 0, -1
    while (operation := _operation(lane)) >= 0:
        count, calls = lane.left[operation], lane.successors
        if operation > 0:
            calls += ends[operation - 1] * width
        position = lane.favorites[operation] * count >> 32
        if _below(lane, 16) >= lane.loyalty:
            position = _below(lane, count)
        entry = calls + position * width
        if entry[lane.words] & BEYOND == 0:
            if may_idle or _changes(lane, entry):
                _copy(lane.state, entry, lane.words)
                _count_step(lane, operation)
                return 1
            idle = operation
        _copy(entry, calls + (count - 1) * width, width)
        lane.left[operation] = count - 1
    if idle >= 0:
        _count_step(lane, idle)
    return 0


def _count_step(lane: Lane, operation: int) -> None:
    lane.fired_in_run[operation] += 1
    lane.step += 1


def advance(lane: Lane, states: int) -> int:
    """Check at most so many states, and move on from each. At an alert, the lane stays in its state."""
    for _ in range(states):
        if lane.step == BETWEEN_RUNS:
            if lane.runs >= lane.wanted or lane.steps >= lane.allowance:
                return DONE
            begin_run(lane)
        size = expand(lane.state, lane.successors, lane.signals)
        if size < 0:
            return ALERTED
        lane.ended += size == 0
        if lane.step == lane.length or not _move(lane):
            end_run(lane)
    return PAUSED
