"""Works with any `Game`: its positions, its players and its records."""
