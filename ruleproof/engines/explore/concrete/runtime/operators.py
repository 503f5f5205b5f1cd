"""Python's operators on values of any kind. Each has its usual case inlined, and the others in a call."""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.comparing import precedes
from ruleproof.engines.explore.concrete.runtime.sequences import (
    AT_ONCE,
    first_place,
    is_unique,
    joined,
    list_extend,
    matches,
    position_in,
    repeated,
)
from ruleproof.engines.explore.concrete.runtime.sets import (
    IN_BOTH,
    ONLY_LEFT,
    ONLY_RIGHT,
    enter,
    enter_all,
    is_subset,
    located,
    looked_up,
    mapping_of,
    merged,
)
from ruleproof.engines.explore.concrete.runtime.words import (
    CELLS,
    COLLECTION,
    DEEPEST,
    FALSE,
    MAP,
    MAPPING,
    MUTABLE,
    NONE,
    SEQUENCE,
    SET_LIKE,
    Heap,
    Object,
    boolean,
    boxed,
    has_head,
    is_a,
    is_object,
    is_within,
    linked,
    linked_reader,
    may_change,
    number,
    opened,
    seldom,
    value_at,
    without_bool,
)
from ruleproof.engines.explore.kernels.intrinsics import Instruction

PLUS, MINUS, TIMES, QUOTIENT, REMAINDER, POWER, SHIFT_LEFT, SHIFT_RIGHT, AND, OR, XOR = range(11)


def _truncated(a: int, b: int) -> int:
    raise Instruction("sdiv i64 {}, {}")


def _shifted_right(a: int, b: int) -> int:
    raise Instruction("ashr i64 {}, {}")


def _overflows(a: int, b: int) -> int:
    raise Instruction(
        "call {{i64, i1}} @llvm.smul.with.overflow.i64(i64 {0}, i64 {1})",
        "extractvalue {{i64, i1}} {2}, 1",
        "zext i1 {3} to i64",
    )


def _product(x: int, y: int) -> int:
    if _overflows(x, y):
        return 0
    return boxed(x * y)


def _floored(x: int, y: int) -> int:
    if y > 0 and y & y - 1 == 0:
        return _truncated(x & -y, y)
    return _truncated(x, y) - ((_truncated(x, y) * y != x) & (x ^ y < 0))


@linked_reader
def raised_to(x: int, y: int) -> int:
    if not is_within(y, 64):
        return 0
    total = boxed(1)
    for _ in range(y):
        if not (total := _product(number(total), x)):
            return 0
    return total


def _arithmetic(operator: int, x: int, y: int) -> int:
    if operator == PLUS:
        return boxed(x + y)
    if operator == MINUS:
        return boxed(x - y)
    if operator == TIMES:
        return _product(x, y)
    if operator == QUOTIENT and y:
        return boxed(_floored(x, y))
    if operator == REMAINDER and y:
        return x - y * _floored(x, y) << 1 | 1
    if operator == POWER:
        return raised_to(x, y)
    if operator == SHIFT_LEFT and is_within(y, 63):
        return _product(x, 1 << y)
    if operator == SHIFT_RIGHT and y >= 0:
        return _shifted_right(x, min(y, 63)) << 1 | 1
    if operator == AND:
        return (x & y) << 1 | 1
    if operator == OR:
        return (x | y) << 1 | 1
    if operator == XOR:
        return (x ^ y) << 1 | 1
    return 0


def operated(heap: Heap, operator: int, a: int, b: int) -> int:
    if a & b & 1:
        return _arithmetic(operator, number(a), number(b))
    return operated_otherwise(heap, operator, a, b)


def _of_sets(heap: Heap, operator: int, a: Object, b: Object) -> int:
    kept = ONLY_LEFT * (operator == MINUS) + IN_BOTH * (operator == AND)
    kept += (ONLY_LEFT | ONLY_RIGHT) * (operator > AND) + IN_BOTH * (operator == OR)
    if kept:
        return merged(heap, a, b, kept)
    return 0


