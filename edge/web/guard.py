"""Who may use the pages: whoever may read the data folder or, if one is set, knows the password.

Another site that is open in the same browser may not.
"""

import hmac
import ipaddress
import time
from collections import deque
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from flask import Response, abort, request
from waitress.channel import HTTPChannel
from waitress.task import WSGITask
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from edge.config import CONFIG_FILE, Config
from edge.store.database import DATABASE_FILE
from edge.text import printable
from edge.web.accounts import is_as_private, may_read, owner_of_peer
from edge.web.health import log

_MOST_WRONG_PASSWORDS = 10  # in a minute, from one address
_CLOSED = (
    "The pages are closed, because their password is in a file that too many accounts can read."
    " Cards are still imported. Run `edge doctor` to see where to put the password"
)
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


def password_leak(config: Config) -> tuple[str, str] | None:
    """The fault and its remedy, if an account that may not read the data can read the password."""
    database = config.data / DATABASE_FILE
    for file in config.files_with_password() if database.exists() else ():
        if not is_as_private(file, database):
            private = config.data / CONFIG_FILE
            step = f"Run `chmod o-r {file}`" if file == private else "Delete it from that file"
            return (
                f"the password is in {file}, which accounts without access to the data can read",
                f"{step}, put a new password in {private}, and restart seal-edge",
            )
    return None


class _Task(WSGITask):
    def get_environment(self) -> Any:
        environment = super().get_environment()
        environment["edge.channel"] = self.channel
        return environment


class Channel(HTTPChannel):
    """A connection that knows which account opened it."""

    task_class = _Task

    @cached_property
    def uid(self) -> int | None:
        return owner_of_peer(self.socket) if self.socket else None


class Guard:
    def __init__(self, config: Config) -> None:
        self._database = config.data / DATABASE_FILE
        self._password = config.password
        self._leak = password_leak(config)
        if self._leak:
            log.error("The pages are closed: %s", printable(". ".join(self._leak)))
        self._wrong: deque[tuple[float, str | None]] = deque(maxlen=1000)

    def admit(self) -> None:
        # A name that an attacker points at 127.0.0.1 would otherwise count as our own origin.
        local = is_loopback(request.remote_addr) and is_loopback(
            urlsplit(f"//{request.host}").hostname
        )
        monitoring = local and request.path in ("/metrics", "/healthz")
        if self._leak and not monitoring:
            abort(403, _CLOSED)
        elif self._password and not monitoring:
            self._check_password(self._password)
        elif not local:
            abort(403, "Open this as localhost or 127.0.0.1")
        elif not monitoring:
            self._check_account()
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

    def _check_account(self) -> None:
        uid = request.environ["edge.channel"].uid
        if uid is None:
            abort(403, "seal-edge cannot tell whose connection this is. Set `password` to get in")
        if not may_read(uid, self._database):
            abort(
                403,
                "Your account may not read seal-edge's data folder, so the pages are closed to it."
                " Ask to be added to the folder's group: sudo usermod -aG seal-edge YOUR-ACCOUNT",
            )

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
