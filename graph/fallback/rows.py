"""Queued events in the shape that the graph will give them. When they were accepted stands in for recorded time."""

from ...schema.bodies import body_of, draft_of
from ...schema.claims import sentence_slot, triple_slot, value_key
from ...schema.drafts import FactDraft
from ...schema.events import Event
from ...schema.ids import derived_id
from ...schema.kinds import FactKind, Role, Tier, Trust
from ...schema.names import entity_key, predicate_key
from ...schema.settings import Vocabulary
from ...schema.times import OPEN
from ...schema.vocabulary import is_exclusive
from ..records.facts.statements import sentence_of
from ..records.findings import interpret
from ..settings import load
from ..store.backend import Backend
from ..store.database import Row
from ..upkeep.working import expiry


def observation_of(backend: Backend, event: Event) -> Row:
    row: Row = {"role": Role.USER, "tier": Tier.EPISODIC, "at": event.accepted_at, **event.body, **_origin(event)}
    expires_at = expiry(backend.home, row["tier"], row["at"])
    return row | {"expires_at": expires_at, "recorded_at": event.accepted_at, "recorded_to": OPEN}


def fact_of(backend: Backend, event: Event) -> Row:
    draft = draft_of(FactDraft, event.body)
    said_at = event.accepted_at if draft.said_at is None else draft.said_at
    # A request must not wait for a model to load, or for a whole import to be read.
    if backend.models.has_extracted and not event.bulk:
        draft = interpret(backend, draft, said_at).draft
    text = sentence_of(draft)
    defaults = {"kind": FactKind.FACT, "tier": Tier.PROCEDURAL if draft.kind == FactKind.LESSON else Tier.SEMANTIC}
    row = defaults | {"valid_from": said_at, "valid_to": OPEN} | body_of(draft) | _origin(event)
    row |= {
        "version_id": event.id,
        "text": text,
        "role": Role.USER,
        "trust": event.body.get("trust", Trust.USER),
        "said_at": said_at,
        "start_stated": draft.valid_from is not None,
        "evidence": [draft.evidence] if draft.evidence else [],
        "recorded_from": event.accepted_at,
        "recorded_to": OPEN,
    }
    if draft.subject is None or draft.predicate is None:
        return row | {"slot": sentence_slot(text), "exclusive": False}
    return row | _triple(backend, event.project, draft, draft.subject, draft.predicate)


def _triple(backend: Backend, project: str, draft: FactDraft, subject: str, predicate: str) -> Row:
    row: Row = {"slot": triple_slot(entity_key(subject), predicate_key(predicate))}
    if draft.exclusive is None:
        row["exclusive"] = is_exclusive(predicate, load(backend.home, Vocabulary))
    if draft.value is not None:
        row["object_key"] = value_key(draft.value)
    for end, name in (("subject", subject), ("object", draft.object)):
        if name is not None:
            row |= {f"{end}_key": entity_key(name), f"{end}_id": derived_id("ent", project, entity_key(name))}
    return row


def _origin(event: Event) -> Row:
    return {
        "id": event.id,
        "project": event.project,
        "machine": event.machine,
        "recorded_by": event.author or None,
        "position": event.position,
    }
