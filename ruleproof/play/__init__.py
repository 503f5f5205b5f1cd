"""Works with any `Game`: its positions and its moves."""
