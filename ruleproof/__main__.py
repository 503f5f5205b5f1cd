"""The entry point of the `ruleproof` command, and of `python -m ruleproof`."""

import sys


def main() -> None:
    try:
        from ruleproof.cli.app import run  # Loading takes long enough to be interrupted.

        run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
