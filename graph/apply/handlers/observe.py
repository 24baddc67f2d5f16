"""Stores observations with their passages, their place in a session, their mentions and the facts found in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from ....extractors.onnx_model import Floats
from ....schema.bodies import body_of, draft_of, fingerprint
from ....schema.drafts import Findings, ObservationDraft
from ....schema.events import Event
from ....schema.ids import derived_id
from ....schema.kinds import Role, Tier
from ....schema.rows import ObservationRow
from ....schema.times import OPEN
from ...records.answers import answers_among
from ...records.exchanges.placing import place_in_exchanges, takes_part
from ...records.findings import find_in_observations, link_mentions, record_extracted, statement_from
from ...records.keys import without_known_keys
from ...records.passages import Passage, index_observations, passages_of
from ...records.sessions import link_into_sessions, note_authors
from ...records.unread import leave_unread
from ...records.write import Write
from ...store.backend import Backend
from ...upkeep.working import expiry


@dataclass(frozen=True)
class Prepared:
    drafts: dict[str, ObservationDraft]
    passages: dict[str, list[Passage]]
    # None if the text goes first, and the vectors and the reading follow.
    findings: dict[str, Findings] | None = None
    vectors: dict[str, Floats] = field(default_factory=dict)


def prepare_text(events: Sequence[Event]) -> Prepared:
    return Prepared({each.id: _draft(each) for each in events}, {each.id: passages_of(each.body) for each in events})


def prepare(backend: Backend, events: Sequence[Event]) -> Prepared:
    text = prepare_text(events)
    findings = find_in_observations(backend, events[0].project, list(text.drafts.values()))
    vectors = backend.models.passage_vectors([passage.text for each in text.passages.values() for passage in each])
    return replace(text, findings=dict(zip(text.drafts, findings, strict=True)), vectors=vectors)


def apply(write: Write, events: Sequence[Event]) -> None:
    prepared: Prepared = write.prepared
    write.vectors |= prepared.vectors
    rows = [_row(write, event, prepared.drafts[event.id]) for event in without_known_keys(write, "Observation", events)]
    write.each(rows, "CREATE (o:Observation) SET o = row")
    index_observations(write, rows, prepared.passages, with_vectors=prepared.findings is not None)
    link_into_sessions(write, rows)
    note_authors(write, rows)
    if prepared.findings is not None:
        record_findings(write, [(row, prepared.findings[row["id"]]) for row in rows])
        place_in_exchanges(write, [row["id"] for row in rows if takes_part(row)])


def record_findings(write: Write, found: Sequence[tuple[ObservationRow, Findings]]) -> None:
    link_mentions(write, [(observation, findings.mentions) for observation, findings in found])
    readable = [each for each in found if each[0]["role"] != Role.TOOL and each[0].get("extract", True)]
    statements = [
        statement_from(observation, derived_id("fact", observation["id"], str(index)), fact)
        for observation, findings in readable
        for index, fact in enumerate(findings.facts)
    ]
    answers = answers_among(write, [observation for observation, _ in readable])
    record_extracted(write, answers.applied_to(statements), instead_of=answers.refused_assertions(write))
    if readable and write.backend.models.extractor().lacks_judge:
        leave_unread(write, min(observation["at"] for observation, _ in readable))


def _draft(event: Event) -> ObservationDraft:
    draft = draft_of(ObservationDraft, event.body)
    return replace(
        draft,
        at=event.accepted_at if draft.at is None else draft.at,
        tier=draft.tier or Tier.EPISODIC,
        # A fact drawn from a scratch note would outlive it.
        extract=draft.extract and draft.tier != Tier.WORKING,
    )


def _row(write: Write, event: Event, draft: ObservationDraft) -> ObservationRow:
    row = body_of(draft) | {
        "expires_at": expiry(write.backend.home, draft.tier, draft.at or 0),
        "id": event.id,
        "project": write.project,
        "fingerprint": fingerprint(event.body),
        "machine": event.machine,
        "recorded_by": event.author or None,
        "position": event.position,
        "recorded_at": write.recorded_at,
        "recorded_to": OPEN,
        "awaits_reading": write.prepared.findings is None or None,
    }
    return cast(ObservationRow, row)
