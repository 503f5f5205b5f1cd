"""The routes: the page, its calls, and a WebSocket for each browser at a game."""

from __future__ import annotations

import asyncio
import contextlib
import json
import mimetypes
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from ruleproof.language.errors import RuleproofError
from ruleproof.web import limits
from ruleproof.web.games import commands
from ruleproof.web.games.lobby import Lobby
from ruleproof.web.games.rooms import Visitor
from ruleproof.web.messages import Json, Message

Call = Callable[[Message], Awaitable[Json]]
_STATIC = Path(__file__).parent / "static"
_LARGEST_BODY = limits.UPLOAD_BYTES * 4 // 3 + limits.MESSAGE_BYTES
"""An uploaded file comes as base64, which is a third longer."""
_MOST_UNSENT = 200
_SECONDS_TO_GREET = 10


def _json(value: Json, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


async def _body(request: Request) -> bytes | None:
    """Returns None if the body is too large."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            return None
    return bytes(body)


class _Connection:
    """A browser that reads slowly holds up nobody. If it falls far behind it is dropped, and comes back."""

    def __init__(self, socket: WebSocket, lobby: Lobby) -> None:
        self._socket, self._lobby = socket, lobby
        self._unsent: asyncio.Queue[Json | None] = asyncio.Queue()

    def _send(self, message: Json) -> None:
        if (waiting := self._unsent.qsize()) <= _MOST_UNSENT:
            self._unsent.put_nowait(message if waiting < _MOST_UNSENT else None)

    async def _write(self) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # The browser has gone already.
            while (message := await self._unsent.get()) is not None:
                await self._socket.send_text(json.dumps(message))
                if message["type"] == "closed":
                    break
            await self._socket.close()

    async def _receive(self) -> Message:
        if (event := await self._socket.receive())["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if len(data := event.get("bytes") or (event.get("text") or "").encode()) > limits.MESSAGE_BYTES:
            raise RuleproofError(f"a message has at most {limits.MESSAGE_BYTES:,} bytes")
        return Message.parse(data)

    def _local_address(self) -> str | None:
        client, server = self._socket.client, self._socket.scope.get("server")
        return self._socket.headers.get("host") if client and server and client.host == server[0] else None

    async def _visit(self) -> None:
        greeting = await asyncio.wait_for(self._receive(), _SECONDS_TO_GREET)
        room = self._lobby.room(self._socket.path_params["id"])
        is_narrow = bool(greeting.optional("is_narrow", bool))
        visitor = Visitor(greeting.key(), self._send, is_narrow, self._local_address())
        try:
            await room.enter(visitor, greeting.optional("invitation", str))
            while True:
                try:
                    message = await self._receive()
                    if visitor in room.visitors:
                        await commands.handle(room, visitor, message)
                except RuleproofError as error:
                    self._send({"type": "refusal", "text": str(error)})
        finally:
            room.leave(visitor)

    async def run(self) -> None:
        await self._socket.accept()
        writing = asyncio.create_task(self._write())
        try:
            await self._visit()
        except RuleproofError as error:
            self._send({"type": "closed", "text": str(error)})
            await writing
        except (WebSocketDisconnect, TimeoutError):
            pass
        finally:
            writing.cancel()


def application(lobby: Lobby, calls: Mapping[str, Call]) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Some systems' own tables say otherwise.

    async def page(request: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def call(request: Request) -> Response:
        if (name := request.path_params["name"]) not in calls:
            return _json({"error": "there is no such call"}, 404)
        try:
            if (body := await _body(request)) is None:
                return _json(
                    {"error": f"a file or a request has at most {limits.UPLOAD_BYTES >> 20} MB here"}, 413
                )
            return _json(await calls[name](Message.parse(body)))
        except (RuleproofError, ClientDisconnect) as error:
            return _json({"error": str(error)}, 400)

    async def visit(socket: WebSocket) -> None:
        await _Connection(socket, lobby).run()

    routes = [
        Route("/", page),
        Route("/api/{name}", call, methods=["POST"]),
        WebSocketRoute("/games/{id}", visit),
        WebSocketRoute("/{rest:path}", WebSocket.close),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Starlette(routes=routes)
