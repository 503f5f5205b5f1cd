"""Playing in the browser. `rules` runs in a worker, and the other modules in the server."""
