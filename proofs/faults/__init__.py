"""Planted faults. Each must be refuted, which shows that the theorems can fail."""
