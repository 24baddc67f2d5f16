"""Asking the daemon from a hook, which can afford neither an HTTP library nor a wait."""

from __future__ import annotations

import _socket
import json
import time

from ...graph.home import Home
from .state import read_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# For all the questions of one run together, so that the hook is done within two seconds.
_MOST_SECONDS = 1.9
_DEADLINE = time.monotonic() + _MOST_SECONDS


def ask(home: Home, query: str, variables: dict[str, Any], spare_seconds: float = 0) -> dict[str, Any]:
    state = read_state(home)
    if state is None or not state.url:
        return {}
    body = json.dumps({"query": query, "variables": variables})
    try:
        answer = json.loads(post(state.url, home.token(), "/graphql", body, _DEADLINE - spare_seconds))
    except (OSError, ValueError):
        return {}
    return answer.get("data") or {}


def post(url: str, token: str, path: str, body: str, deadline: float) -> bytes:
    """The body of the answer. Without a `body` it is a signal, and no answer is awaited."""
    address = url.removeprefix("http://")
    # HTTP/1.0 has no chunks: the answer is all that comes until the connection closes.
    request = (
        f"POST {path} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    host, _, port = address.rpartition(":")
    connection = _socket.socket(_socket.AF_INET6 if ":" in host else _socket.AF_INET)
    try:
        connection.settimeout(_seconds_left(deadline))
        # As bytes, because a host name in text would load the IDNA codec.
        connection.connect((host.strip("[]").encode(), int(port)))
        connection.settimeout(_seconds_left(deadline))
        connection.sendall(request.encode())
        pieces: list[bytes] = []
        while body and pieces[-1:] != [b""]:
            connection.settimeout(_seconds_left(deadline))
            pieces.append(connection.recv(65_536))
        return b"".join(pieces).partition(b"\r\n\r\n")[2]
    finally:
        connection.close()


def _seconds_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left
