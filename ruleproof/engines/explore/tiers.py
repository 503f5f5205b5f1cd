"""A machine's code in tiers: one that compiles at once, and better ones that are made during a long search.

Optimizing takes three to five times as long as compiling plainly, and makes the code two or three times as
fast. To optimize a long text thoroughly takes several times longer again and gains a fifth, so that is a
third tier. All tiers compute the same, so the clock may decide when to change.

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

_LEAST_SECONDS, _SECONDS_PER_LINE, _SECONDS_PER_LINE_OF_A_LONG_TEXT = 0.005, 22e-6, (60e-6, 600e-6)
"""A tier is worth making for a search that takes this long."""

_MOST_LINES_ON_A_THREAD = 5000


class TieredCode:
    """`best` is the plain code, until another thread replaces it and calls `on_change`."""

    def __init__(self, text: str) -> None:
        assert " global " not in text, "each tier would have its own copy of a global variable"
        self._text, self._tiers = text, [NativeCode(jit.object_code(text, is_optimized=False))]
        lines = sum(each.count("\n") // (5 if "optnone" in each else 1) for each in text.split("\ndefine"))
        self._is_long = lines > _MOST_LINES_ON_A_THREAD
        rates = _SECONDS_PER_LINE_OF_A_LONG_TEXT if self._is_long else [_SECONDS_PER_LINE]
        self._due = [_LEAST_SECONDS + rate * lines for rate in rates]
        """For each tier that is still to come, the seconds of a search that it is worth making for."""
        self._thread: threading.Thread | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def best(self) -> NativeCode:
        return self._tiers[-1]

    @property
    def is_optimizing(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def takes_a_thread(self) -> bool:
        """Whether the search should leave a core free for a moment. A round of a long text outlasts that."""
        return self.is_optimizing and not self._is_long

    def expect(self, seconds: float, on_change: Callable[[], None], growth: float = 1) -> None:
        """Start on the next tier, if that pays for a search that has run for so many seconds.

        It is expected to take `growth` times as long in all. The thorough tier is not made on a mere guess.
        """
        seconds *= growth if len(self._tiers) == 1 else 1
        if not self._due or seconds < self._due[0] or self.is_optimizing:
            return
        del self._due[0]
        with contextlib.suppress(OSError, RuntimeError):  # Without a process or a thread, nothing changes.
            if self._is_long:
                self._process = subprocess.Popen(
                    [sys.executable or "", "-P", jit.__file__, "--light" if self._due else "--thorough"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            # Python must not end while LLVM runs in it, but it need not wait for another process.
            thread = threading.Thread(target=self._optimize, args=(on_change,), daemon=self._is_long)
            thread.start()
            self._thread = thread

    def _optimize(self, on_change: Callable[[], None]) -> None:
        if code := self._from_the_process() if self._is_long else jit.object_code(self._text):
            self._tiers.append(NativeCode(code))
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
        self._due.clear()
        if self._process is not None:
            self._process.kill()
        if self._thread is not None:
            self._thread.join()
