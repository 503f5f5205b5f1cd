"""The entry point of the `ruleproof` command, and of `python -m ruleproof`."""

import gc
import importlib
import sys

from ruleproof.cli.ending import status_of
from ruleproof.cli.streams import guard_streams
from ruleproof.deferring import defer_dataclass_methods
from ruleproof.driver.preloading import FOR_COMMAND
from ruleproof.driver.workers.launching import launch_early
from ruleproof.interrupts import exit_on_interrupt, raise_on_interrupt
from ruleproof.restarting import CAN_FORK_WORKERS


def _load_and_run() -> None:
    gc.disable()  # Loading makes no garbage.
    defer_dataclass_methods()
    if preload := FOR_COMMAND.get("".join(sys.argv[1:2])):
        if CAN_FORK_WORKERS:
            importlib.import_module("ruleproof.driver.execution")  # The command and the workers need it.
        launch_early(preload, is_quiet=True, as_a_fork=CAN_FORK_WORKERS)
    from ruleproof.cli.app import run  # The workers load meanwhile.

    gc.freeze()
    gc.enable()
    raise_on_interrupt()
    run()


def main() -> None:
    exit_on_interrupt()
    guard_streams()
    sys.exit(status_of(_load_and_run))


if __name__ == "__main__":
    main()
