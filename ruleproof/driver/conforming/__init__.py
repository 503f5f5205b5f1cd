"""Decides whether a log is a run of a machine."""
