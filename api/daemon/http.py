"""uvicorn on a thread of its own, which leaves signals and upkeep to the main thread."""

import asyncio
import socket
import threading

import uvicorn
from starlette.types import ASGIApp

from ...schema import limits
from ...schema.errors import DaemonUnavailable

_STOP_GRACE_SECONDS = 3


class _QuietServer(uvicorn.Server):
    """uvicorn's own loop wakes ten times a second to see whether it should stop."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.settled = threading.Event()
        self.loop: asyncio.AbstractEventLoop | None = None
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.settled.set()
        await self.stopping.wait()


class HttpServer:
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
        self._server = _QuietServer(config)
        self._listener = listener
        self._thread = threading.Thread(target=self._run, name="http", daemon=True)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        """Returns when requests are answered."""
        self._thread.start()
        self._server.settled.wait()
        if self._server.loop is None:
            raise DaemonUnavailable("The HTTP server did not start. Read `everwhen logs`.")

    def stop(self) -> None:
        if self._server.loop and self.is_running:
            self._server.loop.call_soon_threadsafe(self._server.stopping.set)
            self._thread.join(_STOP_GRACE_SECONDS + 2)

    def _run(self) -> None:
        try:
            self._server.run([self._listener])
        finally:
            self._server.settled.set()
