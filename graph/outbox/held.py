"""Events that are set aside because their project is not shared with the server. They keep their place in line."""

from .connection import HELD, QUEUED
from .store import Outbox

# They carry no text, and must reach whatever was sent before.
ERASING = ("forget", "forget_project", "forget_secrets", "retention")
_DESTINATION = "coalesce(json_extract(body, '$.for'), json_extract(body, '$.into'))"


def hold(outbox: Outbox, project: str) -> None:
    outbox.select(
        f"UPDATE events SET state = {HELD} WHERE state = {QUEUED} AND project = ? AND kind NOT IN {ERASING}", project
    )


def hold_one(outbox: Outbox, event_id: str) -> None:
    outbox.select(f"UPDATE events SET state = {HELD} WHERE id = ?", event_id)


def release(outbox: Outbox, project: str) -> None:
    outbox.select(f"UPDATE events SET state = {QUEUED} WHERE state = {HELD} AND project = ?", project)


def waiting_projects(outbox: Outbox) -> list[str]:
    return [row[0] for row in outbox.select(f"SELECT DISTINCT project FROM events WHERE state IN ({QUEUED}, {HELD})")]


def staged_for(outbox: Outbox, staging_project: str) -> str | None:
    """The project that an export is on its way into."""
    rows = outbox.select(
        f"SELECT {_DESTINATION} FROM events WHERE state IN ({QUEUED}, {HELD}) AND project = ? "
        f"AND {_DESTINATION} IS NOT NULL LIMIT 1",
        staging_project,
    )
    return rows[0][0] if rows else None
