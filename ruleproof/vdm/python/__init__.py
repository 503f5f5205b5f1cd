"""Builds and lays out Python text, and notes where in the VDM-SL each line comes from."""