@seldom
@linked
def operated_otherwise(heap: Heap, operator: int, a: int, b: int) -> int:
    x, y = without_bool(a), without_bool(b)
    if x & y & 1:
        found = _arithmetic(operator, number(x), number(y))
        if operator >= AND and (a | b) & 1 == 0:
            return boolean(number(found))
        return found
    if operator == PLUS and is_a(a, SEQUENCE) and is_a(b, SEQUENCE):
        return joined(heap, opened(a), opened(b))
    if is_a(a, SET_LIKE) and is_a(b, SET_LIKE):
        return _of_sets(heap, operator, opened(a), opened(b))
    if operator == TIMES and is_a(a, SEQUENCE) and y & 1:
        return repeated(heap, opened(a), number(y))
    if operator == TIMES and is_a(b, SEQUENCE) and x & 1:
        return repeated(heap, opened(b), number(x))
    if operator != OR or not is_a(a, MAPPING) or (has_head(b, MAP) and not has_head(a, MAP)):
        return 0
    if both := mapping_of(heap, a, opened(a).head):
        return enter_all(heap, opened(both), b)
    return 0


def operated_in_place(heap: Heap, operator: int, a: int, b: int) -> int:
    if a & b & 1:
        return _arithmetic(operator, number(a), number(b))
    return updated(heap, operator, a, b)


@seldom
@linked
def updated(heap: Heap, operator: int, a: int, b: int) -> int:
    if not is_a(a, MUTABLE):
        return operated_otherwise(heap, operator, a, b)
    value = opened(a)
    if operator == PLUS:
        return a * (list_extend(heap, value, b) != 0)
    if operator == OR and may_change(heap, a, MAPPING):
        return enter_all(heap, value, b)
    if may_change(heap, a, SET_LIKE) and is_a(b, SET_LIKE):
        if result := opened(_of_sets(heap, operator, value, opened(b))):
            value.length, value.items, value.room = result.length, result.items, result.room
            return a
        return 0
    return 0


def absolute(word: int) -> int:
    if without_bool(word) & 1:
        return boxed(max(number(without_bool(word)), -number(without_bool(word))))
    return 0


def less(a: int, b: int, or_equal: int) -> int:
    if a & b & 1:
        return boolean((a < b) | (a == b) & or_equal)
    return less_otherwise(a, b, or_equal)


@seldom
@linked_reader
def less_otherwise(a: int, b: int, or_equal: int) -> int:
    if is_a(a, SET_LIKE) and is_a(b, SET_LIKE):
        return is_subset(opened(a), opened(b), or_equal)
    return precedes(a, b, or_equal, DEEPEST)


def contains(container: int, word: int) -> int:
    if not is_a(container, COLLECTION):
        return 0
    if is_unique(word) and opened(container).length <= AT_ONCE:
        return boolean(matches(opened(container), 0, word))
    return contains_otherwise(opened(container), word)


@seldom
@linked_reader
def contains_otherwise(container: Object, word: int) -> int:
    if container.head & SEQUENCE:
        found = first_place(container, word)
        return boolean(found != FALSE) * (found != 0)
    found = located(container, word)
    return boolean(found & 1) * (found >= 0)


def item_at(container: int, key: int) -> int:
    if is_a(container, SEQUENCE) and key & 1 and is_within(number(key), opened(container).length):
        return value_at(opened(container).items + number(key))
    return item_otherwise(container, key)


@seldom
@linked_reader
def item_otherwise(container: int, key: int) -> int:
    if is_a(container, MAPPING):
        return looked_up(opened(container), key, 0)
    if is_a(container, SEQUENCE) and (at := position_in(opened(container), key)) >= 0:
        return opened(container).items[at]
    return 0


@linked
def store_item(heap: Heap, container: int, key: int, word: int) -> int:
    if (
        has_head(container, CELLS)
        and not is_object(word)
        and (at := position_in(opened(container), key)) >= 0
    ):
        opened(container).items[at] = word
        return NONE
    if may_change(heap, container, MAPPING):
        return enter(heap, opened(container), key, word)
    if may_change(heap, container, SEQUENCE) and (at := position_in(opened(container), key)) >= 0:
        opened(container).items[at] = word
        return NONE
    return 0
