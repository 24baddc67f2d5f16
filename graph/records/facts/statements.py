"""Recording statements as assertions, and bringing their slots up to date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from ....schema.bodies import body_of
from ....schema.branches import waits_for_landing
from ....schema.claims import claim_key, object_identity, sentence_slot, triple_slot, value_key
from ....schema.drafts import FactDraft, Mention, Withdrawal
from ....schema.kinds import FactKind, Role, Tier, Trust
from ....schema.names import entity_key, predicate_key
from ....schema.rows import AssertionRow
from ....schema.settings import Vocabulary
from ....schema.times import OPEN
from ....schema.vocabulary import is_exclusive
from ...settings import load
from ...store.database import Row
from ..entities import EntityRef, ensure_entities
from ..write import MissingTarget, Write
from .endings import record_withdrawals, supersede
from .slots import refresh_slots

_NOT_STORED = ("supersedes", "evidence", "subject_kind", "object_kind")


@dataclass(frozen=True)
class Statement:
    id: str
    draft: FactDraft
    said_at: int
    position: int
    trust: Trust = Trust.USER
    role: str = Role.USER
    machine: str | None = None
    recorded_by: str | None = None
    fingerprint: str | None = None
    # Where it stands in its evidence, if it was extracted.
    span: tuple[int, int] | None = None
    withdraws: tuple[Withdrawal, ...] = ()
    # The other observations that it rests on, and whether its text quotes each.
    draws_on: tuple[tuple[str, bool], ...] = ()
    must_replace: bool = False


def sentence_of(draft: FactDraft) -> str:
    if draft.text is not None:
        return draft.text
    triple = f"{draft.subject} {(draft.predicate or '').replace('_', ' ')} {draft.object or draft.value}"
    return f"It is not true that {triple}" if draft.negated else triple


def slot_and_claim(draft: FactDraft) -> dict[str, str]:
    """Under the names as they were stated."""
    if draft.subject is None or draft.predicate is None:
        slot = sentence_slot(draft.text or "")
    else:
        slot = triple_slot(entity_key(draft.subject), predicate_key(draft.predicate))
    identity = object_identity(draft.object and entity_key(draft.object), draft.value)
    return {"slot": slot, "claim": claim_key(slot, identity, draft.negated)}


def record_statements(write: Write, statements: Sequence[Statement]) -> None:
    if not statements:
        return
    statements = _without_forgotten_targets(write, statements)
    rows = placed_rows(write, statements)
    store_assertions(write, statements, rows)
    slots = {row["slot"] for row in rows}
    for statement, row in zip(statements, rows, strict=True):
        if statement.draft.supersedes is not None:
            slots.add(supersede(write, statement.draft.supersedes, row))
    withdrawals = [(row, each) for statement, row in zip(statements, rows, strict=True) for each in statement.withdraws]
    refresh_slots(write, slots | record_withdrawals(write, withdrawals))


def placed_rows(write: Write, statements: Sequence[Statement]) -> list[AssertionRow]:
    entities = ensure_entities(write, (mention for each in statements for mention in mentions_of(body_of(each.draft))))
    vocabulary = load(write.backend.home, Vocabulary)
    unplaced = [assertion_row(each, write.project, write.recorded_at, vocabulary) for each in statements]
    return [cast(AssertionRow, row | placement(row, entities)) for row in unplaced]


def store_assertions(write: Write, statements: Sequence[Statement], rows: Sequence[AssertionRow]) -> None:
    write.each(rows, "CREATE (a:Assertion) SET a = row")
    _link_evidence(write, statements)


def _without_forgotten_targets(write: Write, statements: Sequence[Statement]) -> list[Statement]:
    """An importer cannot know that what it refers to was forgotten, so its fact goes in without the link."""
    imported = [each.draft for each in statements if each.draft.rule is not None and each.span is None]
    targets = [target for draft in imported for target in (draft.supersedes, draft.evidence) if target]
    buried = {row["id"] for row in write.each(targets, "MATCH (t:Tombstone {id: row}) RETURN t.id AS id")}

    def unlinked(draft: FactDraft) -> FactDraft:
        supersedes, evidence = (None if each in buried else each for each in (draft.supersedes, draft.evidence))
        return replace(draft, supersedes=supersedes, evidence=evidence)

    return [replace(each, draft=unlinked(each.draft)) for each in statements] if buried else list(statements)


def placement(assertion: Mapping[str, Any], entities: Mapping[str, EntityRef]) -> Row:
    """Where an assertion stands under today's merges. Its `claim` keeps the names as they were stated."""
    if assertion.get("subject") is None:
        return {"slot": sentence_slot(assertion["text"])}
    subject_key = entities[entity_key(assertion["subject"])].key
    value = assertion.get("value")
    return {
        "slot": triple_slot(subject_key, predicate_key(assertion["predicate"])),
        "subject_key": subject_key,
        "object_key": entities[entity_key(assertion["object"])].key if value is None else value_key(value),
    }


