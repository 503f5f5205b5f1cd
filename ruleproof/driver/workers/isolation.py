"""Imports specs in a fork of this process, so that one which never ends or crashes costs only its own file.

The fork tells its parent which files it is importing, and `faulthandler` tells the line, even from inside
C code. Where the system cannot fork, the work is done in place.
"""

from __future__ import annotations

import contextlib
import faulthandler
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn, TypeVar

from ruleproof.declarations.sources import Place
from ruleproof.driver.workers.capture_output import output_to_stderr
from ruleproof.driver.workers.child import report_progress
from ruleproof.driver.workers.process import Crashed, Progress, TimedOut, fork_to_run
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading import loader
from ruleproof.project.loading.targets import Target, bundled_root
from ruleproof.runtime.failures import short_place

T = TypeVar("T")
IMPORT_TIMEOUT = 60.0
_LEAST_IMPORT_TIMEOUT = 5.0


def import_timeout_for(timeout: float | None) -> float:
    """A timeout that is meant for small claims must not fail a sound import."""
    return IMPORT_TIMEOUT if timeout is None else max(timeout, _LEAST_IMPORT_TIMEOUT)


class LostImport(RuleproofError):
    """An import has not ended in time, or has ended its process."""

    def __init__(self, what: str, place: Place, files: tuple[Path, ...]) -> None:
        super().__init__(what, place, files)
        self.place = place
        self.files = files
        """The files that were being imported, outermost first."""

    def __str__(self) -> str:
        return f"{short_place(self.place)}: {self.args[0]}"


class Skipped(BaseException):
    """Raised in place of an import that was lost before. No handler in a spec swallows it."""

    def __init__(self, loss: LostImport) -> None:
        super().__init__(loss)
        self.loss = loss


class _Importing(NamedTuple):
    files: tuple[Path, ...]


def isolated(
    action: Callable[[], T],
    import_timeout: float = IMPORT_TIMEOUT,
    lost: Mapping[Path, LostImport] | None = None,
    *,
    seconds: float | None = None,
    progress: Progress = lambda message: None,
) -> T:
    """Returns or raises what the action does. Both must pickle, but the action need not.

    Each import has `import_timeout` seconds. If the whole action has `seconds` instead, and takes longer,
    this raises `TimedOut`. An import of a file that was `lost` before raises `Skipped` in the action.
    `progress` is told the name of each file that is imported, and whatever the action reports.
    """
    if not hasattr(os, "fork"):
        return _in_place(action)
    files: tuple[Path, ...] = ()

    def heard(message: object) -> None:
        nonlocal files
        if not isinstance(message, _Importing):
            progress(message)
            return
        if seconds is None and not (files and message.files):
            process.kill_after(import_timeout if message.files else None)
        files = message.files
        if files:
            progress(files[-1].name)

    with (
        tempfile.TemporaryFile() as stack,
        contextlib.closing(fork_to_run(partial(_watched, action, stack, lost or {}))) as process,
    ):
        try:
            process.kill_after(seconds)
            result: T = process.receive(heard)
            return result
        except TimedOut:
            if seconds is not None or not files:
                raise
            what = (
                f"the import has not ended after {import_timeout:g} s; put what runs for long under "
                '`if __name__ == "__main__":`'
            )
        except Crashed as crash:
            if not files:
                raise RuleproofError(f"the process that reads the spec has ended ({crash.how})") from None
            what = f"the import ends its process ({crash.how})"
        raise LostImport(what, _innermost_line(stack, files[-1]), files)


def try_importing(target: Target, constants: Mapping[str, object]) -> None:
    """Protects a command that needs the spec in its own process. It raises only if the import is lost."""

    def load() -> None:
        with contextlib.suppress(RuleproofError):
            for descriptor in (1, 2):  # The real import follows, and prints it all again.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            for module in target.modules:
                loader.open_spec(target.root, constants, loader.Checking.NONE).module(module)

    if hasattr(os, "fork") and target.root != bundled_root():
        isolated(load)


def _in_place(action: Callable[[], T]) -> T:
    with output_to_stderr(), loader.snapshot():
        return action()


def _watched(action: Callable[[], T], stack: IO[bytes], lost: Mapping[Path, LostImport]) -> T:
    """Runs in the fork, and dumps the stack before each of the ways in which a process can end."""
    files: list[Path] = []
    dump, real_exit = partial(faulthandler.dump_traceback, stack, all_threads=False), os._exit

    @cache
    def watch_kills() -> None:
        """The hook slows all that follows, so an action that imports nothing does without it."""
        sys.addaudithook(lambda event, _: dump() if event in ("os.kill", "os.killpg") else None)

    @contextlib.contextmanager
    def importing(file: Path) -> Iterator[None]:
        if file in lost:
            raise Skipped(lost[file])
        watch_kills()
        files.append(file)
        report_progress(_Importing(tuple(files)))
        try:
            yield
        finally:
            files.remove(file)
            report_progress(_Importing(tuple(files)))

    def dump_and_exit(status: int) -> NoReturn:
        dump()
        real_exit(status)

    faulthandler.enable(stack, all_threads=False)
    faulthandler.register(signal.SIGTERM, stack, all_threads=False, chain=True)
    os._exit = dump_and_exit
    try:
        with loader.watching_imports(importing):
            return _in_place(action)
    except Skipped as skipped:
        raise skipped.loss from None
    finally:
        sys.stderr.flush()


def _innermost_line(stack: IO[bytes], file: Path) -> Place:
    stack.seek(0)
    # From Python 3.14 the stack of C follows, under another heading.
    dump = stack.read().decode(errors="replace").rpartition("Stack (most recent call first)")[2]
    name = str(file).encode("ascii", "backslashreplace").decode()  # The dump escapes all but ASCII.
    found = re.search(rf'File "{re.escape(name)}", line (\d+) ', dump)
    return Place(str(file), int(found[1]) if found else 1)
