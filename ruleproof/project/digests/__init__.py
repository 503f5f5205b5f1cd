"""Digests of all that a claim depends on, which key the cache."""
