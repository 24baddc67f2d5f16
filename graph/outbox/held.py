"""Events that are set aside because their project is not shared with the server. They keep their place in line."""

from ...schema.events import Event
from .connection import HELD, QUEUED
from .store import EVENT_COLUMNS, Outbox, event_from

# They carry no text, and must reach whatever was sent before.
ERASING = ("forget", "forget_project", "forget_secrets", "retention")
_STORE = "json_extract(body, '$.store')"
_DESTINATION = "coalesce(json_extract(body, '$.for'), json_extract(body, '$.into'))"


def hold(outbox: Outbox, project: str) -> None:
    outbox.select(
        f"UPDATE events SET state = {HELD} WHERE state = {QUEUED} AND project = ? AND kind NOT IN {ERASING}", project
    )


def hold_one(outbox: Outbox, event_id: str) -> None:
    outbox.select(f"UPDATE events SET state = {HELD} WHERE id = ?", event_id)


def release(outbox: Outbox, project: str) -> None:
    outbox.select(
        f"UPDATE events SET state = {QUEUED} WHERE state = {HELD} AND project = ? AND {_STORE} IS NULL", project
    )


def projects_to_forget(outbox: Outbox) -> list[Event]:
    """The waiting events that erase a whole project, and would go to whichever store comes next."""
    waiting = f"state IN ({QUEUED}, {HELD}) AND kind = 'forget_project' AND {_STORE} IS NULL"
    return [event_from(row) for row in outbox.select(f"SELECT {EVENT_COLUMNS} FROM events WHERE {waiting}")]


def hold_for_store(outbox: Outbox, event_id: str, store: str) -> None:
    """Sharing its project does not release it."""
    outbox.select(
        f"UPDATE events SET state = {HELD}, body = json_set(body, '$.store', ?), error = ? WHERE id = ?",
        *(store, f"Held until this home goes back to the store that it was meant for ({store}).", event_id),
    )


def release_for_store(outbox: Outbox, store: str) -> None:
    outbox.select(
        f"UPDATE events SET state = {QUEUED}, body = json_remove(body, '$.store'), error = NULL "
        f"WHERE state = {HELD} AND kind = 'forget_project' AND {_STORE} = ?",
        store,
    )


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
