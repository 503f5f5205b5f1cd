"""Tuples and lists."""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.comparing import (
    UNDECIDED,
    equal,
    is_hashable,
    precedes,
    ranked,
)
from ruleproof.engines.explore.concrete.runtime.words import (
    COLLECTION,
    DEEPEST,
    FALSE,
    LIST,
    MUTABLE,
    NONE,
    ONE,
    SEQUENCE,
    TRUE,
    UNORDERED,
    ZERO,
    Heap,
    Object,
    boxed,
    is_a,
    is_object,
    is_within,
    linked,
    linked_reader,
    may_change,
    move_words,
    new_object,
    number,
    opened,
    seldom,
    without_bool,
)
from ruleproof.engines.explore.kernels.intrinsics import Instruction, lowest_bit
from ruleproof.engines.explore.kernels.memory import Words

AT_ONCE = 8
"""So many items are compared by one instruction, which may read past the end of an object."""
_UNIQUE_TAGS = 0b10111110
_LONGEST = 1 << 30


def _equal_words(line: Words, word: int) -> int:
    raise Instruction(
        "load <8 x i64>, ptr {0}, align 8",
        "insertelement <8 x i64> poison, i64 {1}, i32 0",
        "shufflevector <8 x i64> {3}, <8 x i64> poison, <8 x i32> zeroinitializer",
        "icmp eq <8 x i64> {2}, {4}",
        "bitcast <8 x i1> {5} to i8",
        "zext i8 {6} to i64",
    )


def _bit_count(bits: int) -> int:
    raise Instruction("call i64 @llvm.ctpop.i64(i64 {})")


def matches(value: Object, start: int, word: int) -> int:
    """Give a bit for each of the next few items, which is set if that item is this very word."""
    return _equal_words(value.items + start, word) & (1 << min(AT_ONCE, value.length - start)) - 1


def is_unique(word: int) -> int:
    """Whether no other word is equal to this one."""
    return (_UNIQUE_TAGS >> (word & 7) & 1) & (word | 2 != ONE)


def has_order(word: int) -> int:
    """Whether it is a collection, whose items CPython gives in the order that they have here."""
    if is_a(word, COLLECTION):
        value = opened(word)  # Even one item is too many if a loop could replace it.
        return (value.head & UNORDERED == 0) | (value.length <= (value.head & MUTABLE == 0))
    return 0


def length_of(word: int) -> int:
    if is_a(word, COLLECTION):
        return opened(word).length << 1 | 1
    return 0


def position_in(value: Object, index: int) -> int:
    """Give the position that an index stands for, or -1."""
    if without_bool(index) & 1 == 0:
        return -1
    at = number(without_bool(index))
    at += value.length * (at < 0)
    if is_within(at, value.length):
        return at
    return -1


@seldom
@linked
def grown(heap: Heap, value: Object, room: int) -> int:
    larger = new_object(heap, LIST, 0, room)
    if larger:
        move_words(larger.items, value.items, value.length)
        value.items, value.room = larger.items, room
    return larger


def push(heap: Heap, value: Object, word: int) -> int:
    """Append to a list that is being built, whatever its age."""
    length = value.length
    if length >= value.room and not grown(heap, value, 4 * length + 4):
        return 0
    value.items[length], value.length = word, length + 1
    return NONE


def push_at(heap: Heap, value: Object, at: int, word: int) -> int:
    if not push(heap, value, word):
        return 0
    if at < value.length - 1:
        move_words(value.items + at + 1, value.items + at, value.length - 1 - at)
        value.items[at] = word
    return NONE


def take_out(value: Object, at: int) -> int:
    word = value.items[at]
    value.length -= 1
    move_words(value.items + at, value.items + at + 1, value.length - at)
    return word


@linked
def push_all(heap: Heap, value: Object, source: int) -> int:
    if not has_order(source):
        return 0
    more = opened(source).length
    if value.length + more > value.room and not grown(heap, value, 2 * value.length + more):
        return 0
    move_words(value.items + value.length, opened(source).items, more)
    value.length += more
    return NONE


def copy_of(heap: Heap, value: Object, head: int) -> Object:
    made = new_object(heap, head, value.length, value.length)
    if made:
        move_words(made.items, value.items, value.length)
    return made


@linked
def sequence_of(heap: Heap, source: int, head: int) -> int:
    if has_order(source):
        return copy_of(heap, opened(source), head)
    return 0


def joined(heap: Heap, a: Object, b: Object) -> int:
    if (a.head ^ b.head) & LIST:
        return 0
    made = new_object(heap, a.head & LIST, a.length + b.length, a.length + b.length)
    if made and made.length:
        move_words(made.items, a.items, a.length)
        move_words(made.items + a.length, b.items, b.length)
    return made


