"""The socket that the server listens on, and the addresses under which browsers find it."""

from __future__ import annotations

import contextlib
import errno
import ipaddress
import socket
import sys

from ruleproof.language.errors import RuleproofError

USUAL_PORT = 8000
_SIOCGIFADDR = 0x8915


def listening(host: str, port: int | None) -> socket.socket:
    """If no port is given, it takes the usual one, or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
        if is_taken and port is None:
            return listening(host, 0)
        cause = (
            "the port is in use; name another with --port" if is_taken else str(error).partition(" (while")[0]
        )
        raise RuleproofError(f"cannot listen on {host}, port {port or USUAL_PORT}: {cause}") from None


def _own_address() -> str:
    """Prefers the address of a network interface, since a phone seldom knows the host's name."""
    if sys.platform == "linux":
        import fcntl

        with socket.socket() as probe:
            for _, name in socket.if_nameindex():
                with contextlib.suppress(OSError):
                    found = socket.inet_ntoa(
                        fcntl.ioctl(probe, _SIOCGIFADDR, name.encode().ljust(64, b"\0"))[20:24]
                    )
                    if not ipaddress.ip_address(found).is_loopback:
                        return found
    return socket.gethostname()


def urls(host: str, listener: socket.socket) -> tuple[str, str | None]:
    """Returns the URL for this computer, and the URL for others if they can reach it."""
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)

    def url(name: str) -> str:
        return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"

    if address.is_unspecified:
        return url("::1" if address.version == 6 else "127.0.0.1"), url(_own_address())
    return url(host), None if address.is_loopback else url(host)
