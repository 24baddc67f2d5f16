"""Knowing when the daemon is idle, and holding a request until it is awake again."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection

from starlette.types import ASGIApp, Receive, Scope, Send


class Activity:
    def __init__(self, sleep: Callable[[], None], resume: Callable[[], None]) -> None:
        self.asleep = False
        self._sleep, self._resume = sleep, resume
        self._in_flight = 0
        self._last_at = time.monotonic()
        self._counting = threading.Lock()
        self._switching = threading.Lock()

    @property
    def quiet_seconds(self) -> float:
        return 0 if self._in_flight else time.monotonic() - self._last_at

    def touch(self) -> None:
        self._last_at = time.monotonic()

    def enter(self) -> bool:
        """Count a request in. True if `wake_up` must be called before it is served."""
        with self._counting:
            self._in_flight += 1
            return self.asleep

    def leave(self) -> None:
        with self._counting:
            self._in_flight -= 1
            self.touch()

    def sleep_if_idle_for(self, seconds: float) -> None:
        with self._switching:
            with self._counting:
                if self.asleep or self._in_flight or time.monotonic() - self._last_at < seconds:
                    return
                self.asleep = True
            self._sleep()

    def wake_up(self) -> None:
        with self._switching:
            if self.asleep:
                self._resume()
                self.touch()
                self.asleep = False


class WakeOnRequest:
    """Sits inside the guard, so that a refused request wakes nothing."""

    def __init__(self, app: ASGIApp, activity: Activity, passive_paths: Collection[str]) -> None:
        self._app, self._activity, self._passive_paths = app, activity, passive_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in self._passive_paths:
            await self._app(scope, receive, send)
            return
        asleep = self._activity.enter()
        try:
            if asleep:
                await asyncio.to_thread(self._activity.wake_up)
            await self._app(scope, receive, send)
        finally:
            self._activity.leave()
