"""Azul: the phases of a round, a player of its own, and how a game is written down and shown."""
