"""Proof for all inputs, by a solver. The entry points are in `functions` and `k_induction`."""
