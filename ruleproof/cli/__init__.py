"""The `ruleproof` command."""
