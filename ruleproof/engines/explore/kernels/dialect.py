"""What a kernel has to work with: 64-bit integers, pointers, and blocks of both.

A kernel's arithmetic wraps at 64 bits, its comparisons are signed, and `>>`, `//` and `%` are unsigned.
Python reads and writes the same memory through the same classes.
"""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any, ClassVar, Self, get_type_hints


class Pointer(int):
    """An address. Adding to it counts in items."""

    item: ClassVar[Any]

    def __add__(self, count: int) -> Self:
        return type(self)(int(self) + count * ctypes.sizeof(self.item))

    def __getitem__(self, at: int) -> int:
        return int(self.item.from_address(self + at).value)

    def __setitem__(self, at: int, value: int) -> None:
        self.item.from_address(self + at).value = value

    def read(self, count: int) -> bytes:
        return ctypes.string_at(self, count * ctypes.sizeof(self.item))

    def write(self, data: bytes) -> None:
        ctypes.memmove(self, data, len(data))


class Words(Pointer):
    item = ctypes.c_int64


class Numbers(Pointer):
    item = ctypes.c_uint32


class Signed(Pointer):
    item = ctypes.c_int32


class Bytes(Pointer):
    item = ctypes.c_uint8


@cache
def fields_of(block: type) -> dict[str, tuple[int, type]]:
    return {name: (at, kind) for at, (name, kind) in enumerate(get_type_hints(block).items())}


class Block:
    """A struct with one word for each annotated field. It keeps alive nothing that it points to."""

    def __init__(self, **values: int) -> None:
        block: Any = type(self)
        vars(self)["_fields"] = fields_of(block)
        vars(self)["_as_parameter_"] = (ctypes.c_int64 * len(self._fields))()
        for name, value in values.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if (field := vars(self).get("_fields", {}).get(name)) is None:
            raise AttributeError(name)
        return field[1](self._as_parameter_[field[0]])

    def __setattr__(self, name: str, value: int) -> None:
        self._as_parameter_[self._fields[name][0]] = value


# A function whose body is `raise Native` is provided in LLVM, under its own name.
Native = NotImplementedError


def prefetch(place: Pointer) -> int:
    raise Native


def fetch_add(place: Words, amount: int) -> int:
    """Add atomically, and give the old value."""
    raise Native


def is_set(place: Words) -> int:
    """Read a flag that another thread may set."""
    raise Native


def call(address: int, a: int, b: int, c: int) -> int:
    raise Native


INTRINSICS = """
define internal i64 @call(i64 %address, i64 %a, i64 %b, i64 %c) alwaysinline {
%function = inttoptr i64 %address to ptr
%result = call i64 %function(i64 %a, i64 %b, i64 %c)
ret i64 %result
}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define internal i64 @prefetch(i64 %address) alwaysinline {
%place = inttoptr i64 %address to ptr
call void @llvm.prefetch.p0(ptr %place, i32 0, i32 3, i32 1)
ret i64 0
}
define internal i64 @fetch_add(i64 %address, i64 %amount) alwaysinline {
%place = inttoptr i64 %address to ptr
%old = atomicrmw add ptr %place, i64 %amount monotonic
ret i64 %old
}
define internal i64 @is_set(i64 %address) alwaysinline {
%place = inttoptr i64 %address to ptr
%flag = load atomic i64, ptr %place monotonic, align 8
ret i64 %flag
}
"""