def mentions_of(fact: Mapping[str, Any]) -> list[Mention]:
    """The entities that an assertion, or the body of a draft, names."""
    ends = [Mention(fact[end], fact.get(f"{end}_kind")) for end in ("subject", "object") if end in fact]
    return ends + [Mention(name) for name in fact.get("about", ())]


def assertion_row(statement: Statement, project: str, recorded_at: int, vocabulary: Vocabulary) -> Row:
    """Its `slot` is that of the names as they were stated, until it is given its `placement`."""
    draft = statement.draft
    kind, exclusive = draft.kind or FactKind.FACT, False
    if draft.subject is not None and draft.predicate is not None:
        exclusive = is_exclusive(draft.predicate, vocabulary) if draft.exclusive is None else draft.exclusive
    return {name: value for name, value in body_of(draft).items() if name not in _NOT_STORED} | {
        "id": statement.id,
        "project": project,
        "text": sentence_of(draft),
        "kind": kind,
        "tier": draft.tier or (Tier.PROCEDURAL if kind == FactKind.LESSON else Tier.SEMANTIC),
        **slot_and_claim(draft),
        "exclusive": exclusive,
        "valid_from": statement.said_at if draft.valid_from is None else draft.valid_from,
        "valid_to": OPEN if draft.valid_to is None else draft.valid_to,
        "start_stated": draft.valid_from is not None,
        "said_at": statement.said_at,
        "position": statement.position,
        "trust": int(statement.trust),
        "role": statement.role,
        "machine": statement.machine,
        "recorded_by": statement.recorded_by,
        "fingerprint": statement.fingerprint,
        "span": statement.span and list(statement.span),
        "recorded_at": recorded_at,
        "unlanded": is_unlanded(statement, project) or None,
    }


def is_unlanded(statement: Statement, project: str) -> bool:
    about = {"kind": statement.draft.kind or FactKind.FACT, "trust": statement.trust, "project": project}
    return bool(statement.draft.unlanded) and waits_for_landing(body_of(statement.draft) | about)


def _link_evidence(write: Write, statements: Sequence[Statement]) -> None:
    pairs = [(each.id, each.draft.evidence) for each in statements if each.draft.evidence is not None]
    linked = write.each(
        pairs,
        "MATCH (a:Assertion {id: row[0]}), (o:Observation {id: row[1]}) WHERE o.project = $project "
        "CREATE (a)-[:SAID_IN]->(o) RETURN o.id AS id",
    )
    write.each(
        [(each.id, *turn) for each in statements for turn in each.draws_on],
        "MATCH (a:Assertion {id: row[0]}), (o:Observation {id: row[1]}) CREATE (a)-[:DRAWS_ON {quoted: row[2]}]->(o)",
    )
    for missing in {observation for _, observation in pairs} - {row["id"] for row in linked}:
        raise MissingTarget(f"The evidence {missing!r} was not found in project {write.project!r}.", missing)
