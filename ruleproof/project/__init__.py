"""Reads a project: loads its modules, finds their claims, and digests what each claim depends on."""
