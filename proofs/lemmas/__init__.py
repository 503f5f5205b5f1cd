"""Lemmas that the theorems of a game are proved from."""
