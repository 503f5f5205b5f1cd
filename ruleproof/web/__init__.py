"""The browser application. The server runs no code of a spec: worker processes do."""
