"""Reversi, on a hexagonal or a square board."""
