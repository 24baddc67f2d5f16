"""Every HTTP and WebSocket request passes here first: Host, Origin, credentials, then size."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import cookie_parser
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ....graph.home import Home
from ....schema import limits
from ....schema.errors import EverwhenError, LimitExceeded, Unauthenticated
from ....schema.settings import Daemon
from ...caller import REVIEW_TOKEN_FILE, Caller
from .origins import check_host, check_origin
from .refusals import error_response
from .sessions import KEY_HEADER, KEY_PROTOCOL, caller_for_session, cookie_name, is_session_key
from .signed_out import signed_out_page
from .socket_opening import PROTOCOL, sign_in
from .tokens import caller_for_token

# Who reaches a public path without credentials, or a page with only a session's cookie.
ANONYMOUS = Caller("anonymous", read_only=True, projects=frozenset())

_PAGES, _PAGE_FILES = ("/", "/graphql"), ("/web/", "/playground/", "/assets/")
_POLICY_VIOLATION = 1008
_DISCARDING_SECONDS = 30
_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, home: Home, settings: Daemon, public_paths: Collection[str] = ()) -> None:
        self._app, self._home, self._settings, self._public_paths = app, home, settings, public_paths
        home.secret(REVIEW_TOKEN_FILE)  # So that it is there for its owner to read.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._guard_http(scope, receive, _with_default_headers(send))
        elif scope["type"] == "websocket":
            await self._guard_websocket(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _guard_http(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            self._admit(scope, headers)
            receive = await _within_size_limit(headers, receive)
        except EverwhenError as error:
            await _refusal(error, scope, headers)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _guard_websocket(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)

        def admits(authorization: str) -> bool:
            nonlocal headers
            if not authorization.isascii():
                return False
            headers = Headers({"authorization": authorization})
            return _note_caller(scope, self._identify(headers))

        try:
            self._admit(scope, headers)
        except EverwhenError as error:
            if not (isinstance(error, Unauthenticated) and _may_sign_in_later(scope, headers)):
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                return
            if not (signed_in := await sign_in(receive, send, admits)):
                return
            receive, send = signed_in
        caller = scope["state"]["caller"]
        closed = False

        async def still_admitted() -> bool:
            """A socket can stay open long after its token was revoked."""
            nonlocal closed
            if not closed and self._identify(headers) != caller:
                closed = True
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return not closed

        async def checked_receive() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or await still_admitted():
                return message
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        async def checked_send(message: Message) -> None:
            if await still_admitted():
                await send(message)

        await self._app(scope, checked_receive, checked_send)

    def _admit(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "")
        check_host(host, self._settings)
        check_origin(headers.get("origin"), host)
        caller = self._identify(headers) or (ANONYMOUS if self._needs_no_caller(scope, headers) else None)
        if not _note_caller(scope, caller):
            raise Unauthenticated(
                "Send `Authorization: Bearer ...` with the content of the file `token` in the home, or with a token "
                "from `everwhen token issue`. In a browser, sign in with `everwhen open`."
            )

    def _identify(self, headers: Headers) -> Caller | None:
        if "authorization" in headers:
            scheme, _, token = headers["authorization"].partition(" ")
            return caller_for_token(self._home, token.strip()) if scheme.lower() == "bearer" else None
        cookie = self._cookie(headers)
        if cookie and is_session_key(self._home, cookie, _session_key(headers)):
            return caller_for_session(self._home, cookie, time.time())
        return None

    def _needs_no_caller(self, scope: Scope, headers: Headers) -> bool:
        path = scope["path"]
        if scope.get("method") == "GET" and (path in _PAGES or path.startswith(_PAGE_FILES)):
            return caller_for_session(self._home, self._cookie(headers), time.time()) is not None
        return path in self._public_paths

    def _cookie(self, headers: Headers) -> str:
        # SameSite does not tell ports apart, so a page from another local server gets the cookie sent too.
        if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return ""
        return cookie_parser(headers.get("cookie", "")).get(cookie_name(self._home), "")


def _note_caller(scope: Scope, caller: Caller | None) -> bool:
    scope.setdefault("state", {})["caller"] = caller
    return caller is not None


def _may_sign_in_later(scope: Scope, headers: Headers) -> bool:
    return PROTOCOL in scope["subprotocols"] and "authorization" not in headers and not _session_key(headers)


def _session_key(headers: Headers) -> str:
    offered = headers.get("sec-websocket-protocol", "").partition(KEY_PROTOCOL)[2].partition(",")[0]
    return headers.get(KEY_HEADER) or offered.strip()


def _refusal(error: EverwhenError, scope: Scope, headers: Headers) -> Response:
    if isinstance(error, Unauthenticated) and scope["method"] == "GET" and "text/html" in headers.get("accept", ""):
        return signed_out_page()
    return error_response(error, 413 if isinstance(error, LimitExceeded) else None)


async def _within_size_limit(headers: Headers, receive: Receive) -> Receive:
    """A body of undeclared length is read here, so that no handler starts on one that turns out too long."""
    what = "The request's size in bytes"
    if "transfer-encoding" not in headers:
        size = int(headers.get("content-length", 0))
        if size > limits.REQUEST_BYTES and "expect" not in headers:
            await _discard_body(receive)
        limits.check_at_most(what, size, limits.REQUEST_BYTES)
        return receive
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limits.REQUEST_BYTES and message.get("more_body"):
            await _discard_body(receive)
        limits.check_at_most(what, len(body), limits.REQUEST_BYTES)
        if not message.get("more_body"):
            message = {"type": "http.request", "body": bytes(body)}
            break
    unread = [message]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _discard_body(receive: Receive) -> None:
    """Most clients read only once they have sent everything. Closing on them sooner resets the connection."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARDING_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _with_default_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            for name, value in _DEFAULT_HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return send_with_headers
