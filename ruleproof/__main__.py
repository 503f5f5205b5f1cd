"""`python -m ruleproof` is the `ruleproof` command."""

from ruleproof.cli.app import main

main()
