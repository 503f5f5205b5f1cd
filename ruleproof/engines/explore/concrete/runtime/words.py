"""How a value is laid out.

A value is one word, whose lowest bits say what it is:

    ...1  an integer of 63 bits       010  None, a member of an enum or a function, by its number
    110   False or True               100  a string, by a hash that no other string of the program has
    000   the address of an object

Objects are allocated one after another, and are freed only all together, by moving `Heap.top` back.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ruleproof.engines.explore.kernels.intrinsics import Instruction, is_set
from ruleproof.engines.explore.kernels.memory import Bytes, Struct, Words

K = TypeVar("K", bound=Callable[..., Any])

ATOM, TEXT = 2, 4
ZERO, ONE, NONE, EMPTY_TEXT, FALSE, TRUE = 1, 3, 2, 4, 6, 14

# These flags make up the head of an object. A record has the number of its class above them.
SEQUENCE, MUTABLE, SET_LIKE, MAPPING, RECORD, UNORDERED, SORTABLE, OPAQUE, LASTING = (
    8 << at for at in range(9)
)
CLASS_SHIFT = 12
COLLECTION = SEQUENCE | SET_LIKE | MAPPING
TUPLE, LIST = SEQUENCE, SEQUENCE | MUTABLE
FROZENSET, SET = SET_LIKE | UNORDERED, SET_LIKE | UNORDERED | MUTABLE
MAP, DICT = MAPPING | UNORDERED, MAPPING | MUTABLE
BOUND_METHOD, CELLS = OPAQUE | UNORDERED, LIST | LASTING

HEADER = 32
DEEPEST = 450
"""Code gives up on values and on recursive calls that nest deeper, so it needs only a small stack."""

LINKED: dict[Callable[..., Any], str] = {}
"""Each kernel that is not inlined, with its attributes in LLVM."""


def linked(kernel: K) -> K:
    LINKED[kernel] = "nounwind"
    return kernel


def linked_reader(kernel: K) -> K:
    """This is for a kernel that writes nothing, so that what was loaded before a call of it stays known."""
    LINKED[kernel] = "nounwind willreturn memory(read)"
    return kernel


def seldom(kernel: K) -> K:
    """This is for a linked kernel that has the less usual cases of an inlined one."""
    LINKED[kernel] += " cold"
    return kernel


class Object(int):
    head: int
    length: int
    items: Words
    """The items of a collection, the keys of a mapping, or the fields of a record. A set's are sorted."""
    room: int
    """How many items fit. In what cannot grow, a negative number names a type that it is known to have."""
    values: Object
    """Only a mapping has this list and the next."""
    ranks: Object
    """The positions of the keys, in their sorted order."""


class Heap(Struct):
    """The memory of one thread."""

    top: int
    end: int
    floor: int
    """No object below this address may change. The constants and the arguments of a call lie there."""
    constants: Words
    stop: Words
    """Another thread sets this flag to make the code give up."""
    work: int
    """The rounds of loops so far, and the words that `briefly` has freed."""
    failure: int
    """The number of the place at which the code gave up."""
    cursor: Bytes


def opened(word: int) -> Object:
    raise Instruction("add i64 {}, 0")


def words_at(address: int) -> Words:
    raise Instruction("add i64 {}, 0")


def bytes_at(address: int) -> Bytes:
    raise Instruction("add i64 {}, 0")


def number(word: int) -> int:
    raise Instruction("ashr i64 {}, 1")


def value_at(place: Words) -> int:
    """Load a value. LLVM is told that it is not 0, and so drops the test for a failure."""
    raise Instruction("load i64, ptr {}, !range !{{i64 1, i64 0}}")


def is_within(value: int, stop: int) -> int:
    """Whether `0 <= value < stop`."""
    raise Instruction("icmp ult i64 {0}, {1}", "zext i1 {2} to i64")


def move_words(target: Words, source: Words, count: int) -> None:
    raise Instruction(
        "inttoptr i64 {0} to ptr",
        "inttoptr i64 {1} to ptr",
        "shl i64 {2}, 3",
        "call void @llvm.memmove.p0.p0.i64(ptr {3}, ptr {4}, i64 {5}, i1 false)",
    )


def is_object(word: int) -> int:
    return word & 7 == 0


def is_a(word: int, flags: int) -> int:
    """Whether it is an object with any of these flags."""
    if is_object(word):
        return opened(word).head & flags
    return 0


def has_flags(word: int, flags: int) -> int:
    return is_a(word, flags) == flags


def has_head(word: int, head: int) -> int:
    if is_object(word):
        return opened(word).head == head
    return 0


def boxed(value: int) -> int:
    if number(value << 1) != value:
        return 0
    return value << 1 | 1


def boolean(condition: int) -> int:
    return FALSE + (TRUE - FALSE) * (condition != 0)


def without_bool(word: int) -> int:
    """Give 0 and 1 for False and True, and any other value as it is."""
    if word & 7 == FALSE:
        return word >> 2
    return word


def truth(word: int) -> int:
    if is_object(word):
        return (opened(word).length != 0) | (opened(word).head & COLLECTION == 0)
    return (word != ZERO) & (word != NONE) & (word != FALSE) & (word != EMPTY_TEXT)


def new_object(heap: Heap, head: int, length: int, room: int) -> Object:
    made = opened(heap.top)
    if made + HEADER + 8 * room > heap.end:
        return opened(0)
    heap.top = made + HEADER + 8 * room
    made.head, made.length, made.items, made.room = head, length, words_at(made + HEADER), room
    return made


def may_change(heap: Heap, word: int, kind: int) -> int:
    """Whether it is a mutable object of this kind, and young enough."""
    if is_object(word) and word >= heap.floor:
        return opened(word).head & (kind | MUTABLE) == kind | MUTABLE
    return 0


def is_stopped(heap: Heap) -> int:
    return is_set(heap.stop)


@seldom
@linked
def note_failure(heap: Heap, place: int) -> int:
    """The innermost is kept that is in the user's own code, or has a reason of its own."""
    if heap.failure == 0:
        heap.failure = place
    return 0
