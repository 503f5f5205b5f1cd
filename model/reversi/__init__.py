"""Reversi: how discs are flipped, who plays, and how a game is written down and shown."""
