"""What a browser may ask for. docs/browser.md states each of these."""

MESSAGE_BYTES = 4 << 10
UPLOAD_BYTES = 1 << 20
"""This limits a file, and any other request."""
OPEN_GAMES = 200
VISITORS = 20
"""So many browsers may be at one game."""
ABANDONED_SECONDS = 3600
"""A game that nobody has looked at for so long makes room for a new one."""
MOVES = 10_000
"""This limits a game or a walk, counting the moves of chance."""
NAME_CHARACTERS = 40
CHAIN_LINKS = 8
LARGEST_CONSTANT = 20
"""This limits a constant of a game that does not list its sizes."""
SLOWEST_PACE = 10
GRAPH_STATES = 300
GROUPED_STATES = 3000
"""So many states are searched for a graph that groups them."""

RULES_SECONDS = 30
"""A worker has so long to load a spec and answer one question about it."""
THINKING_SECONDS = 60
WORKER_BYTES = 4 << 30
ANSWER_BYTES = 32 << 20
