"""Browser sessions. A code that works once becomes a signed cookie and a key, so no address ever holds a token.

Browsers send a cookie to every port of a host, so by itself it gets only the pages' own files. Data also takes the key,
which the page keeps in storage that no other port can read.
"""

import hmac
import secrets
import time

from ....graph.home import Home
from ...caller import REVIEW_TOKEN_FILE, Caller

CODE_SECONDS = 120
SESSION_SECONDS = 12 * 3600
KEY_HEADER = "everwhen-session-key"
# A page cannot give a WebSocket headers, so there the key is offered as a subprotocol.
KEY_PROTOCOL = "everwhen-session-key."


class SignInCodes:
    def __init__(self) -> None:
        self._open: dict[str, tuple[float, bool, str]] = {}

    def make(self, reviewer: bool, page: str) -> str:
        now = time.monotonic()
        self._open = {code: entry for code, entry in self._open.items() if entry[0] > now}
        code = secrets.token_urlsafe(32)
        self._open[code] = (now + CODE_SECONDS, reviewer, page)
        return code

    def spend(self, code: str) -> tuple[bool, str] | None:
        """Whether it is a reviewer's, and the page to go to."""
        expires_at, reviewer, page = self._open.pop(code, (0.0, False, ""))
        return (reviewer, page) if expires_at > time.monotonic() else None


def cookie_name(home: Home) -> str:
    """Browsers share cookies between ports, so each home needs a name of its own."""
    return "everwhen-" + _sign(home.token(), "cookie name")[:12]


def new_session(home: Home, reviewer: bool, now: float) -> str:
    return _session(home, "review" if reviewer else "owner", str(int(now) + SESSION_SECONDS))


def caller_for_session(home: Home, cookie: str, now: float) -> Caller | None:
    role, expires_at, *_ = *cookie.split("."), ""
    if not hmac.compare_digest(cookie.encode(errors="replace"), _session(home, role, expires_at).encode()):
        return None
    return Caller(reviewer=role == "review") if now < int(expires_at) else None


def session_key(home: Home, cookie: str) -> str:
    return _sign(home.token(), f"key {cookie}")


def is_session_key(home: Home, cookie: str, given: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), session_key(home, cookie).encode())


def _session(home: Home, role: str, expires_at: str) -> str:
    """Signed with the token that it stands for: it outlasts a restart, and ends when that token is replaced."""
    key = home.secret(REVIEW_TOKEN_FILE) if role == "review" else home.token()
    return f"{role}.{expires_at}.{_sign(key, f'session {role} {expires_at}')}"


def _sign(key: str, text: str) -> str:
    return hmac.new(key.encode(), text.encode(errors="replace"), "sha256").hexdigest()
