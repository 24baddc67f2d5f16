"""Carrying out a consolidation, and taking one back."""

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.errors import NotFound
from ...queries.view import shown_project
from ...records.write import Write
from ...store.backend import Backend
from ...upkeep.consolidation.duplicates import merge_facts, merge_observations, part_again
from ...upkeep.consolidation.procedures import record_procedures, retract_procedures
from ...upkeep.consolidation.summaries import close_summaries, store_summaries

_FORGOT_SINCE = "RETURN EXISTS { MATCH (t:Tombstone) WHERE t.recorded_at > $since AND t.project = $project } AS forgot"
_COUNT = """
MERGE (run:Consolidation {id: $run})
ON CREATE SET run += {project: $project, recorded_at: $now, automatic: $automatic,
                      observations: 0, facts: 0, summaries: 0, procedures: 0}
SET run.observations = run.observations + $done[0], run.facts = run.facts + $done[1],
    run.summaries = run.summaries + $done[2], run.procedures = run.procedures + $done[3]
"""


def consolidate(write: Write, events: Events[bodies.Consolidate]) -> None:
    """Carries out one part of a consolidation's plan. Nothing is erased, and all of it has a recorded time."""
    body = events[0].body
    run = body["id"]
    # The plan may quote what has been forgotten since it was made. The next run plans anew.
    if write.run(_FORGOT_SINCE, since=body["known_at"])[0]["forgot"]:
        return
    if write.run("MATCH (run:Consolidation {id: $run}) WHERE run.undone_at IS NOT NULL RETURN 1", run=run):
        return
    done = [
        merge_observations(write, run, body.get("observations", ())),
        merge_facts(write, run, body.get("facts", ())),
        store_summaries(write, run, body.get("summaries", ())),
        record_procedures(write, run, body.get("procedures", ())),
    ]
    if any(done):
        write.run(_COUNT, run=run, done=done, automatic=body.get("automatic", False))


def erase_quotations(backend: Backend, events: Events[bodies.Consolidate]) -> None:
    """`forget` would not find the quotations in the outbox."""
    if quoting := [event.id for event in events if event.body.keys() & {"summaries", "procedures"}]:
        backend.outbox.erase(quoting)


def undo(write: Write, events: Events[bodies.OneRecord]) -> None:
    """Takes back a consolidation from now on. Answers as known while it stood stay as they were."""
    run = events[0].body["id"]
    if not write.run(
        "MATCH (run:Consolidation {id: $run, project: $project}) "
        "SET run.undone_at = coalesce(run.undone_at, $now) RETURN 1",
        run=run,
    ):
        raise NotFound(
            f"The consolidation {run!r} was not found in project {shown_project(write.project)!r}. "
            "`everwhen consolidate --list` shows them."
        )
    part_again(write, run)
    close_summaries(write, run)
    retract_procedures(write, run)
