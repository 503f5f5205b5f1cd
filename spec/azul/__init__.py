"""Azul, the tile game by Michael Kiesling."""
