"""Someone proposes a fact for the ledger, a new wording for one, or its retirement."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.work.ledger import DEFAULT_TOPIC
from ...records.facts.targets import assertions_of
from ...records.write import Write

RECORD_LABEL = "Proposal"

_STORED = ("text", "topic", "reason", "replaces", "session", "host", "source")


def apply(write: Write, events: Sequence[Event]) -> None:
    for event in events:
        if "replaces" in event.body:
            assertions_of(write, event.body["replaces"])
    write.each(
        [
            {name: event.body.get(name) for name in _STORED}
            | {"id": event.id, "by": event.author, "at": event.body.get("at", event.accepted_at)}
            for event in events
        ],
        "CREATE (p:Proposal {project: $project, recorded_at: $now}) SET p += row, "
        "p.topic = coalesce(row.topic, COLLECT { MATCH (r:Review {fact: row.replaces}) RETURN r.topic }[0], $topic)",
        topic=DEFAULT_TOPIC,
    )
