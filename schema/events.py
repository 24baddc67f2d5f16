"""The event: the one form in which every change travels from a door, through the outbox, to the graph.

Hooks import this module, so it avoids `dataclasses` and `typing`, which cost more than the rest of a hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENT_VERSION = 1


class Event:
    """`kind` chooses its handler, in `graph/apply/handlers/table.py`. `body` is redacted JSON: see `bodies.py`.

    An event that creates one record has that record's id. Times are integer microseconds since 1970.
    `bulk` events yield to live ones. `position` is the place in the outbox, known once it is stored.
    """

    __slots__ = ("accepted_at", "author", "body", "bulk", "id", "kind", "machine", "position", "project", "version")

    def __init__(
        self,
        id: str,
        kind: str,
        project: str,
        body: dict[str, Any],
        accepted_at: int,
        machine: str = "",
        author: str = "",
        bulk: bool = False,
        version: int = EVENT_VERSION,
        position: int = 0,
    ) -> None:
        self.id = id
        self.kind = kind
        self.project = project
        self.body = body
        self.accepted_at = accepted_at
        self.machine = machine
        self.author = author
        self.bulk = bulk
        self.version = version
        self.position = position

    def __repr__(self) -> str:
        return f"Event({self.kind} {self.id})"
