"""The lines of a trace: its first state whole, then what each step changes, and its last state."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruleproof.runtime.bracketed import FieldNames, laid_out, parsed
from ruleproof.runtime.changes import changes
from ruleproof.verdicts import Counterexample

AGAIN = "and then for ever:"
WIDTH = 104
_SMALL_STATE = 40
"""A state that is written in so many characters is read at a glance, so each step shows all of it."""
_WIDEST_MOVE = 36
_MOST_STEPS = 100
_MOST_LINES = 200


def _limited(lines: list[str]) -> list[str]:
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = [f"… {len(lines) - _MOST_LINES + 1:,} more lines, which the JSON has"]
    return lines


def state_lines(state: str, vdm: FieldNames | None, width: int = WIDTH) -> list[str]:
    return _limited(laid_out(parsed(state), width, vdm))


def change_lines(before: str, after: str, vdm: FieldNames | None, width: int = WIDTH) -> list[str]:
    found = changes(before, after, vdm)
    lines = [line for each in found for line in each.lines(width, vdm)]
    if len(lines) == len(found) and len(joined := "; ".join(lines)) <= width:
        return [joined or "no change"]
    return _limited(lines)


def beside(label: str, lines: Sequence[str]) -> list[str]:
    return [(" " * len(label) if at else label) + line for at, line in enumerate(lines)]


def _shown(start: int, stop: int) -> Iterator[int | range]:
    """The positions of the steps to show, with a range for those that a very long trace leaves out."""
    if stop - start <= _MOST_STEPS:
        yield from range(start, stop)
    else:
        gap = range(start + _MOST_STEPS // 2, stop - _MOST_STEPS // 2)
        yield from (*range(start, gap.start), gap, *range(gap.stop, stop))


def trace_lines(example: Counterexample, vdm: FieldNames | None) -> Iterator[str]:
    moves, loop = example.moves, example.loop
    states = [example.initial or "", *(step.state or "" for step in example.trace or ())]
    is_small = max(map(len, states)) <= _SMALL_STATE
    width = max((len(each) for each in moves if is_small or len(each) <= _WIDEST_MOVE), default=0)

    def whole(at: int) -> list[str]:
        return [f"  {line}" for line in state_lines(states[at], vdm)]

    def step(at: int) -> list[str]:
        if not states[at + 1] or is_small:
            lines = [f"→ {states[at + 1]}" if states[at + 1] else "fails"]
        else:
            lines = change_lines(states[at], states[at + 1], vdm, WIDTH - max(width, 2) - 2)
        if len(moves[at]) > width:
            return [f"  {moves[at]}", *beside(" " * (max(width, 2) + 4), lines)]
        return beside(f"  {moves[at]:<{width}}  ", lines)

    def steps(start: int, stop: int) -> Iterator[str]:
        for at in _shown(start, stop):
            if isinstance(at, int):
                yield from step(at)
            else:
                yield f"  … {len(at):,} more" + ("" if is_small else ", which lead to:")
                yield from () if is_small else whole(at.stop)

    yield from [f"  {'':<{width + 4 * bool(moves)}}{states[0]}"] if is_small else whole(0)
    turn = len(moves) if loop is None else loop
    yield from steps(0, turn)
    last = turn - (not states[turn])
    if not is_small and states[last] != states[0]:
        yield "in the state:" if last < turn else "which leads to:"
        yield from whole(last)
    if loop is not None:
        yield from (AGAIN, *steps(loop, len(moves)))
