"""Python to terms. This is the toolkit's only model of Python.

The evaluator walks the syntax tree, computes what is concrete, unrolls loops, and merges the two
sides of each branch into if-then-else terms instead of following paths one by one, as Rosette
does. What it does not model exactly, it refuses.
"""
