"""Quantifiers, sums and orders over any number of items, as function symbols with axioms."""
