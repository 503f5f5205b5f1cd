"""LLVM instructions that a kernel can call.

The fields of a template are the arguments, and then the results of the instructions before it. A first
argument that is used as an address is made a pointer.
"""

from ruleproof.engines.explore.kernels.memory import Pointer, Words


class Instruction(Exception):
    """The translator reads this from a function's source. Python cannot run such a function."""


def prefetch(place: Pointer) -> None:
    raise Instruction("call void @llvm.prefetch.p0(ptr {}, i32 0, i32 3, i32 1)")


def fetch_add(place: Words, amount: int) -> int:
    """Add atomically, and give the old value."""
    raise Instruction("atomicrmw add ptr {}, i64 {} monotonic")


def is_set(place: Words) -> int:
    """Read a flag that another thread may set."""
    raise Instruction("load atomic i64, ptr {} monotonic, align 8")


def places_of(line: Words, word: int) -> int:
    """Give a bit for each of eight words, which is set if that word is `word` or 0."""
    raise Instruction(
        "load <8 x i64>, ptr {0}, align 8",
        "insertelement <8 x i64> poison, i64 {1}, i32 0",
        "shufflevector <8 x i64> {3}, <8 x i64> poison, <8 x i32> zeroinitializer",
        "icmp eq <8 x i64> {2}, {4}",
        "icmp eq <8 x i64> {2}, zeroinitializer",
        "or <8 x i1> {5}, {6}",
        "bitcast <8 x i1> {7} to i8",
        "zext i8 {8} to i64",
    )


def lowest_bit(bits: int) -> int:
    """Give the position of the lowest bit that is set. There must be one."""
    raise Instruction("call i64 @llvm.cttz.i64(i64 {}, i1 true)")


def call(address: int, a: int, b: int, c: int) -> int:
    raise Instruction("call i64 {}(i64 {}, i64 {}, i64 {})")
