"""Reads live Python objects: a function's source, signature and contracts, and what annotations mean."""
