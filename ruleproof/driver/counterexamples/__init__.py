"""Replays an engine's witness in CPython, and saves and reopens the ones that really fail."""
