"""Reads VDM-SL text into a syntax tree."""
