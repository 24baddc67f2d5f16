"""What a consolidation would do. Planning only reads, so a dry run is the same work, and it holds up no write."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....schema.times import DAY
from ...home import Home
from ...queries.view import View
from ...store.database import Row
from ..lives import upkeep_settings
from .duplicates import Duplicates, duplicate_facts, duplicate_observations
from .procedures import new_procedures
from .summaries import new_folds

# How many of each go into one event, which is one transaction.
_PER_EVENT = {"observations": 2_000, "facts": 200, "summaries": 50, "procedures": 50}


@dataclass(frozen=True)
class Plan:
    run: str
    known_at: int
    observations: Sequence[Duplicates]
    facts: Sequence[Duplicates]
    summaries: Sequence[Row]
    procedures: Sequence[Row]

    def bodies(self) -> Iterator[Row]:
        """Of `consolidate` events. There are none if there is nothing to do."""
        parts: dict[str, Sequence[object]] = {
            "observations": [[copy, group.original] for group in self.observations for copy in group.copies],
            "facts": [[copy, group.original] for group in self.facts for copy in group.copies],
            "summaries": self.summaries,
            "procedures": self.procedures,
        }
        for name, items in parts.items():
            for start in range(0, len(items), _PER_EVENT[name]):
                yield {"id": self.run, "known_at": self.known_at, name: items[start : start + _PER_EVENT[name]]}


def new_run_id() -> str:
    return f"run_{uuid.uuid4().hex[:20]}"


def plan_consolidation(home: Home, view: View, redo: bool) -> Plan:
    """`redo` also takes in what an undo has put back, which a run that nobody asked for must leave alone."""
    old = view.valid_at - round(upkeep_settings(home).fold_after_days * DAY)
    return Plan(
        new_run_id(),
        view.known_at,
        duplicate_observations(view, redo),
        duplicate_facts(view, redo),
        new_folds(view, old, redo),
        new_procedures(view, redo),
    )


def past_runs(view: View, first: int) -> list[Row]:
    """Newest first."""
    return view.column(
        "MATCH (run:Consolidation {project: $project}) WHERE run.recorded_at <= $k "
        "RETURN run {.*, undone_at: CASE WHEN run.undone_at <= $k THEN run.undone_at END} AS run "
        "ORDER BY run.recorded_at DESC LIMIT $first",
        first=first,
    )
