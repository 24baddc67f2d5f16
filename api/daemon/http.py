"""uvicorn on a thread of its own, which leaves signals and upkeep to the main thread."""

import asyncio
import socket
import threading

import uvicorn
from starlette.types import ASGIApp

from ...schema import limits
from ...schema.errors import DaemonUnavailable

_STOP_GRACE_SECONDS = 3


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            ws_max_size=limits.REQUEST_BYTES,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=_STOP_GRACE_SECONDS,
        )
        super().__init__(config)
        self._settled, self._stopping = threading.Event(), asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._listener = listener
        self._thread = threading.Thread(target=self._run, name="http", daemon=True)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        """Returns when requests are answered."""
        self._thread.start()
        self._settled.wait()
        if self._loop is None:
            raise DaemonUnavailable("The HTTP server did not start. Read `everwhen logs`.")

    def stop(self) -> None:
        if self._loop and self.is_running:
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join(_STOP_GRACE_SECONDS + 2)

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second to see whether it should stop."""
        self._loop = asyncio.get_running_loop()
        self._settled.set()
        await self._stopping.wait()

    def _run(self) -> None:
        try:
            self.run([self._listener])
        finally:
            self._settled.set()
