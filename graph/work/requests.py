"""What callers ask of tasks, goals, checkpoints and the ledger: checked, and made into events or their bodies."""

import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...schema import limits
from ...schema.errors import BadInput
from ...schema.events import Event
from ...schema.ids import derived_id
from ...schema.settings import Work
from ...schema.work.ledger import topic_key
from ...schema.work.loop import Cause, GoalStatus, Phase
from ...schema.work.tasks import Patch, spoken, task_id
from ..accept import redacted_name
from ..checks import (
    Input,
    checked_name,
    checked_names,
    checked_past,
    checked_text,
    each_checked,
    given,
    optional_name,
    optional_text,
)
from ..store.database import Row

_MOST_ITERATIONS = 200
_MOST_EVIDENCE = 20


@dataclass(frozen=True)
class TaskEvents:
    project: str
    # Takes a body, an id and `bulk`, and gives the caller's event with that body redacted.
    make: Callable[..., Event]

    def adding(self, patch: Patch, at: int | None) -> Event:
        new_id = task_id(self.project, patch["set"].get("key") or uuid.uuid4().hex)
        event = self.make({"action": "add", "task": new_id, "patch": patch, "at": checked_past(at)}, new_id)
        event.body.setdefault("at", event.accepted_at)
        return event

    def importing(self, snapshot: Row) -> Event:
        new_id = task_id(self.project, snapshot["key"])
        event = self.make({"action": "import", "task": new_id, "snapshot": snapshot}, bulk=True)
        stored = event.body["snapshot"]
        event.id = derived_id("evt", new_id, json.dumps(stored, sort_keys=True))
        if "created_at" not in stored:
            stored["created_at"] = stored.setdefault("updated_at", event.accepted_at)
        return event


def together(tasks: Sequence[Input], to_event: Callable[[Input], Event]) -> list[Event]:
    """The applier keeps a mutation's events in one transaction when they were accepted at one instant."""
    events = each_checked("task", tasks, to_event)
    for event in events:
        event.accepted_at = events[0].accepted_at
    return events


def id_for_key(prefix: str, project: str, key: str | None) -> str:
    return derived_id(prefix, project, redacted_name(checked_name("key", key)) if key else uuid.uuid4().hex)


def goal_body(defaults: Work, title: str, done_when: str | None, task: str | None, **bounds: int | None) -> Row:
    for name, bound in bounds.items():
        if bound is not None:
            limits.check_count(f"The bound {name}", bound, _MOST_ITERATIONS, least=1)
    return given(
        title=checked_name("title", title),
        done_when=optional_text("test of being done", done_when),
        task=optional_name("task", task),
        **{name: bound or getattr(defaults, name) for name, bound in bounds.items()},
    )


def step_body(
    phase: Phase, text: str, evidence: list[str] | None, passed: bool | None, risky: bool, **remarks: str | None
) -> Row:
    if phase == Phase.STATUS:
        raise BadInput("A step's phase is observe, orient, decide, act or verify. Use `setGoalStatus` for a status.")
    if phase == Phase.VERIFY and passed is None:
        raise BadInput("A verification must say whether it passed.")
    if phase not in (Phase.ACT, Phase.VERIFY) and passed is not None:
        raise BadInput("Only an act or a verify step passes or fails.")
    if phase == Phase.VERIFY and risky:
        raise BadInput("A verification cannot wait for approval. Record the risky part as a decide step first.")
    limits.check_at_most("The number of pieces of evidence", len(evidence or ()), _MOST_EVIDENCE)
    return given(
        phase=phase,
        text=checked_text("text", text),
        evidence=[piece for each in evidence or () if (piece := optional_text("evidence", each))],
        passed=passed,
        risky=risky or None,
        **{name: optional_text(name, remarks[name]) for name in ("action", "next")},
        **{name: optional_name(name, remarks[name]) for name in ("approach", "session", "host")},
    )


def status_body(status: GoalStatus, reason: str | None, refuse: bool) -> Row:
    if refuse and status != GoalStatus.ACTIVE:
        raise BadInput("`refuse` goes with the status ACTIVE.")
    text = optional_text("reason", reason) or f"marked {spoken(status)}"
    return given(phase=Phase.STATUS, status=status, text=text, refused=refuse or None)


def checkpoint_body(
    summary: str, questions: list[str] | None, files: list[str] | None, at: int | None, **remarks: str | None
) -> Row:
    return given(
        cause=Cause.REQUEST,
        summary=checked_text("summary", summary),
        next=optional_text("next step", remarks["next"]),
        at=checked_past(at),
        questions=checked_names("questions", questions),
        files=checked_names("files", files),
        **{name: optional_name(name, remarks[name]) for name in ("session", "host", "branch", "source")},
    )


def proposal_body(reason: str, text: str | None, topic: str | None, at: int | None, **names: str | None) -> Row:
    if text is None and names["replaces"] is None:
        raise BadInput("A proposal needs a text, or the id of a fact to retire.")
    return _wording(text, topic) | given(
        reason=checked_text("reason", reason),
        at=checked_past(at),
        **{name: optional_name(name, names[name]) for name in ("replaces", "host", "session", "source")},
    )


def review_body(
    proposal: str, approve: bool, text: str | None, topic: str | None, note: str | None, by: str | None, at: int | None
) -> Row:
    if not approve and (text, topic) != (None, None):
        raise BadInput("A rejection takes no text or topic. Give a note instead.")
    decision = {"proposal": checked_name("id", proposal), "approved": approve, **_wording(text, topic)}
    return decision | given(note=optional_text("note", note), by=optional_name("reviewer", by), at=checked_past(at))


def _wording(text: str | None, topic: str | None) -> Row:
    return given(
        text=None if text is None else checked_text("text", text),
        topic=None if topic is None else topic_key(checked_name("topic", topic)),
    )
