"""Compiles LLVM text to functions that can be called.

As a script, it reads a text from its input and writes the optimized object code. So it imports nothing of
the toolkit.
"""

from __future__ import annotations

import ctypes
import os
import re
import sys
import threading
from collections.abc import Callable
from typing import Any, ParamSpec

import llvmlite.binding as llvm

A = ParamSpec("A")

CODE_FOLLOWS = b"\0object code\0"
"""The script writes this first, since whatever starts with the interpreter may have printed something."""

# LLVM may narrow a wide division to 128 bits, for which it calls a C compiler's support library.
# These stand in for that library. At 256 bits LLVM divides by itself, and `optnone` keeps it there.
_NEEDS_WIDE_DIVISION = re.compile(r"(div|rem) i\d{3}")
_DIVISIONS = (
    ("udiv", "udiv", "zext"),
    ("umod", "urem", "zext"),
    ("div", "sdiv", "sext"),
    ("mod", "srem", "sext"),
)
_IN_REGISTERS = "i128", "(i128 %a, i128 %b) noinline optnone {"
_BY_ADDRESS = (
    "<2 x i64>",
    "(ptr %p, ptr %q) noinline optnone {\n%a = load i128, ptr %p\n%b = load i128, ptr %q",
)
"""On Windows for x86-64, LLVM passes these operands by address, and expects the result as a vector."""


def _wide_divisions(triple: str) -> str:
    result, head = _BY_ADDRESS if re.match("x86_64-.*-windows", triple) else _IN_REGISTERS
    return "".join(
        f"""
define {result} @__{name}ti3{head}
%x = {extend} i128 %a to i256
%y = {extend} i128 %b to i256
%wide = {operation} i256 %x, %y
%narrow = trunc i256 %wide to i128
%result = bitcast i128 %narrow to {result}
ret {result} %result
}}"""
        for name, operation, extend in _DIVISIONS
    )


def target() -> tuple[str, str, str]:
    """Give this machine's triple, its processor and the processor's features."""
    try:
        features = str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # Not every platform can tell.
        features = ""
    return llvm.get_default_triple(), llvm.get_host_cpu_name(), features


def _parsed(text: str, level: int) -> tuple[Any, Any]:
    """Give the module, and the target machine that compiles it at a level of optimization."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    _, cpu, features = target()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, level, jit=True)
    support = _wide_divisions(machine.triple) if _NEEDS_WIDE_DIVISION.search(text) else ""
    module = llvm.parse_assembly(text + support)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return module, machine


def object_code(text: str, *, is_optimized: bool = True, is_thorough: bool = True) -> bytes:
    """Unless it is thorough, the optimizer leaves out the passes whose time grows faster than the text."""
    module, machine = _parsed(text, int(is_optimized))
    if is_optimized:
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_unrolling = options.loop_vectorization = options.loop_interleaving = False
        passes = llvm.create_pass_builder(machine, options)
        manager = passes.getModulePassManager() if is_thorough else llvm.create_new_module_pass_manager()
        if not is_thorough:
            manager.add_sroa_pass()
            manager.add_simplify_cfg_pass()
        manager.run(module, passes)
    return bytes(machine.emit_object(module))


class NativeCode:
    """Object code or texts to optimize, linked. Keep this object for as long as its functions are in use."""

    def __init__(self, *parts: str | bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(*_parsed("", 0))
        for code in parts:
            binary = object_code(code) if isinstance(code, str) else code
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
        self._engine.finalize_object()
        self._functions: dict[str, Callable[..., int]] = {}

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))

    def function(self, name: str, parameters: int) -> Callable[..., int]:
        if name not in self._functions:
            signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * parameters)
            self._functions[name] = signature(self.address(name))
        return self._functions[name]

    def bound(self, kernel: Callable[A, object]) -> Callable[A, int]:
        """Give the compiled form of a kernel. It releases the GIL while it runs."""
        return self.function(kernel.__name__, kernel.__code__.co_argcount)


def _serve() -> None:
    """The text ends with a zero byte. The input stays open for as long as the code is wanted."""
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(sys.stdin.fileno(), 1 << 20) or os._exit(1)

    def end_with_the_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=end_with_the_input, daemon=True).start()
    code = object_code(text[:-1].decode(), is_thorough="--thorough" in sys.argv)
    sys.stdout.buffer.write(CODE_FOLLOWS + code)
    sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
