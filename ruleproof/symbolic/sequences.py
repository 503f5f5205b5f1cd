"""Operations on tuples and on the contents of lists."""

from __future__ import annotations

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer
from ruleproof.symbolic.building import dense, fixed, guarded, is_fixed
from ruleproof.symbolic.merging import choose, first_of, merge
from ruleproof.symbolic.values import ABSENT, Seq, Span, Value, lowered

ZERO, ONE = integer(0), integer(1)


def length_of(sequence: Seq) -> Term:
    return logic.add(*sequence.guards) if sequence.length is None else sequence.length


def pairs_of(sequence: Seq) -> list[tuple[Term, Value]]:
    return list(zip(sequence.guards, sequence.items, strict=True))


def positions(sequence: Seq) -> list[Term]:
    """Where each item stands if it is present."""
    if sequence.length is not None:
        return list(map(integer, range(len(sequence.items))))
    found = [ZERO]
    for guard in sequence.guards[:-1]:
        found.append(logic.add(found[-1], guard))
    return found


def item_at(sequence: Seq, index: Term) -> Value:
    """For an index that is within the sequence."""
    if sequence.length is not None:
        if index.is_constant:
            return sequence.items[min(max(index.data, 0), len(sequence.items) - 1)]
        return choose(index, sequence.items)
    if index is ZERO:
        return first_of(pairs_of(sequence))
    if index is logic.subtract(length_of(sequence), ONE):
        return first_of(pairs_of(sequence)[::-1])
    found = zip(positions(sequence), pairs_of(sequence), strict=True)
    choices = [(logic.both(guard, logic.equal(at, index)), item) for at, (guard, item) in found]
    return first_of([*choices[:-1], (TRUE, sequence.items[-1])])


def compact(sequence: Seq) -> Seq:
    """The same sequence, dense."""
    if sequence.length is not None:
        return sequence
    if sequence.compacted is None:
        found = list(zip(positions(sequence), pairs_of(sequence), strict=True))
        items = [
            first_of(
                [
                    (logic.both(guard, logic.equal(at, integer(index))), item)
                    for at, (guard, item) in found[index:]
                ]
            )
            for index in range(len(found))
        ]
        items = [sequence.items[-1] if item is ABSENT else item for item in items]
        sequence.compacted = dense(sequence.kind, length_of(sequence), items, sequence.ordered)
    return sequence.compacted


def concatenated(kind: type, a: Seq, b: Seq) -> Seq:
    ordered = a.ordered and b.ordered
    if is_fixed(a) and b.length is not None:
        return dense(kind, logic.add(length_of(a), b.length), a.items + b.items, ordered)
    return guarded(kind, pairs_of(a) + pairs_of(b), ordered)


def reversed_sequence(sequence: Seq) -> Seq:
    return guarded(sequence.kind, pairs_of(sequence)[::-1], sequence.ordered)


def replaced(sequence: Seq, index: Term, value: Value) -> Seq:
    if sequence.length is not None and index.is_constant:
        items = (*sequence.items[: index.data], value, *sequence.items[index.data + 1 :])
    else:
        found = zip(positions(sequence), sequence.items, strict=True)
        items = tuple(merge(logic.equal(at, index), value, item) for at, item in found)
    return Seq(sequence.kind, sequence.guards, items[: len(sequence.items)], sequence.length)


def removed(sequence: Seq, index: Term) -> Seq:
    """For an index that is within the sequence."""
    if sequence.length is not None and index is logic.subtract(sequence.length, ONE):
        return dense(sequence.kind, logic.maximum(index, ZERO), sequence.items[:-1])
    found = zip(positions(sequence), pairs_of(sequence), strict=True)
    kept = [(logic.both(guard, logic.negate(logic.equal(at, index))), item) for at, (guard, item) in found]
    return guarded(sequence.kind, kept)


def inserted(sequence: Seq, index: Term, value: Value) -> Seq:
    """For an index from 0 to the length."""
    if index is ZERO:
        return concatenated(sequence.kind, fixed(sequence.kind, [value]), sequence)
    old = compact(sequence).items
    items = []
    for at in range(len(old) + 1):
        shifted = merge(logic.less(index, integer(at)), old[at - 1], value) if at else value
        items.append(merge(logic.less(integer(at), index), old[at], shifted) if at < len(old) else shifted)
    return dense(sequence.kind, logic.add(length_of(sequence), ONE), items)


def from_either_end(index: Term, length: Term) -> Term:
    return logic.ite(logic.less(index, ZERO), logic.add(index, length), index)


def slice_bounds(length: Term, start: Term | None, stop: Term | None, step: int) -> tuple[Term, Term]:
    """As `slice.indices`."""
    low, high = (ZERO, length) if step > 0 else (integer(-1), logic.subtract(length, ONE))

    def adjusted(bound: Term | None, default: Term) -> Term:
        if bound is None:
            return default
        from_end = logic.maximum(logic.add(bound, length), low)
        return logic.ite(logic.less(bound, ZERO), from_end, logic.minimum(bound, high))

    return adjusted(start, low if step > 0 else high), adjusted(stop, high if step > 0 else low)


def sliced(sequence: Seq, kind: type, start: Term | None, stop: Term | None, step: int) -> Seq:
    length = length_of(sequence)
    first, end = slice_bounds(length, start, stop, step)
    if (
        step == 1
        and sequence.length is not None
        and (start is None or (start.is_constant and start.data >= 0))
    ):
        skipped = 0 if start is None else start.data
        remaining = logic.clamp(
            logic.subtract(end, integer(skipped)), 0, max(0, len(sequence.items) - skipped)
        )
        return dense(kind, remaining, sequence.items[skipped:])
    kept = []
    for at, (guard, item) in zip(positions(sequence), pairs_of(sequence), strict=True):
        is_whole = start is None and stop is None and abs(step) == 1
        inside = TRUE if is_whole else span_has(Span(first, end, step), at)
        kept.append((logic.both(guard, inside), item))
    return guarded(kind, kept if step > 0 else kept[::-1])


def span_of(value: Span | range) -> Span:
    return value if isinstance(value, Span) else Span(integer(value.start), integer(value.stop), value.step)


def span_length(span: Span) -> Term:
    distance = logic.scale(1 if span.step > 0 else -1, logic.subtract(span.stop, span.start))
    stride = abs(span.step)
    return logic.maximum(logic.floor_divide(logic.add(distance, integer(stride - 1)), integer(stride)), ZERO)


def span_item(span: Span, index: Term) -> Value:
    return lowered(logic.add(span.start, logic.scale(span.step, index)))


def span_has(span: Span, number: Term) -> Term:
    if span.step > 0:
        inside = logic.both(logic.at_most(span.start, number), logic.less(number, span.stop))
    else:
        inside = logic.both(logic.at_most(number, span.start), logic.less(span.stop, number))
    if inside is FALSE:
        return inside
    offset = logic.modulo(logic.subtract(number, span.start), integer(abs(span.step)))
    return logic.both(inside, logic.equal(offset, ZERO))
