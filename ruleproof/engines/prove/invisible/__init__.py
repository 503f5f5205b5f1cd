"""Invariants of a machine with any number of processes, guessed from its runs with a few.

The idea is that of Pnueli, Ruah and Zuck's invisible invariants: what holds of each process, and of each two,
in small instances probably holds in all. `features` lists what can be asked of a process, `cubes` finds the
answers that never occur together, and `houdini` keeps the guesses that induction proves.
"""
