"""Data of any size: gathering its items, stepping through them, and using proved functions."""
