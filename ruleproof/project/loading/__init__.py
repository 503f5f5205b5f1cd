"""Finds a target's modules, and loads them under the monitor at some constants."""
