"""Takes back a consolidation from now on. Answers as known while it stood stay as they were."""

from collections.abc import Sequence

from ....schema.errors import NotFound
from ....schema.events import Event
from ...queries.view import shown_project
from ...records.write import Write
from ...upkeep.consolidation.duplicates import part_again
from ...upkeep.consolidation.procedures import retract_procedures
from ...upkeep.consolidation.summaries import close_summaries

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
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
