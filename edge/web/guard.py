"""Who may use the pages. Another site that is open in the same browser may not."""

import hmac
import ipaddress
import time
from collections import deque
from urllib.parse import urlsplit

from flask import Response, abort, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

_MOST_WRONG_PASSWORDS = 10  # in a minute, from one address
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, password: str | None) -> None:
        self._password = password
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=1000)

    def admit(self) -> None:
        # A name that an attacker points at 127.0.0.1 would otherwise count as our own origin.
        local = is_loopback(request.remote_addr) and is_loopback(
            urlsplit(f"//{request.host}").hostname
        )
        if self._password and not (local and request.path in ("/metrics", "/healthz")):
            self._check_password(self._password)
        elif not local:
            abort(403, "Open this as localhost or 127.0.0.1")
        origin = request.headers.get("Origin")
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none") or (
            origin and urlsplit(origin).netloc != request.host
        )
        if request.method not in ("GET", "HEAD"):
            # No other site can set a header without asking first, and we never say yes.
            if foreign or "X-Reviewer" not in request.headers:
                abort(403, "Only seal-edge's own pages may change anything")
        elif foreign and request.headers.get("Sec-Fetch-Dest") != "document":
            abort(403, "Only seal-edge's own pages may read this")

    def _check_password(self, password: str) -> None:
        recent = time.monotonic() - 60
        if (
            sum(when > recent and who == request.remote_addr for when, who in self._wrong.copy())
            >= _MOST_WRONG_PASSWORDS
        ):
            abort(429, "Too many wrong passwords. Wait a minute")
        given = request.authorization
        if not (given and hmac.compare_digest((given.password or "").encode(), password.encode())):
            if given:
                self._wrong.append((time.monotonic(), request.remote_addr))
            raise Unauthorized(
                www_authenticate=WWWAuthenticate(
                    "basic", {"realm": "seal-edge", "charset": "UTF-8"}
                )
            )


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
