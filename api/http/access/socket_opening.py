"""How a graphql-transport-ws socket opens. A browser cannot give one a header, so its token may come in a message."""

import asyncio
import json
from collections.abc import Callable

from starlette.types import Message, Receive, Send

PROTOCOL = "graphql-transport-ws"
NOT_INITIALISED = (4401, "Send connection_init first.")
TOO_LATE = (4408, "connection_init did not come in time.")
_FORBIDDEN = (4403, 'Send {"Authorization": "Bearer ..."} as the payload of connection_init.')
_OPENING_SECONDS = 10


def opening_timeout() -> asyncio.Timeout:
    return asyncio.timeout(_OPENING_SECONDS)


async def sign_in(receive: Receive, send: Send, admits: Callable[[str], bool]) -> tuple[Receive, Send] | None:
    """Opens the socket and reads its `connection_init`. If that is admitted, returns the socket as if still unopened.

    So nothing behind the guard ever sees a socket without a caller.
    """
    unread = [await receive()]
    await send({"type": "websocket.accept", "subprotocol": PROTOCOL})
    try:
        async with opening_timeout():
            unread.append(await receive())
    except TimeoutError:
        refusal: tuple[int, str] | None = TOO_LATE
    else:
        if unread[-1]["type"] == "websocket.disconnect":
            return None
        given = _authorization_in(unread[-1])
        refusal = NOT_INITIALISED if given is None else None if admits(given) else _FORBIDDEN
    if refusal:
        await send({"type": "websocket.close", "code": refusal[0], "reason": refusal[1]})
        return None

    async def replay() -> Message:
        return unread.pop(0) if unread else await receive()

    async def send_but_accept(message: Message) -> None:
        if message["type"] != "websocket.accept":
            await send(message)

    return replay, send_but_accept


def _authorization_in(frame: Message) -> str | None:
    """None if it is no `connection_init`."""
    try:
        message = json.loads(frame.get("text") or "")
    except (ValueError, RecursionError):
        return None
    match message:
        case {"type": "connection_init", "payload": {"Authorization": str(given)} | {"authorization": str(given)}}:
            return given
        case {"type": "connection_init"}:
            return ""
    return None
