"""Imports specs in a child process, so that one which never ends or which crashes costs only its own file.

The child is a fork, which has the toolkit loaded already. It tells its parent which files it is importing,
and `faulthandler` tells the line, even from inside C code. Without `fork`, the work is done in place.
"""

from __future__ import annotations

import contextlib
import faulthandler
import os
import pickle
import queue
import re
import signal
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

from ruleproof.declarations.sources import Place
from ruleproof.driver.workers.capture_output import output_to_stderr
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading import loader
from ruleproof.project.loading.targets import Target, bundled_root
from ruleproof.runtime.failures import short_place

T = TypeVar("T")
USUAL_LIMIT = 60.0
_LEAST_LIMIT = 5.0
_FOR_THE_STACK = 1.0
_TICK = 0.1


def import_limit(timeout: float | None) -> float:
    """A timeout that is meant for small claims must not fail a sound import."""
    return USUAL_LIMIT if timeout is None else max(timeout, _LEAST_LIMIT)


class LostImport(RuleproofError):
    """An import has not ended in time, or has ended its process."""

    def __init__(self, what: str, place: Place, files: tuple[Path, ...]) -> None:
        super().__init__(what, place, files)
        self.place = place
        self.files = files
        """Those that were being imported, outermost first."""

    def __str__(self) -> str:
        return f"{short_place(self.place)}: {self.args[0]}"


class Skipped(BaseException):
    """Raised in place of an import that was lost before. No handler in a spec swallows it."""

    def __init__(self, loss: LostImport) -> None:
        super().__init__(loss)
        self.loss = loss


def isolated(action: Callable[[], T], limit: float, lost: Mapping[Path, LostImport] | None = None) -> T:
    """What `action` returns or raises, both of which must pickle. Each import has `limit` seconds."""
    if not hasattr(os, "fork"):
        with output_to_stderr():
            return action()
    sys.stdout.flush()
    sys.stderr.flush()
    with tempfile.TemporaryFile() as stack:
        reading, writing = os.pipe()
        parent = os.getpid()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # About threads.
            child = os.fork()
        if not child:
            os.close(reading)
            _Child(os.fdopen(writing, "wb"), stack, lost or {}).run(action, parent)
        os.close(writing)
        found: T = _Watch(child, os.fdopen(reading, "rb"), stack).outcome(limit)
    return found


def rehearse(target: Target, constants: Mapping[str, object]) -> None:
    """For a command that needs the spec in its own process. It raises only if the import is lost."""

    def load() -> None:
        with contextlib.suppress(RuleproofError):
            for descriptor in (1, 2):  # The real import follows, and prints it all again.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            for module in target.modules:
                loader.open_spec(target.root, constants, loader.Checking.NONE).module(module)

    if hasattr(os, "fork") and target.root != bundled_root():
        isolated(load, USUAL_LIMIT)


class _Child:
    def __init__(self, messages: IO[bytes], stack: IO[bytes], lost: Mapping[Path, LostImport]) -> None:
        self._messages, self._stack, self._lost = messages, stack, lost
        self._exit = os._exit

    def _send(self, kind: str, content: object) -> None:
        self._messages.write(pickle.dumps((kind, content)))
        self._messages.flush()

    @contextlib.contextmanager
    def _importing(self, file: Path) -> Iterator[None]:
        if file in self._lost:
            raise Skipped(self._lost[file])
        self._send("enters", file)
        try:
            yield
        finally:
            self._send("leaves", file)

    def _dump(self) -> None:
        faulthandler.dump_traceback(self._stack, all_threads=False)

    def _exit_with_a_trace(self, status: int) -> NoReturn:
        self._dump()
        self._exit(status)

    def _end_with(self, parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(_TICK)
        self._exit(1)

    def run(self, action: Callable[[], object], parent: int) -> NoReturn:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
            threading.Thread(target=self._end_with, args=(parent,), daemon=True).start()
            faulthandler.enable(self._stack, all_threads=False)
            faulthandler.register(signal.SIGUSR1, self._stack, all_threads=False)
            sys.addaudithook(lambda event, _: self._dump() if event in ("os.kill", "os.killpg") else None)
            os._exit = self._exit_with_a_trace
            loader.around_each_import = self._importing
            with output_to_stderr():
                result = action()
                sys.stderr.flush()
            self._send("returns", result)
        except Skipped as skipped:
            self._send("raises", skipped.loss)
        except (RuleproofError, KeyboardInterrupt) as error:
            self._send("raises", error)
        except BaseException:
            self._send("raises", RuntimeError(traceback.format_exc()))
        finally:
            self._exit(0)


class _Watch:
    def __init__(self, child: int, messages: IO[bytes], stack: IO[bytes]) -> None:
        self._child, self._stack = child, stack
        self._files: list[Path] = []
        self._status: int | None = None
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(messages,), daemon=True).start()

    def _listen(self, messages: IO[bytes]) -> None:
        with messages, contextlib.suppress(Exception):
            while True:
                self._messages.put(pickle.load(messages))
        self._messages.put(("ends", None))

    def outcome(self, limit: float) -> Any:
        since = time.monotonic()
        try:
            while True:
                left = since + limit - time.monotonic() if self._files else limit
                try:
                    kind, content = self._messages.get(timeout=min(max(0.0, left), USUAL_LIMIT))
                except queue.Empty:
                    if self._files and time.monotonic() >= since + limit:
                        raise self._overdue(limit) from None
                    continue
                match kind:
                    case "enters":
                        since = since if self._files else time.monotonic()
                        self._files.append(content)
                    case "leaves":
                        self._files.remove(content)
                    case "returns":
                        return content
                    case "raises":
                        raise content
                    case _:
                        raise self._crash()
        finally:
            self._end()

    def _end(self) -> int:
        if self._status is None:
            os.kill(self._child, signal.SIGKILL)
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        return self._status

    def _overdue(self, limit: float) -> RuleproofError:
        os.kill(self._child, signal.SIGUSR1)
        until = time.monotonic() + _FOR_THE_STACK
        while self._place() is None and time.monotonic() < until:
            time.sleep(_TICK)
        return self._loss(
            f"the import has not ended after {limit:g} s; put what runs for long under "
            '`if __name__ == "__main__":`'
        )

    def _crash(self) -> RuleproofError:
        status = self._end()
        how = f"status {status}" if status >= 0 else signal.strsignal(-status) or f"signal {-status}"
        if not self._files:
            return RuleproofError(f"the process that reads the spec has ended ({how})")
        return self._loss(f"the import ends its process ({how})")

    def _loss(self, what: str) -> LostImport:
        return LostImport(what, self._place() or Place(str(self._files[-1]), 1), tuple(self._files))

    def _place(self) -> Place | None:
        """The innermost line of the file that is being imported. The dump escapes all but ASCII."""
        dumps = os.pread(self._stack.fileno(), 1 << 20, 0).decode(errors="replace")
        dump = dumps.rpartition("most recent call first")[2]
        name = str(self._files[-1]).encode("ascii", "backslashreplace").decode()
        found = re.search(rf'File "{re.escape(name)}", line (\d+) ', dump)
        return found and Place(str(self._files[-1]), int(found[1]))
