"""Breadth-first search of every reachable state, in native code or else in CPython."""
