"""Records the facts that a caller states."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ....extractors.facts.finder import SURE
from ....extractors.onnx_model import Floats
from ....schema.bodies import body_of, draft_of, fingerprint
from ....schema.drafts import FactDraft, Mention
from ....schema.events import Event
from ....schema.files import SHARED
from ....schema.kinds import Role, Trust
from ....schema.model_findings import RESTATED
from ...records.entities import ensure_entities
from ...records.facts.corrections import correct
from ...records.facts.rivals import settle_rivals
from ...records.facts.slots import refresh_slots
from ...records.facts.statements import Statement, record_statements, sentence_of
from ...records.findings import interpret
from ...records.keys import without_known_keys
from ...records.passages import passages_of
from ...records.restatements import in_place_of_guesses
from ...records.write import Write
from ...store.backend import Backend
from ...upkeep.signals import carry_pin
from ...upkeep.working import expiring

_Prepared = dict[str, tuple[Statement, Sequence[Mention]]]


def prepare(backend: Backend, events: Sequence[Event]) -> tuple[_Prepared, dict[str, Floats]]:
    statements = {event.id: _statement(backend, event) for event in events}
    indexed = [body_of(each.draft) | {"text": sentence_of(each.draft)} for each, _ in statements.values()]
    return statements, backend.models.passage_vectors(
        [passage.text for each in indexed for passage in passages_of(each)]
    )


def apply(write: Write, events: Sequence[Event]) -> None:
    statements, vectors = write.prepared
    write.vectors |= vectors
    for is_correction, run in groupby(without_known_keys(write, "Assertion", events), _corrects):
        (_correct if is_correction else _record)(write, list(run), statements)


def _corrects(event: Event) -> bool:
    return "corrects" in event.body


def _correct(write: Write, events: Sequence[Event], statements: _Prepared) -> None:
    for event in events:
        (said, mentions), body = statements[event.id], event.body
        ensure_entities(write, mentions)
        # The dates are those that were shown, whatever dates the sentence mentions.
        draft = replace(said.draft, valid_from=body["valid_from"], valid_to=body.get("valid_to"))
        old = correct(write, replace(said, draft=draft), body["supersedes"], body["corrects"], body.get("reason"))
        carry_pin(write, event, old["id"])


def _record(write: Write, events: Sequence[Event], statements: _Prepared) -> None:
    fresh = [statements[event.id] for event in events]
    ensure_entities(write, (mention for _, mentions in fresh for mention in mentions))
    said, slots = {statement.id: statement for statement, _ in fresh}, set[str]()
    for event in filter(_restates, events):
        said[event.id], of_guesses = in_place_of_guesses(write, said[event.id])
        slots |= of_guesses
    shared = [_as_a_guess(each) for each in said.values() if each.draft.rule == SHARED and not each.draft.supersedes]
    _, ended = settle_rivals(write, [*(said[event.id] for event in events if _is_a_sentence(event)), *shared])
    record_statements(write, list(said.values()))
    refresh_slots(write, slots | ended)


def _restates(event: Event) -> bool:
    return event.body.get("rule") == RESTATED and "evidence" in event.body


def _is_a_sentence(event: Event) -> bool:
    """Whoever states a triple or what it replaces, and whoever imports, has said all that is to change."""
    is_imported = event.bulk or ("rule" in event.body and not _restates(event))
    return not is_imported and event.body.keys().isdisjoint(("subject", "supersedes", "trust"))


def _as_a_guess(statement: Statement) -> Statement:
    """An entry of the shared folder that seems to contradict a fact raises a conflict, and ends nothing."""
    return replace(statement, draft=replace(statement.draft, confidence=SURE / 2))


def _statement(backend: Backend, event: Event) -> tuple[Statement, Sequence[Mention]]:
    draft = draft_of(FactDraft, event.body)
    said_at = event.accepted_at if draft.said_at is None else draft.said_at
    if _restates(event):
        found = interpret(backend, replace(draft, rule=None), said_at, event.project)
        found = replace(found, draft=replace(found.draft, rule=RESTATED))
    else:
        found = interpret(backend, draft, said_at, event.project)
    statement = Statement(
        event.id,
        expiring(backend.home, found.draft, said_at),
        said_at,
        event.position,
        # No input reaches `trust`: only the daemon's own code can put it in a body.
        Trust(event.body.get("trust", Trust.USER)),
        machine=event.machine,
        recorded_by=event.author or None,
        fingerprint=fingerprint(event.body),
        withdraws=found.withdraws,
    )
    if draft.rule == SHARED:
        statement = replace(statement, trust=Trust.AGENT, role=Role.DOCUMENT)
    return statement, found.mentions
