"""The entry point of the `ruleproof` command, and of `python -m ruleproof`."""

import gc
import sys

from ruleproof.cli.ending import status_of
from ruleproof.cli.streams import guard_streams
from ruleproof.driver.preloading import FOR_COMMAND
from ruleproof.driver.workers.launching import launch_early
from ruleproof.interrupts import exit_on_interrupt, raise_on_interrupt


def _load_and_run() -> None:
    gc.disable()  # Loading makes no garbage.
    if preload := FOR_COMMAND.get("".join(sys.argv[1:2])):
        launch_early(preload, is_quiet=True)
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
