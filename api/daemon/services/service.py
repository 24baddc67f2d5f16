"""What a service is: background work that runs while the daemon is awake."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from ...runtime import Runtime

Item = TypeVar("Item")


class Shift(ExitStack):
    """One stretch of being awake. What a service sets up through it is undone at its end, the last thing first."""

    def __init__(self) -> None:
        super().__init__()
        self.over = threading.Event()

    def enlist(self, items: list[Item], item: Item) -> None:
        items.append(item)
        self.callback(items.remove, item)

    def spawn(self, name: str, run: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def end(self) -> None:
        self.over.set()
        self.close()


Service = Callable[[Runtime, Shift], None]
