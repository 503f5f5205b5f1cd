"""A copy of a project in which some constants are free, for proofs about all their values.

`copy` runs each top-level statement in CPython. One that never asks for a free constant, directly or not,
does the same at every value. Any other is deferred: the evaluator runs it, which also shows that it does
nothing but bind names. `marks` defers only the bound in a type, and `outlines` takes out of a statement the
declarations that the evaluator cannot run. `settling` checks that a deferred statement finds, after the
import, what it would have found in its own place, and `likeness` that the others did what they do
in an ordinary copy.
"""
