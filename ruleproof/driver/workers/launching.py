"""Starts worker processes. It imports little, so that the first can start before the command has loaded."""

from __future__ import annotations

import os
import subprocess
import sys

_BOOT = """
import sys
sys.path.insert(0, sys.argv[1])
import ruleproof
del sys.path[0]
from ruleproof.driver.workers.worker import main
main(sys.argv[2])
"""
"""Finds the very toolkit that the parent runs, without leaving its folder on the path."""

_early: list[subprocess.Popen[bytes]] = []


def launch_early(command: str) -> None:
    """If nobody takes it, it ends with this process."""
    if command in ("verify", "prove", "check", "test"):
        _early.append(launched(command))


def launched(command: str = "") -> subprocess.Popen[bytes]:
    """While it waits for a task, it loads what the command is likely to need."""
    if _early:
        return _early.pop()
    home = os.path.realpath(os.path.join(os.path.realpath(__file__), *[os.pardir] * 4))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, home, command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # A fixed hash seed makes the order of sets, and so each counterexample, the same in every run.
        env={"PYTHONHASHSEED": "0", **os.environ},
        start_new_session=True,
    )
