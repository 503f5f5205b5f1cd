"""Loads specs, reads their contracts and types into claims, and runs calls under those contracts."""
