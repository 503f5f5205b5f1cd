"""Runs a command in a fork of an interpreter that has loaded the toolkit.

Each command still has a process, a folder, streams and workers of its own. As a script, this is the server.
"""

import atexit
import gc
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading

from ruleproof.driver import preloading

_SECONDS = 300
_OTHERS = {
    "cli": "app checking explaining games mutating playing translating",
    "play": "console match perft plugins referee solving table transcripts",
    "driver.counterexamples": "regression reopening",
    "mutation": "campaign",
}
"""The modules that the commands besides the checking ones load."""


_READ_LATE = ("PYTEST_CURRENT_TEST", "XDG_CACHE_HOME")
"""Nothing reads these variables while the toolkit loads, so each fork can have its own."""


def _environment():
    return {name: value for name, value in os.environ.items() if name not in _READ_LATE}


class WarmStart:
    """Only the checking commands have a fixed hash seed. Two servers take turns at the others, so that one
    command and the next order their sets differently, as they do for a user.
    """

    def __init__(self):
        self._environment = _environment()
        checking = _Server("checking", {"PYTHONHASHSEED": "0", **self._environment})
        self._servers = [checking, *(_Server("others", self._environment) for _ in range(2))]
        self._turns = itertools.cycle(self._servers[1:])

    def can_run(self, words):
        """A test that sets any other variable wants a new interpreter."""
        return bool(words) and hasattr(os, "fork") and _environment() == self._environment

    def run(self, words, folder, typed):
        server = self._servers[0] if words[0] in preloading.FOR_COMMAND else next(self._turns)
        return server.run(words, folder, typed)

    def close(self):
        for each in self._servers:
            each.close()


class _Server:
    def __init__(self, kind, environment):
        self._kind, self._environment, self._server = kind, environment, None

    def _start(self):
        self._channel, remote = socket.socketpair()
        self._channel.settimeout(_SECONDS)
        with remote:
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__, str(remote.fileno()), self._kind],
                stdin=subprocess.DEVNULL,
                pass_fds=[remote.fileno()],
                env=self._environment,
                process_group=0,
            )

    def close(self):
        if self._server is not None:
            os.killpg(self._server.pid, signal.SIGKILL)
            self._server.wait()
            self._channel.close()
            self._server = None

    def run(self, words, folder, typed):
        if self._server is None:
            self._start()
        with (
            tempfile.TemporaryFile("w+") as given,
            tempfile.TemporaryFile("a+") as output,
            tempfile.TemporaryFile("a+") as errors,
        ):
            streams = given, output, errors
            given.write(typed)
            given.seek(0)
            variables = {name: os.environ[name] for name in _READ_LATE if name in os.environ}
            try:
                request = json.dumps([str(folder), words, variables]).encode()
                socket.send_fds(self._channel, [request], [each.fileno() for each in streams])
                status = int(self._channel.recv(16))
            except BaseException:
                self.close()
                raise
            output.seek(0), errors.seek(0)
            return subprocess.CompletedProcess(words, status, output.read(), errors.read())


def _serve(channel):
    """Returns only in a fork, which is then as `python -m ruleproof` is once it has loaded."""
    while True:
        request, streams, *_ = socket.recv_fds(channel, 1 << 20, 3)
        if not request:
            sys.exit()
        if (pid := os.fork()) == 0:
            break
        for each in streams:
            os.close(each)
        channel.sendall(str(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])).encode())
    channel.close()
    for number, each in enumerate(streams):
        os.dup2(each, number)
        os.close(each)
    folder, sys.argv[1:], variables = json.loads(request)
    os.environ.update(variables)
    os.chdir(folder)


def _load_others():
    for package, names in _OTHERS.items():
        for name in names.split():
            __import__(f"ruleproof.{package}.{name}")


def _end(status):
    """Ends as Python does, but frees no object, for which a fork would have to copy the server's memory."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status or 0)


if __name__ == "__main__":
    from ruleproof import __main__ as command
    from ruleproof.deferring import defer_dataclass_methods
    from ruleproof.driver.workers.child import preload

    defer_dataclass_methods()
    gc.disable()  # Loading makes no garbage.
    if sys.argv[2] == "checking":
        for load in (preloading.load_prover, preloading.load_explorer, preloading.load_sampler):
            preload(load)
        preload(lambda: __import__("ruleproof.cli.app"))
    else:
        preload(_load_others)
    _serve(socket.socket(fileno=int(sys.argv[1])))
    command.CAN_FORK_WORKERS = True
    try:
        command.main()
    except SystemExit as ending:
        _end(ending.code)
