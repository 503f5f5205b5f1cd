"""Proof for all inputs, on Z3."""
