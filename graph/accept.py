"""The start of the write path: check and redact what a caller sent, and turn it into events. Nothing is stored here."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any

from ..extractors.redact import redact_name
from ..extractors.redact_record import redacted
from ..schema import limits
from ..schema.bodies import body_of, fingerprint
from ..schema.drafts import FactDraft, ObservationDraft
from ..schema.errors import BadInput, Conflict, GraphUnavailable
from ..schema.events import Event
from ..schema.ids import assertion_id, digest, observation_id
from ..schema.model_findings import Answer, check_amounts, event_id_for
from ..schema.names import entity_key, mend
from ..schema.times import format_instant
from .checks import check_length, each_checked
from .outbox.append import now
from .records.keys import key_digest, stored_under_keys
from .store.backend import Backend
from .store.database import Row

_LONG_FIELDS = {"text": None, "reason": limits.FACT_CHARS, "value": limits.FACT_CHARS, "command": limits.FACT_CHARS}
_IDENTIFYING_FIELDS = ("key", "session")
_WEIGHTS = (0.1, 5.0)
# For each kind of event that may have a key: the label of its record, and how its id follows from the key.
_RECORDS = {"observe": ("Observation", observation_id), "remember": ("Assertion", assertion_id)}


@dataclass
class Accepted:
    # One for each input, in order.
    ids: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    # The recorded time of each input that was sent before; None while it is still queued.
    known: dict[str, int | None] = field(default_factory=dict)


def redacted_name(name: str) -> str:
    """Keys that differ only in what redaction hides must still differ."""
    clean = redact_name(name)
    return clean if clean == mend(name) else f"{clean}#{digest(name)}"


class Acceptor:
    def __init__(self, backend: Backend, author: str, zone: tzinfo | None) -> None:
        self._backend = backend
        self._author = author
        self._zone = zone

    def event(
        self, kind: str, project: str, body: dict[str, Any], event_id: str | None = None, bulk: bool = False
    ) -> Event:
        """An event of any kind, with its body redacted."""
        return self._event(event_id or f"evt_{uuid.uuid4().hex[:20]}", kind, project, redacted(body), now(), bulk)

    def observations(
        self, project: str, drafts: Sequence[ObservationDraft], bulk: bool = False, keep_existing: bool = False
    ) -> Accepted:
        bodies = each_checked("observation", drafts, _observation_body)
        return self._accept("observe", project, bodies, now(), bulk, keep_existing)

    def facts(
        self, project: str, drafts: Sequence[FactDraft], bulk: bool = False, keep_existing: bool = False
    ) -> Accepted:
        accepted_at = now()
        bodies = each_checked("fact", drafts, lambda draft: _fact_body(draft, accepted_at, self._zone))
        return self._accept("remember", project, bodies, accepted_at, bulk, keep_existing)

    def known_keys(self, project: str, keys: Sequence[str]) -> list[str]:
        """Those under which an observation is queued, stored or forgotten."""
        return list(self._earlier("Observation", project, {key: observation_id(project, key) for key in keys}))

    def _event(
        self, event_id: str, kind: str, project: str, body: dict[str, Any], accepted_at: int, bulk: bool
    ) -> Event:
        return Event(event_id, kind, project, body, accepted_at, self._backend.home.machine, self._author, bulk)

    def _accept(
        self, kind: str, project: str, bodies: Sequence[Row], accepted_at: int, bulk: bool, keep_existing: bool
    ) -> Accepted:
        label, id_for = _RECORDS[kind]
        ids_by_key = {body["key"]: id_for(project, body["key"]) for body in bodies if "key" in body}
        earlier = self._earlier(label, project, ids_by_key)
        accepted = Accepted()
        for body in bodies:
            key = body.get("key")
            if key in earlier:
                record_id, content, recorded_at = earlier[key]
                if content not in (None, fingerprint(body)) and not keep_existing:
                    raise Conflict(
                        f"The key {key!r} was sent before with other content, as {record_id}. Use a new key."
                    )
                accepted.known[record_id] = recorded_at
            else:
                record_id = id_for(project, uuid.uuid4().hex) if key is None else ids_by_key[key]
                accepted.events.append(self._event(record_id, kind, project, body, accepted_at, bulk))
                if key is not None:
                    earlier[key] = (record_id, fingerprint(body), None)
            accepted.ids.append(record_id)
        for event in accepted.events:
            accepted.known.pop(event.id, None)
        return accepted

    def _earlier(
        self, label: str, project: str, ids_by_key: dict[str, str]
    ) -> dict[str, tuple[str, str | None, int | None]]:
        """For each key sent before: its id, its fingerprint (None once forgotten) and its recorded time."""
        if not ids_by_key:
            return {}
        keys_by_id = {record_id: key for key, record_id in ids_by_key.items()}
        earlier: dict[str, tuple[str, str | None, int | None]] = {
            keys_by_id[event.id]: (event.id, fingerprint(event.body) if event.body else None, None)
            for event in self._backend.outbox.events(list(keys_by_id))
        }
        rest = [(key, key_digest(label, key)) for key in ids_by_key if key not in earlier]
        try:
            query = "UNWIND $rows AS row " + stored_under_keys(label)
            stored = self._backend.graph.read(query, rows=rest, project=project) if rest else []
        except GraphUnavailable:  # The applier checks the keys again.
            stored = []
        return earlier | {row["key"]: (row["id"], row["fingerprint"], row["recorded_at"]) for row in stored}


def _checked_body(draft: ObservationDraft | FactDraft) -> dict[str, Any]:
    body = body_of(draft)
    for name, value in body.items():
        if isinstance(value, tuple):
            limits.check_at_most(f"The number of {name}", len(value), limits.ITEMS_PER_LIST)
        longest = _LONG_FIELDS.get(name, limits.NAME_CHARS)
        for text in value if isinstance(value, tuple) else (value,):
            if isinstance(text, str) and longest:
                check_length(name, text, longest)
    if draft.unlanded and not draft.branch:
        raise BadInput("`unlanded` needs the `branch` that has not landed.")
    if draft.weight is not None and not _WEIGHTS[0] <= draft.weight <= _WEIGHTS[1]:
        raise BadInput(f"The weight is {draft.weight}; it must be from {_WEIGHTS[0]} to {_WEIGHTS[1]}.")
    names = {name: redacted_name(body[name]) for name in _IDENTIFYING_FIELDS if name in body}
    return dict(redacted(body)) | names


def _observation_body(draft: ObservationDraft) -> dict[str, Any]:
    if not draft.text.strip():
        raise BadInput("The text is empty.")
    limits.check_at_most(
        "The size of the text, in bytes,", len(draft.text.encode("utf-8", "replace")), limits.OBSERVATION_BYTES
    )
    return _checked_body(draft)


def _fact_body(draft: FactDraft, accepted_at: int, zone: tzinfo | None) -> dict[str, Any]:
    _check_shape(draft)
    check_length("the text", draft.text or "", limits.FACT_CHARS)
    if draft.confidence is not None and not (math.isfinite(draft.confidence) and 0 <= draft.confidence <= 1):
        raise BadInput(f"The confidence is {draft.confidence}; it must be from 0 to 1.")
    start = next(each for each in (draft.valid_from, draft.said_at, accepted_at) if each is not None)
    if draft.valid_to is not None and draft.valid_to <= start:
        raise BadInput(
            f"The end {format_instant(draft.valid_to, zone)} is not after the start {format_instant(start, zone)}."
            + (" Give the start too, which is now by default." if draft.valid_from is None else "")
        )
    body = _checked_body(draft)
    if any(not entity_key(body[name]) for name in ("text", "subject", "predicate", "object", "value") if name in body):
        raise BadInput("Nothing is left of the fact once its <private> spans are dropped.")
    for name in ("subject", "predicate", "object"):
        check_length(name, entity_key(body.get(name, "")), limits.NAME_CHARS)
    return body


def _check_shape(draft: FactDraft) -> None:
    parts = {name: getattr(draft, name) for name in ("text", "subject", "predicate", "object", "value")}
    for name, part in parts.items():
        if part is not None and not part.strip():
            raise BadInput(f"The {name} is empty.")
    if draft.object is not None and draft.value is not None:
        raise BadInput("Give an object (an entity) or a value (plain text), not both.")
    triple = {"subject": draft.subject, "predicate": draft.predicate, "object or value": draft.object or draft.value}
    missing = [name for name, part in triple.items() if part is None]
    if len(missing) == len(triple) and draft.text is None:
        raise BadInput("A fact needs a text, or a subject, a predicate and an object or value.")
    if 0 < len(missing) < len(triple):
        raise BadInput(f"The triple lacks its {' and its '.join(missing)}.")


def answer_event(acceptor: Acceptor, project: str, answer: Answer, said_at: int, rule: str) -> Event:
    """Records a model's answer about a passage. Its facts pass the same checks as those given to `remember`."""
    check_amounts(answer.findings, answer.title, answer.gist)
    drafts = [replace(fact.draft, rule=rule, said_at=said_at) for fact in answer.findings.facts]
    checked = acceptor.facts(project, drafts).events
    body = {
        "observation": answer.excerpt.observation_id,
        "hash": answer.excerpt.hash,
        "entities": [[mention.name, mention.kind] for mention in answer.findings.mentions],
        "facts": [[event.body, fact.span] for event, fact in zip(checked, answer.findings.facts, strict=True)],
        "title": answer.title,
        "gist": answer.gist,
        "read_with": [[each.observation_id, each.hash] for each in answer.read_with],
    }
    return acceptor.event("model_findings", project, body, event_id_for(answer.excerpt.hash))
