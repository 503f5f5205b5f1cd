"""Keeps other sites out: by the Host, against DNS rebinding, and by the Origin, against their pages."""

from __future__ import annotations

import ipaddress
import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def address_of(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, own = app, socket.gethostname().lower()
        self._is_everywhere = (address := address_of(host)) is not None and address.is_unspecified
        self._names = {"localhost", host.lower(), *[own, f"{own}.local"] * self._is_everywhere}

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name = "".join(found.groups("")) if (found := _HOST.fullmatch(host)) else ""
        address = address_of(name)
        if not (
            name in self._names or (address is not None and (self._is_everywhere or address.is_loopback))
        ):
            return "this server does not answer to that host name; start it with --host NAME"
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return "this server answers only its own pages, and that request has another origin"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if (objection := self._objection(Headers(scope=scope))) is None:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before it is accepted, this is a 403.
        else:
            await PlainTextResponse(objection, 403)(scope, receive, send_with_headers)
