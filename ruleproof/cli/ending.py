"""The one place where a failure becomes a message and an exit status. None is 1, which means refuted."""

from __future__ import annotations

import contextlib
import sys
import traceback
from collections.abc import Callable

from ruleproof import files
from ruleproof.escaping import printable
from ruleproof.exhaustion import OUT_OF_MEMORY, causes, is_out_of_memory
from ruleproof.interrupts import INTERRUPTED_STATUS, exit_on_interrupt
from ruleproof.language.errors import OutputLost, RuleproofError

ERROR_STATUS = 2


def status_of(command: Callable[[], None]) -> int | str | None:
    try:
        try:
            command()
        finally:
            exit_on_interrupt()
            sys.stdout.flush()
            sys.stderr.flush()
    except SystemExit as ending:
        if ending.code != INTERRUPTED_STATUS and files.lost_for_lack_of_room:
            return _failed(files.lost_for_lack_of_room[0])
        return ending.code
    except BaseException as error:
        # Some of Python's own code wraps whatever is raised in it, even `KeyboardInterrupt`.
        if any(isinstance(each, KeyboardInterrupt) for each in causes(error)):
            return INTERRUPTED_STATUS
        return _failed(_cause(error))
    return 0


def _cause(error: BaseException) -> str:
    if isinstance(error, RuleproofError | OutputLost):
        return printable(str(error))
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"this is a fault in Ruleproof:\n{''.join(traceback.format_exception(error))}"


def _failed(message: str) -> int:
    with contextlib.suppress(OutputLost):
        print(f"error: {message}", file=sys.stderr, flush=True)
    return ERROR_STATUS
