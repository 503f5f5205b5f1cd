"""Ruleproof beside its peers. Times drift, so compare only within one run."""
