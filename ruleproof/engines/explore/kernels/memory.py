"""Raw memory within a limit. The kernels and Python read and write it through the same classes."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import sys
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar, get_type_hints

P = TypeVar("P", bound="Pointer")
_HUGE_PAGE = 2 << 20
_NO_RESERVE = 0x4000 if sys.platform == "linux" else 0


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

    def move_to(self, target: Self, count: int) -> None:
        """Copy so many items, and leave zeros here."""
        ctypes.memmove(target, self, size := count * ctypes.sizeof(self.item))
        ctypes.memset(self, 0, size)


class Words(Pointer):
    item = ctypes.c_int64


class Numbers(Pointer):
    item = ctypes.c_uint32


class Signed(Pointer):
    item = ctypes.c_int32


class Bytes(Pointer):
    item = ctypes.c_uint8


class MemoryLimit:
    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, size: int) -> None:
        if size > max(0, self.left):
            raise MemoryError
        self.left -= size


class Array(Generic[P]):
    """An array of zeroed items. It must be kept for as long as `start` is in use. Raises `MemoryError`.

    Without a limit it is scratch space, sized for the worst case, whose pages cost nothing until they are
    touched.
    """

    def __init__(self, kind: type[P], count: int, limit: MemoryLimit | None = None) -> None:
        self._kind, self._limit, self._charged = kind, limit, 0
        self._pages: mmap.mmap | None = None
        self.grow(count)

    def __del__(self) -> None:
        if self._limit is not None:
            self._limit.left += self._charged

    def grow(self, count: int) -> None:
        """The items are kept, but `start` may move."""
        size = max(1, count) * ctypes.sizeof(self._kind.item)
        is_huge = size >= _HUGE_PAGE
        size += -size % (_HUGE_PAGE if is_huge else mmap.PAGESIZE)
        if self._pages is not None and size <= len(self._pages):
            return
        if self._limit is not None:
            self._limit.take(more := size - self._charged)
            self._charged += more
        try:
            self._pages = pages = _resized(self._pages, size)
        except (OSError, OverflowError):
            raise MemoryError from None
        if is_huge:
            with contextlib.suppress(AttributeError, OSError):
                pages.madvise(mmap.MADV_HUGEPAGE)
        self.start = self._kind(ctypes.addressof(ctypes.c_char.from_buffer(pages)))

    def clear(self) -> None:
        assert self._pages is not None
        ctypes.memset(self.start, 0, len(self._pages))


def _resized(old: mmap.mmap | None, size: int) -> mmap.mmap:
    if old is not None:
        with contextlib.suppress(SystemError, AttributeError):  # Only some systems can move pages.
            old.resize(size)
            return old
    private = {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE} if os.name == "posix" else {}
    new = mmap.mmap(-1, size, **private)
    if old is not None:
        new[: len(old)] = old
    return new


@cache
def fields_of(struct: type) -> dict[str, tuple[int, type]]:
    return {name: (at, kind) for at, (name, kind) in enumerate(get_type_hints(struct).items())}


class Struct:
    """One word for each annotated field. A field that is given an array keeps it alive, in `arrays`."""

    def __init__(self, **values: int | Array[Any]) -> None:
        struct: Any = type(self)
        fields = fields_of(struct)
        vars(self).update(_fields=fields, arrays={}, _as_parameter_=(ctypes.c_int64 * len(fields))())
        for name, value in values.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if (field := vars(self).get("_fields", {}).get(name)) is None:
            raise AttributeError(name)
        return field[1](self._as_parameter_[field[0]])

    def __setattr__(self, name: str, value: int | Array[Any]) -> None:
        if isinstance(value, Array):
            self.arrays[name], value = value, value.start
        self._as_parameter_[self._fields[name][0]] = value

    def grow(self, name: str, count: int) -> None:
        self.arrays[name].grow(count)
        setattr(self, name, self.arrays[name])
