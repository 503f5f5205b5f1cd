"""The entry point of the `ruleproof` command, and of `python -m ruleproof`."""

import gc
import sys

from ruleproof.driver.preloading import FOR_COMMAND
from ruleproof.driver.workers.launching import launch_early


def main() -> None:
    try:
        gc.disable()  # Loading makes no garbage.
        if preload := FOR_COMMAND.get("".join(sys.argv[1:2])):
            launch_early(preload, is_quiet=True)
        from ruleproof.cli.app import run  # Loading takes long enough to be interrupted.

        gc.freeze()
        gc.enable()
        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
