"""AOMS (cortex-mem): the JSON Lines tiers and tiered documents of version 1, and version 2's export and database."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.kinds import FactKind, Role, Tier
from ..source import Source
from ..values import object_at
from .files import Tables, loaded, objects_in
from .store import Memory, Record, Store, id_of, labelled, name_of, names_of, share_of, text_of, weight_of

EXPORT_FORMAT = "aoms-portable-export"
_TIERS = ("episodic", "semantic", "procedural")
_KINDS = {
    "decision": FactKind.DECISION,
    "failure": FactKind.LESSON,
    "fact": FactKind.FACT,
    "relation": FactKind.FACT,
    "entity": FactKind.FACT,
    "skill": FactKind.LESSON,
    "procedure": FactKind.LESSON,
    "pattern": FactKind.LESSON,
}
_LEADS = ("title", "decision", "skill_name", "pattern_name", "name", "text", "content", "description")
_TRIPLES = (("subject", "predicate", "object"), ("entity_a", "relation", "entity_b"))
_BOOKKEEPING = frozenset(
    {"id", "ts", "tags", "weight", "type", "source", "source_id", "source_ids", "category", "importance"}
)


def tier_files(folder: Path) -> list[Path]:
    """`folder` is the storage root, or its `modules` or `modules/memory`."""
    bases = [folder / "modules" / "memory", *{"modules": [folder / "memory"], "memory": [folder]}.get(folder.name, [])]
    return sorted(path for base in bases for tier in _TIERS for path in (base / tier).glob("*.jsonl"))


def read_tiers(files: Iterable[Path], store: Store) -> None:
    for path in files:
        for record in objects_in(Source(path)):
            if "schema" in record:
                continue
            kind = text_of(record.get("_type")) or path.stem.removesuffix("s")
            # A payload may bring its own id, which need not be unique.
            content = digest(labelled(record, *sorted(name for name in record if name[:1] != "_" and name != "weight")))
            own_id = name_of(record.get("id")) or content
            unique_id = f"{own_id}:{content}" if own_id in store.memories else own_id
            memory = Memory(unique_id, store.time(record, "ts", "_written_at"))
            tags = names_of(record.get("tags"), record.get("category"))
            _fill(memory, kind, record, tags, weight_of(record.get("weight")))
            store.add(memory)


def read_export(folder: Path, store: Store) -> None:
    manifest = Source(folder / "manifest.json").json()
    if not isinstance(manifest, dict):
        raise BadInput("Its manifest.json is not a JSON object.")
    if manifest.get("format_version") != 1:
        raise BadInput(f"Its format_version is {manifest.get('format_version')!r}, and everwhen reads version 1.")
    for name in ("records.jsonl", "receipts.jsonl"):
        listed = object_at(object_at(manifest, "files"), name)
        if listed.get("sha256") and hashlib.sha256((folder / name).read_bytes()).hexdigest() != listed["sha256"]:
            raise BadInput(f"{name} does not match the checksum in manifest.json. Export it again.")
        if name == "receipts.jsonl" and isinstance(listed.get("records"), int):
            store.left["AOMS recall receipt"] += listed["records"]
    read_records(objects_in(Source(folder / "records.jsonl")), store)


def read_database(tables: Tables, store: Store) -> None:
    rows = tables.rows("memories", "record_json")
    records = [loaded(row["record_json"], f"The record {row.get('id', '')}") for row in rows]
    if not all(isinstance(record, dict) for record in records):
        raise BadInput("One of its memories is not a JSON object.")
    read_records(records, store)


def read_records(records: Iterable[Record], store: Store) -> None:
    for record in records:
        memory = Memory(id_of(record, "records"), store.time(record, "created_at", "updated_at"))
        content, scope = record.get("content"), text_of(record.get("scope"))
        metadata = object_at(record, "metadata")
        payload = content if isinstance(content, dict) else {"content": content}
        workspace = text_of(record.get("scope_workspace_id"))
        if scope == "workspace" and workspace.startswith("/"):
            memory.project = store.folders[workspace] = workspace
        labels = (
            f"scope:{scope}" if scope not in ("", "workspace") else None,
            f"workspace:{workspace}" if workspace else None,
        )
        weight = weight_of(metadata.get("weight", metadata.get("legacy_weight", payload.get("weight"))))
        _fill(memory, text_of(record.get("kind")), payload, names_of(record.get("tags"), *labels), weight)
        store.successions.update((older, memory.id) for older in names_of(record.get("supersedes")))
        store.add(memory)


def _fill(memory: Memory, kind: str, payload: Record, tags: tuple[str, ...], weight: float | None) -> None:
    """Payloads were never validated, so the text is built from whichever fields are there."""
    triple = next((names for names in _TRIPLES if all(name_of(payload.get(name)) for name in names)), ())
    apart = ("rationale", "alternatives") if kind == "decision" and payload.get("decision") else ()
    rest = [
        f"{name}:{name.replace('_', ' ').capitalize()}"
        for name, value in payload.items()
        if name[:1] != "_"
        and name not in (*_BOOKKEEPING, *_LEADS, *triple, *apart)
        and isinstance(value, str | list | dict)
    ]
    text = labelled(payload, *_LEADS, *rest)
    if kind not in _KINDS or payload.get("type") == "consolidated":
        title = name_of(payload.get("title"))
        text = text or " ".join(text_of(payload[name]) for name in triple)
        memory.observation = ObservationDraft(
            text, Role.DOCUMENT, title=title, tags=tags, weight=weight, tier=Tier.EPISODIC, extract=False
        )
        return
    memory.fact = FactDraft(
        text or None,
        kind=_KINDS[kind],
        tier=Tier.PROCEDURAL if _KINDS[kind] is FactKind.LESSON else None,
        tags=tags,
        weight=weight,
        confidence=share_of(payload.get("confidence")),
        reason=name_of(payload.get("rationale")) if apart else None,
        alternatives=names_of(payload.get("alternatives")) if apart else (),
    )
    if triple:
        subject, predicate, target = (name_of(payload[name]) for name in triple)
        sentence = f"{subject} {(predicate or '').replace('_', ' ')} {text_of(payload[triple[2]])}\n{text}".strip()
        memory.fact = replace(
            memory.fact, text=sentence, subject=subject, predicate=predicate, object=target, exclusive=False
        )


def read_documents(tables: Tables, root: Path, store: Store) -> None:
    for row in tables.rows("documents", "doc_id", "l2_file_path"):
        path = _full_text_path(row, root)
        store.left["full text of a document, whose file is missing (its overview was taken)"] += path is None
        text = Source(path).text() if path else labelled(row, "l0_abstract", "l1_overview")
        listed = loaded(row.get("tags"), f"The tag list of {row['doc_id']}")
        tags = names_of(row.get("doc_type"), row.get("hierarchy_path"), listed)
        draft = ObservationDraft(text, Role.DOCUMENT, title=name_of(row.get("title")), tags=tags, extract=False)
        document_id, at = id_of(row, "documents", "doc_id"), store.time(row, "created_at", "updated_at")
        store.add(Memory(f"document:{document_id}", at, observation=draft))


def _full_text_path(row: Record, root: Path) -> Path | None:
    """The stored path is the writing machine's. Nothing outside the store's own folder is read."""
    stored = text_of(row["l2_file_path"]).replace("\\", "/")
    base = (root / "cortex" / "l2_docs").resolve()
    by_hierarchy = f"{text_of(row.get('hierarchy_path')).strip('/')}/{stored.rpartition('/')[2]}".lstrip("/")
    relatives = (stored.partition("l2_docs/")[2], by_hierarchy)
    candidates = ((base / relative).resolve() for relative in relatives if "\0" not in relative)
    return next((path for path in candidates if path.is_relative_to(base) and path.is_file()), None)
