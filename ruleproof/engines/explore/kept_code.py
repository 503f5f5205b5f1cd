"""Keeps the object code of kernels and of games beside the toolkit's bytecode, and trusts it as far as that.

A file starts with a digest of its code and of all that the code was made from. One that is stale, damaged or
from another machine is compiled again, and where nothing can be written the kernels are compiled each time.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
from pathlib import Path

import llvmlite.binding

from ruleproof.engines.explore import jit
from ruleproof.files import write_whole

_FOLDER = Path(importlib.util.cache_from_source(__file__)).parent
_DIGEST_BYTES = 32
_MOST_PROGRAMS = 64


def _file(name: str) -> Path:
    """Machines of several kinds may share one installation."""
    return _FOLDER / f"{name}.{hashlib.sha256(repr(jit.target()).encode()).hexdigest()[:8]}.kernels"


def _digest(text: str, code: bytes) -> bytes:
    compiler = (
        llvmlite.__version__,
        llvmlite.binding.llvm_version_info,
        jit.target(),
        Path(jit.__file__).read_bytes(),
    )
    return hashlib.sha256(repr(compiler).encode() + text.encode() + b"\0" + code).digest()


def _kept(name: str, text: str) -> bytes | None:
    with contextlib.suppress(OSError):
        content = _file(name).read_bytes()
        if content[:_DIGEST_BYTES] == _digest(text, code := content[_DIGEST_BYTES:]):
            return code
    return None


def _compile_and_keep(name: str, text: str) -> bytes:
    code = jit.object_code(text)
    with contextlib.suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
        write_whole(_file(name), _digest(text, code) + code)
    return code


def kept_kernels(name: str, text: str) -> bytes:
    return _kept(name, text) or _compile_and_keep(name, text)


def native_kernels(name: str, text: str) -> jit.NativeCode:
    return jit.NativeCode(kept_kernels(name, text))


def forget() -> None:
    for each in _FOLDER.glob("*.kernels"):
        each.unlink(missing_ok=True)


def kept_program(text: str) -> bytes:
    """The code of a spec is kept under its text's digest, and only the programs that were used last stay."""
    name = f"program-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    code = kept_kernels(name, text)
    with contextlib.suppress(OSError):
        _file(name).touch()
        files = sorted(_FOLDER.glob("program-*.kernels"), key=lambda each: each.stat().st_mtime)
        for each in files[:-_MOST_PROGRAMS]:
            each.unlink()
    return code
