"""Inputs for the theorems of a game, which random play would hardly reach."""
