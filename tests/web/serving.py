"""A server on loopback, and a client that speaks to it as the page does."""

import contextlib
import json
import re
import secrets
import signal
import subprocess
import sys
import tempfile

import httpx
from websockets.sync.client import connect

PATIENCE = 60


class Server:
    def __init__(self, url, folder, process):
        self.url, self.folder, self.process = url, folder, process
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE)

    def call(self, name, **fields):
        return self.http.post(f"api/{name}", json=fields).json()

    def socket(self, game, **options):
        return connect(f"{self.url.replace('http', 'ws')}games/{game}", proxy=None, **options)

    def open(self, game, *players, **fields):
        """The host's client at a new game."""
        key = secrets.token_hex(16)
        answer = self.call("create", game=game, key=key, seats=[{"who": who} for who in players], **fields)
        return Client(self, answer["id"], key)


class Client:
    def __init__(self, server, game, key=None, invitation=None):
        self.game, self.key, self.view = game, key or secrets.token_hex(16), None
        self._stack = contextlib.ExitStack()
        self.socket = self._stack.enter_context(server.socket(game, max_queue=None))
        self.send(key=self.key, invitation=invitation)
        self.greeting = self.until(lambda message: message["type"] != "refusal")

    def send(self, kind=None, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, is_wanted):
        while True:
            message = json.loads(self.socket.recv(PATIENCE))
            self.view = message if message["type"] == "view" else self.view
            if is_wanted(message):
                return message

    def sees(self, is_wanted):
        return (
            self.view
            if is_wanted(self.view)
            else self.until(lambda each: each is self.view and is_wanted(each))
        )

    def refusal(self, kind=None, **fields):
        self.send(kind, **fields)
        return self.until(lambda message: message["type"] == "refusal")["text"]

    def play(self, *moves):
        for move in moves:
            revision = self.view["revision"]
            self.send("move", move=move, revision=revision)
            self.sees(lambda view, revision=revision: view["revision"] > revision)

    def close(self):
        self._stack.close()


@contextlib.contextmanager
def served(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "ruleproof",
        "serve",
        *map(str, arguments),
        "--port",
        "0",
        "--no-browser",
    ]
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process:
            try:
                if found := re.search(r"http\S+", process.stdout.readline()):
                    yield Server(found[0], folder, process)
            finally:
                process.send_signal(signal.SIGINT)
        errors.seek(0)
        text = errors.read()
        assert found and "Traceback" not in text, text
