"""Compiles Python that runs on concrete values, with its branches and loops as they are written.

Compiled code either gives the result that CPython gives, or gives up. It gives up wherever CPython would
raise, and at anything that is not on the lists in this package: an integer beyond 63 bits, a float, the order
of a set. It has no effect outside its own memory, so the caller can then run the same call in CPython.
"""
