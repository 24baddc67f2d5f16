"""Asking the daemon from a hook, which can afford neither an HTTP library nor a wait."""

from __future__ import annotations

import _socket
import json
import time

from ...graph.home import Home
from ..control.state import read_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# For all the questions of one run together, so that the hook is done within two seconds.
BUDGET_SECONDS = 1.9
_DEADLINE = time.monotonic() + BUDGET_SECONDS


def ask(home: Home, query: str, variables: dict[str, Any], spare_seconds: float = 0) -> dict[str, Any]:
    state = read_state(home)
    if state is None or not state.url:
        return {}
    address = state.url.removeprefix("http://")
    body = json.dumps({"query": query, "variables": variables})
    # HTTP/1.0 has no chunks: the answer is all that comes until the connection closes.
    request = (
        f"POST /graphql HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {home.token()}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    try:
        answer = json.loads(_exchange(address, request.encode(), _DEADLINE - spare_seconds).partition(b"\r\n\r\n")[2])
    except (OSError, ValueError):
        return {}
    return answer.get("data") or {}


def _exchange(address: str, request: bytes, deadline: float) -> bytes:
    host, _, port = address.rpartition(":")
    connection = _socket.socket(_socket.AF_INET6 if ":" in host else _socket.AF_INET)
    try:
        connection.settimeout(_seconds_left(deadline))
        # As bytes, because a host name in text would load the IDNA codec.
        connection.connect((host.strip("[]").encode(), int(port)))
        connection.settimeout(_seconds_left(deadline))
        connection.sendall(request)
        pieces = [b""]
        while True:
            connection.settimeout(_seconds_left(deadline))
            pieces.append(connection.recv(65_536))
            if not pieces[-1]:
                return b"".join(pieces)
    finally:
        connection.close()


def _seconds_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left
