"""Python's built-in values and their operations, as kernels.

An operation gives 0 where it gives up. Those marked `linked` are compiled once, and the others are inlined.
"""
