"""Starts a checking command again under the workers' hash seed, before it has loaded anything.

A fixed seed makes the order of sets, and so each counterexample, repeatable. A command that has it too can
fork its workers, which then need not load the toolkit a second time.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would first import `enum`.
import os
import sys

from ruleproof.interrupts import IS_THE_COMMAND

_BEFORE = sys.orig_argv[1 : -len(sys.argv)]
CAN_FORK_WORKERS = IS_THE_COMMAND and hasattr(os, "fork") and _BEFORE in ([], ["-m"]) and bool(sys.executable)
"""An option for the interpreter, such as `-O`, must not reach the workers."""

if CAN_FORK_WORKERS and sys.argv[1:2] in (["verify"], ["prove"], ["check"], ["test"]):
    if "PYTHONHASHSEED" not in os.environ:
        # Ctrl-C waits until the new interpreter has its handler.
        _signal.pthread_sigmask(_signal.SIG_BLOCK, [_signal.SIGINT])
        try:
            os.execve(
                sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": "0"}
            )
        except OSError:
            CAN_FORK_WORKERS = False
    _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [_signal.SIGINT])
