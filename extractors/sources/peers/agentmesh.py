"""AgentMesh Runtime: its state folder, and the OpenClaw index that it adds episodes to."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from ....schema.drafts import ObservationDraft
from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.kinds import Role
from ....schema.times import format_instant
from ..source import Source
from .files import Tables, loaded, objects_in
from .store import Memory, Record, Store, Work, id_of, labelled, name_of, names_of, passage_of, records_of, text_of

LEDGER = "sync-ledger.jsonl"
_TURN = re.compile(r"(?m)^\[(user|assistant)\] ")
_LOOP_FIELDS = (
    "step:Step",
    "selected_action:Action",
    "verification_result:Verification",
    "reason:Reason",
    "hypotheses:Hypotheses",
)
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


def read_ledger(folder: Path) -> dict[str, Record]:
    """The last line for each event, by event id."""
    path = folder / LEDGER
    entries = objects_in(Source(path)) if path.is_file() else ()
    return {id_of(entry, "ledger lines", "event_id"): entry for entry in entries}


def read_state(folder: Path, store: Store) -> None:
    for event_id, entry in read_ledger(folder).items():
        entities = [each.get("name") for each in records_of(entry.get("entities"), "entities")]
        draft = ObservationDraft(
            labelled({**entry, "entities": entities}, "summary", "entities:Mentions"),
            Role.DOCUMENT,
            session=name_of(entry.get("session_id")),
            tags=names_of(entry.get("kind"), entry.get("channel"), entry.get("topics")),
            extract=False,
        )
        at = store.time(entry, "first_ts", "last_ts", "created_at")
        store.add(Memory(f"event:{event_id}", at, observation=draft))
    for log in (folder / "runtime" / "loop_memory.jsonl", folder / "loop_memory.jsonl"):
        for record in objects_in(Source(log)) if log.is_file() else ():
            store.add(_loop_record(record, store))
    read_goals(folder, store)


def _loop_record(record: Record, store: Store) -> Memory:
    loop = f"loop:{text_of(record.get('loop_id'))}"
    draft = ObservationDraft(
        labelled(record, *_LOOP_FIELDS), Role.ASSISTANT, session=name_of(loop), tags=("loop_record",), extract=False
    )
    return Memory(f"{loop}:{record.get('iteration')}:{record.get('step')}", store.time(record, "ts"), observation=draft)


def read_index(tables: Tables, ledger: dict[str, Record], store: Store) -> None:
    """The index has only the time of ingest; the ledger knows when an episode happened."""
    sessions = {text_of(entry.get("session_id")): entry for entry in ledger.values()}
    for row in tables.rows("chunks", "id", "path", "text"):
        path, text = text_of(row["path"]), text_of(row["text"])
        session = path.removeprefix("episode:")
        at = store.time(sessions.get(session, {}), "first_ts") or store.time(row, "updated_at")
        if session == path:
            draft = ObservationDraft(text, Role.DOCUMENT, title=name_of(path), extract=False)
            store.add(Memory(f"chunk:{name_of(path)}:{row.get('start_line', row['id'])}", at, observation=draft))
        elif session.startswith("loop:") and text.startswith("{"):
            store.add(_loop_record(loaded(text, f"The loop record {session}"), store))
        else:
            before, *parts = _TURN.split(text)
            turns = [("document", before)] * bool(before) + list(zip(parts[::2], parts[1::2], strict=True))
            for index, (role, said) in enumerate(turns):
                draft = ObservationDraft(
                    said.strip(), Role(role.upper()), session=name_of(session), tags=names_of(row.get("source"))
                )
                store.add(Memory(f"episode:{name_of(session)}:{index}", at, observation=draft))


def checkpoint_files(folder: Path) -> list[Path]:
    return sorted((folder / "checkpoints").glob("*__*.json"))


def read_goals(folder: Path, store: Store) -> None:
    by_goal: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for path in checkpoint_files(folder):
        record = loaded(Source(path).text(), path.name)
        if not isinstance(record, dict) or not (goal_id := name_of(record.get("goal_id"))):
            raise BadInput(f"{path.name} is not a checkpoint: it names no goal_id.")
        at = store.time(record, "updated_at", "created_at") or store.saved_at
        by_goal[goal_id].append((at, record))
        text = labelled(record, "name", *_GOAL_FIELDS, *_STATE_FIELDS, "open_questions:Open questions", *_NEXT_FIELDS)
        draft = ObservationDraft(text, Role.DOCUMENT, title=f"Goal {goal_id}", tags=("checkpoint",), extract=False)
        store.add(Memory(f"checkpoint:{path.stem}", at, observation=draft))
        if not path.stem.endswith("__goal"):
            store.checkpoints.append(Work(None, _checkpoint(path, record, at)))
    for goal_id, states in by_goal.items():
        store.tasks.append(Work(None, _task(goal_id, sorted(states, key=lambda state: state[0]))))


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
