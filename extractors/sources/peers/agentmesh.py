"""AgentMesh Runtime: its state folder, and the OpenClaw index that it adds episodes to."""

import re
from pathlib import Path

from ....schema.drafts import ObservationDraft
from ....schema.kinds import Role
from ..source import Source
from .agentmesh_goals import read_goals
from .database import Tables
from .store import Memory, Record, Store, id_of, labelled, loaded, name_of, names_of, objects_in, records_of, text_of

LEDGER = "sync-ledger.jsonl"
_TURN = re.compile(r"(?m)^\[(user|assistant)\] ")
_LOOP_FIELDS = (
    "step:Step",
    "selected_action:Action",
    "verification_result:Verification",
    "reason:Reason",
    "hypotheses:Hypotheses",
)


def read_ledger(folder: Path) -> dict[str, Record]:
    """The last line for each event, by event id."""
    path = folder / LEDGER
    entries = objects_in(Source(path).text(), LEDGER) if path.is_file() else ()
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
        store.add(
            Memory(f"event:{event_id}", store.time(entry, "first_ts", "last_ts", "created_at"), observation=draft)
        )
    for log in (folder / "runtime" / "loop_memory.jsonl", folder / "loop_memory.jsonl"):
        for record in objects_in(Source(log).text(), log.name) if log.is_file() else ():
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
