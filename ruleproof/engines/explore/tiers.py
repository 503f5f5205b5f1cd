"""A machine's code in two tiers: one that compiles at once, and one that is optimized during a long search.

Optimizing takes five to twenty times as long as compiling plainly, and makes the code two or three times as
fast. Both tiers compute the same, so the clock may decide when to change.

LLVM cannot be interrupted, and llvmlite runs one call at a time. So a long text is optimized in another
process, which can be killed. A short one takes hardly longer than to start that process, and gets a thread.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable

from ruleproof.engines.explore import jit
from ruleproof.engines.explore.jit import NativeCode

_LEAST_SECONDS = 0.005
_MOST_LINES_ON_A_THREAD = 5000


def _worth_optimizing_from(lines: int) -> float:
    """These seconds are under half of the optimizer's, which takes longer for each line of a long text."""
    return _LEAST_SECONDS + lines * min(100, 15 + lines / 400) / 1e6


class TieredCode:
    """`best` is the plain code, until another thread replaces it and calls `on_change`."""

    def __init__(self, text: str) -> None:
        assert " global " not in text, "each tier would have its own copy of a global variable"
        functions = text.split("\ndefine")
        self._text = text
        self._lines = sum(each.count("\n") // (5 if "optnone" in each else 1) for each in functions)
        """Those of a function that stays plain count less."""
        self._plain = self.best = NativeCode(jit.object_code(text, is_optimized=False))
        self._thread: threading.Thread | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._is_due = False

    @property
    def is_optimizing(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def expect(self, seconds: float, on_change: Callable[[], None]) -> None:
        """Start to optimize, if that pays for a search that runs for so many seconds in all."""
        if self._is_due or seconds < _worth_optimizing_from(self._lines):
            return
        self._is_due = True
        with contextlib.suppress(OSError, RuntimeError):  # Without a process or a thread, it stays plain.
            if self._lines > _MOST_LINES_ON_A_THREAD:
                self._process = subprocess.Popen(
                    [sys.executable or "", "-P", jit.__file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            # Python must not end while LLVM runs in it, but it need not wait for another process.
            thread = threading.Thread(target=self._optimize, args=(on_change,), daemon=bool(self._process))
            thread.start()
            self._thread = thread

    def _optimize(self, on_change: Callable[[], None]) -> None:
        if code := self._from_the_process() if self._process else jit.object_code(self._text):
            self.best = NativeCode(code)
            on_change()

    def _from_the_process(self) -> bytes:
        """Give no code if the process fails or is killed."""
        process = self._process
        assert process is not None and process.stdin is not None and process.stdout is not None
        with contextlib.suppress(OSError), process:
            process.stdin.write(self._text.encode() + b"\0")
            process.stdin.flush()
            code = process.stdout.read().partition(jit.CODE_FOLLOWS)[2]
            return code if process.wait() == 0 else b""
        return b""

    def close(self) -> None:
        """No thread is left, so the process may fork. The code stays usable."""
        self._is_due = True
        if self._process is not None:
            self._process.kill()
        if self._thread is not None:
            self._thread.join()
