"""Runs a checking command in a fork of an interpreter that has loaded the toolkit.

Each command still has a process, a folder, streams and workers of its own. As a script, this is the server.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile

from ruleproof.driver import preloading

_SECONDS = 300


def _environment():
    return {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


class WarmStart:
    def __init__(self):
        self._environment, self._server = _environment(), None

    def can_run(self, words):
        """Other commands have no fixed hash seed. A test that sets a variable wants a new interpreter."""
        is_checking = any(each in preloading.FOR_COMMAND for each in words[:1])
        return is_checking and hasattr(os, "fork") and _environment() == self._environment

    def _start(self):
        self._channel, remote = socket.socketpair()
        self._channel.settimeout(_SECONDS)
        with remote:
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__, str(remote.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[remote.fileno()],
                env={"PYTHONHASHSEED": "0", **self._environment},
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
            try:
                request = json.dumps([str(folder), words]).encode()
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
    folder, sys.argv[1:] = json.loads(request)
    os.chdir(folder)


if __name__ == "__main__":
    from ruleproof import __main__ as command
    from ruleproof.deferring import defer_dataclass_methods
    from ruleproof.driver.workers.child import preload

    defer_dataclass_methods()
    for load in (preloading.load_prover, preloading.load_explorer, preloading.load_sampler):
        preload(load)
    preload(lambda: __import__("ruleproof.cli.app"))
    _serve(socket.socket(fileno=int(sys.argv[1])))
    command.CAN_FORK_WORKERS = True
    command.main()
