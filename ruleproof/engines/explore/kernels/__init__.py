"""The inner loops of the native engine, in a dialect of Python that is translated to LLVM.

A kernel has 64-bit integers, pointers, and structs of both. Its arithmetic wraps, its comparisons are signed,
and `>>`, `//` and `%` are unsigned.
"""
