"""Ctrl-C while the command loads or shuts down, when it has nothing to save and nothing to report.

`KeyboardInterrupt` will not do there: no handler surrounds the import of this package, and Python prints
and drops one that is raised in a finalizer. The package imports this module first, so it loads no other.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would first import `enum`.
import os
import sys

INTERRUPTED_STATUS = 130


def _exit(*_: object) -> None:
    os._exit(INTERRUPTED_STATUS)


def exit_on_interrupt() -> None:
    """A command that was started to ignore Ctrl-C, as in a shell's background, goes on doing so."""
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _exit)


def raise_on_interrupt() -> None:
    if _signal.getsignal(_signal.SIGINT) is _exit:
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    sys.unraisablehook = _in_a_finalizer


def _in_a_finalizer(dropped: "sys.UnraisableHookArgs") -> None:
    if isinstance(dropped.exc_value, KeyboardInterrupt):
        _exit()
    if not isinstance(dropped.exc_value, MemoryError):  # What has used up the memory is reported.
        sys.__unraisablehook__(dropped)


# The word before the arguments is the script's path, or the module's name after `python -m`.
IS_THE_COMMAND = os.path.basename("".join(sys.orig_argv[-len(sys.argv) :][:1])) in (
    "ruleproof",
    "ruleproof.exe",
)
if IS_THE_COMMAND:
    exit_on_interrupt()
