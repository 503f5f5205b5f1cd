"""Starts new interpreters. This module imports little, so one can start before the command has loaded."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable

Preload = Callable[[], object]
"""A module-level function that imports what the workers will need."""

# The child finds the very toolkit that the parent runs, without leaving its folder on the path.
_BOOT = """
import pkgutil, sys
sys.path.insert(0, sys.argv[1])
import ruleproof
del sys.path[0]
from ruleproof.driver.workers.child import main
main(sys.argv[2] == "forks", [pkgutil.resolve_name(name) for name in sys.argv[3:]])
"""


class _Fork:
    """A fork server that is a fork of this process, with as much of `Popen` as its users need."""

    stdin = stdout = None

    def __init__(self, channel: socket.socket, preload: Preload | None, is_quiet: bool) -> None:
        from ruleproof.driver.workers import child

        self._status: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setpgid(0, 0)
                os.dup2(channel.fileno(), 0)
                for output in (1, 2) if is_quiet else (1,):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), output)
                os.closerange(3, os.sysconf("SC_OPEN_MAX"))
                del sys.path[: not sys.flags.safe_path]  # A new interpreter would start with `-P`.
                child.main(True, [preload] if preload else [])
            finally:
                os._exit(1)

    def _wait(self, options: int) -> int | None:
        if self._status is None:
            try:
                pid, status = os.waitpid(self.pid, options)
            except ChildProcessError:  # The command was started to ignore SIGCHLD.
                pid, status = self.pid, 0
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status

    def poll(self) -> int | None:
        return self._wait(os.WNOHANG)

    def wait(self) -> int:
        return self._wait(0) or 0

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)


class Interpreter:
    """A new Python process. It is a fork server where the system can fork, and a single worker elsewhere."""

    popen: subprocess.Popen[bytes] | _Fork

    def __init__(self, preload: Preload | None, is_quiet: bool, *, as_a_fork: bool = False) -> None:
        """Only a process that has the workers' hash seed, and has done nothing but load, may be forked."""
        self.socket: socket.socket | None = None
        remote = None
        if hasattr(os, "fork"):
            self.socket, remote = socket.socketpair()
        if as_a_fork and remote:
            with remote:
                self.popen = _Fork(remote, preload, is_quiet)
            return
        home = os.path.realpath(os.path.join(os.path.realpath(__file__), *[os.pardir] * 4))
        names = [f"{preload.__module__}:{preload.__name__}"] if preload else []
        try:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, home, "forks" if remote else "works", *names],
                stdin=remote.fileno() if remote else subprocess.PIPE,
                stdout=subprocess.DEVNULL if remote else subprocess.PIPE,
                stderr=subprocess.DEVNULL if is_quiet else None,
                # A fixed hash seed makes the order of sets, and so each counterexample, repeatable.
                env={"PYTHONHASHSEED": "0", **os.environ},
                # Ctrl-C does not reach another group. In another session, Linux would ignore niceness.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # The same, on Windows.
            )
        finally:
            if remote:
                remote.close()

    def kill(self) -> int:
        self.popen.kill()
        return self.popen.wait()


_early: dict[tuple[Preload | None, bool], Interpreter] = {}


def launch_early(preload: Preload, is_quiet: bool, *, as_a_fork: bool) -> None:
    """Starts the interpreter that a later `launch` returns. If none does, it ends with this process."""
    _early[preload, is_quiet] = Interpreter(preload, is_quiet, as_a_fork=as_a_fork)


def launch(preload: Preload | None, is_quiet: bool) -> Interpreter:
    return _early.pop((preload, is_quiet), None) or Interpreter(preload, is_quiet)
