"""The parent's handle on one worker process, and the ways in which such a process comes to be."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Any

from ruleproof.driver.workers import child
from ruleproof.driver.workers.child import Action, Reply, WorkerError
from ruleproof.driver.workers.launching import Preload, launch

Progress = Callable[[Any], object]
_SECONDS_TO_TERMINATE = 1.0
_ENDINGS = {
    -9: "killed, most likely because the system is out of memory",
    -6: "aborted, as native code is when it is out of memory",
    101: "status 101, with which Z3 exits when it is out of memory",
}
"""A process that ends so cannot tell why. The first two are SIGKILL and SIGABRT."""


class TimedOut(WorkerError):
    """The worker was killed because its time was up."""


class Crashed(WorkerError):
    """The worker's process ended in the middle of a call."""

    def __init__(self, status: int) -> None:
        self.how = _ENDINGS.get(status) or (status < 0 and signal.strsignal(-status)) or f"status {status}"
        super().__init__(f"its process ended ({self.how})")


class Process:
    """One thread at a time sends and receives. Any thread may kill."""

    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], reap: Callable[[], int]) -> None:
        self._pid, self._requests, self._replies, self._reap = pid, requests, replies, reap
        self._lock = threading.Lock()
        self._status: int | None = None
        self._timer: threading.Timer | None = None
        self._is_overdue = False

    @property
    def is_alive(self) -> bool:
        return self._status is None

    def send(self, action: Action) -> bool:
        """Returns False if the process has ended while it was idle."""
        request = pickle.dumps(pickle.dumps(action))
        try:
            self._requests.write(request)
            self._requests.flush()
        except OSError:
            return False
        return True

    def receive(self, progress: Progress) -> Any:
        """Returns or raises what the action does, unless it raises `TimedOut` or `Crashed`."""
        try:
            while (reply := self._next_reply())[0] is Reply.PROGRESS:
                progress(reply[1])
        except BaseException:
            self.kill()  # Its late reply must not be taken for that of the next call.
            raise
        finally:
            self.kill_after(None)
        kind, content, is_last = reply
        if is_last or self._is_overdue:
            self.kill()
        if kind is Reply.RAISED:
            raise content
        return content

    def _next_reply(self) -> tuple[Reply, Any, bool]:
        try:
            kind, content, is_last = pickle.load(self._replies)
        except Exception:
            status = self.kill()
            raise (TimedOut() if self._is_overdue else Crashed(status)) from None
        return kind, content, is_last

    def kill_after(self, seconds: float | None) -> None:
        """Sets the kill time of the current call, in place of any earlier one."""
        if self._timer is not None:
            self._timer.cancel()
        if seconds is not None:
            self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._terminate)
            self._timer.daemon = True
            self._timer.start()

    def _terminate(self) -> None:
        """SIGTERM comes first, so that the worker can write down where it is."""
        with self._lock, contextlib.suppress(OSError):
            self._is_overdue = True
            if self.is_alive:
                os.kill(self._pid, signal.SIGTERM)
        time.sleep(_SECONDS_TO_TERMINATE)
        self.kill()

    def kill(self) -> int:
        """Returns the exit status."""
        with self._lock:
            if self._status is None:
                self._status = self._reap()
            return self._status

    def close(self) -> None:
        self.kill()
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()


def _connected(fork: Callable[[int, int, Sequence[int]], int], reap: Callable[[int], int]) -> Process:
    """`fork` gets the child's ends of two new pipes, which it closes, and then the parent's ends."""
    (child_reads, writes), (reads, child_writes) = os.pipe(), os.pipe()
    requests, replies = os.fdopen(writes, "wb"), os.fdopen(reads, "rb")
    pid = fork(child_reads, child_writes, (writes, reads))
    return Process(pid, requests, replies, partial(reap, pid))


def fork_to_run(action: Action) -> Process:
    """A fork of this very process, which runs the action at once. So the action need not pickle."""
    sys.stdout.flush()
    sys.stderr.flush()
    return _connected(partial(child.fork_worker, first=action), child.reap)


class Launcher:
    """Makes processes that all begin in the same state, which is that of an interpreter after `preload`.

    Where the system can fork, they are forks of one such interpreter, the fork server.
    """

    def __init__(self, preload: Preload | None, is_quiet: bool) -> None:
        self._launch = partial(launch, preload, is_quiet)
        self._lock = threading.Lock()
        self._interpreter = self._launch()

    def start(self) -> Process:
        if self._interpreter.socket is not None:
            return _connected(self._fork, self._reap)
        with self._lock:
            taken, self._interpreter = self._interpreter, self._launch()
        assert taken.popen.stdin is not None and taken.popen.stdout is not None
        return Process(taken.popen.pid, taken.popen.stdin, taken.popen.stdout, taken.kill)

    def preload(self, load: Preload) -> None:
        """Loads more into the fork server, once for all later workers."""
        if self._interpreter.socket is not None:
            with contextlib.suppress(OSError):
                self._ask(partial(child.preload, load))

    def _fork(self, requests: int, replies: int, _: Sequence[int]) -> int:
        try:
            with self._lock:
                if self._interpreter.popen.poll() is not None:
                    self.close()
                    self._interpreter = self._launch()
            return int(self._ask(child.fork_worker, requests, replies))
        finally:
            os.close(requests)
            os.close(replies)

    def _reap(self, pid: int) -> int:
        child.kill_group(pid)  # The server may have died, and so may be unable to.
        try:
            return int(self._ask(partial(child.reap, pid)))
        except OSError:
            return -signal.SIGKILL

    def _ask(self, function: Callable[..., object], *descriptors: int) -> Any:
        with self._lock:
            channel = self._interpreter.socket
            assert channel is not None
            socket.send_fds(channel, [pickle.dumps(function)], descriptors)
            if not (reply := channel.recv(child.LARGEST_SERVER_MESSAGE)):
                raise OSError(0, "the fork server has ended")
        if isinstance(result := pickle.loads(reply), OSError):
            raise result
        return result

    def close(self) -> None:
        self._interpreter.kill()
        popen = self._interpreter.popen
        for channel in (self._interpreter.socket, popen.stdin, popen.stdout):
            if channel is not None:
                channel.close()
