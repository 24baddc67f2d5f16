"""Settles a conflict: the later fact replaces the earlier, or was never true, or both hold."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.kinds import Trust
from ....schema.times import OPEN
from ...records.facts.endings import add_gaps, end_fact, retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.facts.targets import assertions_of, require_changeable
from ...records.write import Write

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    for event in events:
        body, by_reviewer = event.body, event.body.get("reviewer", False)
        if body["keep"] == "BOTH":
            query = "CREATE (:Dismissal {id: $id, project: $project, conflict: $conflict, recorded_at: $now})"
            write.run(query, id=event.id, conflict=body["conflict"])
            continue
        loser = assertions_of(write, body["earlier" if body["keep"] == "LATER" else "later"])
        require_changeable(loser, by_reviewer)
        if body["keep"] == "LATER":
            # An ending covers only what starts before it, and the earlier fact may have been said again since.
            again = {each["id"]: [(body["at"], OPEN)] for each in loser if each["valid_from"] >= body["at"]}
            add_gaps(write, again)
            trust = Trust.APPROVED if by_reviewer else Trust.USER
            refresh_slots(write, [end_fact(write, event.id, loser, body["at"], int(trust), body["later_lead"])])
        else:
            refresh_slots(
                write, retract_assertions(write, [each for each in loser if each["valid_from"] >= body["at"]])
            )
