"""VDM-SL to Python text and a source map. `translation.translate` is the way in."""
