"""Dots and Boxes: how a line is drawn, written down and shown."""
