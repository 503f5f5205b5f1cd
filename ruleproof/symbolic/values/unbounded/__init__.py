"""Sequences, text, sets, maps and recursive records of any size.

A collection is its size or its membership, and one generic item that depends on a bound variable. An input is
an integer that names it, from which function symbols give those. What is computed from collections is a new
generic item, and needs no axiom.
"""
