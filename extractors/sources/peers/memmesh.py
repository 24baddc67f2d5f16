"""A MemMesh database, or the array of items that `memmesh search` prints."""

from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.kinds import FactKind, Role
from .files import Tables, loaded
from .store import Memory, Record, Store, id_of, name_of, names_of, share_of, text_of, weight_of

ITEMS = "clawdbot_memory_item"
_KINDS = {
    "preference": FactKind.PREFERENCE,
    "decision": FactKind.DECISION,
    "rule": FactKind.RULE,
    "constraint": FactKind.RULE,
}
_NO_PLACE = {
    "agent_memory_feedback": "MemMesh feedback",
    "memory_audit_event": "MemMesh audit event",
    "clawdbot_contact": "MemMesh contact",
    "clawdbot_contact_event": "MemMesh contact event",
    "agent_user_profile": "MemMesh user profile",
}
_ORDINARY_IMPORTANCE = 5


def read_memmesh(tables: Tables, store: Store) -> None:
    for binding in tables.rows("project_bindings"):
        store.folders.setdefault(text_of(binding.get("project_id")), text_of(binding.get("cwd")))
    read_items(tables.rows(ITEMS, "id", "content"), store)
    _edges(tables, store)
    for block in tables.rows("agent_memory_block"):
        draft = _observation(block, text_of(block.get("value")), name_of(block.get("label")), "scratchpad")
        at = store.time(block, "lastEditedAt", "updated", "created")
        store.add(Memory(f"block:{id_of(block, 'blocks')}", at, name_of(block.get("projectId")), observation=draft))
    for table, description in _NO_PLACE.items():
        store.left[description] += tables.count(table)


def read_items(items: list[Record], store: Store) -> None:
    for item in items:
        memory = Memory(id_of(item, "items"), store.time(item, "learnedAt", "created"), name_of(item.get("projectId")))
        kind, status, text = (text_of(item.get(name)) for name in ("type", "status", "content"))
        if status == "rejected":
            store.left["deleted record"] += 1
        elif status == "pending" or kind in ("idea", "observation"):
            # Nobody has said that these hold, so they are searchable and no more.
            memory.observation = _observation(item, text, None, "pending" if status == "pending" else kind)
        else:
            memory.fact = _fact(item, store)
        if status == "superseded":
            memory.retired_at = store.time(item, "updated", "created")
        if item.get("supersededById") and status != "rejected":
            store.successions.add((memory.id, text_of(item["supersededById"])))
        store.add(memory)


def _fact(item: Record, store: Store) -> FactDraft:
    scope = text_of(item.get("scope"))
    return FactDraft(
        text_of(item.get("content")),
        kind=_KINDS.get(text_of(item.get("type")), FactKind.FACT),
        valid_from=store.time(item, "validFrom"),
        valid_to=store.time(item, "validTo"),
        weight=weight_of(item.get("importance"), _ORDINARY_IMPORTANCE),
        confidence=share_of(item.get("confidence")),
        session=name_of(item.get("sessionKey")),
        tags=names_of(item.get("category"), f"scope:{scope}" if scope not in ("", "project") else None),
    )


def _observation(row: Record, text: str, title: str | None, tag: str) -> ObservationDraft:
    return ObservationDraft(
        text,
        Role.DOCUMENT,
        title=title,
        session=name_of(row.get("sessionKey")),
        tags=names_of(tag, row.get("category")),
        weight=weight_of(row.get("importance"), 0.5 if tag == "scratchpad" else _ORDINARY_IMPORTANCE),
        extract=False,
    )


def _edges(tables: Tables, store: Store) -> None:
    entities = {id_of(entity, "entities"): entity for entity in tables.rows("memory_entity")}
    items = {text_of(item.get("id")): item for item in tables.rows(ITEMS)}
    unlinked = set(entities)
    for edge in tables.rows("memory_edge"):
        subject, target = entities.get(text_of(edge.get("subjectId"))), entities.get(text_of(edge.get("objectId")), {})
        memory = Memory(f"edge:{id_of(edge, 'edges')}", store.time(edge, "created"), name_of(edge.get("projectId")))
        # MemMesh leaves an edge open when the item that it was drawn from is superseded or deleted.
        item = items.get(text_of(edge.get("sourceMemoryId")), {})
        if item.get("status") == "superseded":
            memory.retired_at = store.time(item, "updated")
        if subject is None or not (target or name_of(edge.get("objectLiteral"))):
            store.left["link to a missing entity"] += 1
        elif item.get("status") == "rejected":
            store.left["deleted record"] += 1
        else:
            unlinked -= {subject["id"], target.get("id")}
            memory.fact = _edge(edge, subject, target, store)
        store.add(memory)
    for entity_id, entity in entities.items():
        aliases = loaded(entity.get("aliases"), f"The alias list of entity {entity_id}")
        store.left["entity alias"] += len(names_of(aliases))
        if description := name_of(entity.get("description")):
            unlinked.discard(entity_id)
            store.add(_description(entity, description, store))
    store.left["entity with no link"] += len(unlinked)


def _edge(edge: Record, subject: Record, target: Record, store: Store) -> FactDraft:
    return FactDraft(
        subject=name_of(subject.get("canonicalName")),
        predicate=name_of(text_of(edge.get("predicate")).replace("_", " ")),
        object=name_of(target.get("canonicalName")),
        value=None if target else name_of(edge.get("objectLiteral")),
        subject_kind=name_of(subject.get("type")),
        object_kind=name_of(target.get("type")),
        exclusive=False,
        valid_from=store.time(edge, "validFrom"),
        valid_to=store.time(edge, "validTo"),
        weight=weight_of(edge.get("weight")),
    )


def _description(entity: Record, description: str, store: Store) -> Memory:
    name = name_of(entity.get("canonicalName"))
    fact = FactDraft(
        f"{name}: {description}",
        name,
        "described as",
        value=description,
        subject_kind=name_of(entity.get("type")),
        valid_from=store.time(entity, "validFrom"),
        valid_to=store.time(entity, "validTo"),
    )
    return Memory(f"entity:{entity['id']}", store.time(entity, "created"), name_of(entity.get("projectId")), fact)
