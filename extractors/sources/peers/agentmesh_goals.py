"""AgentMesh's goal frames, loop states and checkpoints, as tasks and checkpoints of the API."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ....schema.drafts import ObservationDraft
from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.kinds import Role
from ....schema.times import format_instant
from ..source import Source
from .store import Memory, Record, Store, Work, labelled, loaded, name_of, names_of, passage_of, text_of

_GOAL_FIELDS = (
    "goal",
    "success_criteria:Done when",
    "constraints:Constraints",
    "non_goals:Not part of it",
    "abort_conditions:Abort when",
)
_STATE_FIELDS = (
    "title",
    "status:Status",
    "latest_decision:Latest decision",
    "selected_action:Action",
    "last_observation:Last observation",
    "working_hypotheses:Hypotheses",
    "verification_result:Verification",
    "blockers:Blockers",
    "last_error:Last error",
)
_NEXT_FIELDS = ("next_step", "next_iteration_hint")
_STATUSES = {"done": "CLOSED", "aborted": "CLOSED", "blocked": "BLOCKED", "waiting_human": "BLOCKED"}


def checkpoint_files(folder: Path) -> list[Path]:
    return sorted((folder / "checkpoints").glob("*__*.json"))


def read_goals(folder: Path, store: Store) -> None:
    by_goal: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for path, record in _records(folder):
        at, goal_id = store.time(record, "updated_at", "created_at") or store.saved_at, name_of(record["goal_id"]) or ""
        by_goal[goal_id].append((at, record))
        text = labelled(record, "name", *_GOAL_FIELDS, *_STATE_FIELDS, "open_questions:Open questions", *_NEXT_FIELDS)
        draft = ObservationDraft(text, Role.DOCUMENT, title=f"Goal {goal_id}", tags=("checkpoint",), extract=False)
        store.add(Memory(f"checkpoint:{path.stem}", at, observation=draft))
        if not path.stem.endswith("__goal"):
            store.checkpoints.append(Work(None, _checkpoint(path, record, at)))
    for goal_id, states in by_goal.items():
        store.tasks.append(Work(None, _task(goal_id, sorted(states, key=lambda state: state[0]))))


def _records(folder: Path) -> Iterator[tuple[Path, Record]]:
    for path in checkpoint_files(folder):
        record = loaded(Source(path).text(), path.name)
        if not isinstance(record, dict) or not name_of(record.get("goal_id")):
            raise BadInput(f"{path.name} is not a checkpoint: it names no goal_id.")
        yield path, record


def _checkpoint(path: Path, record: Record, at: int) -> dict[str, Any]:
    summary = passage_of(labelled(record, "goal_id:Goal", *_STATE_FIELDS))
    return {
        "summary": summary,
        "next": passage_of(labelled(record, *_NEXT_FIELDS)) or None,
        "questions": list(names_of(record.get("open_questions"))),
        "key": f"agentmesh:{digest(path.stem, summary, text_of(record.get('updated_at')))}",
        "at": format_instant(at),
        "host": "agentmesh",
        "source": path.name,
    }


def _task(goal_id: str, states: list[tuple[int, Record]]) -> dict[str, Any]:
    """A goal here is a loop that is running. One from elsewhere is work that waits, or is finished."""
    latest = {name: value for _, record in states for name, value in record.items() if value}
    stated = text_of(latest.get("status"))
    status, updated = _STATUSES.get(stated, "OPEN"), format_instant(states[-1][0])
    return {
        "key": goal_id,
        "title": name_of(latest.get("name") or latest.get("title") or latest.get("goal")) or goal_id,
        "description": passage_of(labelled(latest, *_GOAL_FIELDS)),
        "type": "goal",
        "status": status,
        "closeReason": stated if status == "CLOSED" else None,
        "createdAt": format_instant(states[0][0]),
        "updatedAt": updated,
        "closedAt": updated if status == "CLOSED" else None,
    }