def repeated(heap: Heap, value: Object, times: int) -> int:
    if times > _LONGEST:
        return 0
    length = value.length * max(0, times)
    made = new_object(heap, value.head & LIST, length, length)
    for at in range(length * (made != 0)):
        made.items[at] = value.items[at % value.length]
    return made


def _end_of_slice(word: int, length: int, lowest: int, default: int) -> int:
    if word == NONE:
        return default
    return max(lowest, min(number(word) + length * (word < 0), length + lowest))


@linked
def sliced(heap: Heap, word: int, start: int, stop: int, step: int) -> int:
    if step == NONE:
        step = ONE
    if not is_a(word, SEQUENCE) or step == ZERO:
        return 0
    if not (step & 1 and (start & 1 or start == NONE) and (stop & 1 or stop == NONE)):
        return 0
    value, stride, is_forward = opened(word), number(step), step > 0
    first = _end_of_slice(start, value.length, is_forward - 1, (value.length - 1) * (1 - is_forward))
    last = _end_of_slice(stop, value.length, is_forward - 1, (value.length + 1) * is_forward - 1)
    length = steps_between(first, last, stride)
    made = new_object(heap, value.head & LIST, length, length)
    for at in range(length * (made != 0)):
        made.items[at] = value.items[first + at * stride]
    return made


def steps_between(start: int, stop: int, step: int) -> int:
    """The length of a range."""
    if step > 0 and start < stop:
        return (stop - start - 1) // step + 1
    if step < 0 and start > stop:
        return (start - stop - 1) // -step + 1
    return 0


@linked_reader
def first_place(value: Object, word: int) -> int:
    """Give the position of the first item that is equal, as a value; False if there is none."""
    if is_unique(word):
        for group in range((value.length + AT_ONCE - 1) // AT_ONCE):
            if found := matches(value, AT_ONCE * group, word):
                return boxed(AT_ONCE * group + lowest_bit(found))
        return FALSE
    for at in range(value.length):
        if (found := equal(value.items[at], word)) != FALSE:
            return boxed(at) * (found == TRUE)
    return FALSE


@linked
def sorted_by(heap: Heap, items: Object, keys: Object, is_reversed: int) -> int:
    """Sort two new lists in step, by binary insertion, which is stable. They may be one list."""
    for done in range(1, keys.length):
        key, item, low, high = keys.items[done], items.items[done], 0, done
        while low < high:
            middle = low + high >> 1
            if is_reversed:
                found = precedes(keys.items[middle], key, 0, DEEPEST)
            else:
                found = precedes(key, keys.items[middle], 0, DEEPEST)
            if found == 0:
                return 0
            if found == TRUE:
                high = middle
            else:
                low = middle + 1
        move_words(keys.items + low + 1, keys.items + low, done - low)
        if items != keys:
            move_words(items.items + low + 1, items.items + low, done - low)
        keys.items[low], items.items[low] = key, item
    return items


@linked
def sorted_anyhow(heap: Heap, items: Object, is_reversed: int) -> int:
    """Sort a new list, and give up if the result could depend on the order that it had."""
    if not sorted_by(heap, items, items, is_reversed):
        return 0
    for at in range(1, items.length):
        a, b = items.items[at - 1], items.items[at]
        if (is_object(a) and not is_hashable(a, DEEPEST)) or ranked(a, b, DEEPEST) == UNDECIDED:
            return 0
    return items


# The methods. Each takes the heap, an object of its kind, and its arguments.


@linked_reader
def sequence_count(heap: Heap, value: Object, word: int) -> int:
    total = 0
    if is_unique(word):
        for group in range((value.length + AT_ONCE - 1) // AT_ONCE):
            total += _bit_count(matches(value, AT_ONCE * group, word))
        return boxed(total)
    for at in range(value.length):
        if (found := equal(value.items[at], word)) == 0:
            return 0
        total += found == TRUE
    return boxed(total)


def sequence_index(heap: Heap, value: Object, word: int) -> int:
    found = first_place(value, word)
    return found * (found & 1)


def list_append(heap: Heap, value: Object, word: int) -> int:
    if may_change(heap, value, SEQUENCE):
        return push(heap, value, word)
    return 0


def list_extend(heap: Heap, value: Object, source: int) -> int:
    if may_change(heap, value, SEQUENCE):
        return push_all(heap, value, source)
    return 0


@linked
def list_insert(heap: Heap, value: Object, index: int, word: int) -> int:
    if may_change(heap, value, SEQUENCE) and index & 1:
        return push_at(heap, value, _end_of_slice(index, value.length, 0, 0), word)
    return 0


@linked
def list_pop(heap: Heap, value: Object, index: int) -> int:
    if may_change(heap, value, SEQUENCE) and (at := position_in(value, index)) >= 0:
        return take_out(value, at)
    return 0
