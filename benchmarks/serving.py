"""python -m benchmarks.serving [SECONDS]: how fast `serve` answers people's moves, with 50 games at once.

There are ten of each bundled game. Half are between two people on connections of their own, and half are
a person against `search`, which keeps the processors busy. A game that ends is followed by another.
"""

from __future__ import annotations

import asyncio
import json
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from random import Random
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect

GAMES = ("dots", "reversi", "azul", "chess", "checkers")
AT_ONCE = 50
PAUSE = (0.1, 0.9)
"""The seconds that a person takes over a move."""
TARGET, SHARE = 0.1, 0.95
_PATIENCE = 30


@dataclass
class Tally:
    until: float = float("inf")
    seconds: list[float] = field(default_factory=list)
    lost: int = 0
    by_computers: int = 0


@dataclass
class Person:
    socket: ClientConnection
    view: dict[str, Any]
    made: dict[int, str] = field(default_factory=dict)
    """Each move that was sent, by its place in the game."""

    @classmethod
    async def entering(cls, address: str, key: str, invitation: str | None = None) -> Person:
        socket = await connect(address, proxy=None, max_queue=None)
        await socket.send(json.dumps({"key": key, "invitation": invitation}))
        return cls(socket, json.loads(await socket.recv()))

    async def hear(self, kind: str, patience: float) -> dict[str, Any]:
        async with asyncio.timeout(patience):
            while (message := json.loads(await self.socket.recv()))["type"] != kind:
                pass
        return message  # type: ignore[no-any-return]

    async def move(self, text: str) -> float:
        """From sending it until the view that has it."""
        revision, started = self.view["revision"], time.perf_counter()
        self.made[self.view["length"]] = text
        await self.socket.send(json.dumps({"type": "move", "move": text, "revision": revision}))
        while self.view["revision"] == revision:
            self.view = await self.hear("view", _PATIENCE)
        return time.perf_counter() - started

    async def play(self, tally: Tally, random: Random) -> None:
        [player] = (seat["player"] for seat in self.view["seats"] if seat["is_mine"])
        try:
            while not self.view["outcome"] and (left := tally.until - time.monotonic()) > 0:
                if self.view["to_move"] != player:
                    self.view = await self.hear("view", left)
                    continue
                await asyncio.sleep(random.uniform(*PAUSE))
                moves = [each for each in self.view["legal"] if each != "pass"] or ["pass"]
                tally.seconds.append(await self.move(random.choice(moves)))
        except TimeoutError:
            pass  # The time is up, or a move is lost, which the record shows.
        await self.socket.send(json.dumps({"type": "save"}))
        record = json.loads((await self.hear("save", _PATIENCE))["text"])["moves"]
        tally.lost += sum(record[at : at + 1] != [text] for at, text in self.made.items())
        if any(seat["strategy"] for seat in self.view["seats"]):
            tally.by_computers += sum(each["player"] != player for each in self.view["log"])
        await self.socket.close()


async def _seated(http: httpx.AsyncClient, number: int) -> list[Person]:
    key, opponent = secrets.token_hex(16), "search" if number % 2 else "guest"
    request = {"game": GAMES[number % len(GAMES)], "key": key, "seats": [{"who": "human"}, {"who": opponent}]}
    name = (await http.post("api/create", json=request)).json()["id"]
    address = f"{str(http.base_url).replace('http', 'ws')}games/{name}"
    people = [await Person.entering(address, key)]
    if invitation := people[0].view["seats"][1]["invitation"]:
        people.append(await Person.entering(address, secrets.token_hex(16), invitation))
    return people


async def _measure(url: str, seconds: float) -> Tally:
    tally = Tally()
    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=_PATIENCE) as http:

        async def keep_playing(number: int, people: list[Person]) -> None:
            random = Random(number)
            while people:
                await asyncio.gather(*(person.play(tally, random) for person in people))
                people = await _seated(http, number) if time.monotonic() < tally.until else []

        tables = await asyncio.gather(*(_seated(http, number) for number in range(AT_ONCE)))
        tally.until = time.monotonic() + seconds
        await asyncio.gather(*map(keep_playing, range(AT_ONCE), tables))
    return tally


def main(seconds: float = 40) -> None:
    command = [sys.executable, "-m", "ruleproof", "serve", "--port", "0", "--no-browser", "--seed", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            if not (url := server.stdout and re.search(r"http\S+", server.stdout.readline())):
                raise SystemExit("the server did not start")
            tally = asyncio.run(_measure(url[0], seconds))
        finally:
            server.send_signal(signal.SIGINT)
    times = sorted(tally.seconds)
    median, most, slowest = (1000 * times[int(share * (len(times) - 1))] for share in (0.5, SHARE, 1))
    prompt = sum(each <= TARGET for each in times) / len(times)
    print(
        f"{AT_ONCE} games for {seconds:g} s: {len(times):,} moves by people, "
        f"{tally.by_computers:,} by `search`, {tally.lost} lost\n"
        f"answered in {median:.1f} ms at the median, {most:.1f} ms at {SHARE:.0%}, "
        f"{slowest:.0f} ms at worst; {prompt:.1%} within {1000 * TARGET:.0f} ms"
    )
    if tally.lost or prompt < SHARE:
        raise SystemExit(f"the aim is {SHARE:.0%} within {1000 * TARGET:.0f} ms, and none lost")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
