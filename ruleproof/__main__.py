"""The entry point of the `ruleproof` command, and of `python -m ruleproof`."""

import gc
import sys

from ruleproof.driver.workers.launching import launch_early


def main() -> None:
    try:
        gc.disable()  # Loading makes no garbage.
        launch_early("".join(sys.argv[1:2]))
        from ruleproof.cli.app import run  # Loading takes long enough to be interrupted.

        gc.freeze()
        gc.enable()
        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
