"""Checkers: how moves are found, how a game ends, and how it is written down and shown."""
