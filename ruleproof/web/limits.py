"""What a browser may ask for. docs/browser.md states each of these."""

MESSAGE_BYTES = 4 << 10
"""Of one message about a game."""
UPLOAD_BYTES = 1 << 20
"""Of a file, or of any other request."""
OPEN_GAMES = 200
VISITORS = 20
"""Browsers at one game."""
ABANDONED_SECONDS = 3600
"""A game that nobody has looked at for so long makes room for a new one."""
MOVES = 10_000
"""In a game or a walk, those of chance included."""
NAME_CHARACTERS = 40
CHAIN_LINKS = 8
LARGEST_CONSTANT = 20
"""Where a game does not list its sizes."""
SLOWEST_PACE = 10
GRAPH_STATES = 300

RULES_SECONDS = 30
"""For loading a spec and answering one question about it."""
THINKING_SECONDS = 60
WORKER_BYTES = 4 << 30
ANSWER_BYTES = 32 << 20
