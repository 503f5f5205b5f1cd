"""What runs in a child process: the loop of a worker, and the loop of the fork server that makes workers.

Each reads requests from its parent, and ends as soon as the parent has gone.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import BinaryIO, NoReturn

from ruleproof.deferring import defer_dataclass_methods
from ruleproof.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ruleproof.language.errors import OutputLost, RuleproofError

Action = Callable[[], object]
LARGEST_SERVER_MESSAGE = 4096

_MOST_BLOCKS = 10_000_000
"""Terms and specs are never freed, so a worker that holds this many blocks of memory retires."""

_exit = os._exit
"""A watched import replaces the function in `os`."""


class Reply(Enum):
    PROGRESS = auto()
    RETURNED = auto()
    RAISED = auto()


class WorkerError(Exception):
    """A call in a worker has no result, for a reason other than bad input."""


class OutOfMemory(WorkerError, MemoryError):
    """A call in a worker has run out of memory."""


_replies: BinaryIO | None = None


def _reply(kind: Reply, content: object) -> None:
    if _replies is not None:
        is_last = kind is not Reply.PROGRESS and sys.getallocatedblocks() > _MOST_BLOCKS
        try:
            _replies.write(pickle.dumps((kind, content, is_last)))
            _replies.flush()
        except OSError:  # The parent has gone.
            _exit(0)


def report_progress(message: object) -> None:
    """Sends a message to the caller of the running action. Outside a worker it does nothing."""
    _reply(Reply.PROGRESS, message)


def _serve(requests: int, replies: int, first: Action | None = None) -> NoReturn:
    global _replies
    _replies = os.fdopen(replies, "wb")
    for descriptor in (requests, replies):
        os.set_inheritable(descriptor, False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    actions: queue.SimpleQueue[Action] = queue.SimpleQueue()
    if first is not None:
        actions.put(first)
    threading.Thread(target=_read, args=(os.fdopen(requests, "rb"), actions), daemon=True).start()
    while True:
        try:
            _reply(Reply.RETURNED, actions.get()())
        except (RuleproofError, OutputLost, KeyboardInterrupt) as error:
            _reply(Reply.RAISED, error)
        except BaseException as error:
            # Any other exception may be of a spec's class, which the parent must not load.
            is_short = is_out_of_memory(error)
            _reply(
                Reply.RAISED, OutOfMemory(OUT_OF_MEMORY) if is_short else WorkerError(traceback.format_exc())
            )


def _read(requests: BinaryIO, actions: queue.SimpleQueue[Action]) -> None:
    try:
        while True:
            actions.put(partial(_call_pickled, pickle.load(requests)))
    finally:
        _exit(0)


def _call_pickled(action: bytes) -> object:
    try:
        return pickle.loads(action)()
    finally:
        sys.stderr.flush()


_forks: set[int] = set()


def fork_worker(requests: int, replies: int, unused: Sequence[int] = (), first: Action | None = None) -> int:
    """Hands the two descriptors over to a fork of this process, and returns its process id."""
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # It is about threads.
            pid = os.fork()
        if pid == 0:
            try:
                if first is None:  # A fork of the command stays in its group, and may read the terminal.
                    os.setpgid(0, 0)
                for descriptor in unused:
                    os.close(descriptor)
                _serve(requests, replies, first)
            finally:
                _exit(1)
    finally:
        os.close(requests)
        os.close(replies)
    _forks.add(pid)
    return pid


def kill_group(pid: int) -> None:
    """Kills a forked worker, and the processes that its spec has started in its group."""
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)


def reap(pid: int) -> int:
    """Kills a fork of this process, and returns its exit status."""
    kill_group(pid)
    if pid not in _forks:  # It was made by a fork server that has since died.
        return -signal.SIGKILL
    _forks.remove(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def preload(load: Action) -> None:
    load()
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join()  # A fork would lose the thread, and keep the locks that it holds.
    gc.freeze()


def _serve_forks(channel: socket.socket) -> NoReturn:
    """Each request is a function, which is called with the descriptors that were sent along with it."""
    try:
        while True:
            request, descriptors, *_ = socket.recv_fds(channel, LARGEST_SERVER_MESSAGE, 2)
            function = pickle.loads(request)
            try:
                result = function(*descriptors, [channel.fileno()]) if descriptors else function()
            except OSError as error:
                result = error
            channel.sendall(pickle.dumps(result))
    finally:
        for pid in _forks:
            kill_group(pid)
        _exit(0)


def main(is_fork_server: bool, preloads: Sequence[Action]) -> NoReturn:
    # The channels move to other descriptors, so that a spec that prints or reads cannot disturb them.
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    gc.disable()  # Loading makes no garbage.
    defer_dataclass_methods()
    for load in preloads:
        preload(load)
    gc.enable()
    if is_fork_server:
        _serve_forks(socket.socket(fileno=requests))
    _serve(requests, replies)
