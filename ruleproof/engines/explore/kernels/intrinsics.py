"""Single LLVM instructions that a kernel can call. Each `{}` is an argument, and the first is a pointer."""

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


def call(address: int, a: int, b: int, c: int) -> int:
    raise Instruction("call i64 {}(i64 {}, i64 {}, i64 {})")
