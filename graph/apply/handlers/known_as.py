"""Notes the names that a project's repository would have on a machine that has not followed it."""

from ....schema import bodies
from ....schema.bodies import Events
from ...records.write import Write


def apply(write: Write, events: Events[bodies.KnownAs]) -> None:
    write.each(
        sorted({name for event in events for name in event.body["names"]}),
        "MATCH (p:Project {name: $project}) WHERE NOT row IN coalesce(p.known_as, []) "
        "SET p.known_as = coalesce(p.known_as, []) + row",
    )
