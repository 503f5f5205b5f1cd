"""Guesses the invariants and the measures that a function does not state, and keeps those that are proved."""
