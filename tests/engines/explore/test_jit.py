"""Native code divides wide numbers rightly under each calling convention."""

import ctypes
import platform

import llvmlite.binding as llvm
import pytest

from ruleproof.engines.explore.jit import NativeCode

# The entry keeps this system's convention, so the code for another system can run here.
DIVIDING = """
define x86_64_sysvcc i64 @divide(ptr %p, ptr %q) {{
%a = load i128, ptr %p, align 1
%b = load i128, ptr %q, align 1
%result = {} i128 %a, %b
store i128 %result, ptr %p, align 1
ret i64 0
}}"""
A, B = 3**70, 7**20


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs code for x86-64")
@pytest.mark.parametrize("triple", ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc-elf"])
@pytest.mark.parametrize(
    ("operation", "a", "result"),
    [("udiv", A, A // B), ("urem", A, A % B), ("sdiv", -A, -(A // B)), ("srem", -A, -(A % B))],
)
def test_a_division_of_128_bits(monkeypatch, triple, operation, a, result):
    monkeypatch.setattr(llvm.Target, "from_default_triple", lambda: llvm.Target.from_triple(triple))
    code = NativeCode(DIVIDING.format(operation))
    left, right = (
        ctypes.create_string_buffer(each.to_bytes(16, "little", signed=True), 16) for each in (a, B)
    )
    code.function("divide", 2)(left, right)
    assert int.from_bytes(left.raw, "little", signed=True) == result
