"""Theorems that tie each model to its spec, and machines to explore."""
