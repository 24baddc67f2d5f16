"""An agentmemory export, or its standalone store."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.errors import BadInput
from ....schema.kinds import FactKind, Role, Tier
from ..values import object_at
from .agentmemory_actions import read_actions
from .store import Memory, Record, Store, id_of, labelled, name_of, names_of, records_of, share_of, text_of, weight_of

_KINDS = {
    "preference": FactKind.PREFERENCE,
    "architecture": FactKind.DECISION,
    "bug": FactKind.LESSON,
    "pattern": FactKind.LESSON,
    "workflow": FactKind.LESSON,
}
_SCOPES = {
    "semantic": "semanticMemories",
    "procedural": "proceduralMemories",
    "graph:nodes": "graphNodes",
    "graph:edges": "graphEdges",
    "action-edges": "actionEdges",
}
_READ_ELSEWHERE = ("sessions", "observations", "graphNodes", "graphEdges", "facets", "actions", "actionEdges")
_ORDINARY_OF_TEN, _ORDINARY_OF_ONE = 5, 0.5


def read_agentmemory(data: object, store: Store) -> None:
    export = as_export(data)
    store.saved_at = store.time(export, "exportedAt") or store.saved_at
    sessions = {id_of(each, "sessions"): each for each in records_of(export.get("sessions"), "sessions")}
    for session in sessions.values():
        if session.get("project") and session.get("cwd"):
            store.folders.setdefault(text_of(session["project"]), text_of(session["cwd"]))
    _observations(export, sessions, store)
    for name, records in export.items():
        if name in _READERS:
            for record in records_of(records, name):
                memory = _READERS[name](record, store)
                memory.at = store.time(record, "createdAt", "updatedAt")
                memory.project = name_of(record.get("project")) or _project_of(record, sessions)
                store.add(memory)
        elif isinstance(records, list) and name not in _READ_ELSEWHERE:
            store.left[f"agentmemory {name}"] += len(records)
    _graph(export, store)
    _facets(export, store)
    read_actions(export, store)
    if any(object_at(export, name).get("hasMore") for name in ("pagination", "collectionPagination")):
        store.left["further pages of this export (export and import them too)"] += 1


def as_export(data: object) -> Record:
    if not isinstance(data, dict):
        raise BadInput("It is not a JSON object.")
    if data.get("oversized"):
        raise BadInput(
            "It holds agentmemory's refusal of a large export. Export in pages, with ?maxSessions=N&offset=M."
        )
    if not any(key.startswith("mem:") for key in data):
        return data
    export: dict[str, object] = {}
    observations = {}
    for key, scope in data.items():
        name, records = key.removeprefix("mem:"), list(scope.values()) if isinstance(scope, dict) else scope
        if name.startswith("obs:"):
            observations[name.removeprefix("obs:")] = records
        else:
            export[_SCOPES.get(name, name)] = records
    return export | {"observations": observations}


def _project_of(record: Record, sessions: dict[str, Record]) -> str | None:
    ids = names_of(record.get("sessionId"), record.get("sessionIds"), record.get("sourceSessionIds"))
    projects = {name_of(sessions[each].get("project")) for each in ids if each in sessions}
    return projects.pop() if len(projects) == 1 else None


def _observations(export: Record, sessions: dict[str, Record], store: Store) -> None:
    by_session = export.get("observations") or {}
    if not isinstance(by_session, dict):
        raise BadInput("Its observations are not grouped by session.")
    for session_id, records in by_session.items():
        session = sessions.get(session_id, {})
        for record in records_of(records, "observations"):
            at = store.time(record, "timestamp") or store.time(session, "startedAt")
            draft = replace(_observation(record), session=name_of(session_id))
            store.add(Memory(id_of(record, "observations"), at, name_of(session.get("project")), observation=draft))
            store.left["image in an observation"] += bool(record.get("imageData") or record.get("imageRef"))


def _observation(record: Record) -> ObservationDraft:
    original = object_at(record, "source") or record
    origin = object_at(record, "origin")
    verbatim = labelled(original, "userPrompt", "assistantResponse", "toolInput", "toolOutput")
    # Without an LLM, the narrative is only the start of the original.
    narrative = "" if verbatim and not record.get("facts") else labelled(record, "subtitle", "narrative", "facts")
    text = "\n".join(filter(None, [narrative, verbatim, text_of(record.get("imageDescription"))]))
    if original.get("userPrompt") or origin.get("channel") == "user" or record.get("title") == "prompt_submit":
        role = Role.USER
    elif original.get("assistantResponse") or record.get("type") in ("conversation", "decision", "discovery"):
        role = Role.ASSISTANT
    else:
        role = Role.TOOL
    return ObservationDraft(
        text or labelled(record, "title", "raw"),
        role,
        title=name_of(record.get("title")),
        author=name_of(record.get("agentId")),
        tool=name_of(original.get("toolName")),
        weight=weight_of(record.get("importance"), _ORDINARY_OF_TEN),
        tags=names_of(record.get("type"), record.get("concepts")),
        files=_files(record.get("files")),
        # The tool has drawn its own memories from these, and has retired some of them since.
        extract=False,
    )


def _files(value: object) -> tuple[str, ...]:
    return tuple(name for name in names_of(value) if not set(name) & set("*?|"))


def _memory(record: Record, store: Store) -> Memory:
    memory_id, kind = id_of(record, "memories"), text_of(record.get("type"))
    store.successions.update((older, memory_id) for older in names_of(record.get("supersedes"), record.get("parentId")))
    fact = FactDraft(
        labelled(record, "content") or labelled(record, "title"),
        kind=_KINDS.get(kind, FactKind.FACT),
        valid_to=store.time(record, "forgetAfter"),
        weight=weight_of(record.get("strength"), _ORDINARY_OF_TEN),
        tags=names_of(kind, record.get("concepts")),
        about=_files(record.get("files")),
    )
    over = record.get("isLatest") is False
    retired = (store.time(record, "updatedAt", "createdAt") or store.saved_at) if over else None
    evidence = next(iter(names_of(record.get("sourceObservationIds"))), None)
    return Memory(memory_id, fact=fact, evidence_id=evidence, retired_at=retired)


def _fact_reader(kind: FactKind, *fields: str) -> Callable[[Record, Store], Memory]:
    def read(record: Record, store: Store) -> Memory:
        memory = Memory(id_of(record, "memories"))
        if record.get("deleted"):
            store.left["deleted record"] += 1
            return memory
        memory.fact = FactDraft(
            labelled(record, *fields),
            kind=kind,
            tier=Tier.PROCEDURAL if kind is FactKind.LESSON else None,
            confidence=share_of(record.get("confidence")),
            weight=weight_of(record.get("strength", record.get("confidence")), _ORDINARY_OF_ONE),
            tags=names_of(record.get("tags"), record.get("concepts")),
        )
        return memory

    return read


def _routine(record: Record, store: Store) -> Memory:
    steps = [labelled(step, "title") for step in records_of(record.get("steps"), "routine steps")]
    return _fact_reader(FactKind.LESSON, "name", "description", "steps:Steps")({**record, "steps": steps}, store)


def _digest_reader(tag: str, key: str, *fields: str) -> Callable[[Record, Store], Memory]:
    def read(record: Record, store: Store) -> Memory:
        draft = ObservationDraft(
            labelled(record, *fields),
            Role.ASSISTANT,
            session=name_of(record.get("sessionId")),
            title=name_of(record.get("title")),
            tags=names_of(tag, record.get("concepts")),
            files=_files(record.get("filesModified") or record.get("filesAffected")),
            extract=False,
        )
        return Memory(f"{tag}:{id_of(record, tag + ' records', key)}", observation=draft)

    return read


_READERS: dict[str, Callable[[Record, Store], Memory]] = {
    "memories": _memory,
    "semanticMemories": _fact_reader(FactKind.FACT, "fact"),
    "proceduralMemories": _fact_reader(
        FactKind.LESSON, "name", "triggerCondition:When", "steps:Steps", "expectedOutcome:Outcome"
    ),
    "lessons": _fact_reader(FactKind.LESSON, "content", "context:Context"),
    "insights": _fact_reader(FactKind.LESSON, "title", "content"),
    "routines": _routine,
    "summaries": _digest_reader("summary", "sessionId", "title", "narrative", "keyDecisions:Decisions"),
    "crystals": _digest_reader("crystal", "id", "narrative", "keyOutcomes:Outcomes", "lessons:Lessons"),
    "profiles": _digest_reader(
        "profile", "project", "summary", "conventions:Conventions", "commonErrors:Common errors"
    ),
    "signals": _digest_reader("signal", "id", "content"),
}


def _graph(export: Record, store: Store) -> None:
    nodes = {id_of(node, "graph nodes"): node for node in records_of(export.get("graphNodes"), "graph nodes")}
    unlinked = set(nodes)
    for edge in records_of(export.get("graphEdges"), "graph edges"):
        edge_id = id_of(edge, "graph edges")
        ends = [text_of(edge.get(end)) for end in ("sourceNodeId", "targetNodeId")]
        if not all(end in nodes for end in ends):
            store.left["link to a missing entity"] += 1
            continue
        unlinked -= set(ends)
        if edge.get("supersededBy"):
            store.successions.add((edge_id, text_of(edge["supersededBy"])))
        at = store.time(edge, "tcommit", "createdAt")
        evidence = next(iter(names_of(edge.get("sourceObservationIds"))), None)
        project = store.memories[evidence].project if evidence in store.memories else None
        over = edge.get("isLatest") is False or edge.get("stale")
        fact = _edge(edge, nodes[ends[0]], nodes[ends[1]], store)
        retired = (at or store.saved_at) if over else None
        store.add(Memory(edge_id, at, project, fact, evidence_id=evidence, retired_at=retired))
    store.left["entity with no link"] += len(unlinked)
    store.left["entity alias"] += sum(len(names_of(node.get("aliases"))) for node in nodes.values())


def _edge(edge: Record, subject: Record, target: Record, store: Store) -> FactDraft:
    context = object_at(edge, "context")
    return FactDraft(
        subject=name_of(subject.get("name")),
        predicate=name_of(text_of(edge.get("type")).replace("_", " ")),
        object=name_of(target.get("name")),
        subject_kind=name_of(subject.get("type")),
        object_kind=name_of(target.get("type")),
        exclusive=False,
        valid_from=store.time(edge, "tvalid"),
        valid_to=store.time(edge, "tvalidEnd"),
        reason=name_of(context.get("reasoning")),
        alternatives=names_of(context.get("alternatives")),
        confidence=share_of(context.get("confidence")),
        weight=weight_of(edge.get("weight")),
    )


def _facets(export: Record, store: Store) -> None:
    tags = defaultdict(list)
    for facet in records_of(export.get("facets"), "facets"):
        tags[text_of(facet.get("targetId"))].append(f"{facet.get('dimension')}:{facet.get('value')}")
    for target, added in tags.items():
        memory = store.memories.get(target)
        if memory and memory.fact:
            memory.fact = replace(memory.fact, tags=names_of(list(memory.fact.tags), added))
        elif memory and memory.observation:
            memory.observation = replace(memory.observation, tags=names_of(list(memory.observation.tags), added))
        else:
            store.left["facet of something other than a memory"] += len(added)
