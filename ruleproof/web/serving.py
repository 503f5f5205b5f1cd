"""Starts the server from what the command line says, and stops its workers with it."""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import uvicorn

from ruleproof.driver.workers.pool import Pool
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.play import transcripts
from ruleproof.web import limits
from ruleproof.web.app import application
from ruleproof.web.catalog import Catalog, Constants, own_players
from ruleproof.web.explorer.following import Project
from ruleproof.web.explorer.service import Explorer
from ruleproof.web.explorer.verifying import Verification
from ruleproof.web.games import rules
from ruleproof.web.games.lobby import Lobby, Opening
from ruleproof.web.games.rooms import Services
from ruleproof.web.games.seats import secret
from ruleproof.web.guard import Guard
from ruleproof.web.listening import listening, urls
from ruleproof.web.messages import Json, Message
from ruleproof.web.workers import Workers


@dataclass(frozen=True)
class Settings:
    targets: Sequence[str]
    constants: Constants
    players: Sequence[str]
    position: str | None
    load: Path | None
    seed: int | None
    host: str
    port: int | None
    resources: Resources


async def _require_playable(lobby: Lobby, player: str) -> None:
    """Refuses a user's strategy that cannot be loaded for any of the games."""
    *others, last = (lobby.new_record(each, each.overrides) for each in lobby.services.catalog.games)
    for record in others:
        with contextlib.suppress(RuleproofError):
            await lobby.services.ask(rules.cast, record, [player])
            return
    await lobby.services.ask(rules.cast, last, [player])


async def _opening(lobby: Lobby, settings: Settings) -> Opening | None:
    """The game that the page opens at once. All that is wrong with it is said before the server starts."""
    games = lobby.services.catalog.games
    for player in lobby.services.catalog.own_players if games else ():
        await _require_playable(lobby, player)
    if len(games) != 1 or not (settings.targets or settings.players or settings.position or settings.load):
        is_offer = games and all(own_players([each]) for each in settings.players)
        if settings.position or settings.load or (settings.players and not is_offer):
            raise RuleproofError(
                f"--player, --position and --load open one game, and the targets have {len(games)}"
            )
        return None
    entry = games[0]
    opening = Opening(entry, lobby.new_record(entry, entry.overrides)._replace(position=settings.position))
    if settings.load is not None:
        if settings.position is not None:
            raise RuleproofError("--load and --position each say where to start; give one of them")
        saved = transcripts.constants_in(settings.load)
        record = lobby.new_record(
            entry, (saved if saved.keys() == entry.constants.keys() else {}) | entry.overrides
        )
        try:
            opening = await lobby.from_file(
                entry, record, transcripts.text_of(settings.load), settings.load.suffix, 1
            )
        except RuleproofError as error:
            raise RuleproofError(f"{settings.load}: {error}") from None
    opening = replace(opening, players=settings.players)
    await lobby.prepared(opening, Message({"key": secret()}))
    return opening


async def _run(
    settings: Settings, listener: socket.socket, announce: Callable[[str, str | None], None]
) -> None:
    with Pool(preload=rules.preload) as pool:
        rule_workers, strategy_workers = Workers(pool, 16), Workers(pool, 20, niceness=10)
        verifiers = Workers(pool, 1, niceness=10, memory=0)
        files = [each for each in settings.targets if each.endswith(".json")]
        targets = [each for each in settings.targets if each not in files]
        catalog, named = Catalog({}, own_players(settings.players)), list(map(Path, files))
        project = Project(
            catalog, rule_workers, targets if targets or not files else None, named, settings.constants
        )
        await project.require_loaded()
        lobby = Lobby(Services(catalog, rule_workers, strategy_workers), settings.seed)
        explorer = Explorer(project, rule_workers, Verification(verifiers, settings.resources))
        lobby.opening = await _opening(lobby, settings)
        here, elsewhere = urls(settings.host, listener)
        overview = {
            "own_players": catalog.own_players,
            "opens_a_game": lobby.opening is not None,
            "opens_a_failure": await explorer.first_named(),
            "public_url": elsewhere,
            "upload_bytes": limits.UPLOAD_BYTES,
            "name_characters": limits.NAME_CHARACTERS,
            "server": secret(),
        }

        async def describe(message: Message) -> Json:
            await project.renew()
            entries = [entry.public() for entry in catalog.entries.values()]
            return overview | {"entries": entries, "revision": project.revision}

        playing = (lobby.sample, lobby.create, lobby.load, lobby.again, lobby.known, lobby.close)
        exploring = (
            explorer.follow,
            explorer.walk,
            explorer.graph,
            explorer.saved,
            explorer.failure,
            explorer.results,
            explorer.verify,
        )
        calls = {each.__name__: each for each in (describe, *playing, *exploring)}
        config = uvicorn.Config(
            Guard(application(lobby, calls), settings.host),
            lifespan="off",
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            ws_max_size=limits.UPLOAD_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        announce(here, elsewhere)
        try:
            await uvicorn.Server(config).serve([listener])
            await asyncio.sleep(0)  # uvicorn passes Ctrl-C on, which must land here and not in the clean-up.
        finally:
            explorer.verification.stop()
            project.close()
            for room in lobby.rooms.values():
                room.close()


def serve(settings: Settings, announce: Callable[[str, str | None], None]) -> None:
    with listening(settings.host, settings.port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        asyncio.run(_run(settings, listener, announce))
