"""Every kind of event, with its body and its handler. Outboxes store the kinds, so none is ever renamed or dropped."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....schema import bodies
from ....schema.bodies import Body, Events
from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.weight import SignalKind
from ...records.write import Write
from ...store.backend import Backend
from ...upkeep.signals import record_marks, record_signals
from ...work.handlers import goals, ledger, tasks
from . import (
    branch_outcome,
    consolidation,
    entities,
    facts,
    forget,
    forget_secrets,
    known_as,
    model_findings,
    move_project,
    observe,
    read_imported,
    reextract,
    remember,
    replace_records,
    restore,
)

# The label of what marks an event as applied, where the event makes no record under its own id.
APPLIED = "Applied"


class Handler:
    """It is given consecutive events that share a kind and a project.

    - `apply` changes the graph, or raises an `EverwhenError` to refuse. The events are then tried in smaller groups,
      until the one at fault is found and parked.
    - `prepare` does slow work before the transaction. Its result is `write.prepared`.
    - `committed` runs after the commit, and again if the daemon died in between.
    - `label` says that each event makes a node with that label and its id, which marks it as applied.
    - `alone` gives each event its own transaction and recorded time.
    """

    def __init__(
        self,
        body: type[Body],
        apply: Callable[[Write, Events[Body]], None],
        *,
        prepare: Callable[[Backend, Events[Body]], object] | None = None,
        committed: Callable[[Backend, Events[Body]], None] | None = None,
        label: str = APPLIED,
        alone: bool = False,
    ) -> None:
        self.body: type = body
        self.apply: Callable[[Write, Any], None] = apply
        self.prepare: Callable[[Backend, Any], object] | None = prepare
        self.committed: Callable[[Backend, Any], None] | None = committed
        self.label = label
        self.alone = alone


HANDLERS = {
    "observe": Handler(ObservationDraft, observe.apply, prepare=observe.prepare, label="Observation"),
    "remember": Handler(FactDraft, remember.apply, prepare=remember.prepare, label="Assertion"),
    "replace_records": Handler(bodies.ReplaceRecords, replace_records.apply),
    "reextract": Handler(bodies.Reextract, reextract.apply, prepare=reextract.prepare, alone=True),
    "read_imported": Handler(bodies.Reextract, read_imported.apply, prepare=read_imported.prepare, alone=True),
    "model_findings": Handler(bodies.ModelFindings, model_findings.apply, alone=True),
    "end_fact": Handler(bodies.EndFact, facts.end),
    "branch_outcome": Handler(bodies.BranchOutcome, branch_outcome.apply, label="BranchOutcome", alone=True),
    "retract_fact": Handler(bodies.OneRecord, facts.retract),
    "reinstate_fact": Handler(bodies.OneRecord, facts.reinstate),
    "resolve_conflict": Handler(bodies.ResolveConflict, facts.resolve_conflict, alone=True),
    "describe_entity": Handler(bodies.DescribeEntity, entities.describe, alone=True),
    "merge_entities": Handler(bodies.MergeEntities, entities.merge_entities, alone=True),
    "unmerge_entity": Handler(bodies.OneEntity, entities.unmerge_entity, alone=True),
    "feedback": Handler(bodies.Signal, partial(record_signals, SignalKind.FEEDBACK)),
    "pin": Handler(bodies.Signal, partial(record_signals, SignalKind.PIN)),
    "unpin": Handler(bodies.Signal, partial(record_signals, SignalKind.UNPIN)),
    "keep": Handler(bodies.Signal, partial(record_signals, SignalKind.KEEP)),
    "unkeep": Handler(bodies.Signal, partial(record_signals, SignalKind.UNKEEP)),
    "mark_told": Handler(bodies.MarkTold, record_marks),
    "open_record": Handler(bodies.Signal, partial(record_signals, SignalKind.OPEN), label="Signal"),
    "consolidate": Handler(
        bodies.Consolidate, consolidation.consolidate, committed=consolidation.erase_quotations, alone=True
    ),
    "undo_consolidation": Handler(bodies.OneRecord, consolidation.undo, alone=True),
    "forget": Handler(bodies.Records, forget.forget_records, committed=forget.purge, alone=True),
    "forget_project": Handler(bodies.Sent, forget.forget_project, committed=forget.purge_project, alone=True),
    "forget_secrets": Handler(
        bodies.Sent, forget_secrets.apply, prepare=forget_secrets.prepare, committed=forget.purge, alone=True
    ),
    "retention": Handler(bodies.Records, forget.forget_expired, committed=forget.purge, alone=True),
    "move_project": Handler(bodies.MoveProject, move_project.apply, committed=move_project.committed, alone=True),
    "known_as": Handler(bodies.KnownAs, known_as.apply),
    "restore": Handler(bodies.Restore, restore.restore, alone=True),
    "finish_restore": Handler(bodies.FinishRestore, restore.finish, committed=restore.drop_batches, alone=True),
    "task": Handler(bodies.TaskAction, tasks.apply),
    "goal": Handler(bodies.Goal, goals.start_goals, label="Goal"),
    "step": Handler(bodies.Step, goals.record_steps, label="Step"),
    "checkpoint": Handler(bodies.Checkpoint, goals.record_checkpoints, label="Checkpoint"),
    "fix": Handler(bodies.Fix, goals.record_fixes, label="Fix"),
    "propose": Handler(bodies.Propose, ledger.record_proposals, label="Proposal"),
    "review": Handler(bodies.Review, ledger.record_reviews, label="Review", alone=True),
}
